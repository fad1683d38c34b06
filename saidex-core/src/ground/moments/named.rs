//! Dates that name their month: `1 March 2026`, `Mar 1, 26`, `2026. március 1.`, `1 March to 5 April 2026`.

use std::ops::Range;

use super::Mentions;
use super::times::meridiem;
use crate::ground::plain::FIELD_COMMA;
use crate::spelling::date::{FILLERS, Month};
use crate::spelling::letters::{folded, is_letter};
use crate::spelling::number_words::ordinal;
use crate::spelling::numerals::{first_digits, is_digit, last_digits};

/// How far from its year the rest of a date or a range is looked for.
const REACH_CHARS: usize = 80;

/// The endings of ordinals, and the Thai era's name.
const AFFIXES: &[&str] = &["st", "nd", "rd", "th", "er", "o", "d", "го", "พศ"];

/// The words between the two ends of a range, or two days of a list.
const JOINERS: &[&str] = &[
    "to", "through", "thru", "till", "until", "and", "bis", "zum", "und", "au", "et", "al", "a", "y", "e", "tot", "по",
];

#[derive(Clone, Copy)]
enum Kind {
    Day(i8),
    Month(Month),
    Joiner,
}

struct Part {
    kind: Kind,
    range: Range<usize>,
}

/// Reads each date of which these digits are the year.
pub(super) fn read(text: &str, year: Range<usize>, mentions: &mut Mentions) {
    let is_short = year.len() == 2;
    // A short year comes soon after its month, and most pairs of digits are no year.
    let is_near_letters =
        || text[..year.start].bytes().rev().take(8).any(|byte| byte.is_ascii_alphabetic() || !byte.is_ascii());
    let is_fraction = || text[..year.start].strip_suffix('.').is_some_and(|whole| last_digits(whole).len() > 2);
    if year.len() != 4 && !(is_short && !is_fraction() && is_near_letters()) {
        return;
    }
    let before = if is_short { &text[..year.start] } else { without_time(&text[..year.start]) };
    let mut earlier = parts(text, before.char_indices().rev());
    let known = mentions.all.len();
    if let (Some(last), Some(first)) = (earlier.next(), earlier.next()) {
        let gaps = [&text[first.range.end..last.range.start], &text[last.range.end..before.len()]];
        if gaps.iter().all(|gap| is_inside_date(gap)) && !(is_short && is_no_year(text, &year, gaps, [&first, &last])) {
            let mut parts = vec![last, first];
            parts.extend(earlier.take(if is_short { 0 } else { usize::MAX }));
            back_from(text, year.clone(), &with_tens(text, parts), mentions);
        }
    }
    // The year that ends one date does not begin the next.
    let mut later = parts(text, text[year.end..].char_indices().map(|(at, c)| (year.end + at, c)));
    if !is_short
        && mentions.all.len() == known
        && !text[year.end..].starts_with(',')
        && let Some(Part { kind: Kind::Month(month), .. }) = later.next()
        && let Some(Part { kind: Kind::Day(day), range }) = later.next()
        && is_inside_date(&text[year.end..range.start])
    {
        for month in month.numbers() {
            mentions.add(&text[year.clone()], month, day, year.start..range.end, None, false);
        }
    }
}

/// Reads the date that ends at the year, and then each earlier one that borrows its year or month.
///
/// The parts run backwards. Where the month comes last, a day belongs to the month after it, and otherwise to
/// the one before.
fn back_from(text: &str, year: Range<usize>, parts: &[Part], mentions: &mut Mentions) -> Option<()> {
    let month_of =
        |part: &Part| if let Kind::Month(month) = part.kind { Some((month, part.range.clone())) } else { None };
    let has_day_first = month_of(&parts[0]).is_some();
    let (mut digits, mut later, mut is_odd) = (text[year.clone()].to_owned(), None, false);
    for (position, part) in parts.iter().enumerate() {
        let neighbour = position.checked_sub(1).map(|next| &parts[next]);
        let gap = neighbour.map_or("", |next| &text[part.range.end..next.range.start]);
        let is_same_date = match (part.kind, neighbour.map(|next| next.kind)) {
            (Kind::Day(_), Some(Kind::Month(_))) => has_day_first,
            (Kind::Month(_), Some(Kind::Day(_))) => !has_day_first,
            (_, None | Some(Kind::Joiner)) | (Kind::Joiner, _) => true,
            _ => false,
        };
        (is_inside_date(gap) && (is_same_date || gap.contains(['-', '–', '—', '&', '/', ',']))).then_some(())?;
        // "Room 2, 3 March" is no list of days.
        is_odd |= !is_same_date && gap.contains(',') && has_day_first;
        let Kind::Day(day) = part.kind else { continue };
        let (month, month_range) = if has_day_first {
            parts[..position].iter().rev().find_map(month_of)
        } else {
            parts[position..].iter().find_map(month_of)
        }?;
        let first_month = month.numbers().next()?;
        match later {
            // "30 December to 2 January 2026" starts in 2025.
            Some((later_month, _)) if first_month > later_month => {
                digits = (digits.parse::<i16>().ok()? - 1).to_string()
            }
            Some(later) if (first_month, day) >= later => return None,
            _ => {}
        }
        // "March 1 15, 2026" has lost the link between its month and its last day.
        (has_day_first || links(text, &parts[position..])).then_some(())?;
        let end = if later.is_none() { year.end } else { part.range.end.max(month_range.end) };
        for month in month.numbers() {
            mentions.add(&digits, month, day, part.range.start.min(month_range.start)..end, None, is_odd);
        }
        later = Some((first_month, day));
    }
    Some(())
}

