//! Telling the commas that part fields, as in `Pen,2,450`, from those inside a number.

use std::ops::Range;

use super::FIELD_COMMA;
use crate::spelling::numerals::{first_digits, is_digit, last_digits};
use crate::spelling::{Locale, Unreadable, number};

/// Writes [`FIELD_COMMA`] for each comma between digits that more likely parts two fields.
pub(super) fn mark_commas(mut text: String) -> String {
    let (mut commas, mut start) = (Vec::new(), 0);
    let (mut columns, mut is_table) = (0, false);
    let mut lines = text.split_inclusive('\n').map(|line| (line, Row::of(line))).peekable();
    while let Some((line, row)) = lines.next() {
        // A table starts at a line that shows its commas to be delimiters, and goes on while their number holds.
        let is_followed = lines.peek().is_some_and(|(_, next)| next.commas == row.commas);
        is_table = (is_table && row.commas == columns) || (row.is_delimited && is_followed);
        columns = row.commas;
        let mut seen = 0;
        for (at, is_quoted) in row.between_digits {
            if at >= seen {
                let run = run_around(line, at);
                seen = run.end;
                if (is_table && !is_quoted) || is_several(line, &run) {
                    commas.extend(line[run.clone()].match_indices(',').map(|(at, _)| start + run.start + at));
                }
            }
        }
        start += line.len();
    }
    for at in commas {
        text.replace_range(at..=at, FIELD_COMMA.encode_utf8(&mut [0; 4]));
    }
    text
}

#[derive(Default)]
struct Row {
    /// How many commas stand outside quotes.
    commas: usize,
    /// Whether one of those has neither a space after it, as in prose, nor a digit on each side, as in a number.
    is_delimited: bool,
    /// Each comma between digits, and whether it is inside quotes.
    between_digits: Vec<(usize, bool)>,
}

impl Row {
    fn of(line: &str) -> Self {
        let (mut row, mut is_quoted) = (Self::default(), false);
        for at in memchr::memchr2_iter(b',', b'"', line.as_bytes()) {
            let (before, after) = (&line[..at], &line[at + 1..]);
            if line.as_bytes()[at] == b'"' {
                // The mark in `Monitor 27"` opens nothing.
                is_quoted = !is_quoted && (before.is_empty() || before.ends_with([',', '"']));
                continue;
            }
            row.commas += usize::from(!is_quoted);
            if before.ends_with(is_digit) && after.starts_with(is_digit) {
                row.between_digits.push((at, is_quoted));
            } else {
                row.is_delimited |= !is_quoted && !after.is_empty() && !after.starts_with([' ', '\n', '-', '–']);
            }
        }
        row
    }
}

/// The digits, commas and points around a comma.
fn run_around(line: &str, comma: usize) -> Range<usize> {
    let bytes = line.as_bytes();
    let digit_at = |at: usize| bytes.get(at).is_some_and(u8::is_ascii_digit);
    let belongs = |&at: &usize| {
        digit_at(at) || (matches!(bytes[at], b',' | b'.') && digit_at(at.wrapping_sub(1)) && digit_at(at + 1))
    };
    comma - (0..comma).rev().take_while(belongs).count()..comma + (comma..bytes.len()).take_while(belongs).count()
}

/// Whether a run shows, with no table around it, that it is not one number.
fn is_several(line: &str, run: &Range<usize>) -> bool {
    let (before, written, after) = (&line[..run.start], &line[run.clone()], &line[run.end..]);
    let touches_delimiter = before.strip_suffix(['-', '$']).unwrap_or(before).ends_with(',')
        || after.strip_prefix(',').is_some_and(|next| next.starts_with(|c: char| c.is_alphabetic() || c == '"'));
    let touches_date = ['-', '/'].into_iter().any(|mark| {
        let next = after.strip_prefix(mark).filter(|rest| rest.starts_with(is_digit));
        let previous = before.strip_suffix(mark).filter(|rest| rest.ends_with(is_digit));
        next.is_some_and(|rest| rest[first_digits(rest).len()..].starts_with(mark))
            || previous.is_some_and(|rest| rest[..rest.len() - last_digits(rest).len()].ends_with(mark))
    });
    let is_reference = before.ends_with('[') && after.starts_with(']') && last_digits(written).len() < 3;
    touches_delimiter
        || touches_date
        || is_reference
        || number::read(written, Locale::new()) == Err(Unreadable::Invalid)
}
