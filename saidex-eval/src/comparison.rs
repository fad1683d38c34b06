use std::fmt;

use futures_util::future::BoxFuture;
use futures_util::{FutureExt, StreamExt, stream};
use indicatif::{ProgressBar, ProgressStyle};
use saidex_core::{Extract, Extractor, Outcome, Run, Stats};
use serde::Serialize;
use serde_json::Value;

use crate::{Document, Record, Results, Rules};

type Contender = Box<dyn Fn(&str) -> BoxFuture<'static, Run<Option<Value>>> + Send + Sync>;

/// Runs extractors over the same documents. With one extractor, it scores that.
#[must_use]
pub struct Comparison {
    title: String,
    documents: Vec<Document>,
    rules: Rules,
    contenders: Vec<(String, Contender)>,
    concurrency: usize,
}

impl Comparison {
    /// A comparison with no contenders yet, which compares values exactly.
    pub fn new(title: impl Into<String>, documents: Vec<Document>) -> Self {
        Self { title: title.into(), documents, rules: Rules::default(), contenders: Vec::new(), concurrency: 1 }
    }

    /// How values are compared with their labels.
    pub fn rules(self, rules: Rules) -> Self {
        Self { rules, ..self }
    }

    /// How many documents are extracted at once. The default is 1, which keeps latencies comparable.
    pub fn concurrency(self, concurrency: usize) -> Self {
        Self { concurrency: concurrency.max(1), ..self }
    }

    /// Adds an extractor. What is scored is its accepted answer, before defaults and `sanitize` hooks.
    pub fn contender<T: Extract>(self, name: impl Into<String>, extractor: Extractor<T>) -> Self {
        self.add(name.into(), extractor, |_, stats| stats.answer.as_deref()?.parse().ok())
    }

    /// Adds an extractor. What is scored is its value, serialised.
    pub fn contender_by_value<T: Extract + Serialize>(self, name: impl Into<String>, extractor: Extractor<T>) -> Self {
        self.add(name.into(), extractor, |value, _| serde_json::to_value(value).ok())
    }

    fn add<T: Extract>(
        mut self,
        mut name: String,
        extractor: Extractor<T>,
        to_json: fn(&T, &Stats) -> Option<Value>,
    ) -> Self {
        while self.contenders.iter().any(|(taken, _)| *taken == name) {
            name.push('′');
        }
        let scored = move |Run { result, stats }: Run<T>| {
            let result = result.map(|value| to_json(&value, &stats).filter(|_| stats.outcome != Outcome::Refusal));
            Run { result, stats }
        };
        self.contenders.push((name, Box::new(move |text| extractor.run(text).map(scored).boxed())));
        self
    }

    /// Runs each contender over all documents in turn, with a progress bar if there is a terminal.
    pub async fn run(self) -> Results {
        let progress = ProgressBar::new((self.contenders.len() * self.documents.len()) as u64);
        progress.set_style(
            ProgressStyle::with_template("{msg} {wide_bar} {pos}/{len}, {eta} left")
                .unwrap_or_else(|_| ProgressStyle::default_bar()),
        );
        let mut results = Results::new(self.title);
        for (name, extract) in &self.contenders {
            progress.set_message(format!("{}: {name}", results.title));
            let mut runs = stream::iter(0..self.documents.len())
                .map(|at| extract(&self.documents[at].text))
                .buffered(self.concurrency);
            for document in &self.documents {
                let Some(Run { result, stats }) = runs.next().await else { break };
                let error = result.as_ref().err().map(ToString::to_string);
                let (contender, id, gold) = (name.clone(), document.id.clone(), document.gold.clone());
                results.records.push(Record {
                    contender,
                    id,
                    gold,
                    extracted: result.ok().flatten(),
                    error,
                    verdicts: Vec::new(),
                    stats,
                });
                progress.inc(1);
            }
        }
        progress.finish_and_clear();
        results.score(&self.rules);
        results
    }
}

impl fmt::Debug for Comparison {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Comparison").field("title", &self.title).finish_non_exhaustive()
    }
}
