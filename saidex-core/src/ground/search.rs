//! Looking for a claim in all the sources of a run.

use std::sync::{Arc, Mutex, PoisonError};

use foldhash::HashMap;

use super::budget::{Budget, Exhausted};
use super::claim::{Claim, Sought};
use super::directory::Directory;
use super::index::Index;
use super::query::{Hit, Query};
use crate::source::Context;

/// What a run keeps between its searches.
struct Found {
    /// By the forms sought and the passage cited. A value that many items have is searched for once.
    hits: Mutex<HashMap<Key, Arc<[Hit]>>>,
    directory: Option<Directory>,
}

type Key = (Vec<Sought>, Option<String>);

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

    fn found(&self) -> &Found {
        self.found.get(|| Found { hits: Mutex::default(), directory: Directory::of(&self.sources) })
    }
}

/// The budget for these claims, which grows with the job and no faster.
pub(super) fn budget(claims: &[Claim], context: &Context) -> Budget {
    Budget::for_bytes(context.source_bytes() + claims.iter().map(|claim| claim.written.len()).sum::<usize>())
}

/// Every place that has the claim's value, in the order of reading.
pub(super) fn hits(claim: &Claim, context: &Context, budget: &mut Budget) -> Result<Arc<[Hit]>, Exhausted> {
    let found = || context.found().hits.lock().unwrap_or_else(PoisonError::into_inner);
    let key = (claim.sought.clone(), claim.passage.clone());
    if let Some(hits) = found().get(&key) {
        return Ok(hits.clone());
    }
    let mut hits = search(claim.sought.iter().map(Query::of), claim, context, budget)?;
    for looser in [Query::wrapped, Query::with_slips] {
        if hits.is_empty() {
            hits = search(claim.sought.iter().filter_map(looser), claim, context, budget)?;
        }
    }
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
