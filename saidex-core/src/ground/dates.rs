//! Finding dates and times by their value.

use std::borrow::Cow;
use std::cell::{Cell, LazyCell};
use std::collections::BTreeSet;
use std::ops::Range;

use foldhash::{HashMap, HashMapExt};
use jiff::civil::{Date, Time};

use super::{Claim, Found};
use crate::source::has_no_spaces;
use crate::spelling::date::{FILLERS, from_parts};
use crate::spelling::numerals::{is_digit, runs, to_ascii};
use crate::spelling::{Locale, Unreadable};

/// How far from its year the rest of a date is looked for.
const REACH_CHARS: usize = 48;

const FIRST_SHORT_YEAR_OF_1900S: &str = "30";

pub(super) fn find(claims: &[&Claim], text: &str, locale: Locale, found: &mut Found) {
    let mut dates: HashMap<Date, Vec<usize>> = HashMap::new();
    let mut times: HashMap<Time, Vec<usize>> = HashMap::new();
    for (position, claim) in claims.iter().enumerate().filter(|(position, _)| found[*position].is_none()) {
        claim.date.iter().for_each(|&date| dates.entry(date).or_default().push(position));
        claim.time.iter().for_each(|&time| times.entry(time).or_default().push(position));
    }
    let mut years = vec![false; if dates.is_empty() { 0 } else { 10_000 }];
    for year in dates.keys().map(|date| usize::from(date.year().unsigned_abs())) {
        (years[year], years[year % 100]) = (true, true);
    }
    let day_first = LazyCell::new(|| locale.day_first.or_else(|| usual_order(text)));
    for run in runs(text, |_| false) {
        if dates.is_empty() && times.is_empty() {
            return;
        }
        let mut settle = |claims: Option<Vec<usize>>, span: Range<usize>| {
            claims.into_iter().flatten().for_each(|claim| found[claim] = Some(span.clone()));
        };
        if year_in(&text[run.clone()]).is_some_and(|year| years.get(year) == Some(&true)) && may_be_year(text, &run) {
            around(text, run.clone(), &|| *day_first, &mut |date, span| settle(dates.remove(&date), span));
        }
        if let Some((time, span)) = (!times.is_empty()).then(|| time_at(text, run)).flatten() {
            settle(times.remove(&time), span);
        }
    }
}

/// Every date that the text can be read to hold.
pub(super) fn all(text: &str, locale: Locale) -> BTreeSet<Date> {
    let (mut dates, day_first) = (BTreeSet::new(), LazyCell::new(|| locale.day_first.or_else(|| usual_order(text))));
    for run in runs(text, |_| false).filter(|run| may_be_year(text, run) && year_in(&text[run.clone()]).is_some()) {
        // Eight digits alone are mostly an order's number.
        let years = if run.len() == 8 { 1900..=2199 } else { 0..=9999 };
        around(text, run, &|| *day_first, &mut |date, _| {
            dates.extend(Some(date).filter(|date| years.contains(&date.year())))
        });
    }
    dates
}

/// A year of two digits directly follows a mark or a month.
fn may_be_year(text: &str, run: &Range<usize>) -> bool {
    run.len() != 2
        || is_after_date_part(&text[text.floor_char_boundary(run.start.saturating_sub(REACH_CHARS))..run.start])
}

fn is_after_date_part(before: &str) -> bool {
    let earlier = before.trim_end_matches([' ', '\'', ',', '.', '/', '-']).trim_end_matches(char::is_alphanumeric);
    let first = earlier.trim_end_matches([' ', '.', '/', '-']);
    // Either the day comes before that, or a month's name does.
    first.len() < earlier.len() && (first.ends_with(is_digit) || before[earlier.len()..].starts_with(is_digit))
}

fn year_in(digits: &str) -> Option<usize> {
    match digits.len() {
        2 | 4 if digits.is_ascii() => digits.parse().ok(),
        8 if digits.is_ascii() => digits[..4].parse().ok(),
        6.. if !digits.is_ascii() => to_ascii(digits).parse().ok(),
        _ => None,
    }
}

