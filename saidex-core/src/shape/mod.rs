//! What the derive says of a type. Shapes are constants: reading one costs nothing at run time.

mod grounding;
mod limits;
mod named;
mod query;
mod stated;
mod wording;

pub use grounding::{Grounding, Matching, Spelling};
pub use limits::{Limits, Number, Pattern};
pub use named::{Field, Named, Style, Tagging, Variant};

/// A shape behind a function, so that a type's constant can mention the type itself.
pub type ShapeRef = fn() -> &'static Shape;

/// How a type appears in a reply.
#[derive(Clone, Copy, Debug)]
pub enum Shape {
    /// Any JSON value.
    Any,
    /// Only null.
    Null,
    /// True or false.
    Bool,
    /// A whole number between the bounds of its Rust type.
    Integer(i128, u128),
    /// Any finite number.
    Number,
    /// A string.
    Text(&'static Format),
    /// The inner shape, null, or nothing at all.
    Option(ShapeRef),
    /// Any number of items.
    List(ShapeRef),
    /// Any number of items, all different.
    Set(ShapeRef),
    /// An exact number of items.
    Array(ShapeRef, usize),
    /// Items of a shape each.
    Tuple(&'static [ShapeRef]),
    /// An object with keys of the first shape and values of the second.
    Map(ShapeRef, ShapeRef),
    /// A derived struct or enum.
    Named(&'static Named),
}

/// The form that a string must have.
#[derive(Debug)]
pub struct Format {
    /// The type's name in a prompt.
    pub(crate) name: &'static str,
    /// How to write it, where the name does not say.
    pub(crate) layout: Option<&'static str>,
    /// JSON Schema's `format`, where one means exactly this.
    pub(crate) keyword: Option<&'static str>,
    pub(crate) pattern: Option<&'static str>,
    pub(crate) chars: Option<usize>,
}

impl Format {
    pub(crate) const PLAIN: Self = Self { name: "string", layout: None, keyword: None, pattern: None, chars: None };
}
