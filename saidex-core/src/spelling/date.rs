//! Calendar dates as text.

use jiff::civil::Date;

use super::cldr::{self, MONTHS};
use super::letters::folded;
use super::number::is_digits;
use super::{Locale, Unreadable};

const WEEKDAYS: [&str; 7] = ["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"];

/// Words between the parts of a date: "the 4th day of March", "1 de março de 2026".
pub(crate) const FILLERS: &[&str] = &["the", "day", "of", "de", "del"];

const MAX_BYTES: usize = 80;

/// The name of a month, in any language.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Month {
    /// A bit for each month that it names: "listopad" is October in Croatian, and November in Polish.
    bits: u16,
    /// Whether it is English, German, French, Spanish, Portuguese or Italian.
    pub is_common: bool,
}

impl Month {
    /// The month of a folded name.
    pub fn named(name: &str) -> Option<Self> {
        cldr::find(MONTHS, name, |row| row.0).map(|&(_, bits, is_common)| Self { bits, is_common })
    }

    pub fn numbers(self) -> impl Iterator<Item = i8> {
        (1..=12).filter(move |number| self.bits & (1 << number) != 0)
    }
}

/// Reads exactly `YYYY-MM-DD`.
#[inline]
pub(crate) fn iso(text: &str) -> Option<Date> {
    let [_, _, _, _, b'-', _, _, b'-', _, _] = text.as_bytes() else { return None };
    Date::new(year(&text[..4])?, small(&text[5..7])?, small(&text[8..])?).ok()
}

/// Reads a date that names a day, a month and a four-digit year, and has one reading.
pub(crate) fn read(text: &str, locale: Locale) -> Result<Date, Unreadable> {
    if text.len() > MAX_BYTES || text.trim_start().starts_with('-') {
        return Err(Unreadable::Invalid);
    }
    let lower = text.trim().to_lowercase();
    let mut parts: Vec<&str> = without_midnight(&lower)
        .split(|c: char| c.is_whitespace() || matches!(c, '-' | '/' | '.' | ',' | '年' | '月' | '日'))
        .filter(|part| !part.is_empty() && !FILLERS.contains(part))
        .collect();
    let weekday = parts.first().filter(|_| parts.len() == 4).and_then(|first| weekday(first));
    if weekday.is_some() {
        parts.remove(0);
    }
    let date = match parts[..] {
        [first, second, third] => from_parts([first, second, third], locale)?,
        // Read with the year last, these would all fall before the year 1232.
        [packed] if packed.len() == 8 && is_digits(packed) && ("19".."22").contains(&packed) => {
            from_parts([&packed[..4], &packed[4..6], &packed[6..]], locale)?
        }
        _ => return Err(Unreadable::Invalid),
    };
    match weekday {
        Some(named) if named != date.weekday().to_monday_zero_offset() as usize => Err(Unreadable::Invalid),
        _ => Ok(date),
    }
}

/// The date that three lower-case parts spell, in the order written.
fn from_parts([first, second, third]: [&str; 3], locale: Locale) -> Result<Date, Unreadable> {
    let date = |y: &str, m: &str, d: &str| day(d).and_then(|day| Date::new(year(y)?, month(m)?, day).ok());
    if year(first).is_some() {
        return date(first, second, third).ok_or(Unreadable::Invalid);
    }
    match (date(third, second, first), date(third, first, second)) {
        (Some(day_first), Some(month_first)) if day_first != month_first => match locale.day_first {
            Some(true) => Ok(day_first),
            Some(false) => Ok(month_first),
            None => Err(Unreadable::Ambiguous),
        },
        (day_first, month_first) => day_first.or(month_first).ok_or(Unreadable::Invalid),
    }
}

fn without_midnight(text: &str) -> &str {
    let Some((date, rest)) = text.split_once("t00:00").or_else(|| text.split_once(" 00:00")) else { return text };
    let zone = rest.trim_start_matches([':', '.', '0']).trim_start();
    let is_offset = zone.strip_prefix(['+', '-']).is_some_and(|offset| offset.split(':').all(is_digits));
    if is_offset || matches!(zone, "" | "z" | "utc" | "gmt") { date } else { text }
}

fn year(text: &str) -> Option<i16> {
    (text.len() == 4 && is_digits(text)).then(|| text.parse().ok())?
}

fn small(text: &str) -> Option<i8> {
    (text.len() <= 2 && is_digits(text)).then(|| text.parse().ok())?
}

/// A month's number or name in a reply. Only the names of six languages count, as none of them clash.
fn month(text: &str) -> Option<i8> {
    small(text).or_else(|| Month::named(&folded(text)).filter(|month| month.is_common)?.numbers().next())
}

fn day(text: &str) -> Option<i8> {
    small(["st", "nd", "rd", "th", "er", "º", "o"].iter().find_map(|end| text.strip_suffix(end)).unwrap_or(text))
}

fn weekday(text: &str) -> Option<usize> {
    WEEKDAYS.iter().position(|name| text.len() >= 3 && name.starts_with(text))
}
