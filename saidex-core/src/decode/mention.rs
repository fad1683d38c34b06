//! Whether a part of a reply has any of a type's keys, also in JSON that is encoded in a string.

use crate::shape::Shape;
use crate::spelling::is_blank;
use crate::spelling::name::{ANSWER_WORDS, ARGUMENT_KEYS, is_one_of};
use crate::syntax::{Entry, Kind, Node};

/// Whether the node is a string that looks like the JSON of a container which the shape wants.
pub(crate) fn is_encoded(node: Node<'_>, shape: &'static Shape) -> bool {
    let wants_container = shape.is_keyed() || shape.takes_list() || shape.takes_any_key();
    wants_container
        && matches!(node.kind(), Kind::Text | Kind::Markup)
        && node.text().trim_start().starts_with(['{', '['])
}

/// Whether any key in or under the node is one that the shape's objects declare.
pub(crate) fn mentions(node: Node<'_>, shape: &'static Shape) -> bool {
    let innermost = shape.innermost_item();
    holds_key(node, |text| is_encoded(text, innermost), |key| innermost.declares(key))
}

fn holds_key(node: Node<'_>, is_encoded: impl Fn(Node<'_>) -> bool, is_declared: impl Fn(&str) -> bool) -> bool {
    node.descendants().any(|inner| match inner.kind() {
        Kind::Key => is_declared(inner.text()),
        Kind::Text => is_encoded(inner) && words(inner.text()).any(&is_declared),
        _ => false,
    })
}

/// Whether a text that is not on a tape has a word that the shape's objects declare.
pub(crate) fn text_mentions(text: &str, shape: &'static Shape) -> bool {
    let innermost = shape.innermost_item();
    words(text).any(|word| innermost.declares(word))
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_alphanumeric() && c != '_' && c != '-').filter(|word| !word.is_empty())
}

/// Whether an unknown key may hold the answer itself, so that the keys beside it are not the answer's.
pub(super) fn may_hold_answer(
    Entry { key, value }: Entry<'_>,
    shape: &'static Shape,
    is_declared: impl Fn(&str) -> bool,
) -> bool {
    let key = key.text();
    (is_one_of(key, ANSWER_WORDS) || is_one_of(key, ARGUMENT_KEYS) || shape.is_named_by(key))
        && !is_declared(key)
        && holds_key(
            value,
            |text| text.text().trim_start_matches(|c| c == '[' || is_blank(c)).starts_with('{'),
            is_declared,
        )
}
