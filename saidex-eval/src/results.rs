use std::collections::HashSet;
use std::path::Path;
use std::time::Duration;

use saidex_core::quality::FieldIssueSummary;
use saidex_core::{Stats, Usage, summarize_field_issues};
use serde::{Deserialize, Serialize};

use crate::{Accuracy, EvalError, Ranking, Record, Rules, Share};

/// Every run of a comparison. It displays as a short summary for the console.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Results {
    format: Format,
    /// What was compared.
    pub title: String,
    /// By contender, and then by document.
    pub records: Vec<Record>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
enum Format {
    #[serde(rename = "saidex-results/1")]
    V1,
}

/// How one contender did.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Standing {
    /// The contender.
    pub contender: String,
    /// Runs that returned a value, right or wrong.
    pub success: Share,
    /// Answers for each run.
    pub mean_attempts: f64,
    /// Attempts whose reply could not be read, also in runs that then succeeded.
    pub syntax_errors: usize,
    /// Attempts whose reply was read and rejected, likewise.
    pub schema_errors: usize,
    /// Time for each run.
    pub mean_latency: Duration,
    /// Tokens of all runs.
    pub usage: Usage,
    /// None without labels.
    pub accuracy: Option<Accuracy>,
    /// How well the confidence tells right fields from wrong ones. None without labels.
    #[serde(default)]
    pub ranking: Option<Ranking>,
    /// Which fields were at fault.
    pub field_issues: FieldIssueSummary,
}

impl Results {
    pub(crate) fn new(title: String) -> Self {
        Self { format: Format::V1, title, records: Vec::new() }
    }

    /// Reads the `results.json` that [`write`](Self::write) wrote.
    ///
    /// # Errors
    ///
    /// If the file is unreadable, or is in another format.
    pub fn read(path: impl AsRef<Path>) -> Result<Self, EvalError> {
        let path = path.as_ref();
        let text = std::fs::read_to_string(path).map_err(|error| EvalError::new(path, error))?;
        serde_json::from_str(text.trim_start_matches('\u{FEFF}')).map_err(|error| EvalError::new(path, error))
    }

    /// Writes `results.json`, `report.md`, `report.html`, `chart.svg` and `confidence.svg` into a folder, which it creates.
    ///
    /// # Errors
    ///
    /// If a file cannot be written.
    pub fn write(&self, folder: impl AsRef<Path>) -> Result<(), EvalError> {
        let folder = folder.as_ref();
        std::fs::create_dir_all(folder).map_err(|error| EvalError::new(folder, error))?;
        let json = serde_json::to_string(self).map_err(|error| EvalError::new(folder, error))?;
        let files = [
            ("results.json", json),
            ("report.md", self.to_markdown()),
            ("report.html", self.to_html()),
            ("chart.svg", self.to_chart()),
        ];
        for (name, text) in files.into_iter().chain(self.to_confidence_chart().map(|chart| ("confidence.svg", chart))) {
            let path = folder.join(name);
            std::fs::write(&path, text).map_err(|error| EvalError::new(&path, error))?;
        }
        Ok(())
    }

    /// Compares every value with its label again, by other rules.
    pub fn score(&mut self, rules: &Rules) {
        for record in &mut self.records {
            record.verdicts =
                record.gold.iter().flat_map(|gold| rules.judge(gold, record.extracted.as_ref())).collect();
        }
    }

    /// How each contender did, in the order in which they ran.
    pub fn standings(&self) -> Vec<Standing> {
        self.records.chunk_by(|a, b| a.contender == b.contender).map(Standing::of).collect()
    }
}

impl Standing {
    fn of(records: &[Record]) -> Self {
        let stats = || records.iter().map(|record| &record.stats);
        let rejected_attempts = |is_syntax| {
            let in_run = |stats: &Stats| {
                let issues =
                    stats.issues.iter().filter(|issue| !issue.is_flag() && issue.is_about_the_reply() == is_syntax);
                issues.map(|issue| issue.attempt()).collect::<HashSet<_>>().len()
            };
            stats().map(in_run).sum()
        };
        let mut usage = Usage::default();
        stats().for_each(|stats| usage += stats.usage);
        Self {
            contender: records[0].contender.clone(),
            success: Share {
                count: records.iter().filter(|record| record.extracted.is_some()).count(),
                total: records.len(),
            },
            mean_attempts: stats().map(|stats| f64::from(stats.attempts)).sum::<f64>() / records.len() as f64,
            syntax_errors: rejected_attempts(true),
            schema_errors: rejected_attempts(false),
            mean_latency: stats().map(|stats| stats.elapsed).sum::<Duration>().div_f64(records.len() as f64),
            usage,
            accuracy: Accuracy::of(records.iter()),
            ranking: Ranking::of(records),
            field_issues: summarize_field_issues(stats()),
        }
    }
}
