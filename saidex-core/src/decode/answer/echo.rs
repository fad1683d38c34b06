//! Schemas and templates that a model repeats from its prompt.

use crate::reply::{Kind, Node};
use crate::shape::Shape;
use crate::spelling::name::is_placeholder;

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
            properties.kind() == Kind::Object && properties.entries().all(|entry| describes(entry.value))
        }
        None => {
            describes(node)
                && ["items", "enum", "anyOf", "oneOf", "$ref", "$schema"].iter().any(|key| node.get(key).is_some())
        }
    };
    let core = shape.core();
    is_schema && !core.takes_any_key() && node.entries().any(|entry| !core.declares(entry.key.text()))
}

/// Whether the text shows where values go and gives none: `{"name": <string>, "tags": [...]}`.
pub(super) fn is_template(text: &str, is_xml: bool) -> bool {
    let mut has_placeholder = false;
    for line in text.lines() {
        let line = line.split(if is_xml { "<!--" } else { " // " }).next().unwrap_or_default();
        for after_key in line.split(if is_xml { '>' } else { ':' }).skip(1) {
            let value = after_key.trim_start_matches([' ', '[']);
            let value = value.split(if is_xml { &['<'][..] } else { &[',', '}', ']', ';'] }).next().unwrap_or_default();
            let first =
                value.trim().trim_matches(['"', '\'']).split(['|', '[', '?', '(']).next().unwrap_or_default().trim();
            if is_placeholder(first) || first.starts_with('<') || first == "date" {
                has_placeholder = true;
            } else if !(first.is_empty() || first.starts_with('{') || value.contains('|') || first.starts_with("YYYY"))
            {
                return false;
            }
        }
    }
    has_placeholder
}
