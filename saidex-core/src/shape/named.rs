use std::any::TypeId;

use super::{Grounding, Limits, Shape, ShapeRef, Spelling};

/// A derived type. A struct is described as an enum of one untagged variant.
#[derive(Debug)]
pub struct Named {
    /// The type's wire name.
    pub name: &'static str,
    /// The lines of its doc comment.
    pub docs: &'static [&'static str],
    /// Tells `Page<A>` from `Page<B>`.
    pub id: fn() -> TypeId,
    /// How a reply says which variant it holds.
    pub tagging: Tagging,
    /// The variants that can be read.
    pub variants: &'static [Variant],
    /// How else a document may write a value that the model gave as this text.
    pub spellings: Option<fn(&str) -> Vec<Spelling>>,
}

/// serde's representations of an enum.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tagging {
    /// `"unit"` or `{"variant": content}`.
    External,
    /// `{tag: "variant", ..fields}`.
    Internal(&'static str),
    /// `{tag: "variant", content_key: content}`.
    Adjacent(&'static str, &'static str),
}

/// A variant of an enum, or the body of a struct.
#[derive(Debug)]
pub struct Variant {
    /// Its wire name.
    pub name: &'static str,
    /// Other names that it is read under.
    pub aliases: &'static [&'static str],
    /// The lines of its doc comment.
    pub docs: &'static [&'static str],
    /// How its fields are laid out.
    pub style: Style,
    /// The fields that are read.
    pub fields: &'static [Field],
    /// Whether its content stands alone, without the name.
    pub untagged: bool,
    /// Whether it takes every unlisted name.
    pub other: bool,
    /// Whether unknown keys are dropped.
    pub allow_unknown: bool,
}

/// The layout of a variant's fields.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Style {
    /// No fields: null.
    Unit,
    /// One field, which stands for the whole.
    Newtype,
    /// A list.
    Tuple,
    /// An object.
    Struct,
}

/// A field that is read from a reply.
#[derive(Debug)]
pub struct Field {
    /// Its wire name. Empty for the fields of tuples and newtypes.
    pub name: &'static str,
    /// Other names that it is read under.
    pub aliases: &'static [&'static str],
    /// The name that `Serialize` writes, if it is another.
    pub serialised_name: Option<&'static str>,
    /// The lines of its doc comment.
    pub docs: &'static [&'static str],
    /// Sample values, as JSON.
    pub examples: &'static [&'static str],
    /// How its value appears.
    pub shape: ShapeRef,
    /// What its value must keep to.
    pub limits: &'static Limits,
    /// Whether it must occur in the source. None leaves that to the fields above it.
    pub grounding: Option<Grounding>,
    /// Whether absence gives a default.
    pub has_default: bool,
    /// Whether its own fields stand in the parent's object.
    pub flatten: bool,
}

impl Variant {
    /// What the derive starts from.
    pub const PLAIN: Self = Self {
        name: "",
        aliases: &[],
        docs: &[],
        style: Style::Unit,
        fields: &[],
        untagged: false,
        other: false,
        allow_unknown: false,
    };

    /// The shape that a newtype stands for.
    pub(crate) fn inner(&self) -> Option<&'static Shape> {
        self.fields.first().filter(|_| self.style == Style::Newtype).map(|field| (field.shape)())
    }

    pub(crate) fn names(&self) -> impl Iterator<Item = &'static str> + use<> {
        std::iter::once(self.name).chain(self.aliases.iter().copied())
    }

    /// How many leading fields of a tuple must be written.
    pub fn required_len(&self) -> usize {
        self.fields.iter().rposition(|field| !field.has_default).map_or(0, |last| last + 1)
    }
}

impl Field {
    /// What the derive starts from.
    pub const PLAIN: Self = Self {
        name: "",
        aliases: &[],
        serialised_name: None,
        docs: &[],
        examples: &[],
        shape: || &Shape::Any,
        limits: &Limits::NONE,
        grounding: None,
        has_default: false,
        flatten: false,
    };

    pub(crate) fn names(&self) -> impl Iterator<Item = &'static str> + use<> {
        std::iter::once(self.name).chain(self.aliases.iter().copied())
    }

    pub(crate) fn is_required(&self) -> bool {
        !self.has_default && !(self.shape)().is_optional()
    }
}

impl Named {
    /// The one variant of a struct.
    pub(crate) fn body(&self) -> Option<&'static Variant> {
        match self.variants {
            [only] if only.untagged => Some(only),
            _ => None,
        }
    }

    pub(crate) fn tagged(&self) -> impl Iterator<Item = &'static Variant> + use<> {
        self.variants.iter().filter(|variant| !variant.untagged)
    }

    /// Whether every value is a bare name.
    pub(crate) fn is_literal(&self) -> bool {
        self.tagging == Tagging::External
            && self.variants.iter().all(|variant| !variant.untagged && variant.style == Style::Unit)
    }
}
