//! A re-ask for some values only.

use super::Comparison;
use crate::check::CheckReport;
use crate::draft::{Change, Draft};
use crate::issue::{Issue, IssueKind, MAX_ISSUES, Path, PathSet, Repair, RepairKind};
use crate::prompt::{NULL_IF_ABSENT, NULL_WITHDRAWS};
use crate::schema::Schema;
use crate::source::Context;

const MAX_SITES: usize = 12;

/// The question that a patch asks, and what its reply may do. A site is a path that it can ask for.
#[derive(Debug)]
pub(crate) struct Patch {
    /// The sites of the faulty values.
    pub faulty: Vec<Path>,
    /// The sites that are asked for. Each is a faulty one, or holds some.
    pub asked: Vec<Path>,
    /// The list items and options that null withdraws.
    withdrawable: Vec<Path>,
    /// The items among them, which are then removed from their lists.
    removable: Vec<Path>,
    pub schema: Schema,
}

/// A draft with a patch's reply in it.
pub(crate) struct Patched {
    pub draft: Draft,
    pub comparison: Comparison,
    /// The items that were withdrawn, and the earlier draft without them.
    withdrawals: Vec<Repair>,
    rest: Draft,
}

impl Patch {
    /// None if the issues do not sit at a few sites of the draft.
    pub fn plan(schema: &Schema, draft: &Draft, report: &CheckReport) -> Option<Self> {
        let issues =
            report.rejection.as_ref().filter(|all| all.omitted == 0 && all.issues.len() <= MAX_ISSUES)?.issues();
        let (mut faulty, mut asked, mut withdrawable) = (Vec::new(), Vec::new(), Vec::new());
        for issue in issues {
            let path = issue.path();
            // An invariant reads its whole value. With only one field open, a model would falsify that one.
            let scope = report.inconsistent.depth_around(path).filter(|_| issue.kind() == IssueKind::Invariant);
            let site = schema.patch_site(&path.prefix(scope.unwrap_or(path.segments().len())));
            let holder = withdrawable_around(schema, &site);
            // A made-up value, or a null where one is required, suggests that its item is made up too.
            let doubts_holder = issue.is_ungrounded() || draft.get(&site).is_some_and(Draft::is_null);
            add_outermost(&mut asked, holder.clone().filter(|_| doubts_holder).unwrap_or(site));
            add_outermost(&mut faulty, schema.patch_site(path));
            withdrawable.extend(holder);
        }
        // Strict mode allows no quotes in a key.
        if faulty.len() > MAX_SITES || asked.iter().any(|site| site.is_root() || site.to_string().contains('"')) {
            return None;
        }
        // No schema may force a model to make up a value for an item that the document does not have.
        let null_means = |site: &Path| match withdrawable_around(schema, site) {
            _ if schema.takes_null(site) => None,
            holder => holder.map(|holder| if holder == *site { NULL_WITHDRAWS } else { NULL_IF_ABSENT }),
        };
        let removable = withdrawable.iter().filter(|holder| !schema.takes_null(holder)).cloned().collect();
        let schema = schema.of_sites(asked.iter().map(|site| (site, null_means(site))));
        Some(Self { faulty, asked, withdrawable, removable, schema })
    }

    /// About how long the faulty values are, with their keys.
    pub fn reply_bytes(&self, draft: &Draft) -> usize {
        let old_bytes = |site| draft.get(site).map_or(0, |old| old.to_string().len());
        self.faulty.iter().map(|site| site.to_string().len() + old_bytes(site).max(8) + 4).sum()
    }

    /// None unless the reply answers the patch: its keys are our sites, and each fault is under exactly one.
    pub fn apply(&self, earlier: &Draft, issues: &[Issue], reply: &Draft, context: &Context) -> Option<Patched> {
        let site = |key: &str| {
            [&self.asked, &self.faulty, &self.withdrawable].into_iter().flatten().find(|site| site.to_string() == key)
        };
        let given: Vec<_> =
            reply.entries().iter().map(|(key, value)| Some((site(key)?, value))).collect::<Option<_>>()?;
        if !self.faulty.iter().all(|fault| given.iter().filter(|(site, _)| fault.starts_with(site)).count() == 1) {
            return None;
        }
        let mut draft = earlier.clone();
        given.iter().try_for_each(|&(site, value)| draft.set(site.segments(), value.clone()))?;
        let is_withdrawn =
            |site: &Path, among: &[Path]| among.contains(site) && draft.get(site).is_some_and(Draft::is_null);
        let changes = earlier.diff(&draft);
        let others = changes.iter().filter(|change| !is_withdrawn(&change.path, &self.withdrawable));
        let comparison = Comparison::of(others, issues, Some(&self.asked), context);

        let gone: PathSet =
            given.iter().map(|(site, _)| *site).filter(|site| is_withdrawn(site, &self.removable)).cloned().collect();
        let mut rest = earlier.clone();
        let withdrawal =
            |(path, item)| Change { path, before: Some(&item), after: None }.to_repair(RepairKind::Patched);
        let withdrawals = rest.remove(&gone).into_iter().map(withdrawal).collect();
        draft.remove(&gone);
        Some(Patched { draft, comparison, withdrawals, rest })
    }
}

impl Patched {
    /// The changes from the earlier draft to `checked`, which is this one after its conversions.
    pub fn repairs(self, checked: &Draft) -> Vec<Repair> {
        let changes = self.rest.diff(checked);
        self.withdrawals.into_iter().chain(changes.iter().map(|change| change.to_repair(RepairKind::Patched))).collect()
    }
}

/// The innermost list item at or around a site, or failing that the innermost option.
fn withdrawable_around(schema: &Schema, site: &Path) -> Option<Path> {
    let mut outwards = (1..=site.segments().len()).rev().map(|steps| site.prefix(steps));
    schema.list_item(site).or_else(|| outwards.find(|around| schema.takes_null(around)))
}

fn add_outermost(sites: &mut Vec<Path>, site: Path) {
    if !sites.iter().any(|known| site.starts_with(known)) {
        sites.retain(|known| !known.starts_with(&site));
        sites.push(site);
    }
}
