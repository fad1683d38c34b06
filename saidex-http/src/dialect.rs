//! Fitting a JSON Schema to what one provider takes.

use serde::{Serialize, Serializer};
use serde_json::{Map, Value};

type Keywords = Map<String, Value>;

/// Calls `visit` on the schema and on each one inside it. A property that is named like a keyword is not one.
pub fn each_schema(schema: &mut Value, visit: &mut dyn FnMut(&mut Keywords)) {
    let Some(keywords) = schema.as_object_mut() else { return };
    visit(keywords);
    for (keyword, value) in keywords {
        match (&**keyword, value) {
            ("properties" | "$defs", Value::Object(schemas)) => {
                schemas.values_mut().for_each(|inner| each_schema(inner, visit))
            }
            ("anyOf" | "prefixItems", Value::Array(schemas)) => {
                schemas.iter_mut().for_each(|inner| each_schema(inner, visit))
            }
            ("items" | "additionalProperties", inner) => each_schema(inner, visit),
            _ => {}
        }
    }
}

/// Says in the description what the provider does not take as keywords. They are still checked here.
pub fn move_to_description(keywords: &mut Keywords, is_refused: impl Fn(&str, &Value) -> bool) {
    let moved: Vec<_> = keywords
        .iter()
        .filter(|(keyword, value)| is_refused(keyword, value))
        .map(|(keyword, value)| format!("{keyword}: {value}"))
        .collect();
    if !moved.is_empty() {
        keywords.retain(|keyword, value| !is_refused(keyword, value));
        let description = keywords.get("description").and_then(Value::as_str).unwrap_or_default();
        keywords.insert("description".into(), format!("{description} ({})", moved.join(", ")).trim_start().into());
    }
}

/// Whether a definition refers to itself, through any others.
pub fn is_recursive(schema: &Value) -> bool {
    let mut open: Vec<(String, String)> = schema["$defs"]
        .as_object()
        .into_iter()
        .flatten()
        .map(|(name, body)| (format!("\"#/$defs/{name}\""), body.to_string()))
        .collect();
    // Those that refer to no open one fall away. What is left is a cycle, or leads into one.
    while let Some(leaf) = open.iter().position(|(_, body)| !open.iter().any(|(reference, _)| body.contains(reference)))
    {
        open.swap_remove(leaf);
    }
    !open.is_empty()
}

/// Writes a schema with each object's properties in the order of its `required` list, which has them all.
///
/// A model writes its values in that order, and a `Value` sorts its keys.
#[derive(Debug)]
pub struct InFieldOrder<'a>(pub &'a Value);

impl Serialize for InFieldOrder<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        #[derive(Serialize)]
        #[serde(untagged)]
        enum Inner<'a> {
            Other(InFieldOrder<'a>),
            Properties(#[serde(serialize_with = "as_map")] Vec<(&'a str, InFieldOrder<'a>)>),
        }
        fn as_map<S: Serializer>(entries: &[(&str, InFieldOrder<'_>)], serializer: S) -> Result<S::Ok, S::Error> {
            serializer.collect_map(entries.iter().map(|(name, schema)| (name, schema)))
        }
        match self.0 {
            Value::Array(items) => serializer.collect_seq(items.iter().map(InFieldOrder)),
            Value::Object(keywords) => serializer.collect_map(keywords.iter().map(|(keyword, value)| {
                let inner = match self.0["required"].as_array().filter(|_| keyword == "properties") {
                    Some(names) => Inner::Properties(
                        names.iter().filter_map(Value::as_str).map(|name| (name, InFieldOrder(&value[name]))).collect(),
                    ),
                    None => Inner::Other(InFieldOrder(value)),
                };
                (keyword, inner)
            })),
            other => other.serialize(serializer),
        }
    }
}
