//! Counting runs and bare issues into a summary.

use std::collections::BTreeMap;

use super::summary::{MILLION, add_samples};
use super::{FieldIssueSummary, FieldProblem};
use crate::issue::{Issue, IssueKind, Path, RepairKind, excerpt};
use crate::outcome::{Outcome, Run, Stats};

const MAX_SAMPLE_CHARS: usize = 120;

/// Groups the issues and repairs of many runs by type and field. Issues that were later corrected count.
///
/// It takes [`Stats`], [`Run`]s and bare [`Issue`]s, owned or borrowed, and a mix of them as `&dyn Observed`.
pub fn summarize_field_issues(observations: impl IntoIterator<Item = impl Observed>) -> FieldIssueSummary {
    let mut summary = FieldIssueSummary::default();
    observations.into_iter().for_each(|observed| observed.count(Counter(&mut summary)));
    summary.settle();
    summary
}

/// A run or a bare issue.
pub trait Observed {
    #[doc(hidden)]
    fn count(&self, counter: Counter<'_>);
}

/// Cannot be named outside, which seals [`Observed`].
#[derive(Debug)]
pub struct Counter<'a>(&'a mut FieldIssueSummary);

impl FieldIssueSummary {
    /// Adds one more run or bare issue.
    pub fn add(&mut self, observed: impl Observed) {
        observed.count(Counter(self));
        self.settle();
    }
}

impl<O: Observed + ?Sized> Observed for &O {
    fn count(&self, counter: Counter<'_>) {
        O::count(self, counter);
    }
}

impl<T> Observed for Run<T> {
    fn count(&self, counter: Counter<'_>) {
        self.stats.count(counter);
    }
}

impl Observed for Issue {
    fn count(&self, Counter(summary): Counter<'_>) {
        let schema = summary.schema(if self.schema().is_empty() { "(no type)" } else { self.schema() });
        if self.is_about_the_reply() {
            schema.unreadable_replies += 1;
            return;
        }
        let problem = schema.problem(&field_name(self.path()));
        problem.count(self);
        problem.bare_issues += 1;
        problem.first_attempt_sum += u64::from(self.attempt().saturating_sub(1));
        add_samples(&mut problem.bare_samples, self.received());
    }
}

impl Observed for Stats {
    fn count(&self, Counter(summary): Counter<'_>) {
        let schema = summary.schema(&self.schema);
        let (is_clean, is_salvaged) =
            (self.outcome == Outcome::Accepted, matches!(self.outcome, Outcome::Salvaged | Outcome::Flagged));
        let has_failed = !is_clean && !is_salvaged;
        schema.total_runs += 1;
        schema.failed_runs += u64::from(has_failed);
        schema.salvaged_runs += u64::from(is_salvaged);

        let mut by_field: BTreeMap<String, Vec<&Issue>> = BTreeMap::new();
        for issue in &self.issues {
            if issue.is_about_the_reply() {
                schema.unreadable_replies += 1;
            } else {
                by_field.entry(field_name(issue.path())).or_default().push(issue);
            }
        }
        for (field, issues) in by_field {
            let problem = schema.problem(&field);
            let corrected = issues.iter().filter(|issue| !issue.is_flag()).count();
            problem.runs_with_problem += 1;
            problem.failed_runs_with_problem += u64::from(has_failed);
            problem.salvaged_runs_with_problem += u64::from(is_salvaged);
            problem.flagged_runs_with_problem += u64::from(is_clean && corrected < issues.len());
            problem.occurrences_on_successful_runs += if is_clean { corrected as u64 } else { 0 };
            problem.first_attempt_sum +=
                issues.iter().map(|issue| u64::from(issue.attempt().saturating_sub(1))).min().unwrap_or(0);
            issues.iter().for_each(|issue| problem.count(issue));
            add_samples(&mut problem.run_samples, issues.iter().filter_map(|issue| issue.received()));
        }
        // A later answer's differences follow from issues, which are counted above.
        for repair in self.repairs.iter().filter(|repair| !has_failed && repair.kind != RepairKind::Revised) {
            let repairs = schema.repairs(&field_name(&repair.path));
            repairs.total_occurrences += 1;
            *repairs.by_kind.entry(repair.kind).or_default() += 1;
            add_samples(&mut repairs.sample_original, [excerpt(&repair.original, MAX_SAMPLE_CHARS)]);
        }
        // A record of version 0.1.0 has no signals, and all its values would count as doubtful.
        for field in self.review_below.iter().flat_map(|_| self.fields()) {
            let doubts = schema.doubts(&field_name(&field.path));
            doubts.values += 1;
            doubts.needing_review += u64::from(field.needs_review);
            doubts.known += u64::from(field.confidence.is_some());
            doubts.confidence_sum += (field.confidence.unwrap_or(0.0) * MILLION).round() as u64;
            for reason in field.reasons.into_iter().filter(|_| field.needs_review) {
                *doubts.by_reason.entry(reason).or_default() += 1;
            }
        }
    }
}

impl FieldProblem {
    fn count(&mut self, issue: &Issue) {
        let category = match issue.kind() {
            IssueKind::Missing | IssueKind::Absent => "missing",
            IssueKind::Enum => "enum",
            IssueKind::Type | IssueKind::Ambiguous => "type",
            IssueKind::Length | IssueKind::Range | IssueKind::Invalid | IssueKind::Invariant => "value",
            IssueKind::Ungrounded => "grounding",
            _ => "other",
        };
        self.total_occurrences += 1;
        *self.by_category.entry(category.into()).or_default() += 1;
        *self.by_error_type.entry(issue.code().into()).or_default() += 1;
    }
}

fn field_name(path: &Path) -> String {
    if path.is_root() { "(whole value)".into() } else { format!("{path:#}") }
}
