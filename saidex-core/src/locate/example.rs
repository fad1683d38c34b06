//! Telling an example from an answer: "The text names nobody. An answer would look like {...}".

use std::ops::Range;

use super::layout::{self, Layout};
use crate::draft::{Draft, Form};
use crate::source::Context;
use crate::syntax::Node;

/// Words with which a line that ends in a colon offers an example.
const CUES: &[&str] = &["example", "e.g.", "for instance", "look like", "such as", "would be"];

/// Whether the value stands in a sentence, and the source has none of its texts and numbers.
pub(super) fn is_example(text: &str, span: Range<usize>, node: Node<'_>, context: &Context) -> bool {
    let lead = text[..span.start].trim_end_matches(|c: char| c.is_whitespace() || c == '`').trim_end_matches("```json");
    let line = lead.trim_end().rsplit('\n').next().unwrap_or_default().to_lowercase();
    let is_in_sentence = if line.ends_with([':', '：']) {
        CUES.iter().any(|cue| line.contains(cue))
    } else {
        layout::of(text, span.clone(), 0) == Layout::Inline
            && text[..span.start].trim_end_matches([' ', '`']).ends_with(|c: char| c.is_alphabetic() || c == ',')
    };
    if !is_in_sentence || !context.has_text() {
        return false;
    }
    let (mut has_values, mut is_stated) = (false, false);
    Draft::of(node).each_leaf(&Default::default(), &mut |_, leaf| {
        has_values |= matches!(leaf.form, Form::Text(_) | Form::Number(_));
        is_stated = is_stated || context.states(leaf);
    });
    has_values && !is_stated
}
