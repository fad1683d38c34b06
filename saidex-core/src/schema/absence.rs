//! The schema that a model is held to, in which it can always say that a value is not there.

use super::{Form, Part, Presence, Schema};

impl Schema {
    /// The same, with null allowed for each value that the document must state. A model that has to write
    /// something copies another stretch of the document, and that would pass grounding.
    pub(crate) fn allowing_absence(mut self) -> Self {
        self.root.allow_absence_inside();
        self.definitions.iter_mut().for_each(|(_, part)| part.allow_absence_inside());
        self
    }

    /// Whether there is a value for which null says that the document does not state it.
    pub(crate) fn offers_absence(&self) -> bool {
        self.any(&|part| part.presence.is_some())
    }
}

impl Part {
    fn allow_absence_inside(&mut self) {
        match &mut self.form {
            Form::Object(object) => {
                object.properties.iter_mut().for_each(|property| property.part.allow_absence(property.required));
                object.entries.iter_mut().for_each(|entries| entries.1.allow_absence_inside());
            }
            Form::Tuple { items, .. } => items.iter_mut().for_each(|item| item.allow_absence(true)),
            Form::List { item: inner, .. } | Form::Nullable(inner) => inner.allow_absence_inside(),
            Form::AnyOf(parts) => parts.iter_mut().for_each(Self::allow_absence_inside),
            _ => {}
        }
    }

    fn allow_absence(&mut self, is_required: bool) {
        self.allow_absence_inside();
        if self.must_be_stated {
            let presence = if is_required && !self.takes_null() { Presence::Required } else { Presence::Optional };
            *self = Self { presence: Some(presence), ..self.clone().or_null() };
        }
    }
}
