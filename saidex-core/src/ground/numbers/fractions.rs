//! Fractions that have an exact decimal value: `3/4`, `1 1/2`, `1½`.

use std::ops::Range;

use crate::ground::plain::FRACTION_SLASH;
use crate::spelling::Amount;
use crate::spelling::letters::is_letter;
use crate::spelling::numerals::{first_digits, is_digit, last_digits};

/// Those that people write. Others, as in `5/12`, are far more often dates.
const DENOMINATORS: &[u128] = &[2, 4, 5, 8, 10, 16, 32, 64, 100];

/// Each of the denominators divides ten to this power.
const PLACES: u32 = 6;

pub(super) fn all(text: &str) -> impl Iterator<Item = (Amount, Range<usize>)> {
    let slashes = memchr::memchr_iter(b'/', text.as_bytes()).map(|at| at..at + 1);
    let slashes = slashes.chain(text.match_indices(FRACTION_SLASH).map(|(at, slash)| at..at + slash.len()));
    slashes.filter_map(|slash| around(text, slash)).flatten()
}

/// The fraction at a slash, alone and with the whole number before it.
fn around(text: &str, slash: Range<usize>) -> Option<Vec<(Amount, Range<usize>)>> {
    let (top, bottom) = (last_digits(&text[..slash.start]), first_digits(&text[slash.end..]));
    let range = slash.start - top.len()..slash.end + bottom.len();
    let (before, after) = (&text[..range.start], &text[range.end..]);
    let (numerator, denominator) =
        parts(top, bottom).filter(|_| !before.ends_with(['/', '.']) && !after.starts_with('/'))?;
    let value = |whole: u128| {
        Amount::scaled((whole * denominator + numerator) * 10_u128.pow(PLACES) / denominator, -i64::from(PLACES))
    };
    let whole = before.strip_suffix([' ', '-']).map_or("", last_digits);
    let mixed = whole
        .parse::<u32>()
        .ok()
        .and_then(|number| Some((value(number.into())?, range.start - whole.len() - 1..range.end)));
    // `1½` has one reading. `1 1/2` may be two columns.
    let alone = (mixed.is_none() || slash.len() == 1).then(|| Some((value(0)?, range))).flatten();
    Some(mixed.into_iter().chain(alone).collect())
}

fn parts(top: &str, bottom: &str) -> Option<(u128, u128)> {
    let (numerator, denominator) = (top.parse().ok()?, bottom.parse().ok()?);
    (numerator < denominator
        && DENOMINATORS.contains(&denominator)
        && !top.starts_with('0')
        && !bottom.starts_with('0'))
    .then_some((numerator, denominator))
}

/// Whether these digits are a part of a fraction that measures something, as in `1 1/2 cups`.
pub(super) fn has_part(before: &str, written: &str, after: &str) -> bool {
    let measures = |top: &str, rest: &str| {
        let bottom = first_digits(rest);
        let unit = &rest[bottom.len()..];
        parts(top, bottom).is_some() && unit.strip_prefix(' ').unwrap_or(unit).starts_with(|c| is_letter(c) || c == '"')
    };
    let starts_fraction = |text: &str| {
        text.trim_start_matches(is_digit).strip_prefix('/').is_some_and(|rest| measures(first_digits(text), rest))
    };
    after.starts_with(" and a half")
        || after.strip_prefix('/').is_some_and(|rest| measures(written, rest))
        || after.strip_prefix(' ').is_some_and(starts_fraction)
        || before.strip_suffix('/').is_some_and(|top| {
            parts(last_digits(top), written).is_some()
                && after.strip_prefix(' ').is_some_and(|unit| unit.starts_with(is_letter))
        })
}
