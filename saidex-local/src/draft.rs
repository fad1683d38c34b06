//! Guessing the next tokens. A reply mostly copies: from the document, or from the answer that it corrects.

use llguidance::toktrie::TokEnv;
use saidex_core::provider::{Request, Turn};

use crate::quotation::flattened;

/// Eight tokens in one pass cost little more than one.
const MAX_TOKENS: usize = 10;
const MAX_MATCH_BYTES: usize = 32;
const MIN_MATCH_BYTES: usize = 2;

pub(crate) struct Drafter {
    /// What may be copied, the latest turn first.
    corpus: String,
}

impl Drafter {
    pub fn new(request: &Request) -> Self {
        let text = |turn: &Turn| {
            if matches!(turn, Turn::Assistant(_)) { turn.text().to_owned() } else { flattened(turn.text()) }
        };
        let (answers, documents): (Vec<_>, Vec<_>) =
            request.turns[request.example_turns..].iter().partition(|turn| matches!(turn, Turn::Assistant(_)));
        Self { corpus: answers.into_iter().rev().chain(documents).map(text).collect::<Vec<_>>().join("\n") }
    }

    /// What follows the longest end of `written` that the corpus has.
    pub fn guess(&self, written: &str, vocabulary: &TokEnv) -> Vec<u32> {
        let starts = written.len().saturating_sub(MAX_MATCH_BYTES)..=written.len().saturating_sub(MIN_MATCH_BYTES);
        let mut ends =
            starts.filter_map(|start| written.get(start..)).filter(|end| end.contains(char::is_alphanumeric));
        let Some(after) = ends.find_map(|end| self.corpus.find(end).map(|at| &self.corpus[at + end.len()..])) else {
            return Vec::new();
        };
        let mut tokens = vocabulary.tokenize(&after[..after.floor_char_boundary(8 * MAX_TOKENS)]);
        tokens.truncate(MAX_TOKENS);
        tokens
    }
}
