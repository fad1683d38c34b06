//! Whether a new answer can take the place of a rejected one.
//!
//! A good value is one that had no issue. A reply that says less than before must keep every good
//! value as it was, and so must a reply to a patch. Nothing here tries to tell why one did not.

use crate::draft::{Change, Draft, Form};
use crate::issue::{Issue, IssueKind, MAX_ISSUES, Path, Segment};
use crate::source::Context;

/// What a new answer did to the good values of the one before.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Comparison {
    /// It keeps them, or was free to change them.
    #[default]
    Consistent,
    /// It changes some, where it should have kept them.
    Changed,
    /// It leaves some out, empties them, or puts in their place what the document does not say.
    Lost,
}

impl Comparison {
    /// `asked` are the sites of a patch, if the model was asked for one.
    pub fn of<'a>(
        changes: impl IntoIterator<Item = &'a Change<'a>>,
        issues: &[Issue],
        asked: Option<&[Path]>,
        context: &Context,
    ) -> Self {
        let faults = foldhash::HashSet::from_iter(issues.iter().take(MAX_ISSUES).map(Issue::path));
        let faults = || faults.iter().copied();
        let (mut losses, mut others, mut growth) = (Vec::new(), Vec::new(), 0);
        let mut lost_at = foldhash::HashMap::<&Path, isize>::default();
        for change in changes {
            let (before, after) = (change.before.map_or(0, count_values), change.after.map_or(0, count_values));
            growth += after - before;
            *lost_at.entry(&change.path).or_default() += before - after;
            match (before, after) {
                _ if change.after.is_none() && is_item(&change.path) => losses.push(change),
                // A null, an empty list and an omitted key all say nothing.
                (0, 0) => {}
                _ if after < before => losses.push(change),
                _ => others.push(change),
            }
        }
        // A faulty value may go, and its item with it. Whatever else goes may have held good values.
        let is_withdrawal = |loss: &&Change<'_>| {
            let explained = faults().filter(|fault| is_in_same_item(fault, &loss.path)).count();
            let holds_good_values = match loss.before {
                Some(before) if has_items(before) => true,
                _ => !is_item(&loss.path) && lost_at[&loss.path].unsigned_abs() > explained,
            };
            explained > 0 && (growth >= 0 || !holds_good_values)
        };
        let removed = losses.iter().filter(|loss| loss.after.is_none() && !is_item(&loss.path));
        let removed = foldhash::HashSet::from_iter(removed.map(|loss| &loss.path));
        let mends = |change: &&Change<'_>| faults().any(|fault| is_in_same_item(&change.path, fault));
        // A faulty key may give way to another beside it: the key that was meant, or another variant's.
        let renames = |change: &&Change<'_>| {
            let is_gone = |issue: &&Issue| issue.kind() == IssueKind::UnknownKey || removed.contains(issue.path());
            let mut gone = issues.iter().take(MAX_ISSUES).filter(is_gone);
            change.before.is_none() && gone.any(|issue| parent(issue.path()) == parent(&change.path))
        };
        // A placeholder such as "unchanged" loses a value just as a null does.
        let leaves_the_document = |change: &&Change<'_>| {
            let is_stated = |side: Option<&Draft>| side.is_some_and(|side| context.states(side));
            let is_extended = matches!(
                (change.before.map(|old| &old.form), change.after.map(|new| &new.form)),
                (Some(Form::Text(old)), Some(Form::Text(new))) if new.contains(old)
            );
            !mends(change) && !is_extended && is_stated(change.before) && !is_stated(change.after)
        };
        let keeps_good_values = match asked {
            _ if !losses.is_empty() => others.iter().all(|change| mends(change) || renames(change)),
            Some(sites) => others.iter().all(|change| sites.iter().any(|site| change.path.starts_with(site))),
            None => true,
        };
        match (losses.iter().all(is_withdrawal) && !others.iter().any(leaves_the_document), keeps_good_values) {
            (false, _) => Self::Lost,
            (true, false) => Self::Changed,
            (true, true) => Self::Consistent,
        }
    }
}

/// Whether a reply has clearly fewer parts than an earlier one that did not parse, and so has no draft to compare.
pub(crate) fn is_shorter(reply: &str, unparsed: &str) -> bool {
    let count_parts = |text: &str| {
        let (start, end) = (text.find(['{', '[', '<']).unwrap_or(0), text.rfind(['}', ']', '>']).unwrap_or(text.len()));
        let answer = text.get(start..end).unwrap_or(text);
        // Commas are no measure, since doubled and trailing ones are often the very fault.
        answer.split([',', '{', '[', '<']).filter(|part| part.contains(char::is_alphanumeric)).count()
    };
    10 * count_parts(reply) < 9 * count_parts(unparsed)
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
