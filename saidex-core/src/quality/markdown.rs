//! A summary as a report.

use std::collections::BTreeMap;
use std::fmt::Write;

use super::{FieldIssueSummary, SchemaSummary};

const NO_ISSUES: &str = "_No field issues recorded._";
const SAMPLES_SHOWN: usize = 3;

impl FieldIssueSummary {
    /// A section for each type. The same summary always gives the same text.
    pub fn to_markdown(&self) -> String {
        let mut text = String::from("# Field issue report\n");
        if self.schemas.is_empty() {
            let _ = writeln!(text, "\n{NO_ISSUES}");
        }
        for schema in &self.schemas {
            for write in [SchemaSummary::write_issues, SchemaSummary::write_repairs, SchemaSummary::write_doubts] {
                let _ = write(schema, &mut text);
            }
        }
        text
    }
}

impl SchemaSummary {
    fn write_issues(&self, text: &mut String) -> std::fmt::Result {
        let salvaged =
            if self.salvaged_runs > 0 { format!(", {} salvaged", self.salvaged_runs) } else { String::new() };
        let (name, success) = (cell(&self.schema_name), self.success_rate * 100.0);
        writeln!(
            text,
            "\n## {name} — {success:.0}% success ({}/{} runs failed{salvaged})\n",
            self.failed_runs, self.total_runs
        )?;
        if self.field_problems.is_empty() {
            return writeln!(text, "{NO_ISSUES}");
        }
        writeln!(text, "| Field | Category | Top error | Hits | In failed runs | Recovery | Samples |")?;
        writeln!(text, "| --- | --- | --- | ---: | ---: | ---: | --- |")?;
        self.field_problems.iter().try_for_each(|problem| {
            let [field, category, error] =
                [Some(&problem.field_path), top(&problem.by_category), top(&problem.by_error_type)]
                    .map(|name| name.map_or("—".into(), |name| cell(name)));
            let (hits, failed, recovery) =
                (problem.total_occurrences, problem.failed_runs_with_problem, problem.recovery_rate * 100.0);
            writeln!(
                text,
                "| {field} | {category} | {error} | {hits} | {failed} | {recovery:.0}% | {} |",
                samples(&problem.sample_received)
            )
        })
    }

    fn write_repairs(&self, text: &mut String) -> std::fmt::Result {
        if !self.field_repairs.is_empty() {
            writeln!(text, "\n| Repaired field | Top repair | Repairs | Samples |\n| --- | --- | ---: | --- |")?;
        }
        self.field_repairs.iter().try_for_each(|repairs| {
            let kind = top(&repairs.by_kind).map(|kind| format!("{kind:?}")).unwrap_or_default();
            writeln!(
                text,
                "| {} | {kind} | {} | {} |",
                cell(&repairs.field_path),
                repairs.total_occurrences,
                samples(&repairs.sample_original)
            )
        })
    }

    /// With no signal for any field, the table would say nothing.
    fn write_doubts(&self, text: &mut String) -> std::fmt::Result {
        if self.field_doubts.iter().all(|doubts| doubts.mean_confidence.is_none()) {
            return Ok(());
        }
        writeln!(text, "\n| Returned field | Values | To review | Mean confidence | Top reason |")?;
        writeln!(text, "| --- | ---: | ---: | ---: | --- |")?;
        self.field_doubts.iter().try_for_each(|doubts| {
            let mean = doubts.mean_confidence.map_or("—".into(), |mean| format!("{mean:.2}"));
            let reason = top(&doubts.by_reason).map_or("—".into(), ToString::to_string);
            let (field, values, to_review) = (cell(&doubts.field_path), doubts.values, doubts.needing_review);
            writeln!(text, "| {field} | {values} | {to_review} | {mean} | {reason} |")
        })
    }
}

/// The key with the highest count, and of equals the first.
fn top<K>(counts: &BTreeMap<K, u64>) -> Option<&K> {
    counts.iter().rev().max_by_key(|(_, count)| **count).map(|(key, _)| key)
}

fn samples(samples: &[String]) -> String {
    samples.iter().take(SAMPLES_SHOWN).map(|sample| code_span(sample)).collect::<Vec<_>>().join(", ")
}

/// A name as it is, unless Markdown could read something into it.
fn cell(name: &str) -> String {
    let is_plain = name.chars().all(|c| c.is_alphanumeric() || "_-.[]() ".contains(c)) && !name.contains("](");
    if is_plain { name.into() } else { code_span(name) }
}

/// Any text as Markdown code that cannot leave its line, its table cell or its backticks.
pub fn code_span(text: &str) -> String {
    let mut inner = String::new();
    for c in text.chars().filter(|&c| c != '\r') {
        if c == '|' {
            // An odd number of backslashes, whatever came before.
            let before = inner.len() - inner.trim_end_matches('\\').len();
            inner.push_str(&"\\".repeat(before + 1));
        }
        inner.push(if c.is_control() || matches!(c, '\u{2028}' | '\u{2029}') { ' ' } else { c });
    }
    let fence = "`".repeat(1 + inner.split(|c| c != '`').map(str::len).max().unwrap_or(0));
    let pad = if fence.len() > 1 || inner.is_empty() || inner.ends_with('\\') { " " } else { "" };
    format!("{fence}{pad}{inner}{pad}{fence}")
}
