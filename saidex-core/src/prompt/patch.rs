//! A re-ask for some places only.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::Target;
use super::loss::{keeps_good_values, loses_items};
use crate::check::Record;
use crate::decode::{Places, RawEntries};
use crate::issue::{Issue, IssueKind, Path, Repair, RepairKind, Segment};
use crate::provider::Schema;

const MAX_PLACES: usize = 12;

#[derive(Debug)]
pub(crate) struct Patch {
    paths: Vec<Path>,
    places: Places,
    /// The faulty items on whose account a whole list is asked for.
    moved_items: BTreeSet<(Path, Segment)>,
    pub schema: Arc<Schema>,
    pub compact: String,
}

impl Patch {
    /// None if the issues do not sit on a few places of the answer.
    pub fn plan(target: &Target, answer: &str, record: &Record) -> Option<Self> {
        let rejection = record.rejection.as_ref()?;
        let (paths, schema) = target.bare.patch(rejection.issues().iter().map(Issue::path))?;
        let places = Places::find(answer, &paths).filter(|_| paths.len() <= MAX_PLACES && rejection.omitted() == 0)?;
        Some(Self {
            moved_items: record.moved_items.iter().cloned().collect(),
            paths,
            places,
            compact: schema.to_compact(),
            schema: Arc::new(super::target::for_provider(&schema, &target.title, "")),
        })
    }

    /// About how long the reply will be.
    pub fn reply_bytes(&self) -> usize {
        self.paths
            .iter()
            .zip(self.places.old_values())
            .map(|(path, old)| path.to_string().len() + old.len().max(8) + 4)
            .sum()
    }

    /// Whether a reply answers the patch. Any other key shows that the model gave the whole value.
    pub fn is_answered_by(&self, reply: &RawEntries) -> bool {
        reply.0.iter().all(|(key, _)| self.paths.iter().any(|path| path.to_string() == *key))
    }

    /// Whether an answer keeps what was good in the earlier one. If not, it may be a patch in
    /// another shape, and to read it as the whole would empty the optional fields.
    pub fn is_covered_by(&self, answer: &str) -> bool {
        let mut lists = self.paths.iter().zip(self.places.old_values()).filter(|(path, _)| self.faults_in(path) > 0);
        let has_lost_items = |(path, old): (&Path, &str)| {
            let places = Places::find(answer, std::slice::from_ref(path));
            let new = places.as_ref().and_then(|places| places.old_values().next()).unwrap_or("[]");
            loses_items(new, old, self.faults_in(path))
        };
        keeps_good_values(answer, &self.places) && !lists.any(has_lost_items)
    }

    /// How many of `moved_items` are in the list at this path.
    fn faults_in(&self, path: &Path) -> usize {
        self.moved_items.iter().filter(|(list, _)| list == path).count()
    }

    /// The earlier answer with the reply's values in it.
    pub fn merge(&self, reply: &RawEntries) -> Result<String, Issue> {
        let value = |(path, old): (&Path, &str)| {
            let (key, faults) = (path.to_string(), self.faults_in(path));
            let mut given = reply.0.iter().filter(|(name, _)| *name == key).map(|(_, value)| value.as_str());
            let (kind, message) = match given.next() {
                Some(first) if faults > 0 && loses_items(first, old, faults) => {
                    (IssueKind::Incomplete, "give all the items, the good ones too")
                }
                Some(first) if given.all(|other| other == first) => return Ok(first),
                Some(_) => (IssueKind::Ambiguous, "given more than once, with different values"),
                None => (IssueKind::Missing, "missing from the corrections"),
            };
            let mut issue = Issue::of(kind, message);
            *issue.path_mut() = path.clone();
            Err(issue)
        };
        Ok(self
            .places
            .fill(&self.paths.iter().zip(self.places.old_values()).map(value).collect::<Result<Vec<_>, _>>()?))
    }

    /// The earlier answer's repairs that still hold, and one for each place.
    pub fn repairs(&self, mut earlier: Vec<Repair>) -> Vec<Repair> {
        // Reading the merged answer sanitizes it again.
        earlier.retain(|repair| {
            repair.kind != RepairKind::Sanitized && !self.paths.iter().any(|path| repair.path.starts_with(path))
        });
        let patched = |(path, old): (&Path, &str)| Repair {
            kind: RepairKind::Patched,
            path: path.clone(),
            offset: 0,
            original: old.to_owned().into(),
        };
        earlier.extend(self.paths.iter().zip(self.places.old_values()).map(patched));
        earlier
    }
}
