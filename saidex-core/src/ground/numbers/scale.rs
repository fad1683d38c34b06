//! What multiplies a numeral: `4.2 billion`, `$5M`, `250 TEUR`, `2-3 million`, `1.5e6`, `19%`.

use super::numeral::{MARKS, Numeral};
use crate::ground::reading::Fit;
use crate::spelling::currency::Currency;
use crate::spelling::letters::{first_word, folded, has_no_spaces, last_word};
use crate::spelling::magnitude::{self, Clarity, Magnitude};
use crate::spelling::numerals::{first_digits, is_digit, last_digits, runs};

const RANGE_WORDS: &[&str] = &["-", "–", "to", "and", "or", "bis", "und", "à", "et", "a", "y"];

/// The currencies that accounts write with a multiplier. Others would make words: `TALL`, `MALL`.
const MULTIPLIED_CURRENCIES: &[&str] =
    &["€", "£", "kr", "CHF", "CZK", "DKK", "EUR", "GBP", "HUF", "NOK", "PLN", "SEK", "USD"];

/// No scale word is longer.
const MAX_WORD_CHARS: usize = 20;

#[derive(Clone, Copy)]
struct Scale {
    power: i64,
    /// What the word means in other languages.
    other_power: i64,
    /// How well the scaled number fits, and how well the digits as they stand.
    scaled: Fit,
    bare: Option<Fit>,
}

impl Scale {
    fn clear(power: i64) -> Self {
        Self { power, other_power: power, scaled: Fit::Likely, bare: Some(Fit::OtherScale) }
    }

    fn optional(self) -> Self {
        Self { bare: Some(Fit::Likely), ..self }
    }

    fn unlikely(self) -> Self {
        Self { scaled: Fit::OtherScale, ..self.optional() }
    }
}

/// How well the numeral fits a value that is ten to this power times its digits.
pub(super) fn fit(numeral: &Numeral<'_>, power: i64) -> Option<Fit> {
    match of(numeral) {
        None => (power == 0).then_some(Fit::Likely),
        Some(scale) if power == 0 => scale.bare,
        Some(scale) if power == scale.power => Some(scale.scaled),
        Some(scale) => (power == scale.other_power).then_some(Fit::OtherScale),
    }
}

/// Whether the numeral more likely than not has a scale of its own.
pub(super) fn is_scaled(numeral: &Numeral<'_>) -> bool {
    of(numeral).is_some_and(|scale| scale.bare != Some(Fit::Likely))
}

fn of(numeral: &Numeral<'_>) -> Option<Scale> {
    let before = || currency_multiple(last_symbols(numeral.before.trim_end_matches(' '))).map(Scale::clear);
    exponent(numeral.after).or_else(|| own(numeral)).or_else(before).or_else(|| of_range(numeral))
}

/// The power in `1.5e6`, `1.5 × 10^6` or `1.5 × 10⁶`.
fn exponent(after: &str) -> Option<Scale> {
    const RAISED: &str = "⁰¹²³⁴⁵⁶⁷⁸⁹";
    let times_ten =
        || after.trim_start_matches(' ').strip_prefix(['×', 'x', '*', '·'])?.trim_start_matches(' ').strip_prefix("10");
    let (written, is_raised) = match after.strip_prefix(['e', 'E']) {
        Some(written) => (written, false),
        None => times_ten().map(|power| power.strip_prefix('^').map_or((power, true), |power| (power, false)))?,
    };
    let plain = written.chars().take(5).enumerate().map_while(|(position, c)| match c {
        '-' | '⁻' | '+' if position == 0 => Some(if c == '+' { c } else { '-' }),
        _ if is_raised => char::from_digit(RAISED.chars().position(|raised| raised == c)? as u32, 10),
        _ => is_digit(c).then_some(c),
    });
    let power: i16 = String::from_iter(plain).parse().ok()?;
    // In `11.2 x10^9/L` the power is a part of the unit.
    let is_unit = written.chars().take(4).any(|c| c == '/');
    let bare = (power == 0 || !after.starts_with(['e', 'E'])).then_some(Fit::OtherScale.unless(power == 0 || is_unit));
    Some(Scale { bare, ..Scale::clear(power.into()) })
}