/// Whether the day is first in all the text's numeric dates that leave no doubt.
fn usual_order(text: &str) -> Option<bool> {
    let mut orders = runs(text, |c| matches!(c, '/' | '-' | '.')).filter_map(|run| {
        let parts: Vec<u16> = text[run].splitn(4, ['/', '-', '.']).map(str::parse).collect::<Result<_, _>>().ok()?;
        match parts[..] {
            [13..=31, 1..=12, 1900..=2199] => Some(true),
            [1..=12, 13..=31, 1900..=2199] => Some(false),
            _ => None,
        }
    });
    let first = orders.next()?;
    orders.all(|order| order == first).then_some(first)
}

/// Offers each date of which the digits at `year` are the year.
fn around(
    text: &str,
    year: Range<usize>,
    day_first: &dyn Fn() -> Option<bool>,
    offer: &mut dyn FnMut(Date, Range<usize>),
) {
    let lower = |span: &Range<usize>| match &text[span.clone()] {
        part if part.bytes().all(|byte| byte.is_ascii_digit()) => Cow::Borrowed(part),
        part if part.is_ascii() => part.to_ascii_lowercase().into(),
        part => to_ascii(part).to_lowercase().into(),
    };
    let digits = lower(&year);
    let is_taken = Cell::new(false);
    let mut offer = |date, span| {
        is_taken.set(true);
        offer(date, span);
    };
    let mut read = |parts: [&str; 3], span: Range<usize>| match from_parts(parts, Locale::new()) {
        Ok(date) => offer(date, span),
        Err(Unreadable::Ambiguous) => {
            for order in day_first().map_or(vec![true, false], |order| vec![order]) {
                from_parts(parts, Locale { day_first: Some(order), ..Locale::new() })
                    .into_iter()
                    .for_each(|date| offer(date, span.clone()));
            }
        }
        Err(Unreadable::Invalid) => {}
    };
    if digits.len() == 8 {
        if !text[..year.start].ends_with(char::is_alphabetic) {
            read([&digits[..4], &digits[4..6], &digits[6..]], year);
        }
        return;
    }
    let is_short = digits.len() == 2;
    let mut earlier = parts(text, text[..year.start].char_indices().rev());
    if let (Some(second), Some(first)) = (earlier.next(), earlier.next())
        && holds_together(text, [&first, &second, &year], is_short)
    {
        let (span, first, second) = (first.start..year.end, lower(&first), lower(&second));
        if is_short {
            let centuries = if *digits < *FIRST_SHORT_YEAR_OF_1900S { &["20"][..] } else { &["19", "20"] };
            centuries.iter().for_each(|century| read([&first, &second, &format!("{century}{digits}")], span.clone()));
        } else {
            read([&first, &second, &digits], span);
        }
    }
    let mut later = parts(text, text[year.end..].char_indices().map(|(at, c)| (year.end + at, c)));
    // A year that ends one date does not begin the next.
    if !is_short
        && !is_taken.get()
        && !text[year.end..].starts_with(',')
        && let (Some(second), Some(third)) = (later.next(), later.next())
        && holds_together(text, [&year, &second, &third], false)
    {
        read([&digits, &lower(&second), &lower(&third)], year.start..third.end);
    }
}

/// The numbers and words that these characters spell, in their order, without ordinal endings and
/// the words between a date's parts.
fn parts(text: &str, chars: impl Iterator<Item = (usize, char)>) -> impl Iterator<Item = Range<usize>> {
    let class = |c: char| (c.is_alphanumeric() && !has_no_spaces(c)).then(|| is_digit(c));
    let mut chars = chars.take(REACH_CHARS).peekable();
    let all = std::iter::from_fn(move || {
        let (at, first) = chars.find(|&(_, c)| class(c).is_some())?;
        let mut part = at..at + first.len_utf8();
        while let Some((at, c)) = chars.next_if(|&(_, c)| class(c) == class(first)) {
            part = part.start.min(at)..part.end.max(at + c.len_utf8());
        }
        Some(part)
    });
    let is_filler = |word: &str| {
        FILLERS.iter().chain(&["st", "nd", "rd", "th", "er", "º"]).any(|filler| filler.eq_ignore_ascii_case(word))
    };
    all.filter(move |part| !is_filler(&text[part.clone()]))
}

