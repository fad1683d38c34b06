use std::fmt;
use std::ops::{AddAssign, Range};
use std::time::Duration;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{Cost, Error, ErrorKind, Signals, Standing, Strategy};
use crate::draft::{LazyDraft, Origin, Origins};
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
    /// What was repaired in the answer, and how later attempts changed it. After a failure, those of the `candidate`.
    pub repairs: Vec<Repair>,
    /// Where each grounded value and citation stands in its source. After a failure, those of the `candidate`.
    pub spans: Vec<Span>,
    /// What `review` and `on_exhausted` hooks changed.
    pub amendments: Vec<Amendment>,
    /// Each call to a model.
    #[serde(default)]
    pub calls: Vec<Call>,
    /// Each call of a tool.
    pub tool_calls: Vec<ToolUse>,
    /// Each model that gave no value, so that a fallback, another reading or an earlier answer had to do.
    pub fallbacks: Vec<Fallback>,
    /// What was given up to get an answer.
    pub step_downs: Vec<StepDown>,
    /// The tokens of all calls.
    pub usage: Usage,
    /// The time from start to end.
    pub elapsed: Duration,
    /// The accepted answer as clean JSON, before any `sanitize` hook, and with the `amendments` made.
    pub answer: Option<String>,
    /// The last answer that could be read but was rejected, as JSON. None once one is accepted.
    pub candidate: Option<String>,
    /// The error's message, without its issues, if the run failed.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub error: Option<String>,
    /// Where the leaves of `answer` were written.
    #[serde(default)]
    pub(crate) origins: Origins,
    /// The answer as the model gave it, if there are amendments. A resumed run starts from this.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) unamended: Option<String>,
    /// What was learnt of each field. It is empty if nothing was, and the answer shows which fields there are.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(crate) signals: Vec<(Path, Signals)>,
    /// None if there is no answer, or version 0.1.0 made the record.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) review_below: Option<f64>,
}

impl Stats {
    /// The issues that only flagged the accepted answer.
    pub fn flags(&self) -> impl Iterator<Item = &Issue> {
        self.issues.iter().filter(|issue| issue.is_flag())
    }

    /// Where the model wrote each text, number, boolean and null of the [`answer`](Self::answer).
    /// What a hook wrote has no origin.
    pub fn origins(&self) -> Vec<(Path, Origin)> {
        let mut origins = Vec::new();
        if let Some(mut draft) = self.draft().and_then(|draft| draft.tree()) {
            draft.each_leaf(&Path::default(), &mut |path, leaf| {
                origins.extend(leaf.origin.take().map(|origin| (path.clone(), origin)))
            });
        }
        origins
    }

    /// What the run cost. None if the cost of any call is not known: its model has no price, the server
    /// gave no counts, or the call broke off and may still be billed.
    pub fn cost(&self) -> Option<Cost> {
        let may_be_billed = |call: &&Call| {
            call.error.is_none_or(|kind| {
                matches!(kind, ErrorKind::Timeout | ErrorKind::Connection | ErrorKind::Protocol | ErrorKind::TooLarge)
            })
        };
        let mut billed = self.calls.iter().filter(may_be_billed).peekable();
        billed.peek()?;
        billed.map(|call| call.cost).sum()
    }

    pub(crate) fn draft(&self) -> Option<LazyDraft> {
        Some(LazyDraft { json: self.answer.clone()?, origins: self.origins.clone() })
    }
}

/// Where a value stands in a source.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Span {
    /// The value.
    pub path: Path,
    /// The passage or tool. None for a plain text.
    pub source: Option<String>,
    /// The occurrence that fits the value's item, in bytes of the text as it was supplied.
    pub range: Range<usize>,
    #[serde(default, skip_serializing_if = "Standing::is_default")]
    pub(crate) standing: Standing,
}

/// One call to a model.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Call {
    /// The model that was asked.
    pub model: String,
    /// The attempt that the call belongs to, from 1. With tools or a step down, an attempt has several.
    pub attempt: u32,
    /// Its tokens.
    pub usage: Usage,
    /// What it cost. None if that is not known, or there was no response.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub cost: Option<Cost>,
    /// Why the provider gave no response, if it gave none.
    pub error: Option<ErrorKind>,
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
    /// No answer passed, and the value is the last one as it stands. The checks that it fails are among the flags.
    Flagged,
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
