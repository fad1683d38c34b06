//! One source, indexed. Each part is built when it is first needed, and then kept.

use std::ops::Range;
use std::sync::OnceLock;

use jiff::civil::Date;
use memchr::memmem;

use super::budget::{Budget, Exhausted};
use super::currencies;
use super::moments::Dates;
use super::moments::times::Times;
use super::numbers::{self, Numbers};
use super::plain::Plain;
use super::query::{Hit, Query};
use super::reading::{Fit, Reading};
use super::texts::{Needle, Places, Text, Words};
use crate::source::Source;
use crate::spelling::Locale;
use crate::spelling::letters::is_word;

/// Scanning this many bytes costs about as much as comparing one word.
const BYTES_PER_STEP: usize = 256;

#[derive(Clone, Copy)]
pub(super) struct Index<'s> {
    original: &'s str,
    parts: &'s Parts,
}

pub(super) struct Parts {
    plain: Plain,
    words: OnceLock<Words>,
    places: Places,
    numbers: OnceLock<Numbers>,
    dates: OnceLock<Dates>,
    times: OnceLock<Times>,
}

impl Parts {
    pub fn new(plain: Plain) -> Self {
        let (words, numbers, dates, times) = Default::default();
        Self { plain, words, places: Places::default(), numbers, dates, times }
    }
}

impl<'s> Index<'s> {
    pub fn of(source: &'s Source) -> Self {
        Self { original: source.text(), parts: source.index().get(|| Parts::new(Plain::of_source(source.text()))) }
    }

    pub fn of_plain(parts: &'s Parts) -> Self {
        Self { original: &parts.plain.text, parts }
    }

