//! A schema as a grammar. Its layout is fixed, so that as many tokens as can be are forced.

use std::fmt::Write;

use llguidance::api::TopLevelGrammar;
use saidex_core::Context;
use serde_json::{Value, json};

/// A source as it would stand in a JSON string, on one line.
pub(crate) fn flattened(text: &str) -> String {
    let quoted = Value::from(text.split_whitespace().collect::<Vec<_>>().join(" ")).to_string();
    quoted[1..quoted.len() - 1].to_owned()
}

pub(crate) fn of(schema: &Value, context: &Context) -> TopLevelGrammar {
    let mut writer = Writer { root: schema, context, rules: String::new(), count: 0, quotes_source: false };
    let start = writer.rule(schema);
    let mut lark = format!("start: {start}\n{}", writer.rules);
    if writer.quotes_source {
        let texts: Vec<_> = context
            .sources()
            .iter()
            .flat_map(|source| [Some(source.text().to_owned()), with_commas(source.text())])
            .flatten()
            .map(|text| format!("%regex {}", json!({"substring_chunks": chunks(&text)})))
            .collect();
        let _ = writeln!(lark, "SOURCE: \"\\\"\" (({}) & /[^ ](.*[^ ])?/) \"\\\"\"", texts.join(" | "));
    }
    TopLevelGrammar::from_lark(lark)
}

/// A model joins lines, as of an address, with commas, and would stop at the first if it could not.
fn with_commas(text: &str) -> Option<String> {
    let lines: Vec<_> =
        text.lines().map(|line| line.trim().trim_end_matches(',')).filter(|line| !line.is_empty()).collect();
    (lines.len() > 1).then(|| lines.join(", "))
}

/// The pieces that a quotation may start and end between: words, numbers and single marks.
fn chunks(text: &str) -> Vec<String> {
    let mut chunks: Vec<String> = Vec::new();
    let mut is_in_word = false;
    for c in text.split_whitespace().flat_map(|word| word.chars().chain([' '])) {
        // Scripts from Thai on mostly have no spaces.
        let is_letter = c.is_alphanumeric() && c < '\u{E00}';
        match chunks.last_mut().filter(|_| is_in_word && is_letter) {
            Some(word) => word.push(c),
            None => chunks.push(if c == ' ' { " ".into() } else { flattened(c.encode_utf8(&mut [0; 4])) }),
        }
        is_in_word = is_letter;
    }
    chunks
}

struct Writer<'a> {
    root: &'a Value,
    context: &'a Context,
    rules: String,
    count: usize,
    quotes_source: bool,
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
            return Some(alternatives.iter().map(|alternative| self.rule(alternative)).collect::<Vec<_>>().join(" | "));
        }
        match schema["type"].as_str()? {
            "object" if schema["additionalProperties"] == false => {
                let members = schema["properties"].as_object()?.iter().map(|(key, value)| {
                    format!("{} {}", Value::from(format!("{}: ", Value::from(&**key))), self.rule(value))
                });
                Some(format!("\"{{\" {} \"}}\"", members.collect::<Vec<_>>().join(" \", \" ")))
            }
            "array" if schema["maxItems"] != 0 => {
                let item = self.rule(schema.get("items")?);
                let (least, most) = (schema["minItems"].as_u64().unwrap_or(0), schema["maxItems"].as_u64());
                let more = format!(
                    "(\", \" {item}){{{},{}}}",
                    least.saturating_sub(1),
                    most.map(|most| (most - 1).to_string()).unwrap_or_default()
                );
                Some(format!("\"[\" ({item} {more}){} \"]\"", if least == 0 { "?" } else { "" }))
            }
            "string" if schema["format"] == "date" => {
                let dates: Vec<_> =
                    self.context.dates().iter().map(|date| Value::from(format!("\"{date}\"")).to_string()).collect();
                (!dates.is_empty()).then(|| dates.join(" | "))
            }
            // A text with a layout of its own need not be in the source as it is.
            "string"
                if schema.get("format").or(schema.get("pattern")).is_none()
                    && self.context.sources().iter().any(|source| !source.text().trim().is_empty()) =>
            {
                self.quotes_source = true;
                Some("SOURCE".into())
            }
            _ => None,
        }
    }
}

/// References are not followed: a type that is defined once may be used where it is not grounded.
fn has_grounded(schema: &Value) -> bool {
    let properties = schema["properties"].as_object().into_iter().flat_map(|properties| properties.values());
    schema["x-grounded"] == true
        || properties
            .chain(schema["anyOf"].as_array().into_iter().flatten())
            .chain(schema.get("items"))
            .any(has_grounded)
}