/// Whether three parts are written as one date. Numbers alone need one mark between them all.
fn holds_together(text: &str, parts: [&Range<usize>; 3], has_short_year: bool) -> bool {
    let gaps = [text[parts[0].end..parts[1].start].trim(), text[parts[1].end..parts[2].start].trim()];
    let (before, after) = (&text[..parts[0].start], &text[parts[2].end..]);
    let goes_on = |marks: &[char]| {
        before.strip_suffix(marks).is_some_and(|text| text.ends_with(is_digit))
            || after.strip_prefix(marks).is_some_and(|text| text.starts_with(is_digit))
    };
    if parts.iter().any(|part| !text[part.start..].starts_with(is_digit)) {
        // "Mar 1 18:24", "March 1, 10 am" and "March 1-15" have no year, and "March 1, 15, 2026" has one.
        let next =
            after.trim_start_matches([',', ' ']).split(|c: char| !c.is_alphanumeric()).next().unwrap_or_default();
        let is_year = next.len() == 4 && ["19", "20"].iter().any(|century| next.starts_with(century));
        let is_no_year = goes_on(&[':', '.', ',', '/'])
            || meridiem(after).is_some()
            || (gaps[0] != gaps[1] && (is_year || ["-", "–", "&"].contains(&gaps[1])));
        return !((has_short_year && is_no_year) || gaps.iter().any(|gap| gap.contains([':', '(', ')', ';'])));
    }
    match gaps {
        ["年" | "년", "月" | "월"] => true,
        ["." | "/" | "-", second] if second == gaps[0] => !(has_short_year && goes_on(&['.', '/'])),
        _ => false,
    }
}

/// The time of day whose hour is at `hour`: `18:24`, `6:24:05 PM`, `18h24` or `6pm`.
fn time_at(text: &str, hour: Range<usize>) -> Option<(Time, Range<usize>)> {
    let mut numbers = [
        text[hour.clone()].parse::<i8>().ok().filter(|_| {
            !text[..hour.start].strip_suffix([':', '.']).is_some_and(|earlier| earlier.ends_with(is_digit))
        })?,
        0,
        0,
    ];
    let mut end = hour.end;
    for number in &mut numbers[1..] {
        let two_digits = text[end..]
            .strip_prefix([':', 'h'])
            .and_then(|rest| rest.split_at_checked(2).filter(|(_, later)| !later.starts_with(is_digit)))
            .map(|(digits, _)| digits)
            .filter(|digits| digits.chars().all(is_digit));
        let Some(parsed) = two_digits.and_then(|digits| digits.parse().ok()) else { break };
        (*number, end) = (parsed, end + 3);
    }
    match meridiem(&text[end..]) {
        Some(hours) if numbers[0] <= 12 => numbers[0] = numbers[0] % 12 + hours,
        _ if end == hour.end => return None,
        _ => {}
    }
    Some((Time::new(numbers[0], numbers[1], numbers[2], 0).ok()?, hour.start..end))
}

/// The hours that a leading "am" or "pm" adds.
fn meridiem(text: &str) -> Option<i8> {
    let text = text.trim_start_matches(|c: char| c.is_whitespace() && c != '\n');
    let word: String =
        text.chars().take(5).filter(|&c| c != '.').take(3).take_while(char::is_ascii_alphabetic).collect();
    [("am", 0), ("pm", 12)].into_iter().find_map(|(name, hours)| word.eq_ignore_ascii_case(name).then_some(hours))
}