    pub fn plain(self) -> &'s str {
        &self.parts.plain.text
    }

    /// Builds the parts now, so that no search has to.
    pub fn complete(self) {
        self.parts.places.sorted(self.text().words);
        self.numbers();
        self.indexed_dates();
        self.times();
    }

    /// Each date, with its words in the source.
    pub fn dates(self, locale: Locale) -> impl Iterator<Item = (Date, &'s str)> {
        let written = move |range| self.original.get(self.parts.plain.original(range)).unwrap_or_default();
        self.indexed_dates().all(locale).map(move |(date, range)| (date, written(range)))
    }

    /// Hashes of the digits of two numerals, which are equal only if all of the source's are.
    pub fn first_and_last_numeral(self) -> impl Iterator<Item = u64> {
        self.numbers().first_and_last()
    }

    /// Each place that has the value, in no order.
    pub fn find(self, query: &Query<'_>, locale: Locale, budget: &mut Budget) -> Result<Vec<Hit>, Exhausted> {
        let (plain, places) = (&self.parts.plain.text, &self.parts.places);
        let numbers = |amount| self.numbers().find(amount, plain, locale, || self.text().words);
        let likely = |ranges: Vec<Range<usize>>| Vec::from_iter(ranges.into_iter().map(|range| (range, Fit::Likely)));
        let readings: Vec<Reading> = match query {
            Query::Words(needle, text) => match needle.find(self.text(), places, budget)? {
                none if none.is_empty() => return self.verbatim(text, needle, budget),
                ranges => likely(ranges),
            },
            Query::Exact(needle, text) => return self.exact(text, needle, budget),
            Query::Currency(needle, code) => {
                let ranges = needle.find(self.text(), places, budget)?;
                likely(ranges.into_iter().filter(|range| currencies::names(code, plain, range)).collect())
            }
            Query::Wrapped(needle) => likely(needle.find_wrapped(self.text(), places, budget)?),
            Query::Fuzzy(needle, percent) => likely(needle.find_fuzzy(*percent, self.text(), places, budget)?),
            Query::Number(amount) => numbers(amount),
            Query::Label(amount) => numbers(amount)
                .into_iter()
                .filter(|(range, fit)| *fit == Fit::Likely && numbers::stands_alone(plain, range))
                .collect(),
            Query::Date(date) => self.indexed_dates().find(*date, locale),
            Query::Time(time) => self.times().find(*time),
            Query::Whole => return Ok(vec![self.hit(0, 0..self.original.len(), Fit::Likely)]),
        };
        Ok(readings
            .into_iter()
            .map(|(range, fit)| self.hit(range.start, self.parts.plain.original(range), fit))
            .collect())
    }

    /// Where in the plain text the value may stand: each place that `find` gives, and perhaps others.
    ///
    /// None if only the text as it was supplied can tell.
    pub fn candidates(
        self,
        query: &Query<'_>,
        locale: Locale,
        budget: &mut Budget,
    ) -> Result<Option<Vec<usize>>, Exhausted> {
        let hits = match query {
            Query::Words(needle, text) | Query::Exact(needle, text) => {
                if needs_original(text, needle) {
                    return Ok(None);
                }
                let ranges = needle.find(self.text(), &self.parts.places, budget)?;
                return Ok(Some(ranges.into_iter().map(|range| range.start).collect()));
            }
            Query::Label(amount) => self.find(&Query::Number(amount), locale, budget)?,
            _ => self.find(query, locale, budget)?,
        };
        Ok(Some(hits.into_iter().map(|hit| hit.at).collect()))
    }

    /// The places that have the value's words, and there its very characters.
    fn exact(self, text: &str, needle: &Needle, budget: &mut Budget) -> Result<Vec<Hit>, Exhausted> {
        let (lead, mut hits) = (&text[..needle.lead().unwrap_or(0)], Vec::new());
        // The model is shown a file's CRLF as LF.
        let forms =
            [(lead.len(), text.to_owned()), (lead.len() + lead.matches('\n').count(), text.replace('\n', "\r\n"))];
        for range in needle.find(self.text(), &self.parts.places, budget)? {
            let first_word = self.parts.plain.original(range.clone()).start;
            let written = forms.iter().find_map(|(lead, form)| {
                let start = first_word.checked_sub(*lead)?;
                self.original.get(start..)?.starts_with(form).then(|| start..start + form.len())
            });
            hits.extend(written.map(|written| self.hit(range.start, written, Fit::Likely)));
        }
        if hits.is_empty() { self.verbatim(text, needle, budget) } else { Ok(hits) }
    }

    /// Finds a text that the words cannot show in the source as it was supplied.
    fn verbatim(self, text: &str, needle: &Needle, budget: &mut Budget) -> Result<Vec<Hit>, Exhausted> {
        if !needs_original(text, needle) {
            return Ok(Vec::new());
        }
        budget.spend(self.original.len() / BYTES_PER_STEP)?;
        let cuts_word = |at: usize| {
            let (before, after) = self.original.split_at(at);
            before.ends_with(is_word)
                && after.strip_prefix(['.', ',', '-', '_', '@']).unwrap_or(after).starts_with(is_word)
        };
        let crlf = text.contains('\n').then(|| text.replace('\n', "\r\n"));
        let ranges = [Some(text), crlf.as_deref()].into_iter().flatten().flat_map(|form| {
            memmem::find_iter(self.original.as_bytes(), form).map(move |start| start..start + form.len())
        });
        let whole = ranges.filter(|range| !cuts_word(range.start) && !cuts_word(range.end));
        Ok(whole.map(|range| self.hit(range.start, range, Fit::Likely)).collect())
    }

    fn hit(self, at: usize, range: Range<usize>, fit: Fit) -> Hit {
        Hit { source: 0, at, line: self.parts.plain.line(at), range, fit }
    }

    fn text(self) -> Text<'s> {
        let plain = &self.parts.plain.text;
        Text { plain, words: self.parts.words.get_or_init(|| Words::of(plain)) }
    }

    fn numbers(self) -> &'s Numbers {
        self.parts.numbers.get_or_init(|| Numbers::of(self.plain()))
    }

    fn times(self) -> &'s Times {
        self.parts.times.get_or_init(|| Times::of(self.plain()))
    }

    fn indexed_dates(self) -> &'s Dates {
        self.parts.dates.get_or_init(|| Dates::of(&self.parts.plain.text))
    }
}

/// Whether a value has no words, or has markup, which the plain text leaves out.
fn needs_original(text: &str, needle: &Needle) -> bool {
    !text.trim().is_empty() && (needle.lead().is_none() || text.contains(['<', '>']) || text.contains("]("))
}
