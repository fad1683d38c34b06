//! Whether a value occurs in its source, and where.
//!
//! A stretch of text has readings, some likelier than others. A value with a likely one passes, a
//! value with only an unlikely one passes with a flag, and only a value with none is rejected.

mod budget;
mod claim;
mod currencies;
mod directory;
mod index;
mod moments;
mod numbers;
mod placing;
mod plain;
mod query;
mod reading;
mod search;
mod standing;
mod texts;

use std::cell::LazyCell;
use std::collections::BTreeSet;

use jiff::civil::Date;

pub(crate) use claim::{Claim, Sought};
use index::Index;

use crate::draft::{Draft, Form};
use crate::issue::{Issue, IssueKind};
use crate::outcome::Span;
use crate::shape::{Grounding, Matching};
use crate::source::Context;
use crate::spelling::{Amount, date};

const MAX_DATES_SHOWN: usize = 5;

/// A claim's place, with a flag if the value is an unlikely reading of it, or the claim's issue.
pub(crate) type Verdict = Result<(Span, Option<Issue>), Issue>;

impl Context {
    /// The dates that the sources hold, in any spelling.
    pub fn dates(&self) -> BTreeSet<Date> {
        self.written_dates().map(|(date, _)| date).collect()
    }

    /// Each date that the sources hold, with the words for it there. Words such as `03/04/2026` may come twice.
    pub fn written_dates(&self) -> impl Iterator<Item = (Date, &str)> {
        self.sources.iter().flat_map(|source| Index::of(source).dates(self.locale))
    }

    /// The line of a re-ask about a date, as it is now and as version 0.1.0 worded it.
    pub(crate) fn released_wording(&self, issue: &Issue) -> Option<(String, String)> {
        date::iso(issue.received().filter(|_| issue.is_ungrounded())?)?;
        let now = issue.to_string();
        let then = now.replace(issue.message(), &listed(self.dates().iter(), "whose dates are")?);
        Some((now, then))
    }

    /// Whether the value is a text or a number that a source has.
    pub(crate) fn states(&self, value: &Draft) -> bool {
        let sought = match &value.form {
            Form::Text(text) => date::iso(text)
                .map(Sought::Date)
                .into_iter()
                .chain([Sought::text(text, Matching::Normalised)])
                .collect(),
            Form::Number(number) => Amount::of(number).map(Sought::Number).into_iter().collect(),
            _ => return false,
        };
        let claim = Claim::new("", sought, Grounding::OFF);
        search::hits(&[claim], self).iter().flatten().any(|hits| !hits.is_empty())
    }
}

pub(crate) fn verify(claims: Vec<Claim>, context: &Context) -> Vec<Verdict> {
    let found = search::hits(&claims, context);
    let candidates = claims.iter().zip(&found).map(|(claim, hits)| (&claim.path, hits.as_deref().unwrap_or_default()));
    let places = placing::place(&Vec::from_iter(candidates));
    let dates = LazyCell::new(|| context.dates());
    let holders = standing::holders(&claims, &found);
    let verdict = |(position, claim): (usize, Claim)| {
        let (place, found) = (&places[position], &found[position]);
        let Some(hit) = place else {
            let issue = if found.is_ok() { claim.miss(context, &dates) } else { claim.unchecked() };
            return Err(if claim.grounding.only_flags { issue.flag() } else { issue });
        };
        let flag = hit.fit.doubt().map(|doubt| claim.issue(doubt, &claim.written).with_code("unlikely_reading").flag());
        let source = context.sources[hit.source].name().map(str::to_owned);
        let standing =
            standing::of(&claim, hit, found.as_ref().map_or(0, |hits| hits.len()), holders[position], context);
        Ok((Span { path: claim.path, source, range: hit.range.clone(), standing }, flag))
    };
    claims.into_iter().enumerate().map(verdict).collect()
}

/// A message that shows these dates of the document. None unless there are a few.
fn listed<'a>(dates: impl Iterator<Item = &'a Date>, lead: &str) -> Option<String> {
    let dates = Vec::from_iter(dates.take(MAX_DATES_SHOWN + 1).map(Date::to_string));
    (1..=MAX_DATES_SHOWN)
        .contains(&dates.len())
        .then(|| format!("is not in the document, {lead}: {}", dates.join(", ")))
}

/// Whether `given` has at least two of the three numbers of `date`, in any order.
fn is_garbled(date: Date, given: Date) -> bool {
    let numbers = |date: Date| vec![date.year() % 100, date.month().into(), date.day().into()];
    let mut unmatched = numbers(given);
    for number in numbers(date) {
        unmatched.iter().position(|&other| other == number).map(|at| unmatched.swap_remove(at));
    }
    unmatched.len() <= 1
}

impl Claim {
    fn miss(&self, context: &Context, dates: &LazyCell<BTreeSet<Date>, impl FnOnce() -> BTreeSet<Date>>) -> Issue {
        let (message, received) = match &self.passage {
            _ if !context.has_text() => ("cannot be checked: the input has no text to ground it in", &self.written),
            Some(name) if context.named(name).is_empty() => ("cites a passage that was not supplied", name),
            Some(_) => ("the quote is not in the passage cited: copy it word for word", &self.written),
            // Models garble dates when they reorder them, and repeat the mistake unless they are shown it.
            // To show any other date would invite the model to give it for one that the document lacks.
            None if let Some(Sought::Date(given)) = self.sought.first()
                && let Some(message) = listed(dates.iter().filter(|date| is_garbled(**date, *given)), "which has") =>
            {
                return self.issue(&message, &self.written);
            }
            None => ("is not in the document: give what the document says", &self.written),
        };
        self.issue(message, received)
    }

    fn unchecked(&self) -> Issue {
        let message = "could not be checked, as too much of the document is like it: copy it letter for letter";
        self.issue(message, &self.written).with_code("search_limit")
    }

    fn issue(&self, message: &str, received: &str) -> Issue {
        let mut issue = Issue::of(IssueKind::Ungrounded, message.to_owned()).receiving(received);
        issue.path_mut().clone_from(&self.path);
        issue
    }
}
