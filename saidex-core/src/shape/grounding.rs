/// The `grounded` option of a field.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Grounding {
    /// How a text must match.
    pub matching: Matching,
    /// Whether a miss is only flagged.
    pub only_flags: bool,
    /// Whether the option is on this very field. Only then does it cover a boolean or an enum,
    /// which is usually a judgement and not a word of the text.
    pub is_direct: bool,
}

/// How a text must match its source.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Matching {
    /// It need not.
    Off,
    /// Character for character.
    Exact,
    /// Apart from case, accents, punctuation, white space and Unicode forms.
    Normalised,
    /// The same, with at least this percentage of the characters unchanged.
    Fuzzy(u8),
}

/// One way in which a document may write a value, for `#[extract(spellings = path)]`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Spelling {
    /// These words, apart from case, accents, punctuation and white space.
    Words(String),
    /// These very characters.
    Exact(String),
    /// These letters and digits, grouped in any way, as those of an IBAN are.
    Code(String),
    /// A currency's symbol, or its name beside an amount, where no other currency's code is.
    Currency {
        /// The ISO 4217 code.
        code: String,
        /// The symbol or the name.
        mark: String,
    },
}

impl Grounding {
    pub(crate) const OFF: Self = Self { matching: Matching::Off, only_flags: false, is_direct: false };
}

impl Default for Grounding {
    fn default() -> Self {
        Self::OFF
    }
}
