//! Finding numbers by their value.

use std::cell::LazyCell;
use std::ops::Range;

use foldhash::{HashMap, HashMapExt, HashSet, HashSetExt};

use super::{Claim, Found, number_words};
use crate::source::Source;
use crate::source::has_no_spaces;
use crate::spelling::number::{self, CURRENCY_MARKS};
use crate::spelling::numerals::{digit, is_digit, runs, to_ascii};
use crate::spelling::{Locale, Unreadable};

/// A word after a number, its power of ten, and whether it may be a unit instead.
const SCALES: &[(&[&str], u8, bool)] = &[
    (&["thousand", "tausend", "mille"], 3, false),
    (&["million", "millions", "millionen", "milhões", "millones", "mio", "mn"], 6, false),
    (&["billion", "milliard", "milliards", "milliarden", "bilhões", "mrd", "bn"], 9, false),
    (&["trillion"], 12, false),
    (&["k"], 3, true),
    (&["m"], 6, true),
    (&["b"], 9, true),
];

const MAX_NUMERAL_BYTES: usize = 200;

pub(super) fn find(claims: &[&Claim], source: &Source, locale: Locale, found: &mut Found) {
    let mut wanted: HashMap<&str, Vec<usize>> = HashMap::new();
    for (position, claim) in claims.iter().enumerate().filter(|(position, _)| found[*position].is_none()) {
        claim.number.iter().for_each(|number| wanted.entry(number).or_default().push(position));
    }
    if wanted.is_empty() {
        return;
    }
    let text = source.text();
    let likely: HashSet<u64> = wanted.keys().map(|number| signature(number)).collect();
    let decimal_mark = LazyCell::new(|| locale.decimal_mark.or_else(|| usual_decimal_mark(text)));
    let mut offer = |value: &str, span: &Range<usize>| {
        wanted.remove(value).into_iter().flatten().for_each(|claim| found[claim] = Some(span.clone()));
        wanted.is_empty()
    };
    let (mut seen, mut is_done) = (HashSet::new(), false);
    each_numeral(text, |span| {
        if !is_done && span.len() <= MAX_NUMERAL_BYTES && likely.contains(&signature(&text[span.clone()])) {
            let numeral = Numeral::at(text, span.clone());
            if let Some(numeral) = numeral.filter(|numeral| seen.insert(*numeral)) {
                numeral.values(&|| *decimal_mark).iter().for_each(|value| is_done = offer(value, &span));
            }
        }
    });
    if !is_done {
        number_words::each(source.words(), text, |value, span| is_done = offer(&value.to_string(), &span));
    }
}

/// The digits without the zeros at either end, which every spelling of a number shares.
fn signature(text: &str) -> u64 {
    let digits = text.chars().filter_map(digit).map(|digit| u64::from(digit) - u64::from('0'));
    let step = |(all, to_last): (u64, u64), digit| {
        let all = all.wrapping_mul(10).wrapping_add(digit);
        (all, if digit == 0 { to_last } else { all })
    };
    digits.fold((0, 0), step).1
}

fn is_mark(c: char) -> bool {
    matches!(c, '.' | ',' | '\'' | '’' | '\u{A0}' | '\u{2009}' | '\u{202F}')
}

/// Offers each stretch of digits that could be one number.
fn each_numeral(text: &str, mut offer: impl FnMut(Range<usize>)) {
    let mut runs = runs(text, is_mark).peekable();
    let mut groups = Vec::new();
    while let Some(first) = runs.next() {
        groups.clear();
        groups.push(first.clone());
        let mut last = first.clone();
        let is_group =
            |run: &Range<usize>| text[run.clone()].split(is_mark).next().is_some_and(|group| group.len() == 3);
        while let Some(next) =
            runs.next_if(|next| last.len() <= 3 && &text[last.end..next.start] == " " && is_group(next))
        {
            groups.push(next.clone());
            last = next;
        }
        if groups.len() > 1 {
            offer(first.start..last.end);
        }
        // "2 150.00" may be a quantity and a price. "1 250" and "1 250,00" are not several numbers.
        let is_price = |group: &str| group.contains('.') && !group.starts_with('0');
        if groups.len() == 1 || (groups.len() == 2 && is_price(&text[last.clone()])) {
            groups.iter().cloned().for_each(&mut offer);
        }
        let written = &text[first.clone()];
        if written.bytes().filter(|&byte| byte == b',').count() > 1
            && number::read(written, Locale::new()) == Err(Unreadable::Invalid)
        {
            // A list such as "6,8,10".
            let start = |item: &str| item.as_ptr().addr() - text.as_ptr().addr();
            written.split(',').for_each(|item| offer(start(item)..start(item) + item.len()));
        }
    }
}

