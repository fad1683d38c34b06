//! Shapes and limits in words, for issues and prompts.

use std::ops::Bound;

use super::{Limits, Named, Shape, Style, Tagging, Variant};

impl Shape {
    /// What completes the sentence "expected …".
    pub(crate) fn expectation(&'static self) -> String {
        match self.bare() {
            Self::Any | Self::Option(_) => "a JSON value".into(),
            Self::Null => "null".into(),
            Self::Bool => "true or false".into(),
            Self::Integer(..) => "a whole number".into(),
            Self::Number => "a number".into(),
            Self::Text(format) => match format.layout {
                Some(layout) => format!("a {} ({layout})", format.name),
                None => format!("a {}", format.name),
            },
            Self::List(_) | Self::Set(_) => "a list".into(),
            Self::Array(_, len) => format!("a list of {len} items"),
            Self::Tuple(items) => format!("a list of {} items", items.len()),
            Self::Map(..) => "an object".into(),
            Self::Named(named) => named.expectation(),
        }
    }

    /// What reports call a value that is not of this shape.
    pub(crate) fn mismatch_code(&'static self) -> &'static str {
        match self.bare() {
            Self::Bool => "bool_parsing",
            Self::Integer(..) => "int_parsing",
            Self::Number => "float_parsing",
            Self::Text(format) if format.name == "date" => "date_parsing",
            Self::Text(format) if format.name == "string" => "string_type",
            Self::Text(_) => "format_parsing",
            shape if shape.item().is_some() => "list_type",
            shape if shape.is_keyed() => "object_type",
            _ => "type",
        }
    }
}

impl Named {
    fn expectation(&self) -> String {
        match self.body() {
            Some(body) => body.expectation(),
            None if self.variants.iter().any(|variant| variant.untagged) => {
                format!("one of the forms of {}", self.name)
            }
            None => match self.tagging {
                Tagging::External if self.is_literal() => self.choices(),
                Tagging::External => format!("{}, as the only key of an object if it has content", self.choices()),
                Tagging::Internal(tag) | Tagging::Adjacent(tag, _) => format!("an object with the key {tag:?}"),
            },
        }
    }

    pub(crate) fn choices(&self) -> String {
        let names: Vec<_> = self.tagged().map(|variant| format!("{:?}", variant.name)).collect();
        format!("one of {}", names.join(", "))
    }
}

impl Variant {
    pub(crate) fn expectation(&self) -> String {
        match self.style {
            Style::Unit => "null".into(),
            Style::Tuple => format!("a list of {} items", self.fields.len()),
            Style::Newtype | Style::Struct => "an object".into(),
        }
    }
}

impl Limits {
    /// Such as "at least 3 characters", for the `unit` "character".
    pub(crate) fn length_in_words(&self, unit: &str) -> Option<String> {
        let (count, last) = match (self.min_len.filter(|&min| min > 0), self.max_len) {
            (None, None) => return None,
            (Some(min), None) => (format!("at least {min}"), min),
            (None, Some(max)) => (format!("at most {max}"), max),
            (Some(min), Some(max)) if min == max => (format!("exactly {min}"), min),
            (Some(min), Some(max)) => (format!("{min} to {max}"), max),
        };
        Some(format!("{count} {unit}{}", if last == 1 { "" } else { "s" }))
    }

    /// Such as ">= 0 and < 100".
    pub(crate) fn range_in_words(&self) -> Option<String> {
        let end = |bound, sign| match bound {
            Bound::Included(number) => Some(format!("{sign}= {number}")),
            Bound::Excluded(number) => Some(format!("{sign} {number}")),
            Bound::Unbounded => None,
        };
        match (end(self.lower, '>'), end(self.upper, '<')) {
            (Some(lower), Some(upper)) => Some(format!("{lower} and {upper}")),
            (lower, upper) => lower.or(upper),
        }
    }
}
