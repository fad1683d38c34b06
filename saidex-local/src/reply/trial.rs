//! Choosing between a grounded value and null by how the value begins.
//!
//! A small model often writes null for a value that the document has, and opens a text for one that it lacks. Its next
//! tokens tell the two apart: it is sure of what it copies, and unsure of what it makes up. So the value is written on
//! trial, and gives way to null at the first token that makes it far less likely than null.

use llguidance::toktrie::TokTrie;

use super::sampler::Distribution;

/// A date in its quotes fits in this. Further on, doubt is about where a text ends, and not whether it is there.
const TRIAL_BYTES: usize = 12;

/// Null must be this many times as likely as a value that the type needs. A small model gives it an even chance
/// beside a value that is plainly there.
const REQUIRED_ODDS: f32 = 8.0;

pub(super) struct Trial {
    /// The token that starts null, and its probability.
    pub null: (u32, f32),
    /// The value falls at a token that is less likely than this.
    pub bar: f32,
    /// How many tokens and bytes the reply had before the value.
    pub tokens: usize,
    pub bytes: usize,
}

impl Trial {
    /// The likeliest token that starts null, if it is likely enough to matter.
    pub fn null_among(choices: &Distribution, trie: &TokTrie) -> Option<(u32, f32)> {
        choices.likeliest().into_iter().find(|&(token, _)| starts_null(token, trie))
    }

    pub fn bar(null_probability: f32, is_required: bool) -> f32 {
        null_probability / (1.0 - null_probability) / if is_required { REQUIRED_ODDS } else { 1.0 }
    }

    /// The token to open a value with, in place of a null that the model has chosen.
    pub fn opening(choices: &Distribution, trie: &TokTrie) -> Option<u32> {
        let mut others =
            choices.likeliest().into_iter().map(|(token, _)| token).filter(|&token| !starts_null(token, trie));
        others.next()
    }

    /// Whether the value stands, now that the reply has grown to this.
    pub fn is_won(&self, reply: &str) -> bool {
        let value = reply[self.bytes..].trim_start();
        value.len() >= TRIAL_BYTES || ends_value(value.strip_prefix('"').unwrap_or(value))
    }

    /// Whether the value falls at this token. One that ends the value is no part of it.
    pub fn is_lost(&self, token: &[u8], probability: f32) -> bool {
        probability < self.bar && !ends_value(&String::from_utf8_lossy(token))
    }
}

fn starts_null(token: u32, trie: &TokTrie) -> bool {
    trie.token(token).trim_ascii_start().starts_with(b"n")
}

fn ends_value(text: &str) -> bool {
    text.contains(['"', ',', '}', ']'])
}
