use std::fmt;
use std::ops::AddAssign;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{Error, ErrorKind, Strategy};
use crate::check::Span;
use crate::issue::{Issue, Path, Repair};

/// The result of an extraction, with its record.
#[derive(Debug)]
pub struct Run<T> {
    /// The checked value, or why there is none.
    pub result: Result<T, Error>,
    /// What happened, on success and on failure alike.
    pub stats: Stats,
}

/// The record of one run. It holds parts of the replies, and so of the document.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Stats {
    format: Format,
    /// The name of the type that was extracted.
    pub schema: String,
    /// The model that was asked last.
    pub model: String,
    /// The strategy that was used last. `Auto` only if no call was made.
    pub strategy: Strategy,
    /// How the run ended.
    pub outcome: Outcome,
    /// How many answers the model gave.
    pub attempts: u32,
    /// The issues of every attempt, also those that a later attempt corrected, and then the flags.
    pub issues: Vec<Issue>,
    /// The changes made to the accepted answer.
    pub repairs: Vec<Repair>,
    /// Where each grounded value and citation of the accepted answer stands in its source.
    pub spans: Vec<Span>,
    /// What `review` and `on_exhausted` hooks changed.
    pub amendments: Vec<Amendment>,
    /// Each call of a tool.
    pub tool_calls: Vec<ToolUse>,
    /// Each model that failed before the last one was asked.
    pub fallbacks: Vec<Fallback>,
    /// What was given up to get an answer.
    pub step_downs: Vec<StepDown>,
    /// The tokens of all calls.
    pub usage: Usage,
    /// The time from start to end.
    pub elapsed: Duration,
    /// The accepted answer as clean JSON, before any `sanitize` hook.
    pub answer: Option<String>,
    /// The last answer that could be read but was rejected, as JSON. None once one is accepted.
    pub candidate: Option<String>,
}

impl Stats {
    /// The issues that only flagged the accepted answer.
    pub fn flags(&self) -> impl Iterator<Item = &Issue> {
        self.issues.iter().filter(|issue| issue.is_flag())
    }
}

/// A change that a hook made to a checked value.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Amendment {
    /// Where.
    pub path: Path,
    /// What stood there, as the type serialises it.
    pub before: Value,
    /// What stands there now.
    pub after: Value,
}

/// One call of a tool.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct ToolUse {
    /// The tool that the model named.
    pub name: String,
    /// The arguments: as clean JSON if they were good, and otherwise as written.
    pub arguments: String,
    /// What it was told: the result, or what went wrong.
    pub result: Result<String, String>,
    /// How long the tool ran.
    pub elapsed: Duration,
}

/// A model that gave no value.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Fallback {
    /// The model.
    pub model: String,
    /// What sort of failure it was.
    pub kind: ErrorKind,
    /// The cause.
    pub reason: String,
}

/// The version of the serialised form. Any other is refused when read.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
enum Format {
    #[default]
    #[serde(rename = "saidex-stats/1")]
    V1,
}

/// How a run ended.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Outcome {
    /// An answer passed every check.
    #[default]
    Accepted,
    /// No answer passed, and the value was salvaged from the last one.
    Salvaged,
    /// The value is the type's own refusal: there was no evidence, or no answer passed.
    Refusal,
    /// There is no value.
    Failed(ErrorKind),
}

/// A weaker way of asking that a run had to take.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct StepDown {
    /// What was tried.
    pub from: Strategy,
    /// What was used instead. The same as `from` if only enforcement was given up.
    pub to: Strategy,
    /// Why.
    pub reason: String,
}

/// Token counts, on one definition for all providers.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Usage {
    /// All input, cached or not.
    pub input_tokens: u64,
    /// All output, reasoning included.
    pub output_tokens: u64,
    /// The part of the input that was read from a cache.
    pub cache_read_tokens: u64,
    /// The part of the input that was written to a cache.
    pub cache_write_tokens: u64,
    /// The part of the output that was reasoning.
    pub reasoning_tokens: u64,
}

impl Usage {
    /// Usage with no caching and no reasoning.
    pub fn new(input_tokens: u64, output_tokens: u64) -> Self {
        Self { input_tokens, output_tokens, ..Self::default() }
    }

    /// Input and output together.
    pub fn total_tokens(&self) -> u64 {
        self.input_tokens.saturating_add(self.output_tokens)
    }
}

impl AddAssign for Usage {
    fn add_assign(&mut self, other: Self) {
        self.input_tokens = self.input_tokens.saturating_add(other.input_tokens);
        self.output_tokens = self.output_tokens.saturating_add(other.output_tokens);
        self.cache_read_tokens = self.cache_read_tokens.saturating_add(other.cache_read_tokens);
        self.cache_write_tokens = self.cache_write_tokens.saturating_add(other.cache_write_tokens);
        self.reasoning_tokens = self.reasoning_tokens.saturating_add(other.reasoning_tokens);
    }
}

/// One line, with nothing from the document.
impl fmt::Display for Stats {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "attempts: {}, tokens: {} in, {} out, repairs: {}, strategy: {}, time: {:.1?}",
            self.attempts,
            self.usage.input_tokens,
            self.usage.output_tokens,
            self.repairs.len(),
            self.strategy,
            self.elapsed,
        )
    }
}
