//! How a run ends: with a reviewed answer, a salvaged one, or the type's refusal.

use super::driver::Runner;
use super::gate::Gate;
use super::hooks::Candidate;
use crate::check::CheckReport;
use crate::codec::CheckedAnswer;
use crate::draft::{Draft, LazyDraft};
use crate::evidence::Relation;
use crate::issue::{Issue, Rejection};
use crate::locate::no_answer;
use crate::outcome::{Amendment, Error, ErrorKind, Outcome, Stats};
use crate::recover::without_bad_items;

/// Dropping items can bring new issues to light, since a hook reports one at a time.
const MAX_DROP_ROUNDS: usize = 100;

impl<T: Send + 'static> Runner<'_, T> {
    /// Returns an answer that has passed the gate, once the `review` hooks have seen it.
    pub(super) async fn accept(&mut self, answer: CheckedAnswer<T>, outcome: Outcome) -> Result<T, Error> {
        let (Some(mut value), Some(draft), report) = (answer.value, answer.draft, answer.report) else {
            return Err(Error::new(ErrorKind::Rejected, no_answer().message()));
        };
        self.stats.outcome = outcome;
        let reviews = &self.extractor.hooks.reviews;
        if reviews.is_empty() {
            self.record(draft, report);
            return Ok(value);
        }
        let before = self.serialised(&value)?;
        reviews.iter().for_each(|review| review(&mut value, &self.context));
        Box::pin(self.accept_amended(value, &before, draft, report, "review")).await
    }

    /// What can still be done when no answer passed. Any other failure stands.
    pub(super) async fn recover(&mut self, error: Error) -> Result<T, Error> {
        let is_exhausted = |kind| matches!(kind, ErrorKind::Rejected | ErrorKind::Absent | ErrorKind::Budget);
        if !is_exhausted(error.kind()) {
            return Err(error);
        }
        if let Some(value) = self.salvage().await? {
            return Ok(value);
        }
        let hides_nothing = self.stats.fallbacks.iter().all(|fallback| is_exhausted(fallback.kind));
        hides_nothing.then(|| self.refusal("attempts spent")).flatten().ok_or(error)
    }

    /// Makes a value of the candidate, in the first way that the options allow and that works.
    pub(super) async fn salvage(&mut self) -> Result<Option<T>, Error> {
        if let Some(answer) = self.good_items().await? {
            return self.accept(answer, Outcome::Salvaged).await.map(Some);
        }
        if let Some(value) = self.made_by_hook().await? {
            return Ok(Some(value));
        }
        let Some(answer) = self.flagged().await? else { return Ok(None) };
        self.accept(answer, Outcome::Flagged).await.map(Some)
    }

    pub(super) fn refusal(&mut self, cause: &str) -> Option<T> {
        let refusal = self.extractor.codec.refusal()?;
        tracing::info!(target: "saidex", decision = "refuse", cause, "returning the type's refusal");
        self.stats.outcome = Outcome::Refusal;
        Some(refusal)
    }

    async fn good_items(&mut self) -> Result<Option<CheckedAnswer<T>>, Error> {
        let options = &self.extractor.options;
        let Some(candidate) = self.candidate.as_ref().filter(|_| options.limits.keeps_good_items) else {
            return Ok(None);
        };
        let (gate, mut draft) = (Gate::new(self.extractor, &self.context), candidate.draft.clone());
        let mut last: Option<CheckedAnswer<T>> = None;
        for _ in 0..MAX_DROP_ROUNDS {
            let report = &last.as_ref().unwrap_or(&candidate.answer).report;
            let Some(dropped) = without_bad_items(&options.task.target.bare, &mut draft, report) else { break };
            let answer = gate.draft(&draft.to_lazy(), report.repairs.iter().chain(&dropped)).await?;
            if answer.report.rejection.is_none() {
                self.ledger.note(&options.task.target.bare, (&draft, 0), Relation::Corrects(&candidate.draft), None);
                return Ok(Some(answer));
            }
            last = Some(answer);
        }
        Ok(None)
    }

    async fn made_by_hook(&mut self) -> Result<Option<T>, Error> {
        let (Some(salvage), Some(candidate)) = (&self.extractor.hooks.salvage, &mut self.candidate) else {
            return Ok(None);
        };
        let (value, draft) = (candidate.answer.value.take(), candidate.answer.draft.clone().unwrap_or_default());
        let (tree, report) = (candidate.draft.clone(), candidate.answer.report.clone());
        let before = value.as_ref().map_or(Ok(tree), |value| self.serialised(value))?;
        let Some(value) = salvage(Candidate { value, json: draft.json.clone(), issues: report.issues().to_vec() })
        else {
            return Ok(None);
        };
        self.stats.outcome = Outcome::Salvaged;
        self.accept_amended(value, &before, draft, report, "on_exhausted").await.map(Some)
    }

