//! Taking up a run that was stored, with no call.

use std::collections::BTreeSet;

use super::Extractor;
use super::attempts::Rejected;
use super::driver::Runner;
use super::gate::Gate;
use crate::draft::{Draft, LazyDraft};
use crate::issue::{Issue, LEFT_OUT, MAX_ISSUES, RepairKind, STEERED};
use crate::outcome::{Error, Outcome, Run, Stats};
use crate::source::Input;

impl<T: Send + 'static> Extractor<T> {
    /// What an earlier run on this input comes to now, from its stats and with no call to a model.
    ///
    /// The stored answer goes through today's checks and hooks. None means that the input must be
    /// run again: the answer no longer passes, or now fails for other reasons than it did.
    pub async fn resume(&self, input: &Input, stored: &Stats) -> Option<Run<T>> {
        let mut stats = stored.clone();
        // These flags tell of earlier attempts, so no check can raise them again.
        stats.issues.retain(|issue| !issue.is_flag() || [LEFT_OUT, STEERED].contains(&issue.code()));
        (stats.amendments, stats.spans) = (Vec::new(), Vec::new());
        (stats.answer, stats.unamended, stats.candidate, stats.error) = (None, None, None, None);
        let extractor = self.for_input(input);
        let mut runner = Runner::new(&extractor, input, stats);
        runner.context.add_results(&stored.tool_calls);
        let mut gate = Gate::new(&extractor, &runner.context);

        // Version 0.1.0 kept only the reviewed value, as it serialises. That is sanitized, and may lack fields.
        let was_accepted = stored.outcome == Outcome::Accepted;
        let is_serialised = was_accepted && stored.unamended.is_none() && !stored.amendments.is_empty();
        gate.options.is_serialised = is_serialised;
        let draft = match &stored.candidate {
            _ if is_serialised => before_amendments(stored)?,
            _ if was_accepted => stored.unamended.clone().map(LazyDraft::from).or_else(|| stored.draft())?,
            Some(candidate) => candidate.clone().into(),
            None => return self.as_it_ended(stored),
        };
        let repairs = Vec::from_iter(stored.repairs.iter().filter(|repair| repair.kind != RepairKind::DroppedItem));
        let result = match gate.draft(&draft, repairs).await {
            Ok(answer) if answer.report.rejection.is_none() => {
                let is_sound = answer.report.skipped.is_empty() && (was_accepted || only_failed_checks(stored));
                runner.accept(is_sound.then_some(answer)?, Outcome::Accepted).await
            }
            Ok(answer) if was_accepted || !had_these_issues(stored, answer.report.issues()) => return None,
            Ok(_) if matches!(stored.outcome, Outcome::Failed(_) | Outcome::Refusal) => {
                return self.as_it_ended(stored);
            }
            Ok(answer) => {
                runner.candidate = Rejected::of(answer);
                runner.salvage().await.transpose()?
            }
            Err(error) => Err(error),
        };
        let mut run = runner.into_run(result);
        if is_serialised && run.result.is_ok() && run.stats.amendments == stored.amendments {
            run.stats = stored.clone();
        } else if run.stats.answer == stored.answer {
            run.stats.origins.clone_from(&stored.origins);
            if !stored.signals.is_empty() {
                run.stats.signals.clone_from(&stored.signals);
            }
        }
        Some(run)
    }

    fn as_it_ended(&self, stored: &Stats) -> Option<Run<T>> {
        let result = match stored.outcome {
            Outcome::Failed(kind) => Err(Error::of_stats(kind, stored)?),
            Outcome::Refusal => Ok(self.codec.refusal()?),
            _ => return None,
        };
        Some(Run { result, stats: stored.clone() })
    }
}

fn before_amendments(stored: &Stats) -> Option<LazyDraft> {
    let mut draft = Draft::from_json(stored.answer.as_ref()?)?;
    stored.amendments.iter().try_for_each(|change| draft.set(change.path.segments(), change.before.clone().into()))?;
    Some(draft.to_lazy())
}

/// A candidate is clean JSON, which can hide a fault of reading: a bare `NaN` has become a text.
fn only_failed_checks(stored: &Stats) -> bool {
    stored.issues.iter().all(|issue| issue.is_failed_check() || issue.is_about_the_reply())
}

/// Whether some attempt had just these issues, so that the checks are as they were.
fn had_these_issues(stored: &Stats, issues: &[Issue]) -> bool {
    let places = |issues: &[Issue]| {
        let faults = issues.iter().filter(|issue| !issue.is_flag()).take(MAX_ISSUES);
        BTreeSet::from_iter(faults.map(|issue| (issue.path().clone(), issue.kind())))
    };
    let now = places(issues);
    stored.issues.chunk_by(|a, b| a.attempt() == b.attempt()).any(|attempt| places(attempt) == now)
}
