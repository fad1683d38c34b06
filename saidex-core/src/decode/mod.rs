//! From a tape to a value, with every check run and every issue and repair collected in one pass.

mod absence;
mod claim;
mod decoder;
mod field;
mod list;
mod map;
mod mention;
mod preview;
mod record;
mod scalar;
mod shared;
mod tagged;
mod types;
mod untagged;

use std::fmt;

pub(crate) use decoder::ReadOptions;
pub use decoder::{Decoded, Decoder, Miss};
pub use field::Slot;
pub(crate) use mention::{is_encoded, mentions, text_mentions};
pub use preview::{DebugPartial, Previewer};
pub use types::{Citation, Maybe};

use crate::check::Findings;
use crate::shape::{Shape, Variant};
use crate::syntax::Node;

/// What `#[derive(Extract)]` implements. Users name [`Extract`](crate::Extract) instead.
#[diagnostic::on_unimplemented(
    message = "`{Self}` does not implement `Extract`",
    label = "a model cannot be asked for this type",
    note = "for a type of your own, add `#[derive(Extract)]` to it",
    note = "for another crate's type that implements `Deserialize`, add `#[extract(wire = String)]` to the field, \
            naming what it looks like in a reply"
)]
pub trait Decode: Sized + Send + Sync + 'static {
    /// What is known of a value while its reply is still arriving.
    type Partial: 'static;

    /// How the type appears in a reply.
    const SHAPE: &'static Shape;

    /// The same as a function, which a constant can hold for a recursive type.
    fn wire_shape() -> &'static Shape {
        Self::SHAPE
    }

    /// Decodes a field that has no options.
    #[inline]
    fn decode_field(
        variant: &'static Variant,
        position: usize,
        node: Node<'_>,
        decoder: &mut Decoder<'_>,
    ) -> Decoded<Self> {
        let slot = decoder.enter(variant, position, node);
        let decoded = Self::decode_slot(&slot, decoder);
        decoder.leave(&slot);
        decoded
    }

    /// Decodes a field's value, or reports that it is missing.
    #[inline]
    fn decode_slot(slot: &Slot<'_>, decoder: &mut Decoder<'_>) -> Decoded<Self> {
        let node = decoder.node_of(slot)?;
        decoder.value(node)
    }

    /// Reads and checks a node. A value may come back although a check on it has failed.
    fn decode_node(node: Node<'_>, decoder: &mut Decoder<'_>) -> Decoded<Self>;

    /// Runs the checks on a value that was not decoded.
    fn check_value(&self, _findings: &mut Findings<'_>) {}

    /// The same, on a field that has no options.
    fn check_field(&self, variant: &Variant, position: usize, findings: &mut Findings<'_>) {
        let mark = findings.mark();
        self.check_value(findings);
        findings.within_field(mark, variant, position);
    }

    /// The value that stands for "no answer", if the type declares one.
    fn refusal_value() -> Option<Self> {
        None
    }

    /// The value as a map's key, for the paths of `check_value`.
    fn as_key(&self) -> Option<String> {
        None
    }

    /// Brings `slot` up to date with a node that may be incomplete.
    fn preview_node(slot: &mut Option<Self::Partial>, node: Node<'_>, previewer: &mut Previewer);

    /// `Debug` for the partial value, which must not depend on the user's type having it.
    fn show_partial(partial: &Self::Partial, f: &mut fmt::Formatter<'_>) -> fmt::Result;
}

/// What is known of a `T` while its reply is still arriving. Nothing in it has been checked.
///
/// | `T` | `Partial<T>` |
/// |---|---|
/// | a struct or a tagged union | the same fields and variants, each field an `Option<Partial<F>>` |
/// | text | a `String` that grows |
/// | a list, array or set | a `Vec<Partial<Item>>` that grows |
/// | a map | a `Vec<(String, Partial<Value>)>` that grows |
/// | `Option<F>` | `Partial<F>`; a null shows as nothing |
/// | a number, date, literal enum or untagged union | `T`, once it is complete |
pub type Partial<T> = <T as Decode>::Partial;

/// A type whose values can be objects, so that its keys can stand beside others.
#[diagnostic::on_unimplemented(
    message = "`{Self}` has no keys to put beside a tag or a parent's fields",
    label = "this is not a struct, a map or a union",
    note = "remove `flatten`, or give the enum a `content` key, or make this a struct variant"
)]
pub trait Keyed {
    /// Does nothing. Derived code names it to ask for the trait.
    const IS_KEYED: () = ();
}
