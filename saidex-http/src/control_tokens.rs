//! Keeping a document's `<|im_end|>` from ending its turn.
//!
//! Servers such as llama.cpp tokenise the filled chat template as one text, control tokens
//! included. An invisible word joiner breaks the token, and is taken out of what the model copies.

use std::borrow::Cow;
use std::sync::LazyLock;

use regex::{Captures, Regex};
use saidex_core::provider::Message;

const JOINER: char = '\u{2060}';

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
    // The second spelling is the joiner as a model may escape it in JSON.
    for joiner in ["\u{2060}", r"\u2060"] {
        if text.contains(joiner) {
            *text = text.replace(&format!("<{joiner}"), "<").replace(&format!("[{joiner}"), "[");
        }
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
