//! Finding numbers by their value.
//!
//! A source's numerals are filed under their digits, which every reading shares. Only those with a
//! value's digits are then read, with their marks, sign and scale.

pub(super) mod cjk;
mod fractions;
mod grouping;
mod numeral;
mod scale;
mod sign;
mod stated;
mod words;

use std::ops::Range;
use std::sync::OnceLock;

use super::reading::{Fit, Reading};
use super::texts::Words;
use crate::spelling::{Amount, Locale};
use grouping::Habits;
use numeral::Numeral;
use stated::StatedScales;

/// Up to here, a number is often written as a word, even in a text that has it as digits too.
const MAX_WORD_DIGITS: i64 = 2;

#[derive(Debug)]
pub(super) struct Numbers {
    numerals: Filed<Range<usize>>,
    /// Fractions and CJK numerals, which have one value each.
    compounds: Filed<(Amount, Range<usize>)>,
    in_words: OnceLock<Filed<(Amount, Range<usize>)>>,
    habits: OnceLock<Habits>,
    stated: OnceLock<StatedScales>,
}

impl Numbers {
    pub fn of(text: &str) -> Self {
        let mut numerals = Vec::new();
        numeral::each(text, |range| numerals.push((signature(&text[range.clone()]), range)));
        let compounds = Filed::by_amount(fractions::all(text).chain(cjk::all(text)));
        Self {
            numerals: Filed::new(numerals),
            compounds,
            in_words: OnceLock::new(),
            habits: OnceLock::new(),
            stated: OnceLock::new(),
        }
    }

    /// The lowest and the highest signature of a numeral.
    pub fn first_and_last(&self) -> impl Iterator<Item = u64> {
        [self.numerals.0.first(), self.numerals.0.last()].into_iter().flatten().map(|(signature, _)| *signature)
    }

    /// Each stretch of `text` that can be read as `wanted`.
    pub fn find<'w>(&self, wanted: &Amount, text: &str, locale: Locale, words: impl Fn() -> &'w Words) -> Vec<Reading> {
        let habits = || self.habits.get_or_init(|| Habits::of(text));
        let stated = || self.stated.get_or_init(|| StatedScales::of(text, words()));
        let read = |scale_fit: &dyn Fn(&Numeral<'_>, i64) -> Option<Fit>| {
            let read = |range: &Range<usize>| {
                let numeral = Numeral::at(text, range.clone());
                let sizes = grouping::sizes(&numeral, locale, &habits)
                    .into_iter()
                    .filter(|(size, _)| size.digits == wanted.digits);
                let size = sizes
                    .filter_map(|(size, fit)| Some(fit.max(scale_fit(&numeral, wanted.exponent - size.exponent)?)));
                Some((range.clone(), size.min()?.max(numeral.standing()?).max(sign::fit(&numeral, wanted)?)))
            };
            Vec::from_iter(self.numerals.get(&wanted.digits).filter_map(read))
        };
        let has_likely = |found: &[Reading]| found.iter().any(|(_, fit)| *fit == Fit::Likely);
        let mut found = read(&scale::fit);
        found.extend(self.compounds.equal_to(wanted, text));
        if !has_likely(&found) {
            found.extend(read(&|numeral, power| {
                (power > 0 && !scale::is_scaled(numeral)).then(|| stated().fit(power, numeral.before.len()))?
            }));
        }
        let is_small = wanted.exponent >= 0 && wanted.digits.len() as i64 + wanted.exponent <= MAX_WORD_DIGITS;
        if wanted.exponent >= -1 && (is_small || !has_likely(&found)) {
            let in_words = self.in_words.get_or_init(|| {
                let mut all = Vec::new();
                words::each(words(), text, |value, range| all.push((value, range)));
                Filed::by_amount(all.into_iter())
            });
            found.extend(in_words.equal_to(wanted, text));
        }
        found
    }
}

/// Whether the digits in this range are a word of their own, and not a part of a code such as `2041-07`.
pub(super) fn stands_alone(text: &str, range: &Range<usize>) -> bool {
    let joins = |mut chars: &mut dyn Iterator<Item = char>| match Iterator::next(&mut chars) {
        Some('-' | '/' | '_' | '.') => chars.next().is_some_and(char::is_alphanumeric),
        next => next.is_some_and(|c| c.is_ascii_alphanumeric()),
    };
    !joins(&mut text[..range.start].chars().rev()) && !joins(&mut text[range.end..].chars())
}

/// Entries, sorted by the signature of their digits.
#[derive(Debug)]
struct Filed<T>(Vec<(u64, T)>);

impl<T> Filed<T> {
    fn new(mut entries: Vec<(u64, T)>) -> Self {
        entries.sort_unstable_by_key(|(signature, _)| *signature);
        Self(entries)
    }

    fn get(&self, digits: &str) -> impl Iterator<Item = &T> {
        let wanted = signature(digits);
        let from = &self.0[self.0.partition_point(|(signature, _)| *signature < wanted)..];
        from.iter().take_while(move |(signature, _)| *signature == wanted).map(|(_, entry)| entry)
    }
}

impl Filed<(Amount, Range<usize>)> {
    fn by_amount(amounts: impl Iterator<Item = (Amount, Range<usize>)>) -> Self {
        Self::new(amounts.map(|entry| (signature(&entry.0.digits), entry)).collect())
    }

    fn equal_to(&self, wanted: &Amount, text: &str) -> impl Iterator<Item = Reading> {
        let same_size = self
            .get(&wanted.digits)
            .filter(|(size, _)| (&size.digits, size.exponent) == (&wanted.digits, wanted.exponent));
        same_size
            .filter_map(move |(_, range)| Some((range.clone(), sign::fit(&Numeral::at(text, range.clone()), wanted)?)))
    }
}

/// A hash of the digits without the zeros at either end.
fn signature(text: &str) -> u64 {
    let digits = text.bytes().filter(u8::is_ascii_digit).map(|digit| u64::from(digit - b'0'));
    let step = |(all, to_last): (u64, u64), digit| {
        let all = all.wrapping_mul(10).wrapping_add(digit);
        (all, if digit == 0 { to_last } else { all })
    };
    digits.fold((0, 0), step).1
}