/// The mark that the text's unambiguous decimals all have.
fn usual_decimal_mark(text: &str) -> Option<char> {
    let mut marks = runs(text, is_mark).filter_map(|run| {
        let (whole, fraction) = text[run].rsplit_once(['.', ','])?;
        let mark = char::from(text.as_bytes()[fraction.as_ptr().addr() - text.as_ptr().addr() - 1]);
        (matches!(fraction.len(), 1 | 2) && !whole.contains(mark)).then_some(mark)
    });
    let first = marks.next()?;
    marks.all(|mark| mark == first).then_some(first)
}

/// A stretch of digits with what its surroundings say of it.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Numeral<'t> {
    written: &'t str,
    may_be_positive: bool,
    may_be_negative: bool,
    scale: Option<(u8, bool)>,
}

impl<'t> Numeral<'t> {
    /// None for digits that are part of a code, a date or a time.
    fn at(text: &'t str, mut span: Range<usize>) -> Option<Self> {
        if text[..span.start]
            .strip_suffix('.')
            .is_some_and(|earlier| !earlier.ends_with(|c: char| c.is_alphanumeric() || c == '.'))
        {
            span.start -= 1;
        }
        let (before, written, after) = (&text[..span.start], &text[span.clone()], &text[span.end..]);
        let is_letter = |c: char| c.is_alphanumeric() && !has_no_spaces(c);
        let near = before.strip_suffix(' ').unwrap_or(before);
        let currency = CURRENCY_MARKS
            .iter()
            .find_map(|mark| near.strip_suffix(mark).filter(|earlier| !earlier.ends_with(is_letter)));
        let before = currency.unwrap_or(before);
        let is_code = before.ends_with(is_letter)
            || after.trim_start_matches(|c: char| c.is_ascii_alphabetic()).starts_with(is_digit);
        if is_code || (is_date_or_time_part(before, after) && written.len() != 4) {
            return None;
        }
        let has_minus = before
            .strip_suffix(['-', '−', '–'])
            .is_some_and(|earlier| !earlier.ends_with(|c| is_letter(c) || matches!(c, '-' | '%' | ')')));
        let ends_in_minus =
            after.strip_prefix('-').is_some_and(|later| !later.starts_with(|c| is_letter(c) || c == '-'));
        let next_word = after.trim_start().split(|c: char| !c.is_alphabetic()).next().unwrap_or_default();
        let scale = SCALES.iter().find(|(words, ..)| words.iter().any(|word| word.eq_ignore_ascii_case(next_word)));
        Some(Self {
            written,
            may_be_positive: !(has_minus || (ends_in_minus && written.contains(['.', ',']))),
            may_be_negative: has_minus || ends_in_minus || (before.ends_with('(') && after.starts_with(')')),
            scale: scale.map(|&(_, power, may_be_unit)| (power, may_be_unit)),
        })
    }

    /// Every value that it may have, in the plain spelling.
    fn values(self, decimal_mark: &dyn Fn() -> Option<char>) -> Vec<String> {
        let written = to_ascii(self.written);
        let read = |mark| number::read(&written, Locale { decimal_mark: mark, ..Locale::new() });
        let sizes = match read(None) {
            Err(Unreadable::Ambiguous) => decimal_mark()
                .map_or(vec!['.', ','], |mark| vec![mark])
                .into_iter()
                .flat_map(|mark| read(Some(mark)))
                .collect(),
            only => Vec::from_iter(only),
        };
        let powers = match self.scale {
            Some((power, true)) => vec![0, power],
            Some((power, false)) => vec![power],
            None => vec![0],
        };
        let signs = [self.may_be_positive.then_some(""), self.may_be_negative.then_some("-")];
        let mut values = Vec::new();
        for (size, power) in sizes.iter().flat_map(|size| powers.iter().map(move |power| (size, power))) {
            values.extend(signs.iter().flatten().filter_map(|sign| number::plain(&format!("{sign}{size}e{power}"))));
        }
        values
    }
}

/// Whether digits between these texts are a part of `10:54`, or of a chain such as `17/05/2018`.
fn is_date_or_time_part(before: &str, after: &str) -> bool {
    fn earlier(text: &str, mark: char) -> Option<&str> {
        text.strip_suffix(mark).filter(|text| text.ends_with(is_digit)).map(|text| text.trim_end_matches(is_digit))
    }
    fn later(text: &str, mark: char) -> Option<&str> {
        text.strip_prefix(mark).filter(|text| text.starts_with(is_digit)).map(|text| text.trim_start_matches(is_digit))
    }
    let neighbours = |mark| {
        let left = std::iter::successors(earlier(before, mark), |text| earlier(text, mark));
        left.take(2).count() + std::iter::successors(later(after, mark), |text| later(text, mark)).take(2).count()
    };
    neighbours('/') > 1 || neighbours('-') > 1 || (neighbours(':') > 0 && !after.starts_with(['.', ',']))
}
