//! Whether a currency's symbol or name, where it stands, is the currency of an amount.

use std::ops::Range;

use crate::spelling::currency::{Currency, is_symbol};
use crate::spelling::letters::{first_word, folded, last_word};
use crate::spelling::numerals::is_digit;
use crate::spelling::{magnitude, number_words};

/// Whether the mark in this range stands for the currency with this code.
pub(super) fn names(code: &str, text: &str, range: &Range<usize>) -> bool {
    let (before, mark, after) = (&text[..range.start], &text[range.clone()], &text[range.end..]);
    let (near, next) = (before.trim_end_matches([' ', '-', ',']), after.trim_start_matches([' ', '.', '-', '(']));
    // In `$300 CAD` and `CAD $300`, the code says which dollar it is.
    let after_amount = next.trim_start_matches(|c| is_digit(c) || c == ',' || c == '.').trim_start_matches(' ');
    let is_other_code = |word: &str| word.len() == 3 && word != code && Currency::named(word).is_some();
    if is_other_code(last_word(near)) || is_other_code(first_word(after_amount)) {
        return false;
    }
    let previous = folded(last_word(near.strip_suffix('.').unwrap_or(near)));
    mark.ends_with(is_symbol)
        || near.ends_with(char::is_numeric)
        || near.ends_with(|c| magnitude::of_cjk(c).is_some())
        || next.starts_with(is_digit)
        || previous == "in"
        || number_words::is_number(&previous)
        || magnitude::of(&previous).is_some()
}
