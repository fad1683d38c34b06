//! A re-ask for some values only.

use super::Comparison;
use crate::check::CheckReport;
use crate::draft::{Change, Draft, Form};
use crate::issue::{Issue, IssueKind, MAX_ISSUES, Path, PathSet, Repair, RepairKind};
use crate::prompt::{NULL_IF_ABSENT, NULL_WITHDRAWS};
use crate::schema::Schema;
use crate::source::Context;

const MAX_SITES: usize = 12;

/// The question that a patch asks, and what its reply may do. A site is a path that it can ask for.
#[derive(Clone, Debug)]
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
    /// For a model that has not seen the answer: each list item that is asked about, with its other values.
    pub items: Vec<(Path, Draft)>,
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
            let doubts_holder =
                issue.is_ungrounded() || issue.is_absent() || draft.get(&site).is_some_and(Draft::is_null);
            add_outermost(&mut asked, holder.clone().filter(|_| doubts_holder).unwrap_or(site));
            add_outermost(&mut faulty, schema.patch_site(path));
            withdrawable.extend(holder);
        }
        if faulty.len() > MAX_SITES || !asked.iter().all(can_be_a_key) {
            return None;
        }
        // No schema may force a model to make up a value for an item that the document does not have.
        let null_means = |site: &Path| match withdrawable_around(schema, site) {
            _ if schema.takes_null(site) => None,
            holder => holder.map(|holder| if holder == *site { NULL_WITHDRAWS } else { NULL_IF_ABSENT }),
        };
        let removable = withdrawable.iter().filter(|holder| !schema.takes_null(holder)).cloned().collect();
        let schema = schema.of_sites(asked.iter().map(|site| (site, null_means(site)))).allowing_absence();
        Some(Self { faulty, asked, withdrawable, removable, schema, items: Vec::new() })
    }

    /// A question about these values for a model that is not shown them. None if it must be for the whole answer.
    pub fn of_doubts(schema: &Schema, draft: &Draft, doubtful: &[&Path]) -> Option<Self> {
        let hidden: PathSet = doubtful.iter().map(|path| schema.patch_site(path)).collect();
        let (mut asked, mut items) = (Vec::new(), Vec::<(Path, Draft)>::new());
        for path in doubtful {
            let mut site = schema.patch_site(path);
            // A position means nothing to this model. An item that its sure values cannot name is asked for with its list.
            while let Some(item) = schema.list_item(&site) {
                match sure_values(draft, &item, &hidden).filter(|_| doubtful.len() <= MAX_ISSUES && item != site) {
                    Some(values) => {
                        items.extend(items.iter().all(|(known, _)| *known != item).then_some((item, values)));
                        break;
                    }
                    None => site = item.prefix(item.segments().len() - 1),
                }
            }
            add_outermost(&mut asked, site);
            if asked.len() > MAX_ISSUES {
                return None;
            }
        }
        items.retain(|(item, _)| !asked.iter().any(|site| item.starts_with(site)));
        let schema = schema.of_sites(asked.iter().map(|site| (site, None))).allowing_absence();
        let (faulty, withdrawable, removable) = (asked.clone(), Vec::new(), Vec::new());
        asked.iter().all(can_be_a_key).then_some(Self { faulty, asked, withdrawable, removable, schema, items })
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
pub(crate) fn withdrawable_around(schema: &Schema, site: &Path) -> Option<Path> {
    let mut outwards = (1..=site.segments().len()).rev().map(|steps| site.prefix(steps));
    schema.list_item(site).or_else(|| outwards.find(|around| schema.takes_null(around)))
}

/// Strict mode allows no quotes in a key.
fn can_be_a_key(site: &Path) -> bool {
    !site.is_root() && !site.to_string().contains('"')
}

/// The item's own texts and numbers that are not hidden, as an object. None if it has none.
fn sure_values(draft: &Draft, item: &Path, hidden: &PathSet) -> Option<Draft> {
    let is_sure = |(key, value): &&(String, Draft)| {
        matches!(value.form, Form::Text(_) | Form::Number(_)) && hidden.depth_around(&item.join(key.clone())).is_none()
    };
    let values = Vec::from_iter(draft.get(item)?.entries().iter().filter(is_sure).cloned());
    (!values.is_empty()).then(|| Form::Object(values).into())
}

fn add_outermost(sites: &mut Vec<Path>, site: Path) {
    if !sites.iter().any(|known| site.starts_with(known)) {
        sites.retain(|known| !known.starts_with(&site));
        sites.push(site);
    }
}
