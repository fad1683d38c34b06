//! Which values the document must state, so that a model needs a way to say that it does not.

use super::query::MAX_HOPS;
use super::{Field, Grounding, Matching, Shape, Style, Variant};

impl Grounding {
    /// What applies to a field of the variant, if this applies to the variant.
    pub(crate) fn within(self, variant: &Variant, field: &Field) -> Self {
        field.grounding.unwrap_or(Self { is_direct: self.is_direct && variant.style != Style::Struct, ..self })
    }
}

impl Field {
    /// Whether no value but null can be written here without a fact of the document. An object is never such a
    /// value, since each of its own fields can be null, and neither is a list that may be empty.
    pub(crate) fn must_be_stated(&self, grounding: Grounding) -> bool {
        (self.shape)().must_be_stated(grounding, self.needs_items(), MAX_HOPS)
    }

    fn needs_items(&self) -> bool {
        self.limits.min_len.is_some_and(|least| least > 0)
    }
}

impl Shape {
    fn must_be_stated(&self, grounding: Grounding, needs_items: bool, hops: usize) -> bool {
        let is_grounded = grounding.matching != Matching::Off;
        let inner =
            |shape: &Self, grounding, needs_items| hops > 0 && shape.must_be_stated(grounding, needs_items, hops - 1);
        match self {
            Self::Text(_) | Self::Integer(..) | Self::Number => is_grounded,
            Self::Bool => is_grounded && grounding.is_direct,
            Self::Named(named) if named.is_literal() => is_grounded && grounding.is_direct,
            Self::Named(named) => named.variants.iter().all(|variant| match variant.fields {
                [field] if variant.untagged && variant.style == Style::Newtype => {
                    inner((field.shape)(), grounding.within(variant, field), needs_items || field.needs_items())
                }
                _ => false,
            }),
            Self::Option(value) => inner(value(), grounding, needs_items),
            Self::List(item) | Self::Set(item) | Self::Map(_, item) => needs_items && inner(item(), grounding, false),
            Self::Array(item, len) => *len > 0 && inner(item(), grounding, false),
            Self::Tuple(items) => items.iter().any(|item| inner(item(), grounding, false)),
            Self::Any | Self::Null => false,
        }
    }
}
