//! The codes and symbols of currencies, as documents write them beside an amount.

use super::cldr::{self, CURRENCIES};
use super::letters::is_letter;

/// The longest mark has this many characters.
const MAX_CHARS: usize = 5;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Currency {
    /// Whether most of the countries that use it write a decimal comma.
    pub has_decimal_comma: bool,
}

pub(crate) fn is_symbol(c: char) -> bool {
    matches!(c, '$' | '¢'..='¥' | '֏' | '؋' | '৳' | '฿' | '៛' | '\u{20A0}'..='\u{20C1}')
}

impl Currency {
    /// A single letter does not count: it is more often a code of some other kind.
    pub fn named(mark: &str) -> Option<Self> {
        let listed = |mark| cldr::find(CURRENCIES, mark, |row| row.0).map(|row| Self { has_decimal_comma: row.1 });
        match mark.chars().last()? {
            last if is_symbol(last) => listed(mark).or(Some(Self { has_decimal_comma: false })),
            _ if mark.len() == 1 || (mark.len() > MAX_CHARS && mark.is_ascii()) => None,
            _ => listed(mark),
        }
    }

    /// The currency that `text` ends with, and the text before it.
    pub fn ending(text: &str) -> Option<(Self, &str)> {
        let text = text.trim_end_matches(' ');
        let text = text.strip_suffix('.').unwrap_or(text);
        let start = text.char_indices().rev().take(MAX_CHARS + 1).take_while(|&(_, c)| is_part(c)).last()?.0;
        Some((Self::named(&text[start..])?, &text[..start]))
    }

    /// The currency that `text` starts with, and the text after it.
    pub fn starting(text: &str) -> Option<(Self, &str)> {
        let text = text.trim_start_matches(' ');
        let (at, last) = text.char_indices().take(MAX_CHARS + 1).take_while(|&(_, c)| is_part(c)).last()?;
        let (mark, rest) = text.split_at(at + last.len_utf8());
        Some((Self::named(mark)?, rest))
    }
}

fn is_part(c: char) -> bool {
    is_symbol(c) || is_letter(c)
}
