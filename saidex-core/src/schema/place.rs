//! Following a value through its schema.

use super::{Form, Literal, Object, Part, Schema};
use crate::draft::{self, Draft};
use crate::issue::Segment;

/// A place in a value, and the form that the value has there.
#[derive(Clone, Copy)]
pub(crate) struct Place<'a> {
    schema: &'a Schema,
    /// None for a leaf, and inside a value of any type.
    form: Option<&'a Form>,
    /// Whether the form is one of a union's.
    pub is_variant: bool,
    pub takes_null: bool,
    /// The variants, if the place is an enum's.
    choices: &'a [Literal],
}

impl Schema {
    pub(crate) fn place_of<'a>(&'a self, value: &Draft) -> Place<'a> {
        Place::new(self, Some(&self.root), value)
    }
}

impl<'a> Place<'a> {
    fn new(schema: &'a Schema, part: Option<&'a Part>, value: &Draft) -> Self {
        let forms = schema.alternatives(Vec::from_iter(part));
        let is_variant = forms.iter().any(|form| matches!(form, Form::AnyOf(_)));
        let takes_null =
            part.is_none() || forms.iter().any(|form| matches!(form, Form::Nullable(_) | Form::Null | Form::Any));
        let choices =
            forms.iter().find_map(|form| if let Form::Choice(literals) = form { Some(&literals[..]) } else { None });
        let form = forms.into_iter().rfind(|form| form.fits(value));
        Self { schema, form, is_variant, takes_null, choices: choices.unwrap_or_default() }
    }

    /// The place of the value that stands one step further in.
    pub fn child(self, segment: &Segment, value: &Draft) -> Self {
        Self::new(self.schema, self.form.and_then(|form| form.child(segment)), value)
    }

    /// Whether both values are the same variant, so that their parts can be compared.
    pub fn is_same_variant(self, other: Self) -> bool {
        self.form.map(std::ptr::from_ref) == other.form.map(std::ptr::from_ref)
    }

    pub fn is_tuple(self) -> bool {
        matches!(self.form, Some(Form::Tuple { .. }))
    }

    /// The fields that the type declares here.
    pub fn fields(self) -> impl Iterator<Item = &'a str> {
        self.object().into_iter().flat_map(|object| &object.properties).map(|property| &*property.name)
    }

    pub fn choices(self) -> impl ExactSizeIterator<Item = &'static str> {
        self.choices.iter().map(|literal| literal.name)
    }

    /// The field that names the variant.
    pub fn tag(self) -> Option<&'a str> {
        let mut properties = self.object().filter(|_| self.is_variant)?.properties.iter();
        properties.find(|property| property.part.only_literal().is_some()).map(|property| &*property.name)
    }

    fn object(self) -> Option<&'a Object> {
        if let Form::Object(object) = self.form? { Some(object) } else { None }
    }
}

impl Form {
    /// Whether a list or an object has this form, going by its own level alone.
    fn fits(&self, value: &Draft) -> bool {
        match (self, &value.form) {
            (Self::List { .. } | Self::Tuple { .. }, draft::Form::List(_)) => true,
            (Self::Object(object), draft::Form::Object(entries)) => {
                let is_declared = |key: &str| object.properties.iter().any(|property| property.name == key);
                (object.entries.is_some() || entries.iter().all(|(key, _)| is_declared(key)))
                    && object.properties.iter().all(|property| match value.entry(&property.name) {
                        Some(Draft { form: draft::Form::Text(text), .. }) => {
                            property.part.only_literal().is_none_or(|tag| tag == text)
                        }
                        given => given.is_some() || !property.required,
                    })
            }
            _ => false,
        }
    }
}

impl Part {
    pub(super) fn only_literal(&self) -> Option<&'static str> {
        if let Form::Choice(literals) = &self.form
            && let [only] = &literals[..]
        {
            Some(only.name)
        } else {
            None
        }
    }
}
