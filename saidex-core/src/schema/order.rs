//! The same schema with its fields and choices in another order, which leads a model to other mistakes.

use super::{Form, Part, Schema};

impl Schema {
    /// An odd variation is backwards, and an even one starts in the middle. Each later pair starts one further on.
    pub(crate) fn reordered(mut self, variation: usize) -> Self {
        self.root.reorder(variation);
        self.definitions.iter_mut().for_each(|(_, part)| part.reorder(variation));
        self
    }
}

impl Part {
    fn reorder(&mut self, variation: usize) {
        match &mut self.form {
            Form::Object(object) => {
                reorder(&mut object.properties, variation);
                // A tag stays first, since it decides which fields follow.
                object.properties.sort_by_key(|property| property.part.only_literal().is_none());
                object.properties.iter_mut().for_each(|property| property.part.reorder(variation));
                object.entries.iter_mut().for_each(|entries| entries.1.reorder(variation));
            }
            Form::Choice(literals) => reorder(literals, variation),
            Form::AnyOf(parts) => {
                reorder(parts, variation);
                parts.iter_mut().for_each(|part| part.reorder(variation));
            }
            Form::Tuple { items, .. } => items.iter_mut().for_each(|item| item.reorder(variation)),
            Form::List { item: inner, .. } | Form::Nullable(inner) => inner.reorder(variation),
            _ => {}
        }
    }
}

fn reorder<T>(items: &mut [T], variation: usize) {
    let first = if variation.is_multiple_of(2) { items.len() / 2 } else { 0 } + variation.saturating_sub(1) / 2;
    if !variation.is_multiple_of(2) {
        items.reverse();
    }
    items.rotate_left(first % items.len().max(1));
}
