//! Asking a server how likely each token was, and reading what it says.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use saidex_core::provider::{Request, Token};
use saidex_http::text_at;
use serde_json::Value;

/// How many other tokens are asked for beside each one. Every server that has them allows this many.
pub(crate) const ALTERNATIVES: u32 = 4;

/// Whether to ask. Clones share what they learn of the server.
#[derive(Clone, Debug, Default)]
pub(crate) struct Probabilities {
    /// What the user has said.
    pub wanted: Option<bool>,
    /// Whether the server is of a kind that gives them for every model.
    pub are_offered: Arc<AtomicBool>,
    pub are_refused: Arc<AtomicBool>,
}

impl Probabilities {
    pub fn are_asked_for(&self, request: &Request) -> bool {
        // A call's arguments come with none, and llama.cpp refuses a stream that asks for both.
        request.all_tools().next().is_none() && self.wanted.unwrap_or_else(|| self.are_asked_for_unbidden())
    }

    pub fn are_asked_for_unbidden(&self) -> bool {
        self.wanted.is_none() && self.are_offered.load(Ordering::Relaxed) && !self.are_refused.load(Ordering::Relaxed)
    }
}

/// The tokens of a list of `logprobs` entries. It is empty if any entry is not understood.
pub(crate) fn tokens<'a>(entries: impl IntoIterator<Item = &'a Value>) -> Vec<Token> {
    let probability = |entry: &Value| Some(entry["logprob"].as_f64()?.exp() as f32);
    let (mut tokens, mut unfinished) = (Vec::new(), Vec::new());
    for entry in entries {
        let (Some(own), name) = (probability(entry), text_at(entry, "token")) else { return Vec::new() };
        // A token may be a part of a character, which only its bytes can show.
        unfinished.extend(serde_json::from_value(entry["bytes"].clone()).unwrap_or_else(|_| name.as_bytes().to_vec()));
        let whole = str::from_utf8(&unfinished).map_or_else(|error| error.valid_up_to(), str::len);
        let mut token = Token::new(String::from_utf8_lossy(unfinished.drain(..whole).as_slice()), own);
        let others = entry["top_logprobs"].as_array().into_iter().flatten();
        let others = others.filter(|other| text_at(other, "token") != name && other["logprob"] != entry["logprob"]);
        token.alternatives =
            others.filter_map(|other| Some((text_at(other, "token").into(), probability(other)?))).collect();
        tokens.push(token);
    }
    tokens
}
