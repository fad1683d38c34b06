//! The scale that a heading states for the numbers after it: `(in millions)`, `$000`, `€m`, `単位：百万円`.

use super::scale::{currency_multiple, first_symbols, word_at};
use crate::ground::reading::Fit;
use crate::ground::texts::Words;
use crate::spelling::currency::{self, Currency};
use crate::spelling::letters::{folded, last_word};
use crate::spelling::magnitude::{self, Clarity};
use crate::spelling::numerals::is_digit;

/// "In", in the languages whose accounts are most often read.
const IN: &[&str] = &["in", "en", "em", "i", "w", "v", "в", "у", "dalam"];

/// Each power that a document states, and where it first does.
#[derive(Debug)]
pub(super) struct StatedScales(Vec<(i64, usize)>);

impl StatedScales {
    pub fn of(text: &str, words: &Words) -> Self {
        let mut stated = Vec::new();
        for (_, range) in words.iter() {
            let power = stated_at(&text[..range.start], &text[range.start..]);
            stated.extend(
                power.filter(|power| stated.iter().all(|(known, _)| known != power)).map(|power| (power, range.start)),
            );
        }
        Self(stated)
    }

    /// How likely a number at this place is to be multiplied by this power.
    pub fn fit(&self, power: i64, at: usize) -> Option<Fit> {
        self.0.iter().find(|(stated, _)| *stated == power).map(|&(_, from)| Fit::OtherScale.unless(from < at))
    }
}

/// The power that is stated by the word that `text` starts with.
fn stated_at(before: &str, text: &str) -> Option<i64> {
    let near = before.trim_end_matches(' ');
    // A scale that follows a number is that number's own.
    if near.trim_end_matches(currency::is_symbol).trim_end_matches([' ', ')']).ends_with(is_digit) {
        return None;
    }
    let is_heading = near.ends_with(['(', '[']) || near.ends_with(currency::is_symbol) || {
        let word = last_word(near);
        word.len() <= 5 && (IN.contains(&&*folded(word)) || Currency::named(word).is_some())
    };
    if let Some(rest) = text.strip_prefix("000") {
        return ((is_heading || before.strip_suffix('\'').is_some_and(|earlier| !earlier.ends_with(is_digit)))
            && !rest.starts_with(is_digit))
        .then_some(3);
    }
    let cjk_units = text.trim_start_matches(|c| magnitude::of_cjk(c).is_some());
    if cjk_units.len() < text.len() {
        let is_heading = (is_heading || near.ends_with([':', '幣', '币'])) && cjk_units.starts_with(['円', '元', '원']);
        return is_heading
            .then(|| text[..text.len() - cjk_units.len()].chars().filter_map(magnitude::of_cjk).sum::<u32>().into());
    }
    if !is_heading {
        return currency_multiple(first_symbols(text));
    }
    let is_clear = |(word, rest): &(magnitude::Magnitude, &str)| {
        let is_beside_money = near.ends_with(currency::is_symbol)
            || Currency::named(last_word(near)).is_some()
            || Currency::starting(rest).is_some();
        word.clarity == Clarity::Clear || (word.clarity == Clarity::Short && is_beside_money)
    };
    word_at(text).filter(is_clear).map(|(word, _)| word.power).or_else(|| currency_multiple(first_symbols(text)))
}
