//! Schemas and templates that a model repeats from its prompt.

use crate::shape::Shape;
use crate::spelling::name::is_placeholder;
use crate::syntax::{Kind, Node};

const JSON_TYPES: &[&str] = &["object", "array", "string", "number", "integer", "boolean", "null"];

/// Whether the node is a JSON Schema, and could not be a value of the shape.
pub(super) fn is_schema(node: Node<'_>, shape: &'static Shape) -> bool {
    let is_keyword =
        |key: Node<'_>| matches!(key.text(), "properties" | "type" | "$schema" | "$ref" | "anyOf" | "oneOf" | "enum");
    if node.kind() != Kind::Object || !node.entries().any(|entry| is_keyword(entry.key)) {
        return false;
    }
    let describes = |node: Node<'_>| {
        let has_type =
            node.get("type").is_some_and(|name| name.kind() == Kind::List || JSON_TYPES.contains(&name.text()));
        has_type || ["$ref", "anyOf", "oneOf", "enum", "const"].iter().any(|key| node.get(key).is_some())
    };
    let is_schema = match node.get("properties") {
        Some(properties) => {
            properties.kind() == Kind::Object
                && (describes(node) || !properties.is_empty())
                && properties.entries().all(|entry| describes(entry.value) || is_type_name(entry.value.text()))
        }
        None => {
            describes(node)
                && ["items", "enum", "anyOf", "oneOf", "$ref", "$schema"].iter().any(|key| node.get(key).is_some())
        }
    };
    let innermost = shape.innermost_item();
    is_schema && !innermost.takes_any_key() && node.entries().any(|entry| !innermost.declares(entry.key.text()))
}

/// Whether the text shows where values go and gives none: `{"name": <string>, "tags": [...]}`.
pub(super) fn is_template(text: &str, is_xml: bool) -> bool {
    let mut has_placeholder = false;
    for line in text.lines() {
        let line = line.split(if is_xml { "<!--" } else { " // " }).next().unwrap_or_default();
        // Our own schema has a space after each key.
        let spaced = line.trim_start().split_once(' ').filter(|(key, _)| {
            text.starts_with('{') && !line.contains(':') && key.chars().all(|c| c.is_alphanumeric() || c == '_')
        });
        for after_key in line.split(if is_xml { '>' } else { ':' }).skip(1).chain(spaced.map(|(_, rest)| rest)) {
            let value = after_key.trim_start_matches([' ', '[']);
            let value = value.split(if is_xml { &['<'][..] } else { &[',', '}', ']', ';'] }).next().unwrap_or_default();
            let value = value.trim().trim_matches(['"', '\'']);
            if is_type_name(value) {
                has_placeholder = true;
            } else if !(value.is_empty() || value.starts_with('{') || value.contains('|')) {
                return false;
            }
        }
    }
    has_placeholder
}

/// Whether the text names a type, in any language's way: `<name>`, `string or null`, `Optional[str]`, `Vec<String>`.
fn is_type_name(text: &str) -> bool {
    const WORDS: &[&str] =
        &["or", "null", "optional", "option", "list", "vec", "array", "of", "date", "yyyy", "mm", "dd", "u32", "f64"];
    let mut words =
        text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).map(str::to_lowercase).peekable();
    let is_known =
        words.peek().is_some() && text != "null" && words.all(|word| is_placeholder(&word) || WORDS.contains(&&*word));
    is_known || is_placeholder(text) || text.starts_with('<')
}