/// The scale that directly follows the numeral.
fn own(numeral: &Numeral<'_>) -> Option<Scale> {
    let after = numeral.after.strip_prefix(')').unwrap_or(numeral.after);
    let spaced = after.strip_prefix(' ').unwrap_or(after);
    // A sentence may wrap before its "million". A new line that starts with a capital is another matter.
    let next = spaced
        .strip_prefix('\n')
        .map(str::trim_start)
        .filter(|next| next.starts_with(char::is_lowercase))
        .unwrap_or(spaced);
    if next.starts_with(['%', '¢']) || ["per cent", "percent", "cents"].iter().any(|word| next.starts_with(word)) {
        return Some(Scale::clear(-2).optional());
    }
    if next.starts_with(|c| magnitude::of_cjk(c).is_some()) {
        // The value of the whole is read elsewhere. This only makes the bare digits unlikely.
        return Some(Scale::clear(0));
    }
    if let Some(power) = currency_multiple(first_symbols(next)) {
        return Some(Scale::clear(power));
    }
    let (word, rest) = word_at(next)?;
    let scale = Scale { other_power: word.other_power, ..Scale::clear(word.power) };
    let is_money = Currency::ending(numeral.before.trim_end_matches(['-', '('])).is_some()
        || Currency::starting(rest.strip_prefix('.').unwrap_or(rest)).is_some();
    let (letters, is_attached) = (first_word(next), next.len() == after.len());
    match word.clarity {
        // "mil" is a thousand in Spanish and a million in English, and both count in `$`.
        Clarity::Clear
            if letters == "mil"
                && numeral.currency().is_some_and(|money| !money.has_decimal_comma)
                && word_at(rest.trim_start_matches(' ')).is_none() =>
        {
            Some(Scale { scaled: Fit::OtherScale, ..scale })
        }
        Clarity::Clear => {
            // "2 thousand million", "5 lakh crore".
            let more = rest
                .strip_prefix(' ')
                .and_then(word_at)
                .filter(|(more, _)| more.clarity == Clarity::Clear && more.power > word.power);
            Some(more.map_or(scale, |(more, _)| Scale::clear(word.power + more.power)))
        }
        _ if rest.starts_with(|c: char| c.is_numeric() || c == '/') => None,
        // "$20 bill" is a banknote, but no price has one decimal, as "$3.2 mill" has.
        Clarity::Rare if is_money && numeral.has_marks() && last_digits(numeral.written).len() == 1 => {
            Some(Scale { scaled: Fit::OtherScale, ..scale })
        }
        Clarity::Rare => is_money.then(|| scale.unlikely()),
        // After any other money, it is a litre.
        Clarity::Short if letters.eq_ignore_ascii_case("l") => {
            let is_rupees =
                ["₹", "Rs", "Rs.", "INR"].iter().any(|mark| numeral.before.trim_end_matches(' ').ends_with(mark));
            is_rupees.then_some(scale)
        }
        // On a receipt, a letter after a price is its class of tax.
        Clarity::Short
            if is_money && !is_attached && matches!(letters, "B" | "T") && last_digits(numeral.written).len() == 2 =>
        {
            Some(scale.optional())
        }
        Clarity::Short
            if is_money
                || (is_attached && (letters == "k" || (matches!(letters, "K" | "M") && numeral.has_marks()))) =>
        {
            Some(scale)
        }
        Clarity::Short if letters == "B" && last_digits(numeral.written).len() == 2 && numeral.has_marks() => {
            Some(scale.unlikely())
        }
        Clarity::Short if is_attached && matches!(letters, "K" | "M" | "B" | "MM") => Some(scale.optional()),
        Clarity::Short => (is_attached && letters == "m" || matches!(letters, "k" | "K" | "M" | "cr" | "Cr"))
            .then(|| scale.unlikely()),
    }
}

/// The scale at the end of the range that the numeral starts.
fn of_range(numeral: &Numeral<'_>) -> Option<Scale> {
    let after = numeral.after.strip_prefix(' ').unwrap_or(numeral.after);
    let is_year = numeral.written.len() == 4 && !numeral.has_marks();
    let end = RANGE_WORDS.iter().filter(|_| !is_year).find_map(|word| {
        let rest = after.strip_prefix(word)?;
        let rest = Currency::starting(rest).map_or(rest, |(_, rest)| rest);
        Some(rest.strip_prefix(' ').unwrap_or(rest)).filter(|rest| rest.starts_with(is_digit))
    })?;
    let start = numeral.text.len() - end.len();
    let length = runs(end, &MARKS).next()?.end;
    let before =
        if Currency::ending(&numeral.text[..start]).is_some() { &numeral.text[..start] } else { numeral.before };
    let scale = own(&Numeral { before, ..Numeral::at(numeral.text, start..start + length) })?;
    // In "500 to 2 million", the first number is whole already.
    let rises = (first_digits(numeral.written).len(), first_digits(numeral.written))
        <= (first_digits(end).len(), first_digits(end));
    Some(if rises && !numeral.written.contains(',') { scale } else { scale.optional() })
}

/// The scale word that `text` starts with, and the text after it.
pub(super) fn word_at(text: &str) -> Option<(Magnitude, &str)> {
    let length = text.char_indices().nth(MAX_WORD_CHARS).map_or(text.len(), |(at, _)| at);
    let word = first_word(&text[..length]);
    // Thai writes the currency onto the scale word.
    let ends = (1..=word.len()).rev().filter(|&end| word.is_char_boundary(end));
    let mut ends = ends.take(if word.starts_with(has_no_spaces) { MAX_WORD_CHARS } else { 1 });
    ends.find_map(|end| Some((magnitude::of(&folded(&word[..end]))?, &text[end..])))
}

/// The power of a currency with a multiplier in front: `TEUR`, `k€`, `MSEK`.
pub(super) fn currency_multiple(mark: &str) -> Option<i64> {
    let (multiplier, currency) = mark.split_at_checked(1)?;
    let power = match multiplier {
        "k" | "K" | "t" | "T" => 3,
        "M" | "m" => 6,
        _ => return None,
    };
    MULTIPLIED_CURRENCIES.contains(&currency).then_some(power)
}

/// The letters that a text starts with, and a currency sign after them.
pub(super) fn first_symbols(text: &str) -> &str {
    let letters = first_word(text).len();
    &text[..text.len() - text[letters..].strip_prefix(['€', '£']).unwrap_or(&text[letters..]).len()]
}

/// The same at the end of a text.
fn last_symbols(text: &str) -> &str {
    let letters = text.strip_suffix(['€', '£']).unwrap_or(text);
    &text[letters.len() - last_word(letters).len()..]
}
