//! The JSON Schema that Claude's structured output takes, through whichever service.

use saidex_core::provider::{Cause, Schema};
use saidex_core::{Error, ErrorKind};
use serde_json::Value;

use crate::{each_schema, is_recursive, move_to_description};

const MAX_UNIONS: usize = 16;

const REFUSED: &[&str] =
    &["minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "minLength", "maxLength", "maxItems"];

/// The schema, with the bounds that Claude lacks in its descriptions.
///
/// # Errors
///
/// What cannot be expressed is an error before any call, on which `Strategy::Auto` steps down to a
/// tool that is not strict. A map, above all, would be accepted and always come back empty.
pub fn claude_schema(schema: &Schema) -> Result<Value, Error> {
    let mut json: Value = schema.json.get().parse().unwrap_or_default();
    let (mut unions, mut obstacle) = (0, is_recursive(&json).then_some("recursion"));
    each_schema(&mut json, &mut |keywords| {
        let alternatives = keywords.get("anyOf").or(keywords.get("type")).and_then(Value::as_array);
        unions += usize::from(alternatives.is_some_and(|alternatives| alternatives.len() > 1));
        if keywords.get("additionalProperties").is_some_and(Value::is_object) || keywords.contains_key("prefixItems") {
            obstacle = Some("a map or a tuple");
        } else if !["type", "anyOf", "$ref"].iter().any(|keyword| keywords.contains_key(*keyword)) {
            obstacle = Some("a value of any type");
        }
        move_to_description(keywords, |keyword, value| match keyword {
            "minItems" => value.as_u64() > Some(1),
            // How large a count may be is not documented.
            "pattern" => value.as_str().is_some_and(|pattern| pattern.contains('{')),
            _ => REFUSED.contains(&keyword),
        });
    });
    match obstacle.or((unions > MAX_UNIONS).then_some("more than 16 optional fields and unions")) {
        Some(obstacle) => {
            Err(Error::new(ErrorKind::Unsupported, format!("Anthropic's structured output cannot express {obstacle}"))
                .with_cause(Cause::Schema))
        }
        None => Ok(json),
    }
}
