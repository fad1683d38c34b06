//! What the reports show, apart from how they mark it up.

use std::collections::BTreeMap;

use crate::{Accuracy, Ranking, Record, Standing};

pub(crate) const METHOD: &str = "Success means that a value was returned, right or wrong. A failed run has no right fields. \
    Filled fields are those that are not null in both the label and the answer. Brackets give Wilson's 95% interval, \
    which is too narrow for pooled fields, since those of one document are not independent. \
    AUROC is the chance that a right field has a higher confidence than a wrong one.";

pub(crate) struct Table {
    pub title: &'static str,
    pub head: &'static [&'static str],
    pub rows: Vec<Vec<Cell>>,
}

pub(crate) enum Cell {
    /// From a user, a document or a model.
    Text(String),
    Figure(String),
}

fn text(text: impl ToString) -> Cell {
    Cell::Text(text.to_string())
}

fn figure(figure: impl ToString) -> Cell {
    Cell::Figure(figure.to_string())
}

fn labelled(standings: &[Standing]) -> impl Iterator<Item = (&String, &Accuracy)> {
    standings.iter().filter_map(|standing| Some((&standing.contender, standing.accuracy.as_ref()?)))
}

/// The tables that have rows.
pub(crate) fn all(standings: &[Standing], records: &[Record]) -> impl Iterator<Item = Table> {
    [
        runs(standings),
        accuracy(standings),
        confidence(standings),
        fields(standings),
        mistakes(standings),
        failures(records),
    ]
    .into_iter()
    .filter(|table| !table.rows.is_empty())
}

fn runs(standings: &[Standing]) -> Table {
    let row = |standing: &Standing| {
        let each = |tokens: u64| figure(tokens / standing.success.total as u64);
        vec![
            text(&standing.contender),
            figure(standing.success.total),
            figure(standing.success),
            figure(format!("{:.2}", standing.mean_attempts)),
            figure(standing.syntax_errors),
            figure(standing.schema_errors),
            figure(format!("{:.2} s", standing.mean_latency.as_secs_f64())),
            each(standing.usage.input_tokens),
            each(standing.usage.output_tokens),
        ]
    };
    let head = &[
        "Contender",
        "Documents",
        "Success",
        "Mean attempts",
        "Syntax errors",
        "Schema errors",
        "Mean latency",
        "Mean tokens in",
        "Mean tokens out",
    ];
    Table { title: "Runs", head, rows: standings.iter().map(row).collect() }
}

fn accuracy(standings: &[Standing]) -> Table {
    let rows = labelled(standings).map(|(name, accuracy)| {
        let Accuracy { fields, filled_fields, right_records, wrong_records, failed_records, .. } = accuracy;
        vec![
            text(name),
            figure(fields),
            figure(filled_fields),
            figure(right_records),
            figure(wrong_records),
            figure(failed_records),
        ]
    });
    Table {
        title: "Accuracy",
        head: &["Contender", "Fields", "Filled fields", "Whole records", "Wrong records", "Failed runs"],
        rows: rows.collect(),
    }
}

fn confidence(standings: &[Standing]) -> Table {
    let row = |standing: &Standing| {
        let Ranking { auroc, unknown, accepted, accepted_errors, .. } = standing.ranking.as_ref()?;
        let auroc = auroc.map_or("—".into(), |auroc| format!("{auroc:.2}"));
        Some(vec![text(&standing.contender), figure(auroc), figure(accepted), figure(accepted_errors), figure(unknown)])
    };
    Table {
        title: "Confidence of the returned fields",
        head: &["Contender", "AUROC", "Need no review", "Wrong among those", "Unknown confidence"],
        rows: standings.iter().filter_map(row).collect(),
    }
}

fn fields(standings: &[Standing]) -> Table {
    let rows = labelled(standings).flat_map(|(name, accuracy)| {
        accuracy.by_field.iter().map(move |field| {
            vec![
                text(name),
                text(&field.field),
                figure(field.right),
                figure(field.wrong),
                figure(field.failed),
                figure(field.precision),
                figure(field.recall),
            ]
        })
    });
    Table {
        title: "Accuracy by field",
        head: &["Contender", "Field", "Right", "Wrong", "Failed", "Precision", "Recall"],
        rows: rows.collect(),
    }
}

fn mistakes(standings: &[Standing]) -> Table {
    let mut rows = Vec::new();
    for (name, accuracy) in labelled(standings) {
        for mistake in accuracy.worst.iter().take(3) {
            rows.extend(mistake.fields.iter().map(|wrong| {
                vec![text(name), text(&mistake.id), text(&wrong.field), text(&wrong.gold), text(&wrong.extracted)]
            }));
        }
    }
    Table { title: "Worst mistakes", head: &["Contender", "Document", "Field", "Label", "Extracted"], rows }
}

fn failures(records: &[Record]) -> Table {
    let mut by_kind = BTreeMap::new();
    for record in records {
        if let (saidex_core::Outcome::Failed(kind), Some(error)) = (record.stats.outcome, &record.error) {
            by_kind.entry((&record.contender, kind)).or_insert((0, error)).0 += 1;
        }
    }
    let rows = by_kind
        .into_iter()
        .map(|((name, kind), (count, first))| vec![text(name), text(format!("{kind:?}")), figure(count), text(first)]);
    Table { title: "Failures", head: &["Contender", "Kind", "Runs", "The first"], rows: rows.collect() }
}

/// The Markdown report has the fuller one of `FieldIssueSummary`.
pub(crate) fn field_issues(standings: &[Standing]) -> Table {
    let mut rows = Vec::new();
    for standing in standings {
        rows.extend(standing.field_issues.schemas.iter().flat_map(|schema| &schema.field_problems).map(|problem| {
            vec![
                text(&standing.contender),
                text(&problem.field_path),
                text(problem.by_error_type.keys().cloned().collect::<Vec<_>>().join(", ")),
                figure(problem.total_occurrences),
                figure(problem.failed_runs_with_problem),
                figure(format!("{:.0}%", problem.recovery_rate * 100.0)),
                text(problem.sample_received.join(" · ")),
            ]
        }));
    }
    Table {
        title: "Field issues",
        head: &["Contender", "Field", "Errors", "Hits", "In failed runs", "Recovery", "Samples"],
        rows,
    }
}
