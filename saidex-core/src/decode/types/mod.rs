//! `Decode` for the types of the standard library and of other crates.

/// The items of a type that a partial value withholds until it is complete.
macro_rules! previewed_whole {
    () => {
        type Partial = Self;

        fn preview_node(slot: &mut Option<Self>, node: Node<'_>, previewer: &mut $crate::decode::Previewer) {
            previewer.whole(slot, node);
        }

        fn show_partial(partial: &Self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
            std::fmt::Debug::fmt(partial, f)
        }
    };
}

/// A type that is read from a node in one step.
macro_rules! leaf {
    ($ty:ty, $shape:expr, |$node:ident, $decoder:ident| $decode:expr) => {
        #[diagnostic::do_not_recommend]
        impl $crate::decode::Decode for $ty {
            const SHAPE: &'static Shape = &$shape;
            previewed_whole!();

            #[inline]
            fn decode_node(
                $node: Node<'_>,
                $decoder: &mut $crate::decode::Decoder<'_>,
            ) -> $crate::decode::Decoded<Self> {
                $decode
            }

            fn as_key(&self) -> Option<String> {
                Some(format!("{self:?}"))
            }
        }
    };
}

mod answers;
mod collections;
mod foreign;
mod json;
mod pointers;
mod scalars;
mod times;
mod tuples;

pub use answers::{Citation, Maybe};
