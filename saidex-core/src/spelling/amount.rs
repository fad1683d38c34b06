//! The exact value of a number, however it was spelled.

use std::fmt;

/// No number type holds digits further than this from the decimal point.
const MAX_PLACES: i64 = 400;

/// `digits` times ten to the `exponent`. The digits have no zero at either end, so zero has none.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Amount {
    pub is_negative: bool,
    pub digits: String,
    pub exponent: i64,
}

impl Amount {
    /// The value of a JSON number.
    pub fn of(number: &str) -> Option<Self> {
        let unsigned = number.strip_prefix('-').unwrap_or(number);
        let (mantissa, exponent) = unsigned.split_once(['e', 'E']).unwrap_or((unsigned, "0"));
        let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
        let all = [whole, fraction].concat();
        let from_first = all.trim_start_matches('0');
        let digits = from_first.trim_end_matches('0');
        if digits.is_empty() {
            return Some(Self::default());
        }
        let point = i64::from(exponent.parse::<i32>().ok()?) + from_first.len() as i64 - fraction.len() as i64;
        let (is_negative, exponent) = (unsigned.len() < number.len(), point - digits.len() as i64);
        (point.abs() <= MAX_PLACES).then(|| Self { is_negative, digits: digits.into(), exponent })
    }

    /// A whole number times a power of ten.
    pub fn scaled(whole: u128, exponent: i64) -> Option<Self> {
        Self::of(&format!("{whole}e{exponent}"))
    }
}

/// The one plain spelling: no exponent, and no zeros that add nothing.
impl fmt::Display for Amount {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (sign, digits) = (if self.is_negative { "-" } else { "" }, &self.digits);
        let point = digits.len() as i64 + self.exponent;
        let places = point.unsigned_abs() as usize;
        match point {
            _ if digits.is_empty() => f.write_str("0"),
            ..=0 => write!(f, "{sign}0.{}{digits}", "0".repeat(places)),
            _ if places >= digits.len() => write!(f, "{sign}{digits:0<places$}"),
            _ => write!(f, "{sign}{}.{}", &digits[..places], &digits[places..]),
        }
    }
}