    async fn flagged(&self) -> Result<Option<CheckedAnswer<T>>, Error> {
        let Some(candidate) = self.candidate.as_ref().filter(|_| self.extractor.options.limits.keeps_flagged) else {
            return Ok(None);
        };
        let (mut gate, report) = (Gate::new(self.extractor, &self.context), &candidate.answer.report);
        if !report.rejection.as_ref().is_some_and(Rejection::are_all_failed_checks) {
            return Ok(None);
        }
        gate.only_flags = true;
        let answer = gate.draft(&candidate.draft.to_lazy(), &report.repairs).await?;
        Ok(Some(answer).filter(|answer| answer.report.rejection.is_none()))
    }

    /// Returns what a hook made of the value that serialised as `before`, if it passes the gate.
    async fn accept_amended(
        &mut self,
        value: T,
        before: &Draft,
        draft: LazyDraft,
        mut report: CheckReport,
        hook: &str,
    ) -> Result<T, Error> {
        let (mut gate, after) = (Gate::new(self.extractor, &self.context), self.serialised(&value)?);
        gate.only_flags = self.stats.outcome == Outcome::Flagged;
        let answer =
            gate.amendment(value, &draft.tree().unwrap_or_else(|| before.clone()), &report, [before, &after]).await?;
        let (Some(value), Some(amended), None) = (answer.value, answer.draft, &answer.report.rejection) else {
            answer.report.rejection.iter().for_each(|rejection| self.note(rejection));
            return Err(Error::new(
                ErrorKind::Hook,
                format!("the value from the `{hook}` hook does not pass the checks"),
            ));
        };
        let to_value = |side: Option<&Draft>| side.map(Draft::to_value).unwrap_or_default();
        let changes = before.coarse_diff(&after).into_iter();
        let changes = changes.map(|change| Amendment {
            path: change.path,
            before: to_value(change.before),
            after: to_value(change.after),
        });
        self.stats.amendments = changes.filter(|amendment| amendment.before != amendment.after).collect();
        if self.stats.outcome == Outcome::Flagged {
            // The hook may have mended what was flagged.
            report.flags.clear();
        }
        let known: foldhash::HashSet<_> = report.flags.iter().map(Issue::to_string).collect();
        report.flags.extend(answer.report.flags.into_iter().filter(|flag| !known.contains(&flag.to_string())));
        if self.stats.amendments.is_empty() {
            self.record(draft, report);
        } else {
            self.stats.unamended = Some(draft.json);
            self.record(amended, CheckReport { spans: answer.report.spans, ..report });
        }
        Ok(value)
    }

    fn record(&mut self, draft: LazyDraft, report: CheckReport) {
        let stats = std::mem::take(&mut self.stats);
        self.stats = self.with_answer(stats, draft, report);
    }

    /// The stats, as they are if the run ends with this answer.
    pub(super) fn with_answer(&self, mut stats: Stats, draft: LazyDraft, mut report: CheckReport) -> Stats {
        report.flags.extend(self.refusals.flags(|| draft.tree()));
        report.flags.iter_mut().for_each(|flag| flag.set_origin(&stats.schema, stats.attempts));
        stats.issues.append(&mut report.flags);
        let target = &self.extractor.options.task.target;
        // Only the schema shows which fields were left out, and which lists are tuples.
        let tree =
            (!self.ledger.is_empty() || report.has_omissions || target.has_tuple).then(|| draft.tree()).flatten();
        stats.signals = tree.map(|tree| self.ledger.signals(&target.bare, &tree, &self.context)).unwrap_or_default();
        stats.review_below = Some(self.extractor.options.review_below);
        (stats.repairs, stats.spans, stats.answer, stats.origins) =
            (report.repairs, report.spans, Some(draft.json), draft.origins);
        stats
    }

    fn serialised(&self, value: &T) -> Result<Draft, Error> {
        let failed = |cause: &dyn std::fmt::Display| {
            Error::new(ErrorKind::Hook, format!("the value does not serialise: {cause}"))
        };
        let json = self.extractor.hooks.to_json.map_or(Ok("null".into()), |to_json| to_json(value));
        Draft::from_json(&json.map_err(|error| failed(&error))?).ok_or_else(|| failed(&"it is nested too deeply"))
    }
}
