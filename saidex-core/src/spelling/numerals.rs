//! Digits, and the runs of them in a text.

use std::ops::Range;

use super::cldr::ZEROS;

/// The ASCII form of a decimal digit of any script.
pub(crate) fn digit(c: char) -> Option<char> {
    let zero = ZEROS[..ZEROS.partition_point(|&zero| zero <= c.into())].last()?;
    char::from_digit(u32::from(c) - zero, 10)
}

pub(crate) fn is_digit(c: char) -> bool {
    c.is_ascii_digit()
}

/// The ASCII digits that a text starts with.
pub(crate) fn first_digits(text: &str) -> &str {
    &text[..text.bytes().take_while(u8::is_ascii_digit).count()]
}

/// The ASCII digits that a text ends with.
pub(crate) fn last_digits(text: &str) -> &str {
    &text[text.len() - text.bytes().rev().take_while(u8::is_ascii_digit).count()..]
}

/// Each run of ASCII digits, joined across any single one of `marks`.
pub(crate) fn runs<'t>(text: &'t str, marks: &'t [char]) -> impl Iterator<Item = Range<usize>> + 't {
    let mut end = 0;
    std::iter::from_fn(move || {
        let start = end + text.as_bytes()[end..].iter().position(u8::is_ascii_digit)?;
        end = start;
        loop {
            end += first_digits(&text[end..]).len();
            match text[end..].strip_prefix(marks).filter(|rest| rest.starts_with(is_digit)) {
                Some(rest) => end = text.len() - rest.len(),
                None => return Some(start..end),
            }
        }
    })
}
