//! What the marks and spaces in a numeral mean: `1.250` and `2 450` each have two readings.

use super::numeral::{self, MARKS, MAX_GROUPS, Numeral};
use super::scale;
use crate::ground::plain::FIELD_COMMA;
use crate::ground::reading::Fit;
use crate::spelling::currency::Currency;
use crate::spelling::letters::DASHES;
use crate::spelling::numerals::{first_digits, is_digit, last_digits, runs};
use crate::spelling::{Amount, Locale, Unreadable, number};

/// A mark is a document's habit if it is this many times as common as the other.
const MAJORITY: usize = 3;

/// What a document's unambiguous numbers say of its other ones.
#[derive(Debug)]
pub(super) struct Habits {
    /// Going by amounts, such as `4.50` and `1,250,000`.
    decimal_mark: Option<char>,
    /// Going by numbers such as `3.1`, which may be a section or a version in any language.
    hinted_mark: Option<char>,
    groups_by_space: bool,
}

impl Habits {
    pub fn of(text: &str) -> Self {
        // For amounts and for hints: how many have a decimal point, and how many a comma.
        let mut votes = [[0; 2]; 2];
        for run in runs(text, &MARKS) {
            if let Some((mark, is_amount)) = decimal_evidence(&text[run.clone()], &text[run.end..]) {
                votes[usize::from(!is_amount)][usize::from(mark == ',')] += 1;
            }
        }
        let [decimal_mark, hinted_mark] = votes.map(|[points, commas]: [usize; 2]| {
            let wins = |ours: usize, theirs: usize| ours > 0 && ours >= MAJORITY * theirs;
            if wins(points, commas) { Some('.') } else { wins(commas, points).then_some(',') }
        });
        let mut groups_by_space = false;
        numeral::each(text, |range| {
            groups_by_space = groups_by_space
                || (text[range.clone()].contains(' ')
                    && !text[range.clone()].contains(", ")
                    && Chain::around(&Numeral::at(text, range)).is_one_number());
        });
        Self { decimal_mark, hinted_mark, groups_by_space }
    }
}

/// The decimal mark that a numeral shows its writer to use, and whether it looks like an amount.
fn decimal_evidence(written: &str, after: &str) -> Option<(char, bool)> {
    let (whole, fraction) = written.rsplit_once(['.', ','])?;
    let mark = char::from(written.as_bytes()[whole.len()]);
    number::read(written, Locale::new()).ok()?;
    if whole.contains(mark) {
        return Some((if mark == '.' { ',' } else { '.' }, true));
    }
    let is_day_and_month = written.len() <= 5 && mark == '.' && after.starts_with('.');
    (!is_day_and_month).then_some((mark, fraction.len() == 2 || whole.contains(MARKS) || whole == "0"))
}

/// Each size that the numeral may have, without its sign and scale.
pub(super) fn sizes<'h>(numeral: &Numeral<'_>, locale: Locale, habits: &impl Fn() -> &'h Habits) -> Vec<(Amount, Fit)> {
    let Some(spacing) = spacing(numeral, habits) else { return Vec::new() };
    let written = numeral.written.replace([FIELD_COMMA, '€'], ",").replace(", ", ",");
    let size = |locale| number::read(&written, locale).map(|json| Amount::of(&json));
    match size(locale) {
        Err(Unreadable::Ambiguous) => {
            let mark = if written.contains('.') { '.' } else { ',' };
            let [as_decimal, as_grouped] = are_likely(mark, numeral, habits());
            let reading = |decimal_mark, is_likely| {
                let size = size(Locale { decimal_mark: Some(decimal_mark), ..locale }).ok()??;
                Some((size, spacing.max(Fit::OtherGrouping.unless(is_likely))))
            };
            [reading(mark, as_decimal), reading(if mark == '.' { ',' } else { '.' }, as_grouped)]
                .into_iter()
                .flatten()
                .collect()
        }
        only => only.ok().flatten().map(|size| (size, spacing)).into_iter().collect(),
    }
}

