//! What the place of a value says about whether it is the right one.

use std::sync::Arc;

use foldhash::{HashMap, HashSet};

use super::budget::Exhausted;
use super::claim::{Claim, Sought};
use super::index::Index;
use super::query::Hit;
use crate::issue::Segment;
use crate::outcome::{Candidates, Standing};
use crate::source::Context;

/// What the dates of a run's sources come to.
pub(super) struct DateSurvey {
    candidates: Candidates,
    /// The spellings that have two likely readings.
    ambiguous: HashSet<String>,
}

impl DateSurvey {
    pub fn of(context: &Context) -> Self {
        let (mut readings, mut ambiguous) = (HashMap::default(), HashSet::default());
        for (date, words) in context.written_dates() {
            if *readings.entry(words).or_insert(date) != date {
                ambiguous.insert(words.to_owned());
            }
        }
        let are_all_the_same = ambiguous.is_empty() && HashSet::from_iter(readings.values()).len() <= 1;
        Self { candidates: if are_all_the_same { Candidates::One } else { Candidates::Several }, ambiguous }
    }
}

pub(super) fn number_candidates(context: &Context) -> Candidates {
    let mut ends = context.sources.iter().flat_map(|source| Index::of(source).first_and_last_numeral());
    let first = ends.next();
    if ends.all(|other| Some(other) == first) { Candidates::One } else { Candidates::Several }
}

/// For each claim, how many fields outside lists have its value. The search gives equal values the same hits.
pub(super) fn holders(claims: &[Claim], found: &[Result<Arc<[Hit]>, Exhausted>]) -> Vec<usize> {
    let keys = Vec::from_iter(claims.iter().zip(found).map(|(claim, hits)| {
        let is_in_list = claim.path.segments().iter().any(|segment| matches!(segment, Segment::Index(_)));
        // A subtotal may well equal the total, and two booleans each other.
        let is_distinctive =
            matches!(&claim.sought[..], [Sought::Date(_), ..] | [Sought::Spelled(_) | Sought::Fuzzy(..)]);
        hits.as_ref().ok().filter(|_| is_distinctive && !is_in_list).map(|hits| Arc::as_ptr(hits).addr())
    }));
    let mut counts = HashMap::<usize, usize>::default();
    keys.iter().flatten().for_each(|&key| *counts.entry(key).or_default() += 1);
    keys.iter().map(|key| key.map_or(1, |key| counts[&key])).collect()
}

/// `hit` is one of the value's `places`, which it shares with the other `holders`.
pub(super) fn of(claim: &Claim, hit: &Hit, places: usize, holders: usize, context: &Context) -> Standing {
    let (text, is_contested) = (context.sources[hit.source].text(), holders > places);
    let words = text.get(hit.range.clone()).unwrap_or_default();
    match claim.sought.first() {
        Some(Sought::Date(_)) => {
            let dates = context.date_survey();
            let candidates = if holders > 1 { Candidates::Several } else { dates.candidates };
            Standing {
                candidates,
                is_contested: is_contested || dates.ambiguous.contains(words),
                ..Standing::default()
            }
        }
        Some(Sought::Number(_)) => Standing { candidates: context.number_candidates(), ..Standing::default() },
        _ => {
            let after = text.get(hit.range.end..).unwrap_or_default();
            let has_odd_boundary = claim.passage.is_none() && ends_oddly(words, after);
            Standing { is_contested, has_odd_boundary, ..Standing::default() }
        }
    }
}

/// Whether a text stops in the middle of a name, or has taken in an aside or is one.
fn ends_oddly(words: &str, after: &str) -> bool {
    let is_capitalised = |word: &str| word.starts_with(char::is_uppercase);
    let last_word = words.rsplit(char::is_whitespace).next().unwrap_or_default();
    after.starts_with(')') || (is_capitalised(last_word) && after.strip_prefix(' ').is_some_and(is_capitalised))
}
