//! Whether a part of a reply has any of a type's keys, also in JSON that is encoded in a string.

use crate::reply::{Kind, Node};
use crate::shape::Shape;

/// Whether the node is a string that looks like the JSON of a container which the shape wants.
pub(in crate::decode) fn is_encoded(node: Node<'_>, shape: &'static Shape) -> bool {
    let wants_container = shape.is_keyed() || shape.takes_list() || shape.takes_any_key();
    wants_container
        && matches!(node.kind(), Kind::Text | Kind::Markup)
        && node.text().trim_start().starts_with(['{', '['])
}

/// Whether any key in or under the node is one that the shape's objects declare.
pub(in crate::decode) fn mentions(node: Node<'_>, shape: &'static Shape) -> bool {
    let core = shape.core();
    holds_key(node, |text| is_encoded(text, core), |key| core.declares(key))
}

pub(super) fn holds_key(
    node: Node<'_>,
    is_encoded: impl Fn(Node<'_>) -> bool,
    is_declared: impl Fn(&str) -> bool,
) -> bool {
    node.descendants().any(|inner| match inner.kind() {
        Kind::Key => is_declared(inner.text()),
        Kind::Text => is_encoded(inner) && words(inner.text()).any(&is_declared),
        _ => false,
    })
}

/// Whether a text that is not on a tape has a word that the shape's objects declare.
pub(in crate::decode) fn text_mentions(text: &str, shape: &'static Shape) -> bool {
    let core = shape.core();
    words(text).any(|word| core.declares(word))
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_alphanumeric() && c != '_' && c != '-').filter(|word| !word.is_empty())
}
