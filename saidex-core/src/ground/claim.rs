//! What a value claims to be in the source.

use jiff::civil::{Date, Time};

use crate::issue::Path;
use crate::shape::{Grounding, Matching, Spelling};
use crate::spelling::Amount;

/// That a value occurs in a source, in any one of the forms given.
#[derive(Debug)]
pub(crate) struct Claim {
    pub path: Path,
    pub grounding: Grounding,
    /// The value as the model wrote it.
    pub written: String,
    pub sought: Vec<Sought>,
    /// The passage that a citation names.
    pub passage: Option<String>,
}

/// One form of a value.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Sought {
    Spelled(Spelling),
    /// These words, or failing that the same with slips, if this percentage of the characters is kept.
    Fuzzy(String, u8),
    Number(Amount),
    /// A string of digits. It may be a number with its grouping left out, or else a code, which no other reading fits.
    Label(Amount),
    Date(Date),
    Time(Time),
    /// All of the source, for a citation with no quote.
    Whole,
}

impl Sought {
    pub fn text(text: &str, matching: Matching) -> Self {
        match matching {
            Matching::Exact => Self::Spelled(Spelling::Exact(text.into())),
            Matching::Fuzzy(percent) => Self::Fuzzy(text.into(), percent),
            Matching::Normalised | Matching::Off => Self::Spelled(Spelling::Words(text.into())),
        }
    }
}

impl Claim {
    pub fn new(written: &str, sought: Vec<Sought>, grounding: Grounding) -> Self {
        Self { path: Path::default(), grounding, written: written.into(), sought, passage: None }
    }

    pub fn citation(passage: &str, quote: Option<&str>, grounding: Grounding) -> Self {
        let sought = quote.map_or(Sought::Whole, |quote| Sought::text(quote, grounding.matching));
        Self { passage: Some(passage.into()), ..Self::new(quote.unwrap_or(passage), vec![sought], grounding) }
    }
}
