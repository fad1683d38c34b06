//! Whether a salvaged value keeps what the model made up.

use crate::issue::{Issue, IssueKind, Rejection, Segment};

/// The issues that bar a salvage of the `candidate`, from reading its value `before` and `after` the hook.
pub(super) fn kept(candidate: &Rejection, before: Option<Rejection>, after: Option<Rejection>) -> Vec<Issue> {
    let made_up = || candidate.issues.iter().filter(|issue| is_ungrounded(issue));
    let before = before.map(|before| before.issues).unwrap_or_default();
    let (mut after, unlisted) = after.map(|after| (after.issues, after.omitted)).unwrap_or_default();
    // A default or a sanitized value need not be in the source, and reading back may find keys of its own.
    let is_excused = |issue: &Issue| {
        if !is_ungrounded(issue) {
            return !made_up().any(|made_up| made_up.received() == issue.received());
        }
        candidate.omitted == 0
            && !made_up().any(|made_up| is_in_field_of(issue, made_up))
            && before.iter().any(|old| is_in_field_of(issue, old) && old.received() == issue.received())
    };
    after.retain(|issue| unlisted > 0 || !is_excused(issue));
    // Nothing can be shown of a field that is not serialised.
    let is_serialised = |made_up: &Issue| before.iter().any(|old| is_ungrounded(old) && is_in_field_of(old, made_up));
    after.extend(made_up().filter(|made_up| !is_serialised(made_up)).cloned());
    after
}

pub(super) fn is_ungrounded(issue: &Issue) -> bool {
    issue.kind() == IssueKind::Ungrounded
}

/// Compares keys alone, since a hook may drop a list's items.
fn is_in_field_of(issue: &Issue, other: &Issue) -> bool {
    let is_key = |segment: &&Segment| matches!(segment, Segment::Key(_));
    let [mut own, mut others] = [issue, other].map(|issue| issue.path().segments().iter().filter(is_key));
    others.all(|key| own.next() == Some(key))
}
