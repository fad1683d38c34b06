//! What users' validators and invariants return.

use super::{Findings, Note};
use crate::issue::{Issue, IssueKind, Path, SkippedCheck};
use crate::source::Context;

impl<'c> Findings<'c> {
    /// The context for the hook `name`. Without one, the hook is on record as skipped.
    pub fn context_for(&mut self, name: &'static str) -> Option<&'c Context> {
        if self.context.is_none() {
            self.skip(name);
        }
        self.context
    }

    /// The run's context, for a rule of reading that does not apply without one.
    pub(crate) fn context(&self) -> Option<&'c Context> {
        self.context
    }

    pub(crate) fn skip(&mut self, check: &'static str) {
        self.notes.push(Note::Skipped(SkippedCheck { path: Path::default(), check: check.into() }));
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
        self.notes.extend((!issue.is_flag()).then(|| Note::Inconsistent(Path::default())));
        if fields.is_empty() || !issue.path().is_root() {
            return self.note(issue);
        }
        for &field in fields {
            self.note(issue.clone().at(field));
        }
    }
}
