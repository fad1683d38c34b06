//! Guessing the next tokens. A reply mostly copies: from the document, or from the answer that it corrects.

use llguidance::toktrie::TokenizerEnv;
use saidex_core::provider::{Request, Turn};

use super::quotation::flattened;

/// No usual token is longer.
const BYTES_PER_TOKEN: usize = 8;
const MAX_MATCH_BYTES: usize = 32;
const MIN_MATCH_BYTES: usize = 2;

pub(super) struct Drafter {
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

    /// Up to `most` tokens of what follows the longest end of `written` that the corpus has.
    pub fn guess(&self, written: &str, most: usize, vocabulary: &impl TokenizerEnv) -> Vec<u32> {
        let starts = written.len().saturating_sub(MAX_MATCH_BYTES)..=written.len().saturating_sub(MIN_MATCH_BYTES);
        let mut ends =
            starts.filter_map(|start| written.get(start..)).filter(|end| end.contains(char::is_alphanumeric));
        let Some(after) = ends.find_map(|end| self.corpus.find(end).map(|at| &self.corpus[at + end.len()..])) else {
            return Vec::new();
        };
        let mut tokens = vocabulary.tokenize(&after[..after.floor_char_boundary(BYTES_PER_TOKEN * most)]);
        tokens.truncate(most);
        tokens
    }
}
