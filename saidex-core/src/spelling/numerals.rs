//! The runs of digits in a text.

use std::ops::Range;

/// The ASCII form of a digit, also of a full-width, Arabic, Persian or Devanagari one.
#[inline]
pub(crate) fn digit(c: char) -> Option<char> {
    if c.is_ascii() {
        return c.is_ascii_digit().then_some(c);
    }
    let value = ['０', '٠', '۰', '०']
        .iter()
        .find_map(|&zero| u32::from(c).checked_sub(zero.into()).filter(|&value| value < 10));
    char::from_digit(value?, 10)
}

pub(crate) fn is_digit(c: char) -> bool {
    digit(c).is_some()
}

pub(crate) fn to_ascii(text: &str) -> String {
    text.chars().map(|c| digit(c).unwrap_or(c)).collect()
}

fn next_digit(text: &str, mut at: usize) -> Option<usize> {
    loop {
        // The first bytes of the digits that `digit` knows.
        at += text.as_bytes()[at..].iter().position(|byte| matches!(byte, b'0'..=b'9' | 0xD9 | 0xDB | 0xE0 | 0xEF))?;
        if text[at..].starts_with(is_digit) {
            return Some(at);
        }
        at += 1;
    }
}

/// Each run of digits, joined across any single character that `joins` takes.
pub(crate) fn runs(text: &str, joins: impl Fn(char) -> bool) -> impl Iterator<Item = Range<usize>> {
    let mut end = 0;
    std::iter::from_fn(move || {
        let start = next_digit(text, end)?;
        end = start;
        loop {
            end += text[end..].find(|c| !is_digit(c)).unwrap_or(text.len() - end);
            let mut next = text[end..].chars();
            match (next.next(), next.next()) {
                (Some(mark), Some(after)) if joins(mark) && is_digit(after) => end += mark.len_utf8(),
                _ => return Some(start..end),
            }
        }
    })
}
