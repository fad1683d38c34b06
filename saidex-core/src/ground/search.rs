//! Looking for a claim in all the sources of a run.

use std::sync::{Arc, Mutex, PoisonError};

use foldhash::HashMap;

use super::budget::{Budget, Exhausted};
use super::claim::{Claim, Sought};
use super::index::Index;
use super::query::{Hit, Query};
use crate::source::Context;

/// What a run has found, by the forms sought and the passage cited. A value that many items have is searched for once.
type Found = Mutex<HashMap<(Vec<Sought>, Option<String>), Arc<[Hit]>>>;

/// The budget for these claims, which grows with the job and no faster.
pub(super) fn budget(claims: &[Claim], context: &Context) -> Budget {
    let sources = context.sources.iter().map(|source| source.text().len());
    Budget::for_bytes(sources.chain(claims.iter().map(|claim| claim.written.len())).sum())
}

/// Every place that has the claim's value, in the order of reading.
pub(super) fn hits(claim: &Claim, context: &Context, budget: &mut Budget) -> Result<Arc<[Hit]>, Exhausted> {
    let found = || context.found.get(Found::default).lock().unwrap_or_else(PoisonError::into_inner);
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
        for (position, source) in context.sources.iter().enumerate() {
            if claim.passage.is_none() || claim.passage.as_deref() == source.name() {
                let found = Index::of(source).find(&query, context.locale, budget)?;
                hits.extend(found.into_iter().map(|hit| Hit { source: position, ..hit }));
            }
        }
    }
    Ok(hits)
}
