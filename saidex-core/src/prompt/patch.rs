//! A re-ask for some places only.

use std::collections::HashSet;
use std::sync::Arc;

use serde_json::Value;

use super::Target;
use crate::decode::{Places, RawEntries};
use crate::issue::{Issue, IssueKind, Path, Rejection, Repair, RepairKind};
use crate::provider::Schema;

const MAX_PLACES: usize = 12;

/// Stands at each faulty place, while an answer is compared with the earlier one.
const FAULT: &str = "\0";

#[derive(Debug)]
pub(crate) struct Patch {
    paths: Vec<Path>,
    places: Places,
    /// The lists that are asked for on account of some of their items.
    lists: Vec<Path>,
    pub schema: Arc<Schema>,
    pub compact: String,
}

impl Patch {
    /// None if the issues do not sit on a few places of the answer.
    pub fn plan(target: &Target, answer: &str, rejection: &Rejection) -> Option<Self> {
        let (paths, schema) = target.bare.patch(rejection.issues().iter().map(Issue::path))?;
        let places = Places::find(answer, &paths).filter(|_| paths.len() <= MAX_PLACES && rejection.omitted() == 0)?;
        let in_items = rejection.issues().iter().filter(|issue| issue.has_lost_its_position());
        Some(Self {
            lists: in_items.map(|issue| issue.path().clone()).collect(),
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

    /// Whether an answer has a value wherever the earlier one had a good one. If not, it may be a
    /// patch in another shape, and to read it as the whole would empty the optional fields.
    pub fn is_covered_by(&self, answer: &str) -> bool {
        let good = self.places.fill(&vec![&*Value::from(FAULT).to_string(); self.paths.len()]);
        good.parse().ok().zip(answer.parse().ok()).is_some_and(|(good, answer)| covers(&answer, &good, false))
    }

    /// The earlier answer with the reply's values in it.
    pub fn merge(&self, reply: &RawEntries) -> Result<String, Issue> {
        let value = |(path, old): (&Path, &str)| {
            let key = path.to_string();
            let mut given = reply.0.iter().filter(|(name, _)| *name == key).map(|(_, value)| value.as_str());
            let (kind, message) = match given.next() {
                Some(first) if self.lists.contains(path) && may_be_mended_items(first, old) => {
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

/// Whether a new list is shorter than the old one, and has none of its items.
fn may_be_mended_items(new: &str, old: &str) -> bool {
    let items = |json: &str| match json.parse() {
        Ok(Value::Array(items)) => items.iter().map(Value::to_string).collect(),
        _ => vec![json.to_owned()],
    };
    let (new, old) = (items(new), items(old));
    new.len() < old.len() && HashSet::<_>::from_iter(&new).is_disjoint(&HashSet::from_iter(&old))
}

/// If `must_equal`, the earlier values themselves must be there.
fn covers(answer: &Value, earlier: &Value, must_equal: bool) -> bool {
    match (earlier, answer) {
        _ if earlier.is_null() || earlier == FAULT => true,
        (Value::Object(entries), Value::Object(_)) => {
            entries.iter().all(|(key, value)| covers(&answer[key], value, must_equal))
        }
        (Value::Array(items), Value::Array(new)) if new.len() >= items.len() => {
            new.iter().zip(items).all(|(new, item)| covers(new, item, must_equal))
        }
        // The faulty items may be withdrawn. Any other shorter list may be the mended items alone.
        (Value::Array(items), Value::Array(new)) => {
            let good: Vec<_> = items.iter().filter(|item| !has_fault(item)).collect();
            good.len() == new.len() && new.iter().zip(good).all(|(new, item)| covers(new, item, true))
        }
        (Value::Object(entries), _) => {
            !entries.is_empty() && entries.values().all(|value| covers(&Value::Null, value, true))
        }
        (Value::Array(_), _) | (_, Value::Null) => false,
        _ => !must_equal || answer == earlier,
    }
}

fn has_fault(value: &Value) -> bool {
    match value {
        Value::Object(entries) => entries.values().any(has_fault),
        Value::Array(items) => items.iter().any(has_fault),
        _ => value == FAULT,
    }
}
