//! Numbers as text. Nothing here goes through a float.

use super::numerals::is_digit;
use super::{Amount, Locale, Unreadable};

/// The marks that a reply may put on a number. Longer marks come before the marks that they start or end with.
const CURRENCY_MARKS: &[&str] = &[
    "US$", "AU$", "CA$", "NZ$", "HK$", "MX$", "R$", "A$", "C$", "S$", "$", "€", "£", "¥", "￥", "₹", "₩", "₽", "₺",
    "₪", "₫", "₱", "฿", "zł", "Kč", "AED", "ARS", "AUD", "BRL", "CAD", "CHF", "CLP", "CNY", "COP", "CZK", "DKK", "EGP",
    "EUR", "GBP", "HKD", "HUF", "IDR", "ILS", "INR", "JPY", "KRW", "MXN", "MYR", "NGN", "NOK", "NZD", "PHP", "PLN",
    "RON", "RUB", "SAR", "SEK", "SGD", "THB", "TRY", "TWD", "UAH", "USD", "VND", "ZAR", "RM",
];

/// The length of the JSON number at the start of `bytes`.
#[inline]
pub(crate) fn json_prefix(bytes: &[u8]) -> Option<usize> {
    let digits_end = |from: usize| {
        let mut end = from;
        while bytes.get(end).is_some_and(u8::is_ascii_digit) {
            end += 1;
        }
        (end > from).then_some(end)
    };
    let first = usize::from(bytes.first() == Some(&b'-'));
    let mut end = if bytes.get(first) == Some(&b'0') { first + 1 } else { digits_end(first)? };
    if bytes.get(end) == Some(&b'.') {
        end = digits_end(end + 1)?;
    }
    if let Some(b'e' | b'E') = bytes.get(end) {
        end = digits_end(end + 1 + usize::from(matches!(bytes.get(end + 1), Some(b'+' | b'-'))))?;
    }
    Some(end)
}

pub(crate) fn is_json(text: &str) -> bool {
    json_prefix(text.as_bytes()) == Some(text.len())
}

/// Reads a number that may carry a sign, a currency mark and grouping, and spells it as JSON does.
pub(crate) fn read(text: &str, locale: Locale) -> Result<String, Unreadable> {
    let (negative, body) = strip_sign_and_currency(text.trim());
    let (mantissa, exponent) = body.split_at(body.find(['e', 'E']).unwrap_or(body.len()));
    let (whole, fraction) = match decimal_mark(mantissa, exponent.is_empty(), locale)? {
        Some(at) => (&mantissa[..at], &mantissa[at + 1..]),
        None => (mantissa, ""),
    };
    if (whole.is_empty() && fraction.is_empty()) || !is_well_grouped(whole) {
        return Err(Unreadable::Invalid);
    }
    let digits: String = whole.chars().filter(char::is_ascii_digit).skip_while(|&digit| digit == '0').collect();
    let sign = if negative { "-" } else { "" };
    let zero = if digits.is_empty() { "0" } else { "" };
    let point = if fraction.is_empty() { "" } else { "." };
    let number = format!("{sign}{zero}{digits}{point}{fraction}{exponent}");
    if is_json(&number) { Ok(number) } else { Err(Unreadable::Invalid) }
}

fn strip_sign_and_currency(text: &str) -> (bool, &str) {
    fn strip_sign(text: &str) -> Option<(bool, &str)> {
        let negative = text.strip_prefix(['-', '−']).map(|rest| (true, rest));
        negative.or_else(|| text.strip_prefix('+').map(|rest| (false, rest)))
    }
    if text.starts_with(is_digit) && text.ends_with(is_digit) {
        return (false, text);
    }
    let outer_sign = strip_sign(text);
    let mut body = outer_sign.map_or(text, |(_, rest)| rest);
    if let Some(rest) = CURRENCY_MARKS.iter().find_map(|mark| body.strip_prefix(mark)) {
        body = rest.trim_start();
    }
    // `$5 USD` has one currency, and `$5 €` two.
    let has_prefix = body.len() < outer_sign.map_or(text, |(_, rest)| rest).len();
    let mut suffixes =
        CURRENCY_MARKS.iter().filter(|mark| !has_prefix || mark.bytes().all(|byte| byte.is_ascii_uppercase()));
    if let Some(rest) = suffixes.find_map(|mark| body.strip_suffix(mark)) {
        body = rest.trim_end();
    }
    match outer_sign {
        Some((negative, _)) => (negative, body),
        None => strip_sign(body).unwrap_or((false, body)),
    }
}

/// Where the decimal mark is, if there is one.
fn decimal_mark(mantissa: &str, may_group: bool, locale: Locale) -> Result<Option<usize>, Unreadable> {
    let Some(at) = mantissa.rfind(['.', ',']) else { return Ok(None) };
    let mark = char::from(mantissa.as_bytes()[at]);
    let (before, after) = (&mantissa[..at], &mantissa[at + 1..]);
    if before.contains(mark) {
        return Ok(None);
    }
    let could_group = may_group && is_leading_group(before) && after.len() == 3 && is_digits(after);
    match locale.decimal_mark {
        _ if !could_group => Ok(Some(at)),
        Some(decimal) => Ok((decimal == mark).then_some(at)),
        None => Err(Unreadable::Ambiguous),
    }
}

pub(crate) fn is_digits(text: &str) -> bool {
    text.bytes().all(|byte| byte.is_ascii_digit())
}

fn is_leading_group(text: &str) -> bool {
    (1..=3).contains(&text.len()) && is_digits(text) && !text.starts_with('0')
}

/// Digits alone, in threes, or in the Indian twos before a last three.
fn is_well_grouped(whole: &str) -> bool {
    let Some(mark) = whole.chars().find(|c| !c.is_ascii_digit()) else { return true };
    if !matches!(mark, ',' | '.' | ' ' | '\u{A0}' | '\u{2009}' | '\u{202F}' | '\'' | '’' | '_') {
        return false;
    }
    let mut groups = whole.split(mark);
    let (Some(first), Some(last)) = (groups.next(), groups.next_back()) else { return false };
    let middle_has = |width| groups.clone().all(|group| group.len() == width && is_digits(group));
    is_leading_group(first)
        && last.len() == 3
        && is_digits(last)
        && (middle_has(3) || (mark == ',' && first.len() <= 2 && middle_has(2)))
}

/// The one spelling of a JSON number's value: no exponent, and no zeros that add nothing.
pub(crate) fn plain(number: &str) -> Option<String> {
    Some(Amount::of(number)?.to_string())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn plain_spelling_keeps_the_value() {
        for (number, expected) in
            [("3.0", "3"), ("-1.50e1", "-15"), ("12e-4", "0.0012"), ("-0.0", "0"), ("1E+3", "1000"), ("0.10", "0.1")]
        {
            assert_eq!(plain(number).as_deref(), Some(expected));
        }
        assert_eq!(plain("1e999999999"), None);
    }
}
