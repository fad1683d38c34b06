//! A schema as JSON Schema.

use std::ops::Bound;

use serde_json::{Map, Value, json};

use super::{Form, Literal, Object, Part, Schema};
use crate::shape::{Format, Number, Pattern};

/// Whom a JSON Schema is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Audience {
    /// Gets every keyword that makes the schema exact.
    Validator,
    /// Gets only widely supported keywords, with every property required and the optional ones
    /// nullable. What is left out is said in the description.
    Provider,
    /// Gets the same, and `"x-grounded": true` on each text that must be in the source.
    Grammar,
}

type Keywords = Map<String, Value>;

impl Schema {
    /// Draft 2020-12, exact.
    pub(crate) fn to_json(&self, title: &str) -> Value {
        let mut keywords = keywords(json!({"$schema": "https://json-schema.org/draft/2020-12/schema", "title": title}));
        keywords.extend(self.render(Audience::Validator));
        keywords.into()
    }

    pub(super) fn render(&self, audience: Audience) -> Keywords {
        let writer = Writer { schema: self, audience };
        let mut root = writer.part(self.resolved_root());
        if !self.definitions.is_empty() {
            let definitions =
                self.definitions.iter().map(|(name, part)| (name.clone(), Value::from(writer.part(part))));
            root.insert("$defs".into(), definitions.collect());
        }
        root
    }
}

struct Writer<'a> {
    schema: &'a Schema,
    audience: Audience,
}

impl Writer<'_> {
    fn part(&self, part: &Part) -> Keywords {
        let mut out = self.form(part);
        let mut lines = vec![part.description.clone()];
        if let Form::Choice(literals) = &part.form {
            let described = literals.iter().filter(|literal| !literal.description.is_empty());
            lines.extend(described.map(|Literal { name, description }| format!("{name}: {description}")));
        }
        if self.audience != Audience::Validator {
            lines.extend(unenforced_notes(part));
        } else if !part.examples.is_empty() {
            let examples = part.examples.iter().filter_map(|example| serde_json::from_str::<Value>(example).ok());
            out.insert("examples".into(), examples.collect());
        }
        lines.retain(|line| !line.is_empty());
        if !lines.is_empty() {
            if self.audience != Audience::Validator && out.contains_key("$ref") {
                // OpenAI allows no keyword beside a reference.
                out = keywords(json!({"anyOf": [out]}));
            }
            out.insert("description".into(), lines.join("\n").into());
        }
        out
    }

    fn form(&self, part: &Part) -> Keywords {
        let exact = self.audience == Audience::Validator;
        match &part.form {
            Form::Any => Keywords::new(),
            Form::Null => typed("null"),
            Form::Bool => typed("boolean"),
            Form::Integer(min, max) => {
                let mut out = typed("integer");
                // The far ends of the wide types cost tokens and tell a model nothing.
                let is_narrow = *max <= u16::MAX.into();
                put(&mut out, "minimum", i64::try_from(*min).ok().filter(|&min| exact || is_narrow || min == 0));
                put(&mut out, "maximum", u64::try_from(*max).ok().filter(|_| exact || is_narrow));
                with_range(out, part)
            }
            Form::Number => with_range(typed("number"), part),
            Form::Text(format) => self.text(format, part),
            Form::Choice(literals) => {
                let names: Vec<_> = literals.iter().map(|literal| literal.name).collect();
                keywords(json!({"type": "string", "enum": names}))
            }
            Form::List { item, unique } => {
                let mut out = keywords(json!({"type": "array", "items": self.part(item)}));
                put(&mut out, "minItems", part.limits.min_len);
                put(&mut out, "maxItems", part.limits.max_len);
                put(&mut out, "uniqueItems", (exact && *unique).then_some(true));
                out
            }
            Form::Tuple { items, required } => {
                let mut out = typed("array");
                let parts: Vec<_> = items.iter().map(|item| self.part(item)).collect();
                put(&mut out, "prefixItems", (!parts.is_empty()).then_some(parts));
                out.extend(keywords(json!({"minItems": required, "maxItems": items.len()})));
                out
            }
            Form::Object(object) => self.object(object, part),
            Form::Nullable(inner) => {
                let inner = self.part(inner);
                match inner.get("type") {
                    // Servers differ on which type any other keyword would then apply to.
                    Some(name @ Value::String(_)) if inner.len() == 1 && name != "null" => {
                        keywords(json!({"type": [name, "null"]}))
                    }
                    _ => keywords(json!({"anyOf": [inner, typed("null")]})),
                }
            }
            Form::AnyOf(parts) if parts.is_empty() => keywords(json!({"not": {}})),
            Form::AnyOf(parts) => {
                keywords(json!({"anyOf": parts.iter().map(|part| self.part(part)).collect::<Vec<_>>()}))
            }
            Form::Ref(index) => keywords(json!({"$ref": format!("#/$defs/{}", self.schema.definitions[*index].0)})),
        }
    }

    fn text(&self, format: &Format, part: &Part) -> Keywords {
        let exact = self.audience == Audience::Validator;
        let mut out = typed("string");
        put(&mut out, "x-grounded", (self.audience == Audience::Grammar && part.is_grounded).then_some(true));
        put(&mut out, "format", format.keyword.filter(|&keyword| exact || is_portable_format(keyword)));
        put(&mut out, "minLength", part.limits.min_len.or(format.chars));
        put(&mut out, "maxLength", part.limits.max_len.or(format.chars));
        let own = part
            .limits
            .pattern
            .and_then(|pattern| if exact { Some(pattern().source.into()) } else { portable(pattern()) });
        put(&mut out, "pattern", own.or(format.pattern.map(str::to_owned)));
        out
    }

    fn object(&self, object: &Object, part: &Part) -> Keywords {
        let exact = self.audience == Audience::Validator;
        let mut out = typed("object");
        if object.entries.is_none() || !object.properties.is_empty() {
            let properties = object.properties.iter().map(|property| {
                let schema = if exact { self.part(&property.part) } else { self.part(&property.offered()) };
                (&*property.name, Value::from(schema))
            });
            let required = object.properties.iter().filter(|property| property.required || !exact);
            out.insert("properties".into(), properties.collect());
            out.insert("required".into(), required.map(|property| &*property.name).collect());
        }
        let Some((key, value)) = object.entries.as_deref() else {
            out.insert("additionalProperties".into(), (exact && object.allow_unknown).into());
            return out;
        };
        out.insert("additionalProperties".into(), self.part(value).into());
        put(&mut out, "propertyNames", self.key(key).filter(|_| object.properties.is_empty()));
        put(&mut out, "minProperties", part.limits.min_len);
        put(&mut out, "maxProperties", part.limits.max_len);
        out
    }

    /// What a map's keys must be. They are strings in JSON, whatever they are in Rust.
    fn key(&self, key: &Part) -> Option<Keywords> {
        match key.form {
            Form::Integer(0, _) => Some(keywords(json!({"pattern": "^(0|[1-9][0-9]*)$"}))),
            Form::Integer(..) => Some(keywords(json!({"pattern": "^(0|-?[1-9][0-9]*)$"}))),
            Form::Bool => Some(keywords(json!({"enum": ["true", "false"]}))),
            _ => Some(self.part(key)).filter(|schema| *schema != typed("string")),
        }
    }
}

