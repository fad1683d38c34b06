//! Looking for a claim in all the sources of a run.

use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use foldhash::HashMap;

use super::budget::{Budget, Exhausted};
use super::claim::{Claim, Sought};
use super::directory::Directory;
use super::index::Index;
use super::query::{Hit, Query};
use super::standing::{self, DateSurvey};
use crate::outcome::Candidates;
use crate::source::Context;

/// What a run keeps between its searches.
struct Found {
    /// By the forms sought and the passage cited. A value that many items have is searched for once.
    hits: Mutex<HashMap<Key, Arc<[Hit]>>>,
    directory: Option<Directory>,
    dates: OnceLock<DateSurvey>,
    numbers: OnceLock<Candidates>,
}

type Key = (Vec<Sought>, Option<String>, Rigour);

#[derive(PartialEq, Eq, Hash)]
enum Rigour {
    /// The value as it stands.
    Strict,
    /// The value wrapped in its column or, if it may have them, with slips.
    Loose,
}

impl Context {
    /// Indexes the sources now, which the first searches would otherwise do.
    pub(crate) fn index(&self) {
        let sources = self.sources.iter().map(Index::of);
        sources.chain(self.found().directory.as_ref().map(Directory::index)).for_each(Index::complete);
    }

    /// The positions of the sources with this name.
    pub(super) fn named(&self, name: &str) -> Vec<usize> {
        match &self.found().directory {
            Some(directory) => directory.named(name),
            None => (0..self.sources.len()).filter(|&position| self.sources[position].name() == Some(name)).collect(),
        }
    }

    pub(super) fn date_survey(&self) -> &DateSurvey {
        self.found().dates.get_or_init(|| DateSurvey::of(self))
    }

    pub(super) fn number_candidates(&self) -> Candidates {
        *self.found().numbers.get_or_init(|| standing::number_candidates(self))
    }

    fn found(&self) -> &Found {
        self.found.get(|| Found {
            hits: Mutex::default(),
            directory: Directory::of(&self.sources),
            dates: OnceLock::new(),
            numbers: OnceLock::new(),
        })
    }
}

/// For each claim, every place that has its value, in the order of reading.
pub(super) fn hits(claims: &[Claim], context: &Context) -> Vec<Result<Arc<[Hit]>, Exhausted>> {
    let bytes = context.source_bytes() + claims.iter().map(|claim| claim.written.len()).sum::<usize>();
    let (mut strict, mut loose) = (Budget::strict(bytes), Budget::loose(bytes));
    let mut found = Vec::from_iter(claims.iter().map(|claim| {
        remembered(claim, Rigour::Strict, context, || {
            search(claim.sought.iter().map(Query::of), claim, context, &mut strict)
        })
    }));
    // A wrong value can use up any budget, so each gets only its share, and the right ones are still found.
    let missing = claims.iter().zip(&mut found).filter(|(_, hits)| hits.as_ref().is_ok_and(|hits| hits.is_empty()));
    let missing = Vec::from_iter(missing);
    for (shares, (claim, hits)) in (1..=missing.len()).rev().zip(missing) {
        let search_loosely =
            |budget: &mut Budget| match search(claim.sought.iter().filter_map(Query::wrapped), claim, context, budget)?
            {
                none if none.is_empty() => {
                    search(claim.sought.iter().filter_map(Query::with_slips), claim, context, budget)
                }
                hits => Ok(hits),
            };
        *hits = remembered(claim, Rigour::Loose, context, || loose.with_share(shares, search_loosely));
    }
    found
}

fn remembered(
    claim: &Claim,
    rigour: Rigour,
    context: &Context,
    search: impl FnOnce() -> Result<Vec<Hit>, Exhausted>,
) -> Result<Arc<[Hit]>, Exhausted> {
    let found = || context.found().hits.lock().unwrap_or_else(PoisonError::into_inner);
    let key = (claim.sought.clone(), claim.passage.clone(), rigour);
    if let Some(hits) = found().get(&key) {
        return Ok(hits.clone());
    }
    let mut hits = search()?;
    hits.sort_unstable_by_key(|hit| (hit.position(), hit.fit));
    hits.dedup_by_key(|hit| hit.position());
    let hits = Arc::<[Hit]>::from(hits);
    found().insert(key, hits.clone());
    Ok(hits)
}

fn search<'c>(
    queries: impl Iterator<Item = Query<'c>>,
    claim: &Claim,
    context: &Context,
    budget: &mut Budget,
) -> Result<Vec<Hit>, Exhausted> {
    let mut hits = Vec::new();
    for query in queries {
        let positions = match (&claim.passage, &context.found().directory) {
            (Some(name), _) => context.named(name),
            (None, Some(directory)) => directory.passages(&query, context.locale, budget)?,
            (None, None) => (0..context.sources.len()).collect(),
        };
        for position in positions {
            let found = Index::of(&context.sources[position]).find(&query, context.locale, budget)?;
            hits.extend(found.into_iter().map(|hit| Hit { source: position, ..hit }));
        }
    }
    Ok(hits)
}
