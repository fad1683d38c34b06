//! The stretches of digits that may be one number, and what stands around each.

use std::ops::Range;

use crate::ground::plain::{FIELD_COMMA, FRACTION_SLASH, GROUP_SPACE};
use crate::ground::reading::Fit;
use crate::spelling::currency::Currency;
use crate::spelling::letters::{first_word, has_no_spaces, is_letter, last_word};
use crate::spelling::numerals::{first_digits, is_digit, last_digits, runs};

/// The marks that can stand inside a number.
pub(super) const MARKS: [char; 4] = ['.', ',', '\'', GROUP_SPACE];

/// The most groups, parted by spaces, that one number can have.
pub(super) const MAX_GROUPS: usize = 5;

const MAX_BYTES: usize = 200;

/// Offers each stretch that may be one number. In `2 150 300` that is each group, and each run of groups.
pub(super) fn each(text: &str, mut offer: impl FnMut(Range<usize>)) {
    let mut chain: Vec<Range<usize>> = Vec::new();
    for run in runs(text, &MARKS).filter(|run| run.len() <= MAX_BYTES) {
        let head = first_digits(&text[run.clone()]).len();
        let goes_on = chain.last().is_some_and(|last| match &text.as_bytes()[last.end..run.start] {
            b" " => last.len() <= 3 && head == 3,
            // A scanner may put a space after a group's comma.
            b", " => last.len() <= 3 && head == 3,
            [comma] => char::from(*comma) == FIELD_COMMA && head <= 3,
            _ => false,
        });
        if !goes_on {
            chain.clear();
        } else if chain.len() == MAX_GROUPS {
            chain.remove(0);
        }
        chain.push(run.clone());
        chain.iter().for_each(|first| offer(first.start..run.end));
        // In `12€50`, the sign stands for the decimal mark.
        if let Some(whole) =
            text[..run.start].strip_suffix('€').map(last_digits).filter(|whole| !whole.is_empty() && run.len() == 2)
        {
            offer(run.start - '€'.len_utf8() - whole.len()..run.end);
        }
        // The year of `17.05.2026` is a number too.
        let year = last_digits(&text[run.clone()]).len();
        if year == 4 && text[run.clone()].matches('.').count() == 2 {
            offer(run.end - year..run.end);
        }
    }
}

/// A stretch of digits with the text on both sides.
#[derive(Clone, Copy)]
pub(super) struct Numeral<'t> {
    pub text: &'t str,
    pub before: &'t str,
    pub written: &'t str,
    pub after: &'t str,
}

impl<'t> Numeral<'t> {
    pub fn at(text: &'t str, Range { mut start, end }: Range<usize>) -> Self {
        // The point of `.5` belongs to the number. That of `No.5` or of `....5` does not.
        if text[..start]
            .strip_suffix('.')
            .is_some_and(|earlier| !earlier.ends_with(|c: char| c.is_alphanumeric() || c == '.'))
            && !text[start..end].contains(MARKS)
        {
            start -= 1;
        }
        Self { text, before: &text[..start], written: &text[start..end], after: &text[end..] }
    }

    /// Whether it has a decimal mark or grouping, as amounts do and counts do not.
    pub fn has_marks(&self) -> bool {
        self.written.contains(MARKS)
    }

    pub fn currency(&self) -> Option<Currency> {
        let before = Currency::ending(self.before.trim_end_matches(['-', '(']));
        before
            .or_else(|| Currency::starting(self.after.trim_start_matches([',', '.', '-', '–', ')'])))
            .map(|(currency, _)| currency)
    }

    /// How likely the digits are a number at all. None for a part of a code, a date or a time.
    pub fn standing(&self) -> Option<Fit> {
        let Self { before, written, after, .. } = *self;
        let is_year = written.len() == 4 && !self.has_marks() && ("18".."22").contains(&written);
        if self.is_in_fraction() || (self.is_in_date_or_time() && !is_year) || self.starts_code() {
            return None;
        }
        let prefix = last_word(before);
        if !prefix.is_empty()
            && !prefix.ends_with(has_no_spaces)
            && !matches!(prefix, "x" | "X")
            && Currency::named(prefix).is_none()
        {
            // `N5,000` has a currency of one letter, and `Total45.00` has lost a space.
            let is_letter_only = prefix.len() == 1 && !before[..before.len() - 1].ends_with(is_digit);
            return match (self.has_marks(), is_letter_only) {
                (true, true) => Some(Fit::Likely),
                (true, false) => Some(Fit::Fragment),
                (false, _) => (is_letter_only && written.len() > 2).then_some(Fit::Fragment),
            };
        }
        let ends_code = before
            .strip_suffix(['-', '_'])
            .map(|name| name.trim_end_matches(|c| is_digit(c) || c == '-'))
            .is_some_and(|name| name.ends_with(|c: char| c.is_uppercase()) && Currency::ending(name).is_none());
        let may_be_fraction = super::fractions::has_part(before, written, after);
        let is_split = after.strip_prefix('€').is_some_and(|cents| cents.starts_with(is_digit))
            || before.strip_suffix('€').is_some_and(|whole| whole.ends_with(is_digit));
        Some(Fit::Fragment.unless(self.has_marks() || !(ends_code || may_be_fraction || is_split)))
    }

    /// Whether letters and more digits follow, as in `12AB34`, and they are not `2x4`, `85m2` or `1e6`.
    fn starts_code(&self) -> bool {
        let letters = first_word(self.after);
        let digits = first_digits(&self.after[letters.len()..]);
        let is_known = matches!((letters, digits), ("x" | "X" | "e" | "E", _) | ("m" | "cm" | "km" | "ft", "2" | "3"));
        letters.starts_with(|c| is_letter(c) && !has_no_spaces(c)) && !digits.is_empty() && !is_known
    }

    fn is_in_fraction(&self) -> bool {
        let numerator = self.after.strip_prefix(' ').unwrap_or(self.after);
        self.before.ends_with(FRACTION_SLASH) || numerator[first_digits(numerator).len()..].starts_with(FRACTION_SLASH)
    }

    /// Whether the digits are a part of `10:54`, or of a chain such as `17/05/2018`.
    fn is_in_date_or_time(&self) -> bool {
        let neighbours = |mark| {
            let earlier = |text: &&'t str| {
                text.strip_suffix(mark)
                    .filter(|text| text.ends_with(is_digit))
                    .map(|text| text.trim_end_matches(is_digit))
            };
            let later = |text: &&'t str| {
                text.strip_prefix(mark)
                    .filter(|text| text.starts_with(is_digit))
                    .map(|text| text.trim_start_matches(is_digit))
            };
            let left = std::iter::successors(earlier(&self.before), earlier).take(2).count();
            left + std::iter::successors(later(&self.after), later).take(2).count()
        };
        let is_time = neighbours(':') > 0 && !self.has_marks() && self.written.len() <= 2;
        neighbours('/') > 1 || neighbours('-') > 1 || is_time
    }
}
