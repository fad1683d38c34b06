//! Dates in digits alone: `2026-03-01`, `1.3.26`, `20260301`, `令和8年3月1日`, `3/1-3/15/2026`.

use std::ops::Range;

use super::{Mentions, Order};
use crate::spelling::cldr::ERAS;
use crate::spelling::numerals::{is_digit, last_digits};

/// Reads the dates that these runs of digits make.
pub(super) fn read(text: &str, numbers: &[Range<usize>], mentions: &mut Mentions) {
    // The year that ends one date does not begin the next.
    let mut taken = 0;
    for (position, first) in numbers.iter().enumerate() {
        let digits = &text[first.clone()];
        if digits.len() == 8 {
            packed(text, first.clone(), mentions);
        } else if let [second, third, ..] = &numbers[position + 1..]
            && first.start >= taken
            && third.start - first.end < 24
            && three(text, [first, second, third], mentions)
            && (digits.len() == 4 || third.len() == 4)
        {
            taken = third.end;
        }
    }
}

/// Eight digits are mostly an order's number, so only recent years count.
fn packed(text: &str, range: Range<usize>, mentions: &mut Mentions) {
    let digits = &text[range.clone()];
    if let (Some(month), Some(day)) = (small(&digits[4..6]), small(&digits[6..]))
        && ("19".."22").contains(&digits)
        && !text[..range.start].ends_with(|c: char| c.is_ascii_alphabetic())
    {
        mentions.add(&digits[..4], month, day, range, None, false);
    }
}

/// Reads three numbers as a date. False if they are none.
fn three(text: &str, parts: [&Range<usize>; 3], mentions: &mut Mentions) -> bool {
    let gaps = [1, 2].map(|part| text[parts[part - 1].end..parts[part].start].trim_matches([' ', '\n']));
    let [first, second, third] = parts.map(|part| &text[part.clone()]);
    let (range, before, after) = (parts[0].start..parts[2].end, &text[..parts[0].start], &text[parts[2].end..]);
    let mark = match gaps {
        ["tháng", "năm"] => {
            return small(second)
                .zip(small(first))
                .is_some_and(|(month, day)| mentions.add(third, month, day, range, None, false));
        }
        ["年" | "년", "月" | "월"] => None,
        [mark @ ("." | "/" | "-" | "–"), other] if mark == other => Some(mark),
        _ => return false,
    };
    let mut year_first = |year: &str, range, is_odd| {
        small(second).zip(small(third)).is_some_and(|(month, day)| mentions.add(year, month, day, range, None, is_odd))
    };
    if let Some(year) = first.parse::<i16>().ok().filter(|_| first.len() <= 3)
        && let Some((offset, era)) = era_ending(before)
    {
        return year_first(&(offset + year).to_string(), range.start - era..range.end, false);
    }
    let Some(mark) = mark.filter(|_| first.len() != 4) else { return year_first(first, range, false) };
    let goes_on = before.strip_suffix(mark).is_some_and(|earlier| earlier.ends_with(is_digit))
        || after.strip_prefix(mark).is_some_and(|later| later.starts_with(is_digit));
    if third.len() != 4 && goes_on {
        return false;
    }
    let is_read = year_last([first, second, third], range.clone(), mark, mentions);
    if is_read {
        range_start(before, [second, third], mark, mentions);
    }
    let is_short_first = third.len() == 2
        && small(second)
            .zip(small(third))
            .is_some_and(|(month, day)| mentions.add(first, month, day, range, None, is_read));
    is_read || is_short_first
}

/// Reads a day and a month, in both orders if both are dates.
fn year_last([first, second, year]: [&str; 3], range: Range<usize>, mark: &str, mentions: &mut Mentions) -> bool {
    let (Some(first), Some(second)) = (small(first), small(second)) else { return false };
    let has_two_orders = first != second && first.max(second) <= 12;
    let mut is_read = false;
    for (day_first, month, day) in [(true, second, first), (false, first, second)] {
        let order = has_two_orders.then_some(Order { day_first, has_points: mark == "." });
        if mentions.add(year, month, day, range.clone(), order, false) {
            // A version or a price in a table can look like a date with a short year and points.
            mentions.orders[usize::from(day_first)] += usize::from(day > 12 && (year.len() == 4 || mark == "/"));
            is_read = true;
        }
    }
    is_read
}

/// Reads the `3/1-` of `3/1-3/15/2026`, or the `1.-` of `1.-3.3.2026`, which borrow from the date after them.
fn range_start(before: &str, [middle, year]: [&str; 2], mark: &str, mentions: &mut Mentions) -> Option<()> {
    let start = before.trim_end_matches(' ').strip_suffix(['-', '–']).filter(|_| mark != "-")?.trim_end_matches(' ');
    let start = start.strip_suffix('.').unwrap_or(start);
    let last = last_digits(start);
    let earlier = &start[..start.len() - last.len()];
    match earlier.strip_suffix(mark).map(last_digits) {
        Some(first) if !earlier[..earlier.len() - first.len() - mark.len()].ends_with(mark) => {
            year_last([first, last, year], earlier.len() - first.len() - mark.len()..start.len(), mark, mentions);
        }
        None if mark == "." && !earlier.ends_with([':', ',']) => {
            mentions.add(year, small(middle)?, small(last)?, earlier.len()..start.len(), None, false);
        }
        _ => {}
    }
    Some(())
}

/// The year before the Japanese or Taiwanese era whose name ends `before`, and the name's length.
pub(super) fn era_ending(before: &str) -> Option<(i16, usize)> {
    ERAS.iter().find_map(|(name, offset)| {
        // The one-letter names stand directly before the year.
        let earlier = if name.is_ascii() { before } else { before.trim_end_matches(' ') }.strip_suffix(name)?;
        (!earlier.ends_with(|c: char| c.is_ascii_alphanumeric())).then_some((*offset, before.len() - earlier.len()))
    })
}

fn small(digits: &str) -> Option<i8> {
    digits.parse().ok().filter(|_| digits.len() <= 2)
}
