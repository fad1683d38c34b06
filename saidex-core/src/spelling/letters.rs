//! What counts as the same letter, and which scripts put spaces between their words.

use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

/// The hyphen and the en dash, either of which may be a minus or mark a range.
pub(crate) const DASHES: [char; 2] = ['-', '–'];

/// A word in lower case, without its accents and Unicode's variant forms.
pub(crate) fn folded(word: &str) -> String {
    if word.is_ascii() {
        return word.to_ascii_lowercase();
    }
    String::from_iter(word.nfkd().filter(|&c| !is_accent(c))).to_lowercase()
}

/// Marks that a spelling may do without. The vowel signs of Indic scripts and Japanese voicing are not among them.
pub(crate) fn is_accent(mark: char) -> bool {
    matches!(mark, '\u{300}'..='\u{36F}' | '\u{591}'..='\u{5C7}' | '\u{64B}'..='\u{65F}' | '\u{FE00}'..='\u{FE0F}')
}

/// A letter, or a mark that belongs to one. Chinese, Japanese and Korean characters each stand for themselves.
pub(crate) fn is_letter(c: char) -> bool {
    c.is_ascii_alphabetic() || (!c.is_ascii() && (c.is_alphabetic() || is_combining_mark(c)) && !is_cjk(c))
}

/// A letter or digit that makes one word with the next, as those of scripts without spaces do not.
pub(crate) fn is_word(c: char) -> bool {
    c.is_alphanumeric() && !has_no_spaces(c)
}

pub(crate) fn is_cjk(c: char) -> bool {
    matches!(c,
        '\u{1100}'..='\u{11FF}' | '\u{2E80}'..='\u{9FFF}' | '\u{AC00}'..='\u{D7AF}' | '\u{F900}'..='\u{FAFF}'
        | '\u{FF66}'..='\u{FF9F}' | '\u{20000}'..='\u{3FFFF}')
}

/// Thai, Lao, Tibetan, Myanmar, Khmer, Japanese and Chinese, and Korean, whose particles join their word.
pub(crate) fn has_no_spaces(c: char) -> bool {
    matches!(c, '\u{E00}'..='\u{109F}' | '\u{1780}'..='\u{17FF}') || is_cjk(c)
}

/// The letters that a text starts with.
pub(crate) fn first_word(text: &str) -> &str {
    &text[..text.find(|c| !is_letter(c)).unwrap_or(text.len())]
}

/// The letters that a text ends with.
pub(crate) fn last_word(text: &str) -> &str {
    &text[text.trim_end_matches(is_letter).len()..]
}
