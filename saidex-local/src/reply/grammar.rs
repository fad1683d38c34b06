//! A schema as a grammar. Its layout is fixed, so that as many tokens as can be are forced.

use std::fmt::Write;

use llguidance::api::TopLevelGrammar;
use saidex_core::Context;
use serde_json::{Value, json};

use super::dates::PrintedDates;

/// A grounded text. The tab, which JSON allows nowhere in a string, is never written: that the grammar would take
/// one is how a [`Constraint`](super::constraint::Constraint) knows that such a text is open.
const GROUNDED_TEXT: &str = r#"/"([^"\\\x00-\x1F]|\\["\\nrt])+["\t]/"#;

/// These bytes are never written either. The grammar takes one in place of the null of a grounded value, and the two say
/// whether the type needs that value.
pub(super) const REQUIRED: u8 = 1;
pub(super) const OPTIONAL: u8 = 2;

/// With the grammar come the dates that it lets a model copy.
pub(super) fn of(schema: &Value, context: &Context) -> (TopLevelGrammar, PrintedDates) {
    let mut writer = Writer { root: schema, context, rules: String::new(), count: 0, dates: None };
    let start = writer.rule(schema);
    (TopLevelGrammar::from_lark(format!("start: {start}\n{}", writer.rules)), writer.dates.unwrap_or_default())
}

struct Writer<'a> {
    root: &'a Value,
    context: &'a Context,
    rules: String,
    count: usize,
    /// They are looked for only if the schema has a grounded date.
    dates: Option<PrintedDates>,
}

impl Writer<'_> {
    /// Writes a rule for the schema, and returns its name.
    fn rule(&mut self, schema: &Value) -> String {
        let body = self.grounded(schema).unwrap_or_else(|| {
            let mut plain = schema.clone();
            if let Some(definitions) = self.root.get("$defs") {
                plain["$defs"] = definitions.clone();
            }
            plain["x-guidance"] =
                json!({"item_separator": ", ", "key_separator": ": ", "whitespace_flexible": false, "lenient": true});
            format!("%json {plain}")
        });
        self.count += 1;
        let _ = writeln!(self.rules, "r{}: {body}", self.count);
        format!("r{}", self.count)
    }

    /// The body of a rule for a schema that has grounded texts. llguidance's own JSON does for any other.
    fn grounded(&mut self, schema: &Value) -> Option<String> {
        if !has_grounded(schema) {
            return None;
        }
        if let Some(alternatives) = schema["anyOf"].as_array() {
            let is_scalar = matches!(alternatives.first()?["type"].as_str(), Some("string" | "number" | "integer"))
                && alternatives[0].get("enum").is_none();
            let required = schema["x-required"].as_bool().filter(|_| is_scalar);
            let mark = required.map(|required| format!("/\\x{:02x}/", if required { REQUIRED } else { OPTIONAL }));
            let rules = alternatives.iter().map(|alternative| self.rule(alternative));
            return Some(rules.chain(mark).collect::<Vec<_>>().join(" | "));
        }
        match schema["type"].as_str()? {
            "object" if schema["additionalProperties"] == false => {
                let members = schema["properties"].as_object()?.iter().map(|(key, value)| {
                    // The lexer is greedy: if the colon were part of the key, this variant would shut out any other.
                    format!("{} \": \" {}", Value::from(Value::from(&**key).to_string()), self.rule(value))
                });
                Some(format!("\"{{\" {} \"}}\"", members.collect::<Vec<_>>().join(" \", \" ")))
            }
            "array" if schema["maxItems"] != 0 => {
                let item = self.rule(schema.get("items")?);
                let (least, most) = (schema["minItems"].as_u64().unwrap_or(0), schema["maxItems"].as_u64());
                let more = match (least.saturating_sub(1), most.map(|most| most - 1)) {
                    (_, Some(0)) => String::new(),
                    (least, Some(most)) => format!("(\", \" {item}){{{least},{most}}}"),
                    (least, None) => format!("(\", \" {item}){{{least},}}"),
                };
                Some(format!("\"[\" ({item} {more}){} \"]\"", if least == 0 { "?" } else { "" }))
            }
            "string" if schema["format"] == "date" => {
                Some(self.dates.get_or_insert_with(|| PrintedDates::of(self.context)).rule())
            }
            // A text with a layout of its own need not be in the source as it is.
            "string"
                if schema.get("format").or(schema.get("pattern")).is_none()
                    && self.context.sources().iter().any(|source| !source.text().trim().is_empty()) =>
            {
                Some(GROUNDED_TEXT.into())
            }
            _ => None,
        }
    }
}

/// References are not followed: a type that is defined once may be used where it is not grounded.
fn has_grounded(schema: &Value) -> bool {
    let properties = schema["properties"].as_object().into_iter().flat_map(|properties| properties.values());
    schema["x-grounded"] == true
        || schema["x-required"].is_boolean()
        || properties
            .chain(schema["anyOf"].as_array().into_iter().flatten())
            .chain(schema.get("items"))
            .any(has_grounded)
}