/// Whether the days from here back to their month rise, and are joined as a range or a list.
fn links(text: &str, parts: &[Part]) -> bool {
    let days = parts.iter().take_while(|part| !matches!(part.kind, Kind::Month(_))).count();
    parts[..days].array_windows().all(|[later, earlier]| {
        let gap = &text[earlier.range.end..later.range.start];
        match (earlier.kind, later.kind) {
            (Kind::Day(earlier), Kind::Day(later)) => earlier < later && gap.contains(['-', '–', '—', '&', '/', ',']),
            _ => true,
        }
    })
}

/// Joins the two words of "twenty-first".
fn with_tens(text: &str, mut parts: Vec<Part>) -> Vec<Part> {
    for part in &mut parts {
        let before = text[..part.range.start].trim_end_matches([' ', '-']);
        for (word, tens) in [("twenty", 20), ("thirty", 30)] {
            let start = before.len().saturating_sub(word.len());
            if let Kind::Day(day @ ..10) = part.kind
                && before.get(start..).is_some_and(|last| last.eq_ignore_ascii_case(word))
            {
                *part = Part { kind: Kind::Day(tens + day), range: start..part.range.end };
            }
        }
    }
    parts
}

/// The days, months and joining words that these characters spell, up to the first word that is none of them.
fn parts(text: &str, chars: impl Iterator<Item = (usize, char)>) -> impl Iterator<Item = Part> {
    let class = |c: char| (is_digit(c) || is_letter(c)).then(|| is_digit(c));
    let mut chars = chars.take(REACH_CHARS).peekable();
    std::iter::from_fn(move || {
        loop {
            let (at, first) = chars.find(|&(_, c)| class(c).is_some())?;
            let mut range = at..at + first.len_utf8();
            while let Some((at, c)) = chars.next_if(|&(_, c)| class(c) == class(first)) {
                range = range.start.min(at)..range.end.max(at + c.len_utf8());
            }
            if is_digit(first) {
                // The end of a time, a price or another date is no day.
                let is_tail = text[..range.start]
                    .strip_suffix([':', '.', '/'])
                    .is_some_and(|earlier| earlier.ends_with(is_digit));
                let day = text[range.clone()].parse().ok().filter(|_| range.len() <= 2 && !is_tail)?;
                return Some(Part { kind: Kind::Day(day), range });
            }
            let word = folded(&text[range.clone()]);
            if let Some(month) = Month::named(&word) {
                return Some(Part { kind: Kind::Month(month), range });
            }
            if !FILLERS.contains(&&*word) && !AFFIXES.contains(&&*word) {
                let kind = if JOINERS.contains(&&*word) { Kind::Joiner } else { Kind::Day(ordinal(&word)?) };
                return Some(Part { kind, range });
            }
        }
    })
    .fuse()
}

fn is_inside_date(gap: &str) -> bool {
    !gap.contains([':', '(', ')', ';', '|', '$', '%']) && gap.matches('\n').count() <= 1
}

/// Whether two digits after a day and a month are something else: "Mar 1 18:24", "March 1, 10 am", "March 1-15".
fn is_no_year(text: &str, digits: &Range<usize>, gaps: [&str; 2], parts: [&Part; 2]) -> bool {
    let after = &text[digits.end..];
    let goes_on = after.strip_prefix([':', '.', ',', '/']).is_some_and(|rest| rest.starts_with(is_digit));
    let next = first_digits(after.trim_start_matches([',', ' ', FIELD_COMMA]));
    let has_year = next.len() == 4 && ("19".."21").contains(&next);
    let [inner, outer] = gaps.map(str::trim);
    // Many a short word is a month in some language.
    let is_rare =
        parts.iter().any(|part| matches!(part.kind, Kind::Month(month) if !month.is_common && part.range.len() < 5));
    goes_on
        || meridiem(after).is_some()
        || (inner != outer && (has_year || ["-", "–", "&"].contains(&outer)))
        || (is_rare && inner.is_empty())
}

/// The text before the time and zone that Unix puts before a year: `Mar  1 10:00:00 UTC 2027`.
fn without_time(before: &str) -> &str {
    let zoned = before.strip_suffix(' ').unwrap_or(before);
    let timed = [
        zoned,
        zoned.trim_end_matches(|c: char| c.is_ascii_uppercase()),
        zoned.trim_end_matches(is_digit).trim_end_matches(['+', '-']),
    ];
    let strip_time = |text: &'_ str| {
        let text = text.strip_suffix(' ').unwrap_or(text);
        let start = text.len().checked_sub("00:00:00".len())?;
        matches!(text.as_bytes()[start..], [_, b'0'..=b'9', b':', _, _, b':', _, _]).then_some(start)
    };
    timed.into_iter().find_map(strip_time).and_then(|start| before.get(..start)).unwrap_or(before)
}
