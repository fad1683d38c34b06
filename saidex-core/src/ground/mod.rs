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
        self.sources.iter().flat_map(|source| Index::of(source).dates(self.locale)).collect()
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
    let places = Vec::from_iter(placing::place(&Vec::from_iter(candidates)).into_iter().map(Option::<&_>::cloned));
    // Models garble dates when they reorder them, and repeat the mistake unless they are shown the choice.
    let dates = LazyCell::new(|| {
        let dates: Vec<_> = context.dates().iter().map(Date::to_string).collect();
        (1..=MAX_DATES_SHOWN)
            .contains(&dates.len())
            .then(|| format!("is not in the document, whose dates are: {}", dates.join(", ")))
    });
    let verdict = |((claim, place), found): ((Claim, Option<query::Hit>), Result<_, _>)| {
        let Some(hit) = place else {
            let issue = if found.is_ok() { claim.miss(context, &dates) } else { claim.unchecked() };
            return Err(if claim.grounding.only_flags { issue.flag() } else { issue });
        };
        let flag = hit.fit.doubt().map(|doubt| claim.issue(doubt, &claim.written).with_code("unlikely_reading").flag());
        let source = context.sources[hit.source].name().map(str::to_owned);
        Ok((Span { path: claim.path, source, range: hit.range }, flag))
    };
    claims.into_iter().zip(places).zip(found).map(verdict).collect()
}

impl Claim {
    /// `dates` says which the sources have, if they are few.
    fn miss(&self, context: &Context, dates: &LazyCell<Option<String>, impl FnOnce() -> Option<String>>) -> Issue {
        let (message, received) = match &self.passage {
            _ if !context.has_text() => ("cannot be checked: the input has no text to ground it in", &self.written),
            Some(name) if context.named(name).is_empty() => ("cites a passage that was not supplied", name),
            Some(_) => ("the quote is not in the passage cited: copy it word for word", &self.written),
            None if matches!(self.sought.first(), Some(Sought::Date(_)))
                && let Some(message) = &**dates =>
            {
                (&**message, &self.written)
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
