//! The differences between two drafts.

use super::{Draft, Form};
use crate::issue::{Path, Repair, RepairKind, Segment};

/// How many items in a row can be seen to be gone from a list. A longer gap shows as changed items.
const MAX_GAP: usize = 64;

/// A value that was added, removed or replaced.
#[derive(Debug)]
pub(crate) struct Change<'a> {
    pub path: Path,
    pub before: Option<&'a Draft>,
    pub after: Option<&'a Draft>,
}

impl Change<'_> {
    pub fn to_repair(&self, kind: RepairKind) -> Repair {
        let original = self.before.map(Draft::to_string).unwrap_or_default().into();
        Repair { kind, path: self.path.clone(), offset: 0, original, replacement: self.after.map(Draft::to_string) }
    }
}

impl Draft {
    /// The smallest changes which, made in this order, turn this draft into `other`.
    pub fn diff<'a>(&'a self, other: &'a Self) -> Vec<Change<'a>> {
        Differ { aligns_lists: true, changes: Vec::new() }.run(self, other)
    }

    /// The same, except that a list whose length has changed is one change.
    pub fn coarse_diff<'a>(&'a self, other: &'a Self) -> Vec<Change<'a>> {
        Differ { aligns_lists: false, changes: Vec::new() }.run(self, other)
    }
}

struct Differ<'a> {
    aligns_lists: bool,
    changes: Vec<Change<'a>>,
}

impl<'a> Differ<'a> {
    fn run(mut self, before: &'a Draft, after: &'a Draft) -> Vec<Change<'a>> {
        self.compare(Path::default(), Some(before), Some(after));
        self.changes
    }

    fn compare(&mut self, path: Path, before: Option<&'a Draft>, after: Option<&'a Draft>) {
        match (before, after) {
            (Some(old @ Draft { form: Form::Object(_), .. }), Some(new @ Draft { form: Form::Object(_), .. })) => {
                let (olds, news) = (old.by_key(), new.by_key());
                let added = new.entries().iter().filter(|(key, _)| !olds.contains_key(&**key));
                for (key, value) in old.entries() {
                    // Of a repeated key, as XML's elements can be, only the last has a partner.
                    let partner = news.get(&**key).copied().filter(|_| std::ptr::eq(olds[&**key], value));
                    self.compare(path.join(Segment::written(key)), Some(value), partner);
                }
                for (key, value) in added {
                    self.compare(path.join(Segment::written(key)), None, Some(value));
                }
            }
            (Some(Draft { form: Form::List(old), .. }), Some(Draft { form: Form::List(new), .. }))
                if old.len() == new.len() || self.aligns_lists =>
            {
                if old.len() > new.len() {
                    // From the end, so that a removal does not move the items of later changes.
                    for (at, partner) in partners(old, new).into_iter().enumerate().rev() {
                        self.compare(path.join(at), Some(&old[at]), partner);
                    }
                } else {
                    for (at, partner) in partners(new, old).into_iter().enumerate() {
                        self.compare(path.join(at), partner, Some(&new[at]));
                    }
                }
            }
            _ if before != after => self.changes.push(Change { path, before, after }),
            _ => {}
        }
    }
}

/// For each item of the longer list, the item that stands for it in the shorter one. Both keep their order.
fn partners<'a>(longer: &[Draft], shorter: &'a [Draft]) -> Vec<Option<&'a Draft>> {
    let mut rest = shorter;
    let partner = |at: usize| {
        let next = rest.first()?;
        let spare = longer.len() - at - rest.len();
        let comes_later = spare > 0 && longer[at] != *next && longer[at + 1..=at + spare.min(MAX_GAP)].contains(next);
        if comes_later { None } else { rest.split_off_first() }
    };
    (0..longer.len()).map(partner).collect()
}
