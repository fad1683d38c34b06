//! The report as Markdown, and its short form for the console.

use std::fmt::{self, Write};

use saidex_core::quality::code_span;

use crate::Results;
use crate::tables::{self, Cell};

impl Results {
    /// The tables, with each contender's field analysis appended.
    pub fn to_markdown(&self) -> String {
        let mut text = String::new();
        let _ = self.write_markdown(&mut text);
        text
    }

    fn write_markdown(&self, text: &mut String) -> fmt::Result {
        let standings = self.standings();
        writeln!(text, "# {}\n\n{}", code_span(&self.title), tables::METHOD)?;
        for table in tables::all(&standings, &self.records) {
            let alignments =
                table.rows[0].iter().map(|cell| if matches!(cell, Cell::Text(_)) { " --- |" } else { " ---: |" });
            writeln!(
                text,
                "\n## {}\n\n| {} |\n|{}",
                table.title,
                table.head.join(" | "),
                alignments.collect::<String>()
            )?;
            for row in table.rows {
                let cells = row.into_iter().map(|cell| match cell {
                    Cell::Text(text) => code_span(&text),
                    Cell::Figure(figure) => figure,
                });
                writeln!(text, "| {} |", cells.collect::<Vec<_>>().join(" | "))?;
            }
        }
        for standing in &standings {
            writeln!(text, "\n## Field issues of {}", code_span(&standing.contender))?;
            for line in standing.field_issues.to_markdown().lines().skip(1) {
                writeln!(text, "{}{line}", if line.starts_with('#') { "#" } else { "" })?;
            }
        }
        Ok(())
    }
}

impl fmt::Display for Results {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{}", self.title)?;
        for standing in self.standings() {
            write!(
                f,
                "  {}: success {}, {:.2} attempts, {:.2?} each",
                standing.contender, standing.success, standing.mean_attempts, standing.mean_latency
            )?;
            if let Some(accuracy) = &standing.accuracy {
                write!(
                    f,
                    "; fields right {}, records wrong {}, failed {}",
                    accuracy.fields, accuracy.wrong_records, accuracy.failed_records
                )?;
            }
            if let Some(auroc) = standing.ranking.as_ref().and_then(|ranking| ranking.auroc) {
                write!(f, "; AUROC {auroc:.3}")?;
            }
            writeln!(f)?;
            for problem in standing.field_issues.schemas.iter().flat_map(|schema| schema.field_problems.iter().take(3))
            {
                writeln!(
                    f,
                    "    {}: {} issues, {} in failed runs",
                    problem.field_path, problem.total_occurrences, problem.failed_runs_with_problem
                )?;
            }
        }
        Ok(())
    }
}
