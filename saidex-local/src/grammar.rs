//! A schema as a grammar. Its layout is fixed, so that as many tokens as can be are forced.

use std::fmt::Write;

use llguidance::api::TopLevelGrammar;
use saidex_core::Context;
use serde_json::{Value, json};

use crate::quotation;

const SOURCE: &str = "SOURCE";

pub(crate) fn of(schema: &Value, context: &Context) -> TopLevelGrammar {
    let mut writer = Writer { root: schema, context, rules: String::new(), count: 0, quotes_source: false };
    let start = writer.rule(schema);
    let source = if writer.quotes_source { quotation::terminal(SOURCE, context.sources()) } else { String::new() };
    TopLevelGrammar::from_lark(format!("start: {start}\n{}{source}", writer.rules))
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
                Some(SOURCE.into())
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

#[cfg(test)]
mod tests {
    use futures_util::FutureExt;
    use llguidance::toktrie::ApproximateTokEnv;
    use llguidance::{Matcher, ParserFactory};
    use saidex_core::Extract;
    use saidex_core::testing::Scripted;

    use super::*;

    const RECEIPT: &str = "KEDAI \"MAJU\" C:\\\n12 Jalan Bunga,\r\n  Ipoh\nPerak 東京都\n25/03/2018";

    fn allows(document: &str, schema: &Value, reply: &Value) -> bool {
        let model = Scripted::new(["1"]);
        u8::extract(&model, document).now_or_never();
        let parsers = ParserFactory::new_simple(&ApproximateTokEnv::single_byte_env()).unwrap();
        let mut matcher = Matcher::new(parsers.create_parser(of(schema, &model.requests()[0].context)));
        assert_eq!(matcher.get_error(), None);
        let bytes: Vec<u32> = reply.to_string().bytes().map(u32::from).collect();
        matcher.consume_tokens(&bytes).is_ok() && matcher.is_accepting().unwrap()
    }

    #[test]
    fn a_text_that_starts_as_a_quotation_is_held_to_the_source() {
        let allows = |text: &str| allows(RECEIPT, &json!({"type": "string", "x-grounded": true}), &text.into());
        for text in ["KEDAI \"MAJU\" C:\\", "12 Jalan Bunga, Ipoh Perak", "12 Jalan Bunga, Ipoh, Perak", "京都"] {
            assert!(allows(text), "{text}");
        }
        for text in ["12 Jalan Bunga, Perak", "12 Jal", "Ipoh ", "Ipoh-Perak", ""] {
            assert!(!allows(text), "{text}");
        }
    }

    #[test]
    fn an_invented_text_is_left_for_grounding_to_reject() {
        for (document, text) in [(RECEIPT, "123 Main Street"), (RECEIPT, "N/A"), ("?!", "a b")] {
            assert!(allows(document, &json!({"type": "string", "x-grounded": true}), &text.into()), "{text}");
        }
    }

    #[test]
    fn a_grounded_date_is_one_of_the_document_s() {
        let schema = json!({"type": "string", "format": "date", "x-grounded": true});
        assert_eq!(["2018-03-25", "2018-03-26"].map(|date| allows(RECEIPT, &schema, &date.into())), [true, false]);
        assert!(allows("No date.", &schema, &"2018-03-26".into()));
    }
}
