//! A schema as JSON Schema.

use std::ops::Bound;

use serde_json::Value;

use super::{Form, Literal, Object, Part, Presence, Schema};
use crate::draft::{self, Draft};
use crate::shape::{Format, Limits, Number, Pattern};

/// Whom a JSON Schema is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Audience {
    /// Gets every keyword that makes the schema exact.
    Validator,
    /// Gets only widely supported keywords, with every property required and the optional ones
    /// nullable. What is left out is said in the description.
    Provider,
    /// Gets the same, and the marks that [`crate::provider::Schema::marked`] describes.
    Grammar,
}

/// The keywords of one schema. They are not a `Value`, which would sort them: a model writes the
/// properties in the order in which the schema has them.
#[derive(PartialEq)]
struct Keywords(Draft);

impl Keywords {
    fn new() -> Self {
        Self(draft::Form::Object(Vec::new()).into())
    }

    fn typed(name: impl Into<Value>) -> Self {
        Self::new().with("type", Some(name))
    }

    /// Adds a keyword, if it has a value.
    fn with(self, keyword: &str, value: Option<impl Into<Value>>) -> Self {
        self.with_draft(keyword, value.map(|value| value.into().into()))
    }

    fn with_draft(mut self, keyword: &str, value: Option<Draft>) -> Self {
        value.and_then(|value| self.0.set(&[keyword.to_owned().into()], value));
        self
    }

    fn with_list(self, keyword: &str, values: impl IntoIterator<Item = Draft>) -> Self {
        let values = Vec::from_iter(values);
        self.with_draft(keyword, (!values.is_empty()).then(|| draft::Form::List(values).into()))
    }

    fn by_name<'a>(schemas: impl Iterator<Item = (&'a str, Self)>) -> Draft {
        schemas.fold(Self::new(), |all, (name, schema)| all.with_draft(name, Some(schema.0))).0
    }
}

impl Schema {
    /// Draft 2020-12, exact.
    pub(crate) fn to_json(&self, title: &str) -> Draft {
        let head = Keywords::new().with("$schema", Some("https://json-schema.org/draft/2020-12/schema"));
        let entries =
            [head.with("title", Some(title)).0.entries(), self.render(Audience::Validator).entries()].concat();
        draft::Form::Object(entries).into()
    }

