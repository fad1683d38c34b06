//! Whether a value occurs in its source.
//!
//! The decoder only notes claims. They are then looked for together, in one pass of each kind over
//! each source. Only a fuzzy text that is not there as written takes a search of its own.

mod dates;
mod fuzzy;
mod number_words;
mod numbers;
mod texts;

use std::cell::LazyCell;
use std::collections::BTreeSet;
use std::ops::Range;

use jiff::civil::{Date, Time};

use crate::draft::{Draft, Form};
use crate::issue::{Issue, IssueKind, Path};
use crate::outcome::Span;
use crate::shape::{Grounding, Matching};
use crate::source::{Context, Source};
use crate::spelling::{Locale, date, number};

/// That a value occurs in a source, in any one of the forms given.
#[derive(Debug)]
pub(crate) struct Claim {
    pub path: Path,
    pub grounding: Grounding,
    /// The value as the model wrote it.
    pub written: String,
    pub texts: Vec<String>,
    /// In its plain spelling.
    pub number: Option<String>,
    pub date: Option<Date>,
    pub time: Option<Time>,
    /// The passage that a citation names. With no quote, the name alone is the claim.
    pub passage: Option<String>,
}

const MAX_DATES_SHOWN: usize = 5;

/// Where each claim was found in one source.
type Found = Vec<Option<Range<usize>>>;

impl Context {
    /// The dates that the sources hold, in any spelling.
    pub fn dates(&self) -> BTreeSet<Date> {
        self.sources.iter().flat_map(|source| dates::all(source.text(), self.locale)).collect()
    }

    /// Whether the value is a text or a number that a source has.
    pub(crate) fn states(&self, value: &Draft) -> bool {
        let mut claim = Claim::new("", Grounding { matching: Matching::Normalised, ..Grounding::OFF });
        match &value.form {
            Form::Text(text) => (claim.date, claim.texts) = (date::iso(text), vec![text.clone()]),
            Form::Number(number) => claim.number = number::plain(number),
            _ => return false,
        }
        self.sources.iter().any(|source| find(&[&claim], source, self.locale)[0].is_some())
    }
}

impl Claim {
    pub fn new(written: &str, grounding: Grounding) -> Self {
        let (path, written) = (Path::default(), written.to_owned());
        Self { path, grounding, written, texts: Vec::new(), number: None, date: None, time: None, passage: None }
    }

    pub fn citation(passage: &str, quote: Option<&str>, grounding: Grounding) -> Self {
        let texts = quote.map(str::to_owned).into_iter().collect();
        Self { texts, passage: Some(passage.into()), ..Self::new(quote.unwrap_or(passage), grounding) }
    }

    /// `dates` says which the sources have, if they are few.
    fn miss(self, context: &Context, dates: &LazyCell<Option<String>, impl FnOnce() -> Option<String>>) -> Issue {
        let is_supplied = |name: &str| context.sources.iter().any(|source| source.name() == Some(name));
        let (message, received) = match &self.passage {
            _ if !context.has_text() => ("cannot be checked: the input has no text to ground it in", &self.written),
            Some(name) if !is_supplied(name) => ("cites a passage that was not supplied", name),
            Some(_) => ("the quote is not in the passage cited: copy it word for word", &self.written),
            None if self.date.is_some()
                && let Some(message) = &**dates =>
            {
                (&**message, &self.written)
            }
            None => ("is not in the document: give what the document says", &self.written),
        };
        let mut issue = Issue::of(IssueKind::Ungrounded, message.to_owned()).receiving(received);
        *issue.path_mut() = self.path;
        if self.grounding.only_flags { issue.flag() } else { issue }
    }
}

/// Each claim's place, or its issue.
pub(crate) fn verify(claims: Vec<Claim>, context: &Context) -> Vec<Result<Span, Issue>> {
    let mut places = vec![None; claims.len()];
    for source in &context.sources {
        let may_be_here = |claim: &Claim| claim.passage.is_none() || claim.passage.as_deref() == source.name();
        let open: Vec<_> = (0..claims.len()).filter(|&at| places[at].is_none() && may_be_here(&claims[at])).collect();
        let found = find(&open.iter().map(|&at| &claims[at]).collect::<Vec<_>>(), source, context.locale);
        for (at, range) in open.into_iter().zip(found) {
            places[at] = range.map(|range| (source, range));
        }
    }
    // Models garble dates when they reorder them, and repeat the mistake unless they are shown the choice.
    let dates = LazyCell::new(|| {
        let dates: Vec<_> = context.dates().iter().map(Date::to_string).collect();
        (1..=MAX_DATES_SHOWN)
            .contains(&dates.len())
            .then(|| format!("is not in the document, whose dates are: {}", dates.join(", ")))
    });
    let verdict = |(claim, place): (Claim, Option<(&Source, _)>)| match place {
        Some((source, range)) => Ok(Span { path: claim.path, source: source.name().map(str::to_owned), range }),
        None => Err(claim.miss(context, &dates)),
    };
    claims.into_iter().zip(places).map(verdict).collect()
}

fn find(claims: &[&Claim], source: &Source, locale: Locale) -> Found {
    let names_only =
        |claim: &&Claim| (claim.passage.is_some() && claim.texts.is_empty()).then(|| 0..source.text().len());
    let mut found: Found = claims.iter().map(names_only).collect();
    texts::find(claims, source, &mut found);
    numbers::find(claims, source, locale, &mut found);
    dates::find(claims, source.text(), locale, &mut found);
    for (claim, place) in claims.iter().zip(&mut found).filter(|(_, place)| place.is_none()) {
        if let Matching::Fuzzy(percent) = claim.grounding.matching {
            *place = claim.texts.iter().find_map(|text| fuzzy::find(text, source.words(), percent));
        }
    }
    found
}
