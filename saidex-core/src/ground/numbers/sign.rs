//! Whether a numeral is negative: `-5`, `5.00-`, `(5.00)`, `5.00 CR`, `▲5`.

use super::numeral::Numeral;
use crate::ground::plain::FIELD_COMMA;
use crate::ground::reading::Fit;
use crate::spelling::Amount;
use crate::spelling::currency::Currency;
use crate::spelling::letters::{DASHES, first_word, folded, has_no_spaces, is_letter, last_word};
use crate::spelling::number_words;
use crate::spelling::numerals::{is_digit, last_digits};

/// How far after the digits a closing bracket may come, as in `($1.2 million)`.
const MAX_UNIT_CHARS: usize = 16;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Sign {
    Positive,
    /// A dash that more likely parts the number from its label.
    RatherPositive,
    /// Which it is depends on whose books these are.
    Either,
    RatherNegative,
}

/// How well the numeral's sign fits the value's.
pub(super) fn fit(numeral: &Numeral<'_>, wanted: &Amount) -> Option<Fit> {
    let sign = leading(numeral).max(trailing(numeral)).max(brackets(numeral));
    match (sign, wanted.is_negative) {
        _ if wanted.digits.is_empty() => Some(Fit::Likely),
        (Sign::Positive, true) => None,
        (Sign::RatherPositive, true) | (Sign::RatherNegative, false) => Some(Fit::OtherSign),
        _ => Some(Fit::Likely),
    }
}

fn before_currency<'t>(numeral: &Numeral<'t>) -> &'t str {
    Currency::ending(numeral.before).map_or(numeral.before, |(_, earlier)| earlier)
}

fn leading(numeral: &Numeral<'_>) -> Sign {
    let before = before_currency(numeral);
    let near = before.trim_end_matches(' ');
    if near.ends_with(['▲', '△', '▼', '▽']) {
        return Sign::Either;
    }
    let Some(earlier) = near.strip_suffix(DASHES) else {
        return if near.ends_with("minus") || near.ends_with("negative") {
            Sign::RatherNegative
        } else {
            Sign::Positive
        };
    };
    match earlier.chars().next_back() {
        // The second number of a range.
        Some(c) if is_digit(c) || matches!(c, '%' | ')') => Sign::Positive,
        _ if near.len() < before.len() => Sign::RatherPositive,
        Some(c)
            if DASHES.contains(&c) || (is_letter(c) && !has_no_spaces(c) && Currency::ending(earlier).is_none()) =>
        {
            Sign::RatherPositive
        }
        _ => Sign::RatherNegative,
    }
}

fn trailing(numeral: &Numeral<'_>) -> Sign {
    let after = Currency::starting(numeral.after).map_or(numeral.after, |(_, rest)| rest);
    // Credit, debit, and the German "Soll".
    let word = first_word(after.trim_start_matches(' '));
    if ["cr", "dr"].iter().any(|mark| mark.eq_ignore_ascii_case(word)) || (word == "S" && numeral.written.contains(','))
    {
        return Sign::Either;
    }
    let Some(later) = after.strip_prefix(DASHES) else { return Sign::Positive };
    let next = later.strip_prefix(' ').filter(|next| !next.starts_with(' ')).unwrap_or(later);
    match later.chars().next() {
        Some(c) if c.is_alphanumeric() || DASHES.contains(&c) => Sign::Positive,
        _ if Currency::starting(next).is_some_and(|(_, rest)| rest.starts_with(is_digit)) => Sign::RatherPositive,
        // In `¥2,100-` the dash closes a whole amount.
        _ if before_currency(numeral).len() < numeral.before.len() && last_digits(numeral.written).len() == 3 => {
            Sign::RatherPositive
        }
        _ if numeral.has_marks() => Sign::RatherNegative,
        _ => Sign::RatherPositive,
    }
}

fn brackets(numeral: &Numeral<'_>) -> Sign {
    let opened = [numeral.before, before_currency(numeral)]
        .into_iter()
        .find_map(|before| before.trim_end_matches(' ').strip_suffix('('));
    let close = numeral.after.char_indices().take(MAX_UNIT_CHARS).find(|&(_, c)| c == ')' || c == '\n' || is_digit(c));
    let (Some(earlier), Some((at, ')'))) = (opened, close) else { return Sign::Positive };
    let (unit, later) = (numeral.after[..at].trim(), &numeral.after[at + 1..]);
    if !(matches!(unit, "" | "%") || Currency::named(unit).is_some() || super::scale::is_scaled(numeral)) {
        return Sign::Positive;
    }
    let ends_cell = later
        .trim_start_matches(' ')
        .chars()
        .next()
        .is_none_or(|c| matches!(c, '\n' | '\t' | '|' | '(' | '$' | '"' | FIELD_COMMA) || is_digit(c));
    // Brackets also repeat what words have said, as in "five dollars ($5.00)", and number clauses and phones.
    let previous = folded(last_word(earlier.trim_end_matches(' ')));
    let repeats =
        number_words::is_number(&previous) || matches!(&*previous, "dollars" | "euros" | "pounds" | "percent");
    let is_amount = numeral.has_marks() || !unit.is_empty() || numeral.currency().is_some();
    let is_label = earlier.ends_with(char::is_alphanumeric)
        || !ends_cell
        || later.strip_prefix(' ').is_some_and(|next| next.trim_start_matches(is_digit).starts_with('-'));
    if repeats || (!is_amount && is_label) {
        Sign::RatherPositive
    } else if ends_cell && numeral.has_marks() && unit != "%" {
        Sign::RatherNegative
    } else {
        Sign::Either
    }
}