fn with_range(mut out: Keywords, part: &Part) -> Keywords {
    let ends = [(part.limits.lower, "minimum", "exclusiveMinimum"), (part.limits.upper, "maximum", "exclusiveMaximum")];
    for (bound, inclusive, exclusive) in ends {
        let (keyword, number) = match bound {
            Bound::Included(number) => (inclusive, number),
            Bound::Excluded(number) => (exclusive, number),
            Bound::Unbounded => continue,
        };
        let whole = if let Number::Integer(integer) = number { serde_json::Number::from_i128(integer) } else { None };
        // Some servers read only one keyword for each end.
        out.shift_remove(inclusive);
        put(&mut out, keyword, whole.or_else(|| serde_json::Number::from_f64(number.as_f64())));
    }
    out
}

/// What a provider's schema cannot say in keywords.
fn unenforced_notes(part: &Part) -> Vec<String> {
    let mut notes = Vec::new();
    if let Form::Text(format) = part.form
        && !format.keyword.is_some_and(is_portable_format)
    {
        notes.extend(format.layout.map(|layout| format!("A {} ({layout})", format.name)));
    }
    let pattern = part.limits.pattern.map(|pattern| pattern()).filter(|pattern| portable(pattern).is_none());
    notes.extend(pattern.map(|pattern| format!("Matches {}", pattern.source)));
    if !part.examples.is_empty() {
        notes.push(format!("E.g. {}", part.examples.join(", ")));
    }
    notes
}

fn is_portable_format(keyword: &str) -> bool {
    matches!(keyword, "date" | "date-time" | "duration" | "uuid")
}

/// The pattern as servers that make a grammar of it can take it. llama.cpp needs it anchored,
/// drops the whole grammar on an escape that it does not know, and lets `.` match the closing quote.
fn portable(pattern: &Pattern) -> Option<String> {
    const UNPORTABLE: &[&str] = &["(?", "[^", "[[", "&&", "--", "$|", "|^", "\"", "\\", ".", "*?", "+?"];
    let written = pattern.with_ascii_classes();
    let unescaped = ".()[]{}|*+?$^".chars().fold(written.clone(), |text, c| text.replace(&format!("\\{c}"), "_"));
    let is_anchored = unescaped.starts_with('^') && unescaped.ends_with('$');
    (is_anchored && !UNPORTABLE.iter().any(|syntax| unescaped.contains(syntax))).then_some(written)
}

fn typed(name: &str) -> Keywords {
    keywords(json!({"type": name}))
}

fn keywords(object: Value) -> Keywords {
    if let Value::Object(keywords) = object { keywords } else { Keywords::new() }
}

fn put(out: &mut Keywords, keyword: &str, value: Option<impl Into<Value>>) {
    out.extend(value.map(|value| (keyword.to_owned(), value.into())));
}
