//! Keeping the good items of a list.

use crate::check::CheckReport;
use crate::draft::{Change, Draft};
use crate::issue::{Path, PathSet, Repair, RepairKind};
use crate::schema::Schema;

/// Takes out each list item that has an issue. None if an issue is in no item, or is not known.
pub(crate) fn without_bad_items(schema: &Schema, draft: &mut Draft, report: &CheckReport) -> Option<Vec<Repair>> {
    let listed = report.repairs.iter().filter(|repair| repair.kind == RepairKind::Listed);
    let first_items: foldhash::HashMap<Path, &Path> = listed.map(|list| (list.path.join(0), &list.path)).collect();
    // A bad value that stood in place of a list may be no item at all, but a wrapper around good ones.
    let is_lone_value = |item: &Path| {
        first_items.get(item).and_then(|list| draft.get(list)).is_some_and(|list| list.items().len() == 1)
    };
    let issues = report.rejection.as_ref().filter(|rejection| rejection.omitted == 0)?.issues();
    let items = issues.iter().map(|issue| schema.list_item(issue.path()).filter(|item| !is_lone_value(item)));
    let dropped = draft.remove(&items.collect::<Option<PathSet>>()?);
    let repair = |(path, item)| Change { path, before: Some(&item), after: None }.to_repair(RepairKind::DroppedItem);
    (!dropped.is_empty()).then(|| dropped.into_iter().map(repair).collect())
}
