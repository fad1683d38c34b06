//! Wrappers that come off a value without loss.

mod envelope;
mod mention;

pub(super) use mention::{is_encoded, mentions, text_mentions};

use crate::reply::{Entry, Kind, Node};
use crate::shape::Shape;
use crate::spelling::is_blank;
use crate::spelling::name::{ANSWER_WORDS, is_one_of};

/// What stands under such a key is not the answer, however well it fits.
const NOT_ANSWERS: &[&str] = &[
    "error",
    "errors",
    "exception",
    "warning",
    "warnings",
    "example",
    "examples",
    "sample",
    "template",
    "schema",
    "draft",
    "rejected",
    "excluded",
    "invalid",
    "thinking",
    "thought",
    "reasoning",
];

pub(super) fn is_not_an_answer(key: &str) -> bool {
    is_one_of(key, NOT_ANSWERS)
}

/// What an object comes to, if it has the form of a wrapper.
pub(super) enum Wrapping<'n> {
    Around(Node<'n>),
    /// As it stands, it may also be a value that has these keys besides its own.
    Unclear,
}

/// What one layer of wrapping holds, if the node is a wrapper for this shape.
pub(super) fn peel<'n>(node: Node<'n>, shape: &'static Shape) -> Option<Node<'n>> {
    if let Some(item) = node.sole_item() {
        let is_list_in_list = item.kind() == Kind::List && shape.item().is_some_and(|inner| !inner.takes_list());
        return (is_list_in_list || !shape.takes_list()).then_some(item);
    }
    match wrapping(node, shape)? {
        Wrapping::Around(inner) => Some(inner),
        Wrapping::Unclear => None,
    }
}

pub(super) fn wrapping<'n>(node: Node<'n>, shape: &'static Shape) -> Option<Wrapping<'n>> {
    if !node.kind().has_keys() || shape.takes_any_key() {
        return None;
    }
    let (inner, is_unclear) = match node.sole_entry() {
        Some(Entry { key, value }) if is_wrapper_key(key.text(), value, shape) => {
            let may_be_data = shape.keeps_other_keys() && shape.is_all_optional();
            if may_be_data && !value.kind().has_keys() && !mentions(value, shape) {
                return None;
            }
            (value, may_be_data && !(shape.is_named_by(key.text()) && mentions(value, shape)))
        }
        _ => {
            let Some(payload) = envelope::payload(node, shape) else {
                return (shape.keeps_other_keys() && envelope::is_own_call(node, shape)).then_some(Wrapping::Unclear);
            };
            let may_be_data = shape.core().keeps_other_keys() && !envelope::is_named(node, shape);
            (payload, may_be_data || !envelope::has_usual_key(payload))
        }
    };
    Some(if is_unclear { Wrapping::Unclear } else { Wrapping::Around(inner) })
}

pub(super) fn is_wrapper_key(key: &str, inner: Node<'_>, shape: &'static Shape) -> bool {
    let core = shape.core();
    if core.declares(key) {
        return false;
    }
    // With no required field, `{"employer": {"name": ..}}` would fit a person as well as any object.
    let is_trusted =
        !core.is_all_optional() || is_one_of(key, ANSWER_WORDS) || (shape.item().is_some() && key == "items");
    shape.is_named_by(key) || (is_trusted && !is_not_an_answer(key) && mentions(inner, shape))
}

/// Whether an unknown key may hold the answer itself, so that the keys beside it are not the answer's.
pub(super) fn may_hold_answer(
    Entry { key, value }: Entry<'_>,
    shape: &'static Shape,
    is_declared: impl Fn(&str) -> bool,
) -> bool {
    let key = key.text();
    (is_one_of(key, ANSWER_WORDS) || is_one_of(key, envelope::ARGUMENT_KEYS) || shape.is_named_by(key))
        && !is_declared(key)
        && mention::holds_key(
            value,
            |text| text.text().trim_start_matches(|c| c == '[' || is_blank(c)).starts_with('{'),
            is_declared,
        )
}
