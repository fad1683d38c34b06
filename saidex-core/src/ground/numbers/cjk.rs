//! Numbers with Chinese, Japanese or Korean numerals in them: `三百`, `350万`, `1億2,000万`.

use std::ops::Range;

use crate::spelling::numerals::{is_digit, runs};
use crate::spelling::{Amount, magnitude};

/// Sums are kept in units of ten to minus this power, so that `1.25億` is whole.
const PLACES: u32 = 6;

/// Units from this power on multiply all that came before them: `三千五百万`.
const MYRIAD: u32 = 4;

pub(super) fn all(text: &str) -> impl Iterator<Item = (Amount, Range<usize>)> {
    let mut end = 0;
    std::iter::from_fn(move || {
        loop {
            // No earlier character has such a first byte.
            let at = end + text.as_bytes()[end..].iter().position(|&byte| byte >= 0xE3)?;
            let c = text[at..].chars().next()?;
            if !is_numeral(c) {
                end = at + c.len_utf8();
                continue;
            }
            let digits =
                &text[end..at][text[end..at].trim_end_matches(|c| is_digit(c) || c == ',' || c == '.').len()..];
            let start =
                at - runs(digits, &['.', ',']).last().filter(|run| run.end == digits.len()).map_or(0, |run| run.len());
            let (value, length) = read(&text[start..]);
            end = start + length;
            if let Some(value) = value {
                return Some((value, start..end));
            }
        }
    })
}

pub(in crate::ground) fn is_numeral(c: char) -> bool {
    digit(c).is_some() || magnitude::of_cjk(c).is_some()
}

/// The value of a year, a month or a day.
pub(in crate::ground) fn whole_number(text: &str) -> Option<i16> {
    read(text).0?.to_string().parse().ok().filter(|&number| number < 10_000)
}

/// The number that `text` starts with, if it can be read, and its length.
fn read(text: &str) -> (Option<Amount>, usize) {
    const ONE: u128 = 10_u128.pow(PLACES);
    // The finished myriads, the group after them, and the digits that await a unit.
    let (mut total, mut group, mut pending) = (0_u128, 0_u128, None::<u128>);
    let (mut rest, mut is_readable) = (text, true);
    while let Some(c) = rest.chars().next() {
        let mut length = c.len_utf8();
        if is_digit(c) {
            length = runs(rest, &['.', ',']).next().map_or(length, |run| run.end);
            pending = Amount::of(&format!("{}e{PLACES}", rest[..length].replace(',', "")))
                .and_then(|units| units.to_string().parse().ok());
            is_readable &= pending.is_some();
        } else if let Some(digit) = digit(c) {
            pending = Some(pending.unwrap_or(0).saturating_mul(10).saturating_add(digit * ONE));
        } else if let Some(power) = magnitude::of_cjk(c) {
            // A Korean unit with no digits before it is a syllable of some word.
            is_readable &= rest.len() < text.len() || !matches!(c, '\u{AC00}'..='\u{D7AF}');
            let unit = 10_u128.pow(power);
            match pending.take() {
                digits if power < MYRIAD => group = group.saturating_add(digits.unwrap_or(ONE).saturating_mul(unit)),
                None if group == 0 => total = total.max(ONE).saturating_mul(unit),
                digits => {
                    total = total.saturating_add(
                        std::mem::take(&mut group).saturating_add(digits.unwrap_or(0)).saturating_mul(unit),
                    )
                }
            }
        } else if !(c == ' ' && pending.is_none() && goes_on(&rest[1..])) {
            break;
        }
        rest = &rest[length..];
    }
    let sum = total.saturating_add(group).saturating_add(pending.unwrap_or(0));
    (
        (is_readable && sum < u128::MAX).then(|| Amount::scaled(sum, -i64::from(PLACES))).flatten(),
        text.len() - rest.len(),
    )
}

/// Whether the text after a space is more of the same number, as Korean writes it: `1억 2000만`.
fn goes_on(text: &str) -> bool {
    let unit = text.trim_start_matches(|c| is_digit(c) || c == ',');
    unit.len() < text.len() && unit.starts_with(['원', '만', '억', '천', '백'])
}

fn digit(c: char) -> Option<u128> {
    const FORMS: [&str; 10] =
        ["〇零", "一壹壱", "二两兩贰貳弐", "三叁參", "四肆", "五伍", "六陆陸", "七柒", "八捌", "九玖"];
    (0..).zip(FORMS).find(|(_, forms)| forms.contains(c)).map(|(value, _)| value)
}
