//! Questions that the reader asks of a shape when a reply is not in the form asked for.

use super::{Named, Shape, Style, Tagging, Variant};
use crate::spelling::name::{is_plural, same_key};

/// Bounds each walk, since a type such as `struct Nest(Vec<Nest>)` has no end.
pub(super) const MAX_HOPS: usize = 6;

impl Shape {
    /// The description of a derived type. Only derived code calls this, on its own shape.
    pub const fn named(&self) -> &'static Named {
        match self {
            Self::Named(named) => named,
            _ => panic!("not the shape of a derived type"),
        }
    }

    fn newtype_inner(&self) -> Option<&'static Shape> {
        match self {
            Self::Named(named) => named.body()?.inner(),
            _ => None,
        }
    }

    /// This shape, then what each option or newtype in it stands for.
    fn layers(&'static self) -> impl Iterator<Item = &'static Shape> {
        let inner = |shape: &&'static Shape| match shape {
            Self::Option(inner) => Some(inner()),
            _ => shape.newtype_inner(),
        };
        std::iter::successors(Some(self), inner).take(MAX_HOPS)
    }

    /// The shape under any options and newtypes.
    pub(crate) fn bare(&'static self) -> &'static Shape {
        self.layers().last().unwrap_or(self)
    }

    /// Whether a field of this shape may be left out.
    pub(crate) fn is_optional(&'static self) -> bool {
        self.layers().any(|layer| matches!(layer, Self::Option(_)))
    }

    pub(crate) fn item(&'static self) -> Option<&'static Shape> {
        match self.bare() {
            Self::List(item) | Self::Set(item) | Self::Array(item, _) => Some(item()),
            _ => None,
        }
    }

    /// The shape under any options, newtypes and lists.
    pub(crate) fn innermost_item(&'static self) -> &'static Shape {
        std::iter::successors(Some(self), |shape| shape.item()).take(MAX_HOPS).last().unwrap_or(self).bare()
    }

    /// Whether some value of this shape is written as a list.
    pub(crate) fn takes_list(&'static self) -> bool {
        self.any_alternative(MAX_HOPS, &|shape| match shape {
            Self::Any | Self::List(_) | Self::Set(_) | Self::Array(..) | Self::Tuple(_) => true,
            Self::Named(named) => {
                named.variants.iter().any(|variant| variant.untagged && variant.style == Style::Tuple)
            }
            _ => false,
        })
    }

    /// Whether some value of this shape is an object with keys of the model's choosing.
    pub(crate) fn takes_any_key(&'static self) -> bool {
        self.any_alternative(MAX_HOPS, &|shape| matches!(shape, Self::Any | Self::Map(..)))
    }

    /// Whether an object of this shape can keep keys that the type does not declare, in a flattened map.
    pub(crate) fn keeps_other_keys(&'static self) -> bool {
        self.keeps_other_keys_within(MAX_HOPS)
    }

    fn keeps_other_keys_within(&'static self, hops: usize) -> bool {
        let Self::Named(named) = self.bare() else { return self.takes_any_key() };
        named.variants.iter().any(|variant| {
            let is_in_line = variant.untagged || matches!(named.tagging, Tagging::Internal(_));
            let mut shared = variant.fields.iter().filter(|field| field.flatten || variant.style == Style::Newtype);
            is_in_line && hops > 0 && shared.any(|field| (field.shape)().keeps_other_keys_within(hops - 1))
        })
    }

    /// Whether every value of this shape, null aside, is an object with keys that the type declares.
    pub(crate) fn is_keyed(&'static self) -> bool {
        let is_unkeyed = |named: &Named, variant: &Variant| match variant.style {
            Style::Unit => variant.untagged || named.tagging == Tagging::External,
            Style::Tuple => variant.untagged,
            Style::Struct => variant.untagged && variant.fields.is_empty(),
            Style::Newtype => false,
        };
        !self.any_alternative(MAX_HOPS, &|shape| match shape {
            Self::Named(named) => named.variants.iter().any(|variant| is_unkeyed(named, variant)),
            _ => true,
        })
    }

    /// Whether an object of this shape could do without any one key, so that little vouches for it.
    pub(crate) fn is_all_optional(&'static self) -> bool {
        self.any_alternative(MAX_HOPS, &|shape| {
            let Self::Named(named) = shape else { return false };
            named.variants.iter().any(|variant| {
                variant.untagged
                    && variant.style == Style::Struct
                    && variant.fields.iter().all(|field| field.flatten || !field.is_required())
            })
        })
    }

    /// Whether `test` holds for a name that, alone, is a value of this shape.
    pub(crate) fn any_label(&'static self, test: &dyn Fn(&str) -> bool) -> bool {
        self.any_alternative(MAX_HOPS, &|shape| match shape {
            Self::Named(named) if named.tagging == Tagging::External => {
                named.tagged().filter(|variant| variant.style == Style::Unit).flat_map(Variant::names).any(test)
            }
            _ => false,
        })
    }

    /// Whether `test` holds for this shape or for what an untagged newtype variant of it stands for.
    fn any_alternative(&'static self, hops: usize, test: &dyn Fn(&'static Shape) -> bool) -> bool {
        let shape = self.bare();
        let variants = if let Self::Named(named) = shape { named.variants } else { &[] };
        let mut inners = variants.iter().filter(|variant| variant.untagged).filter_map(Variant::inner);
        test(shape) || (hops > 0 && inners.any(|inner| inner.any_alternative(hops - 1, test)))
    }

    /// Whether an object of this shape can have `key`, however it is spelt.
    pub(crate) fn declares(&'static self, key: &str) -> bool {
        self.any_key(&mut |name| same_key(name, key))
    }

    /// Whether `test` holds for any key that an object of this shape declares.
    pub(crate) fn any_key(&'static self, test: &mut dyn FnMut(&'static str) -> bool) -> bool {
        self.any_key_within(MAX_HOPS, test)
    }

    fn any_key_within(&'static self, hops: usize, test: &mut dyn FnMut(&'static str) -> bool) -> bool {
        let Self::Named(named) = self.bare() else { return false };
        named.variants.iter().any(|variant| match named.tagging {
            _ if variant.untagged => variant.any_key_within(hops, test),
            Tagging::External => variant.style != Style::Unit && variant.names().any(&mut *test),
            Tagging::Internal(tag) => test(tag) || variant.any_key_within(hops, test),
            Tagging::Adjacent(tag, content) => test(tag) || test(content),
        })
    }

    /// Whether `key` names this type: `person` for a `Person`, and `people` too for a list of them.
    pub(crate) fn is_named_by(&'static self, key: &str) -> bool {
        let names = |shape: &'static Shape| shape.layers().filter_map(Shape::type_name);
        names(self).any(|name| same_key(key, name))
            || self.item().is_some_and(|item| names(item).any(|name| same_key(key, name) || is_plural(key, name)))
    }

    fn type_name(&self) -> Option<&'static str> {
        match self {
            Self::Named(named) => Some(named.name),
            Self::Text(format) => Some(format.name),
            Self::Bool => Some("boolean"),
            Self::Integer(..) => Some("integer"),
            Self::Number => Some("number"),
            _ => None,
        }
    }

    /// A short name for reports and tools: `Contract`, `ContractList`.
    pub(crate) fn title(&'static self) -> String {
        let name = |shape: &'static Shape| shape.layers().find_map(Shape::type_name);
        name(self)
            .map(str::to_owned)
            .or_else(|| Some(format!("{}List", name(self.item()?)?)))
            .unwrap_or_else(|| "value".into())
    }
}

impl Variant {
    /// Whether `test` holds for any key of this variant's own object.
    pub(crate) fn any_key(&self, test: &mut dyn FnMut(&'static str) -> bool) -> bool {
        self.any_key_within(MAX_HOPS, test)
    }

    fn any_key_within(&self, hops: usize, test: &mut dyn FnMut(&'static str) -> bool) -> bool {
        self.fields.iter().any(|field| {
            if field.flatten || self.style == Style::Newtype {
                hops > 0 && (field.shape)().any_key_within(hops - 1, test)
            } else {
                self.style == Style::Struct && field.names().any(&mut *test)
            }
        })
    }
}
