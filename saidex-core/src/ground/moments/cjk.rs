//! Dates in Chinese or Japanese numerals: `二〇二五年十二月三日`, `令和元年5月1日`.

use super::Mentions;
use super::numeric::era_ending;
use crate::ground::numbers::cjk::{is_numeral, whole_number};

pub(super) fn read(text: &str, mentions: &mut Mentions) {
    for (at, _) in text.match_indices('年') {
        date_at(text, at, mentions);
    }
}

fn date_at(text: &str, year_end: usize, mentions: &mut Mentions) -> Option<()> {
    let is_part = |c: char| c.is_ascii_digit() || is_numeral(c);
    let before = &text[..year_end];
    // An era's first year is written as "the beginning".
    let (earlier, year) = match before.strip_suffix('元') {
        Some(earlier) => (earlier, 1),
        None => {
            let start = before.char_indices().rev().take(4).take_while(|&(_, c)| is_numeral(c)).last()?.0;
            (&before[..start], whole_number(&before[start..])?)
        }
    };
    let (year, start) =
        era_ending(earlier).map_or((year, earlier.len()), |(offset, length)| (year + offset, earlier.len() - length));
    let month = text[year_end..].strip_prefix('年')?;
    let day = month.trim_start_matches(is_part).strip_prefix('月')?;
    let end = text.len() - day.trim_start_matches(is_part).len();
    let number = |digits: &str| whole_number(digits)?.try_into().ok();
    let (month, day) =
        (number(&month[..month.len() - day.len() - '月'.len_utf8()])?, number(&text[text.len() - day.len()..end])?);
    mentions.add(&year.to_string(), month, day, start..end, None, false).then_some(())
}
