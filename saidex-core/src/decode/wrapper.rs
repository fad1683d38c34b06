//! Wrappers that come off a value without loss.

use crate::reply::{Entry, Kind, Node};
use crate::shape::Shape;
use crate::spelling::name::{ANSWER_WORDS, is_one_of, same_key};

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

/// The longest name that providers allow a tool.
const MAX_NAME_BYTES: usize = 64;

const ARGUMENT_KEYS: &[&str] = &["arguments", "parameters", "params", "args", "input", "tool_input", "function"];
const CALL_KEYS: &[&str] = &["name", "type", "id", "tool", "tool_name", "function", "call_id", "index"];
const SCHEMA_KEYS: &[&str] = &["$schema", "type", "title", "description", "required", "additionalProperties"];

pub(super) fn is_not_an_answer(key: &str) -> bool {
    is_one_of(key, NOT_ANSWERS)
}

/// Whether the node is a string that looks like the JSON of a container which the shape wants.
pub(super) fn is_encoded(node: Node<'_>, shape: &'static Shape) -> bool {
    let wants_container = shape.is_keyed() || shape.takes_list() || shape.takes_any_key();
    wants_container
        && matches!(node.kind(), Kind::Text | Kind::Markup)
        && node.text().trim_start().starts_with(['{', '['])
}

/// Whether any key in or under the node is one that the shape's objects declare.
pub(super) fn mentions(node: Node<'_>, shape: &'static Shape) -> bool {
    let core = shape.core();
    holds_key(node, |text| is_encoded(text, core), |key| core.declares(key))
}

fn holds_key(node: Node<'_>, is_encoded: impl Fn(Node<'_>) -> bool, is_declared: impl Fn(&str) -> bool) -> bool {
    node.descendants().any(|inner| match inner.kind() {
        Kind::Key => is_declared(inner.text()),
        Kind::Text => is_encoded(inner) && words(inner.text()).any(&is_declared),
        _ => false,
    })
}

/// Whether a text that is not on a tape has a word that the shape's objects declare.
pub(super) fn text_mentions(text: &str, shape: &'static Shape) -> bool {
    let core = shape.core();
    words(text).any(|word| core.declares(word))
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_alphanumeric() && c != '_' && c != '-').filter(|word| !word.is_empty())
}

/// What an object comes to, if it has the form of a wrapper.
pub(super) enum Wrapping<'n> {
    Around(Node<'n>),
    /// As it stands, it may also be a value whose flattened map has these keys.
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
            let payload = envelope(node, shape, ARGUMENT_KEYS, CALL_KEYS)
                .or_else(|| envelope(node, shape, &["properties"], SCHEMA_KEYS));
            let Some(payload) = payload else {
                let is_call = || node.entries().any(|entry| is_payload(entry, shape, ARGUMENT_KEYS));
                let is_own_call = node.get("name").is_some_and(|name| is_call() && names_type(name, shape));
                return (is_own_call && shape.keeps_other_keys()).then_some(Wrapping::Unclear);
            };
            (payload, shape.core().keeps_other_keys() && !is_named(node, shape))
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
    (is_one_of(key, ANSWER_WORDS) || is_one_of(key, ARGUMENT_KEYS) || shape.is_named_by(key))
        && !is_declared(key)
        && holds_key(value, |text| text.text().trim_start_matches(['[', ' ', '\n']).starts_with('{'), is_declared)
}

fn is_named(envelope: Node<'_>, shape: &'static Shape) -> bool {
    envelope.entries().any(|entry| names_type(entry.value, shape))
}

/// Whether a tool's name or a schema's title is about the type, as `extract_person` is about `Person`.
fn names_type(name: Node<'_>, shape: &'static Shape) -> bool {
    let name = name.text();
    let tails = name.match_indices('_').map(|(at, _)| &name[at + 1..]);
    name.len() <= MAX_NAME_BYTES && tails.chain([name]).any(|tail| shape.is_named_by(tail))
}

fn is_identifier(name: Node<'_>) -> bool {
    let name = name.text();
    (name.starts_with(|c: char| c.is_ascii_lowercase()) || name.contains('_'))
        && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'-'))
}

fn is_payload(Entry { key, value }: Entry<'_>, shape: &'static Shape, payload_keys: &[&str]) -> bool {
    let holds_object = value.kind() == Kind::Object || value.bytes().starts_with(b"{");
    holds_object && is_one_of(key.text(), payload_keys) && !shape.core().declares(key.text())
}

/// The payload of a tool call, or of a schema that was filled with values.
fn envelope<'n>(node: Node<'n>, shape: &'static Shape, payload_keys: &[&str], other_keys: &[&str]) -> Option<Node<'n>> {
    let core = shape.core();
    let payload = node.entries().find(|&entry| is_payload(entry, shape, payload_keys))?.value;
    // Without such a sign, `{"name": "Ann", "input": {"name": "cv.pdf"}}` is as likely the value itself.
    let is_marked =
        || is_named(node, shape) || node.get("type").is_some() || node.get("name").is_some_and(is_identifier);
    let loses_nothing = |Entry { key, value }: Entry<'_>| {
        // A `name` or `title` here could be the field of that name, unless the payload has its own.
        let is_spare = || {
            !core.declares(key.text())
                || names_type(value, shape)
                || (is_marked() && payload.source().split(['"', '\'', '\\']).any(|word| same_key(word, key.text())))
        };
        let is_plain_type = key.text() != "type"
            || matches!(value.text(), "object" | "function" | "tool_use" | "tool_call" | "function_call");
        value.index == payload.index
            || (other_keys.contains(&key.text()) && value.kind() != Kind::Object && is_plain_type && is_spare())
    };
    let is_answer = !payload.is_empty()
        && node.entries().count() <= other_keys.len() + 1
        && (!core.is_keyed() || mentions(payload, shape));
    (is_answer && node.entries().all(loses_nothing)).then_some(payload)
}
