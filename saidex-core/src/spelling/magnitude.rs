//! The words that scale a number: "million", "Mio.", "lakh", "млн".

use super::cldr::{self, MAGNITUDES};

/// Magnitudes in some language that are units or everyday words in a more common one.
const OTHER_WORDS: &[&str] =
    &["bill", "bin", "bio", "km", "kun", "ma", "mia", "mie", "mile", "mill", "min", "ming", "mr", "mun", "nt", "tri"];

/// Words of two letters that stand for nothing else after a number.
const CLEAR_ABBREVIATIONS: &[&str] = &["bn", "jt", "mn"];

#[derive(Clone, Copy, Debug)]
pub(crate) struct Magnitude {
    pub power: i64,
    /// The power in other languages, where "billion" is 10¹². It is `power` for most words.
    pub other_power: i64,
    pub clarity: Clarity,
}

/// How surely a word after a number is a magnitude.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Clarity {
    Clear,
    /// It is so short that it may be a unit or a code, as `m` and `mm` are.
    Short,
    /// It is more often another word, as `min` is.
    Rare,
}

/// The magnitude of a folded word.
pub(crate) fn of(word: &str) -> Option<Magnitude> {
    let listed = |word| cldr::find(MAGNITUDES, word, |row| row.0).copied();
    // CLDR has the forms that follow a number, and so no English plurals.
    let singular = word.strip_suffix('s').filter(|stem| stem.len() > 3);
    let (word, power, other_power) = match word {
        "k" => (word, 3, 3),
        "l" => (word, 5, 5),
        "m" => (word, 6, 6),
        "b" => (word, 9, 9),
        "t" => (word, 12, 12),
        _ => singular.and_then(listed).or_else(|| listed(word))?,
    };
    let clarity = match word.chars().count() {
        _ if OTHER_WORDS.contains(&word) => Clarity::Rare,
        ..=2 if !CLEAR_ABBREVIATIONS.contains(&word) => Clarity::Short,
        _ => Clarity::Clear,
    };
    Some(Magnitude { power: power.into(), other_power: other_power.into(), clarity })
}

/// The power of ten of a Chinese, Japanese or Korean numeral.
pub(crate) fn of_cjk(c: char) -> Option<u32> {
    Some(match c {
        '十' | '拾' | '십' => 1,
        '百' | '佰' | '백' => 2,
        '千' | '仟' | '阡' | '천' => 3,
        '万' | '萬' | '만' => 4,
        '亿' | '億' | '억' => 8,
        '兆' | '조' => 12,
        _ => return None,
    })
}
