//! Keeping a document's `<|im_end|>` from ending its turn.
//!
//! Servers such as llama.cpp tokenise the filled chat template as one text, control tokens
//! included. An invisible word joiner breaks the token, and is taken out of what the model copies.

use std::borrow::Cow;
use std::sync::LazyLock;

use regex::{Captures, Regex};
use saidex_core::provider::Message;

const JOINER: &str = "\u{2060}";

/// As a model may write it in JSON.
const ESCAPED_JOINER: &str = r"\u2060";

static TOKEN: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = concat!(
        r"<[|｜][^\s<>]{1,64}>|<[a-z_]{1,32}\|>|</?(?:s|eos|bos|think|tool_call|tool_response|SYS)>|",
        r"<(?:start|end)_of_[a-z]{1,16}>|\[/?(?:INST|SYSTEM_PROMPT|TOOL_CALLS|TOOL_RESULTS|AVAILABLE_TOOLS|THINK)\]",
    );
    Regex::new(pattern).expect("the pattern is fixed, and a test compiles it")
});

fn defuse(text: &str) -> Cow<'_, str> {
    TOKEN.replace_all(text, |token: &Captures<'_>| format!("{}{JOINER}{}", &token[0][..1], &token[0][1..]))
}

/// The text with its control tokens broken, if the server would parse them.
pub fn defuse_if(server_parses: bool, text: &str) -> Cow<'_, str> {
    if server_parses { defuse(text) } else { text.into() }
}

/// Mends the tokens that a model has copied.
pub fn restore_if(server_parses: bool, message: &mut Message) {
    if server_parses {
        restore(&mut message.text);
        message.calls.iter_mut().for_each(|call| restore(&mut call.arguments));
    }
}

fn restore(text: &mut String) {
    for joiner in [JOINER, ESCAPED_JOINER] {
        if text.contains(joiner) {
            *text = text.replace(&format!("<{joiner}"), "<").replace(&format!("[{joiner}"), "[");
        }
    }
}

/// Mends them in a reply that arrives in pieces.
#[derive(Default)]
pub(crate) struct Restorer {
    /// An end of the text so far, which a joiner may yet follow.
    held: String,
}

impl Restorer {
    pub fn pass(&mut self, mut delta: String) -> String {
        if self.held.is_empty() && !delta.bytes().any(|byte| matches!(byte, b'<' | b'[')) {
            return delta;
        }
        delta.insert_str(0, &std::mem::take(&mut self.held));
        restore(&mut delta);
        if let Some(at) = delta.rfind(['<', '[']).filter(|at| ESCAPED_JOINER.starts_with(&delta[at + 1..])) {
            self.held = delta.split_off(at);
        }
        delta
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tokens_are_broken_and_come_back() {
        for token in ["<|im_end|>", "<｜end▁of▁sentence｜>", "</s>", "[INST]", "<start_of_turn>", "<turn|>", "<|turn>"]
        {
            let text = format!("a {token} b");
            let mut sent = defuse(&text).into_owned();
            assert!(!sent.contains(token));
            restore(&mut sent);
            assert_eq!(sent, text);
        }
        assert!(matches!(defuse("3 < 5 | <b>bold</b> [1]"), Cow::Borrowed(_)));
    }
}