    pub(super) fn render(&self, audience: Audience) -> Draft {
        let writer = Writer { schema: self, audience };
        let definitions = self.definitions.iter().map(|(name, part)| (&**name, writer.part(part)));
        let definitions = (!self.definitions.is_empty()).then(|| Keywords::by_name(definitions));
        writer.part(self.resolved_root()).with_draft("$defs", definitions).0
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
        } else {
            out = out.with_list(
                "examples",
                part.examples.iter().filter_map(|example| example.parse::<Value>().ok()).map(Draft::from),
            );
        }
        lines.retain(|line| !line.is_empty());
        if !lines.is_empty() && self.audience != Audience::Validator && out.0.entry("$ref").is_some() {
            // OpenAI allows no keyword beside a reference.
            out = Keywords::new().with_list("anyOf", [out.0]);
        }
        out.with("description", (!lines.is_empty()).then(|| lines.join("\n")))
    }

    fn form(&self, part: &Part) -> Keywords {
        let (exact, limits) = (self.audience == Audience::Validator, &part.limits);
        match &part.form {
            Form::Any => Keywords::new(),
            Form::Null => Keywords::typed("null"),
            Form::Bool => Keywords::typed("boolean"),
            Form::Integer(min, max) => {
                // The far ends of the wide types cost tokens and tell a model nothing.
                let is_narrow = *max <= u16::MAX.into();
                let min = i64::try_from(*min).ok().filter(|&min| exact || is_narrow || min == 0);
                let max = u64::try_from(*max).ok().filter(|_| exact || is_narrow);
                // Some servers read only one keyword for each end, so the field's own limit replaces the type's.
                let out = Keywords::typed("integer")
                    .with("minimum", min.filter(|_| limits.lower == Bound::Unbounded))
                    .with("maximum", max.filter(|_| limits.upper == Bound::Unbounded));
                with_range(out, limits)
            }
            Form::Number => with_range(Keywords::typed("number"), limits),
            Form::Text(format) => self.text(format, part),
            Form::Choice(literals) => Keywords::typed("string")
                .with("enum", Some(Value::from_iter(literals.iter().map(|literal| literal.name)))),
            Form::List { item, unique } => Keywords::typed("array")
                .with_draft("items", Some(self.part(item).0))
                .with("minItems", limits.min_len)
                .with("maxItems", limits.max_len)
                .with("uniqueItems", (exact && *unique).then_some(true)),
            Form::Tuple { items, required } => Keywords::typed("array")
                .with_list("prefixItems", items.iter().map(|item| self.part(item).0))
                .with("minItems", Some(*required))
                .with("maxItems", Some(items.len())),
            Form::Object(object) => self.object(object, limits),
            Form::Nullable(inner) if self.audience == Audience::Grammar && part.presence.is_some() => Keywords::new()
                .with_list("anyOf", [self.part(inner).0, Keywords::typed("null").0])
                .with("x-required", Some(part.presence == Some(Presence::Required))),
            Form::Nullable(inner) => {
                let inner = self.part(inner).0;
                match inner.entries() {
                    // Servers differ on which type any other keyword would then apply to.
                    [(keyword, Draft { form: draft::Form::Text(name), .. })] if keyword == "type" && name != "null" => {
                        Keywords::typed([&**name, "null"])
                    }
                    _ => Keywords::new().with_list("anyOf", [inner, Keywords::typed("null").0]),
                }
            }
            Form::AnyOf(parts) if parts.is_empty() => Keywords::new().with_draft("not", Some(Keywords::new().0)),
            Form::AnyOf(parts) => Keywords::new().with_list("anyOf", parts.iter().map(|part| self.part(part).0)),
            Form::Ref(index) => {
                Keywords::new().with("$ref", Some(format!("#/$defs/{}", self.schema.definitions[*index].0)))
            }
        }
    }

    fn text(&self, format: &Format, part: &Part) -> Keywords {
        let (exact, limits) = (self.audience == Audience::Validator, &part.limits);
        let own =
            limits.pattern.and_then(|pattern| if exact { Some(pattern().source.into()) } else { portable(pattern()) });
        Keywords::typed("string")
            .with("x-grounded", (self.audience == Audience::Grammar && part.is_grounded).then_some(true))
            .with("format", format.keyword.filter(|&keyword| exact || is_portable_format(keyword)))
            .with("minLength", limits.min_len.or(format.chars))
            .with("maxLength", limits.max_len.or(format.chars))
            .with("pattern", own.or(format.pattern.map(str::to_owned)))
    }

    fn object(&self, object: &Object, limits: &Limits) -> Keywords {
        let exact = self.audience == Audience::Validator;
        let mut out = Keywords::typed("object");
        if object.entries.is_none() || !object.properties.is_empty() {
            let properties = object.properties.iter().map(|property| {
                (&*property.name, if exact { self.part(&property.part) } else { self.part(&property.offered()) })
            });
            let required = object.properties.iter().filter(|property| property.required || !exact);
            out = out
                .with_draft("properties", Some(Keywords::by_name(properties)))
                .with("required", Some(Value::from_iter(required.map(|property| &*property.name))));
        }
        let Some((key, value)) = object.entries.as_deref() else {
            return out.with("additionalProperties", Some(exact && object.allow_unknown));
        };
        out.with_draft("additionalProperties", Some(self.part(value).0))
            .with_draft("propertyNames", self.key(key).filter(|_| object.properties.is_empty()).map(|key| key.0))
            .with("minProperties", limits.min_len)
            .with("maxProperties", limits.max_len)
    }

    /// What a map's keys must be. They are strings in JSON, whatever they are in Rust.
    fn key(&self, key: &Part) -> Option<Keywords> {
        match key.form {
            Form::Integer(0, _) => Some(Keywords::new().with("pattern", Some("^(0|[1-9][0-9]*)$"))),
            Form::Integer(..) => Some(Keywords::new().with("pattern", Some("^(0|-?[1-9][0-9]*)$"))),
            Form::Bool => Some(Keywords::new().with("enum", Some(["true", "false"]))),
            _ => Some(self.part(key)).filter(|schema| *schema != Keywords::typed("string")),
        }
    }
}

fn with_range(out: Keywords, limits: &Limits) -> Keywords {
    let ends = [(limits.lower, "minimum", "exclusiveMinimum"), (limits.upper, "maximum", "exclusiveMaximum")];
    ends.into_iter().fold(out, |out, (bound, inclusive, exclusive)| {
        let (keyword, number) = match bound {
            Bound::Included(number) => (inclusive, number),
            Bound::Excluded(number) => (exclusive, number),
            Bound::Unbounded => return out,
        };
        let whole = if let Number::Integer(integer) = number { serde_json::Number::from_i128(integer) } else { None };
        out.with(keyword, whole.or_else(|| serde_json::Number::from_f64(number.as_f64())))
    })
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
