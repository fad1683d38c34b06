use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::issue::RepairKind;
use crate::outcome::Doubt;

const MAX_SAMPLES: usize = 5;
pub(super) const MILLION: f64 = 1e6;

/// Map keys and unknown keys are the model's own, and have no end. Past this many they share a row.
const MAX_FIELDS: usize = 1000;
const OTHER_FIELDS: &str = "(other fields)";

/// The issues, repairs and confidences of many runs, by type and field. Its size does not grow with the runs.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct FieldIssueSummary {
    format: Format,
    /// The type with the most failed runs first.
    pub schemas: Vec<SchemaSummary>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
enum Format {
    #[default]
    #[serde(rename = "saidex-summary/1")]
    V1,
}

/// The runs of one type.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct SchemaSummary {
    /// The type.
    pub schema_name: String,
    /// A bare issue is no run.
    pub total_runs: u64,
    /// Runs that gave an error, or the type's refusal.
    pub failed_runs: u64,
    /// Runs whose value was salvaged.
    pub salvaged_runs: u64,
    /// The share of runs that did not fail. 0 with no runs.
    pub success_rate: f64,
    /// The share that neither failed nor were salvaged.
    pub clean_success_rate: f64,
    /// Replies that could not be read at all, which no field is blamed for.
    pub unreadable_replies: u64,
    /// The most severe first.
    pub field_problems: Vec<FieldProblem>,
    /// The most repaired first.
    pub field_repairs: Vec<FieldRepairs>,
    /// The field with the most values to review first.
    #[serde(default)]
    pub field_doubts: Vec<FieldDoubts>,
}

/// The issues at one field.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct FieldProblem {
    /// Without positions: `parties[].tax_id`. A rule on the whole value has `(whole value)`.
    pub field_path: String,
    /// Every issue, of every attempt, and bare ones too.
    pub total_occurrences: u64,
    /// Runs with at least one.
    pub runs_with_problem: u64,
    /// Those of them that failed, whichever field was the cause.
    pub failed_runs_with_problem: u64,
    /// Those that were salvaged.
    pub salvaged_runs_with_problem: u64,
    /// Those that succeeded with this field still flagged.
    pub flagged_runs_with_problem: u64,
    /// Issues that the model went on to correct.
    pub occurrences_on_successful_runs: u64,
    /// The share of `runs_with_problem` that is none of those three.
    pub recovery_rate: f64,
    /// Issues by `missing`, `enum`, `type`, `value`, `grounding` or `other`.
    pub by_category: BTreeMap<String, u64>,
    /// Issues by their code.
    pub by_error_type: BTreeMap<String, u64>,
    /// The mean of each run's first attempt with an issue here, and of each bare issue's, counting from 0.
    pub first_error_attempt_avg: f64,
    /// The first five different values received, those of runs before those of bare issues.
    pub sample_received: Vec<String>,
    /// What fields are ordered by.
    pub severity: Severity,
    pub(super) bare_issues: u64,
    pub(super) first_attempt_sum: u64,
    pub(super) run_samples: Vec<String>,
    pub(super) bare_samples: Vec<String>,
}

/// How much a field matters. It orders by the first number, and only then by the second.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Severity {
    /// Failed and salvaged runs.
    pub lost_runs: u64,
    /// All issues.
    pub occurrences: u64,
}

/// The repairs made at one field, in answers that were accepted.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct FieldRepairs {
    /// As for a problem. Repairs of syntax have `(whole value)`.
    pub field_path: String,
    /// How many.
    pub total_occurrences: u64,
    /// How many of each kind.
    pub by_kind: BTreeMap<RepairKind, u64>,
    /// The first five different original texts.
    pub sample_original: Vec<String>,
}

/// The confidence of one field's returned values.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct FieldDoubts {
    /// As for a problem. A list's own path stands for its length.
    pub field_path: String,
    /// How many values were returned.
    pub values: u64,
    /// How many of them need review.
    pub needing_review: u64,
    /// The mean of the confidences that are known.
    pub mean_confidence: Option<f64>,
    /// How many of those that need review have each reason.
    pub by_reason: BTreeMap<Doubt, u64>,
    pub(super) known: u64,
    /// In whole millionths, so that the order of merging makes no difference.
    pub(super) confidence_sum: u64,
}

impl FieldIssueSummary {
    /// Adds the runs and issues of another summary, as if they had come after these.
    pub fn merge(&mut self, other: &Self) {
        for theirs in &other.schemas {
            let ours = self.schema(&theirs.schema_name);
            ours.total_runs += theirs.total_runs;
            ours.failed_runs += theirs.failed_runs;
            ours.salvaged_runs += theirs.salvaged_runs;
            ours.unreadable_replies += theirs.unreadable_replies;
            theirs.field_problems.iter().for_each(|problem| ours.problem(&problem.field_path).merge(problem));
            for theirs in &theirs.field_repairs {
                let ours = ours.repairs(&theirs.field_path);
                ours.total_occurrences += theirs.total_occurrences;
                add_counts(&mut ours.by_kind, &theirs.by_kind);
                add_samples(&mut ours.sample_original, &theirs.sample_original);
            }
            for theirs in &theirs.field_doubts {
                let ours = ours.doubts(&theirs.field_path);
                ours.values += theirs.values;
                ours.needing_review += theirs.needing_review;
                ours.known += theirs.known;
                ours.confidence_sum += theirs.confidence_sum;
                add_counts(&mut ours.by_reason, &theirs.by_reason);
            }
        }
        self.settle();
    }

