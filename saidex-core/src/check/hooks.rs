//! What users' validators and invariants return.

use super::{Context, Findings, Note};
use crate::issue::{Issue, IssueKind, Path, SkippedCheck};

impl<'c> Findings<'c> {
    /// The context for the hook `name`. Without one, the hook is on record as skipped.
    pub fn context_for(&mut self, name: &'static str) -> Option<&'c Context> {
        if self.context.is_none() {
            self.notes.push(Note::Skipped(SkippedCheck { path: Path::default(), check: name.into() }));
        }
        self.context
    }

    /// Takes a `validate` hook's verdict.
    pub fn validated(&mut self, verdict: Result<(), Issue>) {
        if let Err(issue) = verdict {
            self.note(issue);
        }
    }

    /// Takes an invariant's verdict. It is reported at each of `fields`, unless it placed itself.
    pub fn invariant(&mut self, verdict: Result<(), Issue>, fields: &[&'static str]) {
        let Err(mut issue) = verdict else { return };
        issue.set_kind(IssueKind::Invariant);
        if fields.is_empty() || !issue.path().is_root() {
            return self.note(issue);
        }
        for &field in fields {
            self.note(issue.clone().at(field));
        }
    }
}
