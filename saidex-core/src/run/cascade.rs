//! Asking a stronger model for the values that are in doubt.

use std::sync::Arc;

use super::Extractor;
use super::attempts::{Attempts, Rejected};
use super::conversation::Opening;
use super::driver::Runner;
use crate::check::CheckReport;
use crate::codec::CheckedAnswer;
use crate::issue::Issue;
use crate::outcome::{Error, ErrorKind, Strategy};
use crate::provider::Provider;
use crate::recover::Patch;

/// Confidence.
impl<T> Extractor<T> {
    /// A value [needs review](crate::Stats::needs_review) if its confidence is below this. The default is 0.8.
    pub fn review_below(self, confidence: f64) -> Self {
        self.set(|options| {
            options.require((0.0..=1.0).contains(&confidence), "`review_below` must be from 0 to 1");
            options.review_below = confidence;
        })
    }

    /// Adds a stronger model, which is asked only for the values that need review, or for the whole answer if there is
    /// none. It has as many attempts as the first. If it fails, the values stay as they were, and still need review.
    pub fn cascade(self, client: &(impl Provider + Clone)) -> Self {
        self.set(|options| options.cascade.push(Arc::new(client.clone())))
    }
}

impl<T: Send + 'static> Runner<'_, T> {
    pub(super) async fn escalate(
        &mut self,
        stronger: &dyn Provider,
        weaker: Result<CheckedAnswer<T>, Error>,
    ) -> Result<CheckedAnswer<T>, Error> {
        let options = &*self.extractor.options;
        let attempts = Attempts::new(options, options.limits.attempts[0]);
        let (opening, attempts, doubted) = match &weaker {
            Err(error) if error.kind().ends_the_run() || error.kind() == ErrorKind::Budget => return weaker,
            Err(error) => {
                // Votes have put their failures on record.
                if options.readings() == 1 {
                    self.note_failure(error);
                }
                (Opening::Varied(0), attempts, None)
            }
            Ok(answer) => {
                let Some((doubted, patch)) = self.doubted(answer) else { return weaker };
                let opening = patch.clone().map(Box::new).map_or(Opening::Varied(0), Opening::Patch);
                (opening, attempts.checking(patch), Some(doubted))
            }
        };
        let earlier = (std::mem::replace(&mut self.candidate, doubted), self.rejection.take());
        self.ledger.is_escalated = true;
        match (self.ask(stronger, opening, attempts, &mut None).await, weaker) {
            (Err(error), Ok(answer)) if !error.kind().ends_the_run() && error.kind() != ErrorKind::Absent => {
                self.note_failure(&error);
                Ok(answer)
            }
            (Err(error), Err(_)) if self.candidate.is_none() => {
                (self.candidate, self.rejection) = earlier;
                Err(error)
            }
            (outcome, _) => outcome,
        }
    }

    /// The answer as a candidate with an issue at each doubtful value, and a patch for those if one can serve.
    /// None if no value is in doubt.
    fn doubted(&self, answer: &CheckedAnswer<T>) -> Option<(Rejected<T>, Option<Patch>)> {
        let (options, lazy) = (&*self.extractor.options, answer.draft.clone()?);
        let fields = self.with_answer(self.stats.clone(), lazy.clone(), answer.report.clone()).fields();
        let doubtful = Vec::from_iter(fields.iter().filter(|field| field.needs_review).map(|field| &field.path));
        let draft = lazy.tree().filter(|_| !doubtful.is_empty())?;
        let can_patch = doubtful.len() < fields.len() && options.asking.strategy != Strategy::Xml;
        let patch = can_patch.then(|| Patch::of_doubts(&options.task.target.bare, &draft, &doubtful)).flatten();
        let mut report = CheckReport { repairs: answer.report.repairs.clone(), ..CheckReport::default() };
        for site in patch.iter().flat_map(|patch| &patch.faulty) {
            let mut issue = Issue::new("is in doubt");
            issue.path_mut().clone_from(site);
            report.add(issue);
        }
        Some((Rejected { answer: CheckedAnswer { value: None, draft: Some(lazy), report }, draft }, patch))
    }
}
