//! A tool call around the answer, or a schema that was filled with it.

use crate::decode::mentions;
use crate::shape::Shape;
use crate::spelling::name::{ARGUMENT_KEYS, is_one_of, same_key};
use crate::syntax::{Entry, Kind, Node};

/// The longest name that providers allow a tool.
const MAX_NAME_BYTES: usize = 64;

const CALL_KEYS: &[&str] = &["name", "type", "id", "tool", "tool_name", "function", "call_id", "index"];
const SCHEMA_PAYLOAD_KEY: &str = "properties";
const SCHEMA_KEYS: &[&str] = &["$schema", "type", "title", "description", "required", "additionalProperties"];

/// A quick test that rules out most objects.
#[inline]
pub(super) fn may_be_one(node: Node<'_>) -> bool {
    node.entries().any(|entry| holds_object(entry.value))
}

fn holds_object(value: Node<'_>) -> bool {
    value.kind() == Kind::Object || value.bytes().first() == Some(&b'{')
}

/// What the node holds, if it is an envelope that comes off without loss.
pub(super) fn payload<'n>(node: Node<'n>, shape: &'static Shape) -> Option<Node<'n>> {
    payload_among(node, shape, ARGUMENT_KEYS, CALL_KEYS)
        .or_else(|| payload_among(node, shape, &[SCHEMA_PAYLOAD_KEY], SCHEMA_KEYS))
}

/// Whether the node has arguments and a name that is about the type, whatever else it holds.
pub(super) fn is_own_call(node: Node<'_>, shape: &'static Shape) -> bool {
    node.entries().any(|entry| is_payload(entry, shape, ARGUMENT_KEYS))
        && node.entries().any(|Entry { key, value }| same_key(key.text(), "name") && names_type(value, shape))
}

/// Whether the payload's key is spelt as providers spell it.
pub(super) fn has_usual_key(payload: Node<'_>) -> bool {
    payload.key().is_some_and(|key| ARGUMENT_KEYS.contains(&key.text()) || key.text() == SCHEMA_PAYLOAD_KEY)
}

pub(super) fn is_named(envelope: Node<'_>, shape: &'static Shape) -> bool {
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
    holds_object(value) && is_one_of(key.text(), payload_keys) && !shape.innermost_item().declares(key.text())
}

fn payload_among<'n>(
    node: Node<'n>,
    shape: &'static Shape,
    payload_keys: &[&str],
    other_keys: &[&str],
) -> Option<Node<'n>> {
    let innermost = shape.innermost_item();
    let payload = node.entries().find(|&entry| is_payload(entry, shape, payload_keys))?.value;
    // Without such a sign, `{"name": "Ann", "input": {"name": "cv.pdf"}}` is as likely the value itself.
    let is_marked =
        || is_named(node, shape) || node.get("type").is_some() || node.get("name").is_some_and(is_identifier);
    let loses_nothing = |Entry { key, value }: Entry<'_>| {
        // A `name` or `title` here could be the field of that name, unless the payload has its own.
        let is_spare = || {
            !innermost.declares(key.text())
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
        && (!innermost.is_keyed() || mentions(payload, shape));
    (is_answer && node.entries().all(loses_nothing)).then_some(payload)
}
