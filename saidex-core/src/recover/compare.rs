//! Whether a new answer can take the place of a rejected one.
//!
//! A good value is one that had no issue. A reply that says less than before must keep every good
//! value as it was, and so must a reply to a patch. Nothing here tries to tell why one did not.

use crate::draft::{Change, Draft, Form};
use crate::issue::{Issue, IssueKind, MAX_ISSUES, Path, Segment};

/// What a new answer did to the good values of the one before.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Comparison {
    /// It keeps them, or was free to change them.
    #[default]
    Consistent,
    /// It changes some, where it should have kept them.
    Changed,
    /// It leaves some out, or empties them.
    Lost,
}

impl Comparison {
    /// `asked` are the sites of a patch, if the model was asked for one.
    pub fn of<'a>(changes: impl IntoIterator<Item = &'a Change<'a>>, issues: &[Issue], asked: Option<&[Path]>) -> Self {
        let faults = || issues.iter().take(MAX_ISSUES).map(Issue::path);
        let (mut losses, mut others, mut growth) = (Vec::new(), Vec::new(), 0);
        for change in changes {
            let (before, after) = (change.before.map_or(0, count_values), change.after.map_or(0, count_values));
            growth += after - before;
            match (before, after) {
                _ if change.after.is_none() && is_item(&change.path) => losses.push(change),
                // A null, an empty list and an omitted key all say nothing.
                (0, 0) => {}
                _ if after < before => losses.push(change),
                _ => others.push(change),
            }
        }
        // A faulty value may go, with its own item or option. A list that goes with it may have had good items.
        let is_withdrawal = |loss: &&Change<'_>| {
            faults().any(|fault| is_in_same_item(fault, &loss.path))
                && !(growth < 0 && loss.before.is_some_and(has_items))
        };
        let mends = |change: &&Change<'_>| faults().any(|fault| is_in_same_item(&change.path, fault));
        // The value of an unknown key may have moved to the key that was meant.
        let renames = |change: &&Change<'_>| {
            let mut unknown = issues.iter().take(MAX_ISSUES).filter(|issue| issue.kind() == IssueKind::UnknownKey);
            change.before.is_none() && unknown.any(|issue| parent(issue.path()) == parent(&change.path))
        };
        let keeps_good_values = match asked {
            _ if !losses.is_empty() => others.iter().all(|change| mends(change) || renames(change)),
            Some(sites) => others.iter().all(|change| sites.iter().any(|site| change.path.starts_with(site))),
            None => true,
        };
        match (losses.iter().all(is_withdrawal), keeps_good_values) {
            (false, _) => Self::Lost,
            (true, false) => Self::Changed,
            (true, true) => Self::Consistent,
        }
    }
}

/// Whether `inner` is at `outer` or below it, with no list on the way down.
fn is_in_same_item(inner: &Path, outer: &Path) -> bool {
    let below = inner.segments().strip_prefix(outer.segments());
    below.is_some_and(|below| below.iter().all(|segment| matches!(segment, Segment::Key(_))))
}

fn is_item(path: &Path) -> bool {
    matches!(path.segments().last(), Some(Segment::Index(_)))
}

fn parent(path: &Path) -> Option<&[Segment]> {
    Some(path.segments().split_last()?.1)
}

/// How many numbers, booleans and texts the draft has. A blank text is none, and an item is at least one.
fn count_values(draft: &Draft) -> isize {
    match &draft.form {
        Form::Null => 0,
        Form::Text(text) => (!text.trim().is_empty()).into(),
        Form::List(items) => items.iter().map(|item| count_values(item).max(1)).sum(),
        Form::Object(entries) => entries.iter().map(|(_, value)| count_values(value)).sum(),
        Form::Bool(_) | Form::Number(_) => 1,
    }
}

fn has_items(draft: &Draft) -> bool {
    !draft.items().is_empty() || draft.entries().iter().any(|(_, value)| has_items(value))
}