/// Whether one mark before three digits is likely a decimal mark, and whether it is likely a group mark.
fn are_likely(mark: char, numeral: &Numeral<'_>, habits: &Habits) -> [bool; 2] {
    let ends_in = |zeros| numeral.written.ends_with(zeros);
    // "1.250 million" is no count of thousands.
    let currency = numeral.currency().filter(|_| !scale::is_scaled(numeral));
    // Money seldom has three decimals, and those who write it so do not use the euro or the real.
    let is_foreign_point = mark == '.' && currency.is_some_and(|currency| currency.has_decimal_comma);
    match habits.decimal_mark {
        Some(decimal) if decimal == mark => [!is_foreign_point, false],
        Some(_) => [false, true],
        None if currency.is_some() => [mark == '.' && !is_foreign_point && !ends_in("0"), true],
        None if mark == ',' => [false, habits.hinted_mark != Some(',') || ends_in("00")],
        None if habits.hinted_mark == Some(',') => [false, true],
        None => [!ends_in("00"), ends_in("00") || (ends_in("0") && habits.hinted_mark.is_none())],
    }
}

/// How likely the numeral starts and ends where it does, among digits parted by spaces or field commas.
fn spacing<'h>(numeral: &Numeral<'_>, habits: &impl Fn() -> &'h Habits) -> Option<Fit> {
    if numeral.written.contains(FIELD_COMMA) || numeral.written.contains(", ") {
        return Some(Fit::OtherGrouping);
    }
    let chain = Chain::around(numeral);
    let is_part = chain.0.written.len() > numeral.written.len();
    let cuts_zeros = (numeral.written.starts_with("000") && chain.0.before.len() < numeral.before.len())
        || (numeral.after.starts_with(" 000") && chain.0.after.len() < numeral.after.len());
    let is_likely = match (numeral.written.contains(' '), is_part) {
        _ if cuts_zeros => return None,
        (false, false) => true,
        (true, false) => chain.is_one_number() || habits().groups_by_space,
        (false, true) => !chain.is_one_number(),
        (true, true) => !chain.is_one_number() && habits().groups_by_space,
    };
    Some(Fit::OtherGrouping.unless(is_likely))
}

/// All the groups, parted by single spaces, that could make one number with a numeral.
struct Chain<'t>(Numeral<'t>);

impl<'t> Chain<'t> {
    fn around(numeral: &Numeral<'t>) -> Self {
        let text = numeral.text;
        let (mut start, mut end) = (numeral.before.len(), text.len() - numeral.after.len());
        for _ in 1..MAX_GROUPS {
            if let Some(group) = text[..start]
                .strip_suffix(' ')
                .and_then(leading_group)
                .filter(|_| first_digits(&text[start..]).len() == 3)
            {
                start -= group + 1;
            }
            if leading_group(&text[..end]).is_some()
                && let Some(next) = text[end..].strip_prefix(' ').filter(|next| first_digits(next).len() == 3)
                && let Some(run) = runs(next, &MARKS)
                    .next()
                    .filter(|run| !next[run.clone()].contains(',') || last_digits(&next[run.clone()]).len() != 3)
            {
                end += run.end + 1;
            }
        }
        Self(Numeral::at(text, start..end))
    }

    /// Whether it shows by itself that it is no row of several numbers.
    fn is_one_number(&self) -> bool {
        let Numeral { before, written, after, .. } = self.0;
        // A dash in place of the cents, as in `24 990,-` and `1 895:-`, marks money as a currency does.
        let no_cents = after.strip_prefix([',', '.', ':']).and_then(|rest| rest.strip_prefix(DASHES));
        let unit = Currency::starting(after).map(|(_, rest)| rest).or(no_cents);
        let ends_row = !unit.unwrap_or(after).trim_start_matches([' ', '\t', '|']).starts_with(is_digit);
        // A currency between two numbers may belong to the first.
        let has_prefix =
            Currency::ending(before).is_some_and(|(_, earlier)| !earlier.trim_end_matches(' ').ends_with(is_digit));
        !written.starts_with('0')
            && (written.contains(" 0")
                || has_prefix
                || scale::is_scaled(&self.0)
                || (ends_row && !written.contains('.') && (unit.is_some() || written.contains(','))))
    }
}

/// The length of the digits that `text` ends with, if they could be a number's first group.
fn leading_group(text: &str) -> Option<usize> {
    let length = last_digits(text).len();
    let earlier = &text[..text.len() - length];
    let is_inside = earlier.strip_suffix(['.', ',', ':', '/', '-']).is_some_and(|rest| rest.ends_with(is_digit))
        || (earlier.ends_with(|c: char| c.is_ascii_alphabetic()) && Currency::ending(earlier).is_none());
    ((1..=3).contains(&length) && !is_inside).then_some(length)
}
