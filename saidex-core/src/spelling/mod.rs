//! The ways in which people and models write numbers, dates and names.

mod amount;
pub(crate) mod cldr;
pub(crate) mod currency;
pub(crate) mod date;
pub(crate) mod letters;
mod locale;
pub(crate) mod magnitude;
pub(crate) mod name;
pub(crate) mod number;
pub(crate) mod number_words;
pub(crate) mod numerals;

pub(crate) use amount::Amount;
pub use locale::Locale;

/// Why a text gave no value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Unreadable {
    Invalid,
    Ambiguous,
}

pub(crate) fn boolean(text: &str) -> Option<bool> {
    let is_any = |words: [&str; 3]| words.iter().any(|word| word.eq_ignore_ascii_case(text.trim()));
    if is_any(["true", "yes", "1"]) { Some(true) } else { is_any(["false", "no", "0"]).then_some(false) }
}

/// Characters that take no room, and that Unicode does not count as white space.
pub(crate) fn is_invisible(c: char) -> bool {
    matches!(c, '\u{AD}' | '\u{200B}'..='\u{200F}' | '\u{202A}'..='\u{202E}' | '\u{2060}' | '\u{2066}'..='\u{2069}' | '\u{61C}' | '\u{FEFF}')
}

pub(crate) fn is_blank(c: char) -> bool {
    c.is_whitespace() || is_invisible(c)
}