    pub(super) fn schema(&mut self, name: &str) -> &mut SchemaSummary {
        row(&mut self.schemas, name, |schema| &mut schema.schema_name)
    }

    /// Works out the rates and the order from the counts.
    pub(super) fn settle(&mut self) {
        for schema in &mut self.schemas {
            let succeeded = schema.total_runs.saturating_sub(schema.failed_runs);
            schema.success_rate = share(succeeded, schema.total_runs);
            schema.clean_success_rate = share(succeeded.saturating_sub(schema.salvaged_runs), schema.total_runs);
            schema.field_problems.iter_mut().for_each(FieldProblem::settle);
            schema
                .field_problems
                .sort_by(|a, b| b.severity.cmp(&a.severity).then_with(|| a.field_path.cmp(&b.field_path)));
            schema.field_repairs.sort_by(|a, b| {
                b.total_occurrences.cmp(&a.total_occurrences).then_with(|| a.field_path.cmp(&b.field_path))
            });
            for doubts in &mut schema.field_doubts {
                doubts.mean_confidence =
                    (doubts.known > 0).then(|| share(doubts.confidence_sum, doubts.known) / MILLION);
            }
            schema
                .field_doubts
                .sort_by(|a, b| b.needing_review.cmp(&a.needing_review).then_with(|| a.field_path.cmp(&b.field_path)));
        }
        let weight = |schema: &SchemaSummary| {
            (schema.failed_runs, schema.field_problems.iter().map(|problem| problem.total_occurrences).sum::<u64>())
        };
        self.schemas.sort_by(|a, b| weight(b).cmp(&weight(a)).then_with(|| a.schema_name.cmp(&b.schema_name)));
    }
}

impl SchemaSummary {
    pub(super) fn problem(&mut self, path: &str) -> &mut FieldProblem {
        row(&mut self.field_problems, path, |problem| &mut problem.field_path)
    }

    pub(super) fn repairs(&mut self, path: &str) -> &mut FieldRepairs {
        row(&mut self.field_repairs, path, |repairs| &mut repairs.field_path)
    }

    pub(super) fn doubts(&mut self, path: &str) -> &mut FieldDoubts {
        row(&mut self.field_doubts, path, |doubts| &mut doubts.field_path)
    }
}

impl FieldProblem {
    fn merge(&mut self, other: &Self) {
        self.total_occurrences += other.total_occurrences;
        self.runs_with_problem += other.runs_with_problem;
        self.failed_runs_with_problem += other.failed_runs_with_problem;
        self.salvaged_runs_with_problem += other.salvaged_runs_with_problem;
        self.flagged_runs_with_problem += other.flagged_runs_with_problem;
        self.occurrences_on_successful_runs += other.occurrences_on_successful_runs;
        self.bare_issues += other.bare_issues;
        self.first_attempt_sum += other.first_attempt_sum;
        add_counts(&mut self.by_category, &other.by_category);
        add_counts(&mut self.by_error_type, &other.by_error_type);
        add_samples(&mut self.run_samples, &other.run_samples);
        add_samples(&mut self.bare_samples, &other.bare_samples);
    }

    fn settle(&mut self) {
        let lost_runs = self.failed_runs_with_problem + self.salvaged_runs_with_problem;
        self.severity = Severity { lost_runs, occurrences: self.total_occurrences };
        self.recovery_rate = share(
            self.runs_with_problem.saturating_sub(lost_runs + self.flagged_runs_with_problem),
            self.runs_with_problem,
        );
        self.first_error_attempt_avg = share(self.first_attempt_sum, self.runs_with_problem + self.bare_issues);
        self.sample_received.clone_from(&self.run_samples);
        add_samples(&mut self.sample_received, &self.bare_samples);
    }
}

fn row<'a, R: Default>(rows: &'a mut Vec<R>, name: &str, name_of: fn(&mut R) -> &mut String) -> &'a mut R {
    let position = match rows.iter_mut().position(|row| name_of(row) == name) {
        Some(position) => position,
        None if rows.len() >= MAX_FIELDS && name != OTHER_FIELDS => return row(rows, OTHER_FIELDS, name_of),
        None => {
            let mut new = R::default();
            *name_of(&mut new) = name.into();
            rows.push(new);
            rows.len() - 1
        }
    };
    &mut rows[position]
}

fn share(part: u64, whole: u64) -> f64 {
    if whole == 0 { 0.0 } else { part as f64 / whole as f64 }
}

fn add_counts<K: Clone + Ord>(ours: &mut BTreeMap<K, u64>, theirs: &BTreeMap<K, u64>) {
    theirs.iter().for_each(|(key, count)| *ours.entry(key.clone()).or_default() += count);
}

pub(super) fn add_samples(samples: &mut Vec<String>, new: impl IntoIterator<Item = impl AsRef<str>>) {
    for sample in new {
        let sample = sample.as_ref();
        if samples.len() < MAX_SAMPLES && !sample.is_empty() && !samples.iter().any(|known| known == sample) {
            samples.push(sample.into());
        }
    }
}
