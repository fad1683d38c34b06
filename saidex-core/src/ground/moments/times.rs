//! Times of day.

use std::ops::Range;

use jiff::civil::Time;

use crate::ground::reading::{Fit, Reading};
use crate::spelling::numerals::{is_digit, runs};

/// Every time that a text holds, in the clock's order.
#[derive(Debug)]
pub(crate) struct Times(Vec<(Time, Range<usize>)>);

impl Times {
    pub fn of(text: &str) -> Self {
        let mut times = Vec::from_iter(runs(text, &[]).filter_map(|hour| time_at(text, hour)));
        times.sort_unstable_by_key(|(time, _)| *time);
        Self(times)
    }

    pub(in crate::ground) fn find(&self, wanted: Time) -> Vec<Reading> {
        let from = &self.0[self.0.partition_point(|(time, _)| *time < wanted)..];
        from.iter().take_while(|(time, _)| *time == wanted).map(|(_, range)| (range.clone(), Fit::Likely)).collect()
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
pub(super) fn meridiem(text: &str) -> Option<i8> {
    let text = text.trim_start_matches(|c: char| c.is_whitespace() && c != '\n');
    let word: String =
        text.chars().take(5).filter(|&c| c != '.').take(3).take_while(char::is_ascii_alphabetic).collect();
    [("am", 0), ("pm", 12)].into_iter().find_map(|(name, hours)| word.eq_ignore_ascii_case(name).then_some(hours))
}
