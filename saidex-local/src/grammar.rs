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

    fn allows(document: &str, schema: &Value, reply: impl ToString) -> bool {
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
        let allows = |text: &str| allows(RECEIPT, &json!({"type": "string", "x-grounded": true}), json!(text));
        for text in ["KEDAI \"MAJU\" C:\\", "12 Jalan Bunga, Ipoh Perak", "12 Jalan Bunga, Ipoh, Perak", "京都"] {
            assert!(allows(text), "{text}");
        }
        for text in ["12 Jalan Bunga, Perak", "12 Jalan Bung", "Ipoh Perak ", ""] {
            assert!(!allows(text), "{text}");
        }
    }

    #[test]
    fn an_invented_text_is_left_for_grounding_to_reject() {
        for (document, text) in [(RECEIPT, "12 Main Street"), (RECEIPT, "N/A"), (RECEIPT, "2018-03-25"), ("?!", "a b")]
        {
            assert!(allows(document, &json!({"type": "string", "x-grounded": true}), json!(text)), "{text}");
        }
    }

    #[test]
    fn a_variant_with_a_quotation_leaves_the_others_open() {
        let variant = |mut properties: Value, tag: &str| {
            properties["kind"] = json!({"type": "string", "enum": [tag]});
            let keys: Value = properties.as_object().unwrap().keys().cloned().collect();
            json!({"type": "object", "properties": properties, "required": keys, "additionalProperties": false})
        };
        let quoting = variant(json!({"kind": null, "why": {"type": "string", "x-grounded": true}}), "bad");
        let schema = json!({"anyOf": [variant(json!({}), "good"), quoting, variant(json!({"kind": null, "why": {"type": "string"}}), "odd")]});
        for reply in
            [r#"{"kind": "good"}"#, r#"{"kind": "bad", "why": "Ipoh"}"#, r#"{"kind": "odd", "why": "12 Jalan Baru"}"#]
        {
            assert!(allows(RECEIPT, &schema, reply), "{reply}");
        }
        assert!(!allows(RECEIPT, &schema, r#"{"kind": "bad", "why": "12 Jalan Baru"}"#));
    }

    #[test]
    fn a_list_of_quotations_keeps_to_its_length() {
        for (least, most) in [(0, 0), (0, 1), (1, 1), (0, 2), (2, 2)] {
            let item = json!({"type": "string", "x-grounded": true});
            let schema = json!({"type": "array", "items": item, "minItems": least, "maxItems": most});
            for len in 0..4 {
                let reply = format!("[{}]", vec!["\"Ipoh\""; len].join(", "));
                assert_eq!(allows(RECEIPT, &schema, reply), (least..=most).contains(&len), "{schema} {len}");
            }
        }
    }

    #[test]
    fn a_grounded_date_is_one_of_the_document_s() {
        let schema = json!({"type": "string", "format": "date", "x-grounded": true});
        assert_eq!(["2018-03-25", "2018-03-26"].map(|date| allows(RECEIPT, &schema, json!(date))), [true, false]);
        assert!(allows("Born 12 May 1875, noted 3 June 2020.", &schema, json!("1875-05-12")));
        assert!(allows("No date.", &schema, json!("2018-03-26")));
    }
}
