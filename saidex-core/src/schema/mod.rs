//! One typed schema drawn from a shape, and its renderings for validators, providers and prompts.

mod absence;
mod compact;
mod json;
mod lower;
mod order;
mod patch;
mod place;
mod strict;
mod xml;

pub(crate) use place::Place;
pub(crate) use xml::{XML_ITEM, write_xml, xml_root};

use std::borrow::Cow;

use crate::shape::{Format, Limits};

/// A type's schema, with flattened fields and tags worked into plain objects.
#[derive(Clone, Debug)]
pub(crate) struct Schema {
    root: Part,
    /// Types that recur or are used more than once.
    definitions: Vec<(String, Part)>,
}

#[derive(Clone, Debug)]
struct Part {
    form: Form,
    description: String,
    examples: &'static [&'static str],
    limits: Limits,
    /// Whether a value that is not in the source is rejected.
    is_grounded: bool,
    /// Whether no value but null can be written without a fact of the source.
    must_be_stated: bool,
    /// Set on such a part where a model is offered null for it.
    presence: Option<Presence>,
}

/// Whether the type needs a value that a model may say is not there.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Presence {
    Required,
    Optional,
}

#[derive(Clone, Debug)]
enum Form {
    Any,
    Null,
    Bool,
    Integer(i128, u128),
    Number,
    Text(&'static Format),
    Choice(Vec<Literal>),
    List { item: Box<Part>, unique: bool },
    Tuple { items: Vec<Part>, required: usize },
    Object(Object),
    Nullable(Box<Part>),
    AnyOf(Vec<Part>),
    Ref(usize),
}

#[derive(Clone, Debug)]
struct Literal {
    name: &'static str,
    description: String,
}

#[derive(Clone, Debug, Default)]
struct Object {
    properties: Vec<Property>,
    /// The keys and values of a map.
    entries: Option<Box<(Part, Part)>>,
    allow_unknown: bool,
}

#[derive(Clone, Debug)]
struct Property {
    name: Cow<'static, str>,
    part: Part,
    required: bool,
}

impl From<Form> for Part {
    fn from(form: Form) -> Self {
        let (description, limits) = (String::new(), Limits::NONE);
        Self { form, description, examples: &[], limits, is_grounded: false, must_be_stated: false, presence: None }
    }
}

impl Schema {
    /// The root, seen through a reference to itself.
    fn resolved_root(&self) -> &Part {
        self.resolved(&self.root)
    }

    fn resolved<'a>(&'a self, part: &'a Part) -> &'a Part {
        if let Form::Ref(index) = part.form { &self.definitions[index].1 } else { part }
    }

    /// Whether the root is one object, which is all that providers take there.
    pub(crate) fn is_object(&self) -> bool {
        matches!(self.resolved_root().form, Form::Object(_))
    }

    pub(crate) fn has_tuple(&self) -> bool {
        self.any(&|part| matches!(part.form, Form::Tuple { .. }))
    }

    fn any(&self, test: &dyn Fn(&Part) -> bool) -> bool {
        self.root.any(test) || self.definitions.iter().any(|(_, part)| part.any(test))
    }

    /// The schema of an object that holds this one under `key`.
    pub(crate) fn wrapped(self, key: &'static str) -> Self {
        Self { root: Form::Object(Object::of(key, self.root)).into(), ..self }
    }
}

impl Object {
    fn of(name: &'static str, part: Part) -> Self {
        Self { properties: vec![Property { name: name.into(), part, required: true }], ..Self::default() }
    }
}

impl Property {
    /// The part as a model is told of it: what may be left out may be null.
    fn offered(&self) -> Part {
        if self.required { self.part.clone() } else { self.part.clone().or_null() }
    }
}

impl Part {
    /// Whether `test` holds for this part or one inside it. References are not followed.
    fn any(&self, test: &dyn Fn(&Self) -> bool) -> bool {
        test(self)
            || match &self.form {
                Form::List { item: inner, .. } | Form::Nullable(inner) => inner.any(test),
                Form::Tuple { items: parts, .. } | Form::AnyOf(parts) => parts.iter().any(|part| part.any(test)),
                Form::Object(object) => {
                    let values = object.entries.iter().map(|entries| &entries.1);
                    object.properties.iter().map(|property| &property.part).chain(values).any(|part| part.any(test))
                }
                _ => false,
            }
    }

    fn takes_null(&self) -> bool {
        matches!(self.form, Form::Nullable(_) | Form::Null | Form::Any)
    }

    /// The part, or null in its place. What describes it stays outside, where a model sees it first.
    fn or_null(mut self) -> Self {
        if self.takes_null() {
            return self;
        }
        let (description, examples) = (std::mem::take(&mut self.description), std::mem::take(&mut self.examples));
        Self { description, examples, must_be_stated: self.must_be_stated, ..Form::Nullable(Box::new(self)).into() }
    }

    /// The limits in words, such as "at least 3 characters".
    fn limit_notes(&self) -> Vec<String> {
        let unit = match &self.form {
            Form::Nullable(inner) => return inner.limit_notes(),
            Form::Text(_) => "character",
            _ => "item",
        };
        let limits = &self.limits;
        let pattern = limits.pattern.map(|pattern| format!("matches {}", pattern().source));
        [limits.length_in_words(unit), limits.range_in_words(), pattern].into_iter().flatten().collect()
    }

    /// All that a prompt says beside the type, on one line.
    fn remark(&self) -> String {
        let mut notes = self.limit_notes();
        if !self.examples.is_empty() {
            notes.push(format!("e.g. {}", self.examples.join(", ")));
        }
        let description = self.description.replace('\n', " ");
        match (description.is_empty(), notes.is_empty()) {
            (_, true) => description,
            (true, false) => notes.join("; "),
            (false, false) => format!("{description} ({})", notes.join("; ")),
        }
    }
}
