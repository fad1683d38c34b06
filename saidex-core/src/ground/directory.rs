//! Which of many passages may have a value, so that it is not looked for in each of them.

use std::collections::HashMap;

use super::budget::{Budget, Exhausted};
use super::index::{Index, Parts};
use super::plain::Plain;
use super::query::Query;
use crate::source::Source;
use crate::spelling::Locale;

/// Up to this many passages, searching each costs less than indexing them all a second time.
const FEW_PASSAGES: usize = 16;

/// Keeps a sign or a scale word at the edge of one passage from joining a number in the next.
const SEPARATOR: &str = "\n;\n";

/// All the passages as one text. It only says where to look: a passage's own index decides what it has, since a
/// heading such as "in millions" or an order of day and month holds for that passage alone.
pub(super) struct Directory {
    joined: Parts,
    /// Where each passage starts in the joined text.
    starts: Vec<usize>,
    by_name: HashMap<String, Vec<usize>>,
}

impl Directory {
    /// None if the passages are few.
    pub fn of(sources: &[Source]) -> Option<Self> {
        (sources.len() > FEW_PASSAGES).then(|| {
            let (mut text, mut starts, mut by_name) = (String::new(), Vec::new(), HashMap::<_, Vec<_>>::new());
            for (position, source) in sources.iter().enumerate() {
                starts.push(text.len());
                text.extend([Index::of(source).plain(), SEPARATOR]);
                if let Some(name) = source.name() {
                    by_name.entry(name.to_owned()).or_default().push(position);
                }
            }
            Self { joined: Parts::new(Plain::unchanged(text)), starts, by_name }
        })
    }

    pub fn index(&self) -> Index<'_> {
        Index::of_plain(&self.joined)
    }

    pub fn named(&self, name: &str) -> Vec<usize> {
        self.by_name.get(name).cloned().unwrap_or_default()
    }

    /// The positions of the passages that may have the value, in order.
    pub fn passages(&self, query: &Query<'_>, locale: Locale, budget: &mut Budget) -> Result<Vec<usize>, Exhausted> {
        let Some(places) = self.index().candidates(query, locale, budget)? else {
            return Ok((0..self.starts.len()).collect());
        };
        let passage = |at| self.starts.partition_point(|&start| start <= at) - 1;
        let mut passages = Vec::from_iter(places.into_iter().map(passage));
        passages.sort_unstable();
        passages.dedup();
        Ok(passages)
    }
}
