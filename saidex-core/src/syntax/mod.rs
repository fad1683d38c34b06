//! Reads the JSON or XML in a reply onto one flat tape, knowing nothing of the type wanted.
//!
//! Every reader is iterative and can stop at the end of a growing buffer and go on from there.

mod json;
mod node;
mod reasoning;
mod scan;
mod source;
mod tape;
mod xml;

pub(crate) use json::is_elision;
pub use node::Node;
pub(crate) use node::{Entry, View};
pub(crate) use scan::{Body, Piece, Scan, with_root, with_value};
pub(crate) use source::{Fault, FaultKind};
pub(crate) use tape::{Kind, Tape};
pub(crate) use xml::MIXED_TEXT;

/// The longest reply that is read.
pub const MAX_REPLY_BYTES: usize = 16 << 20;

/// The deepest nesting that is read.
pub(crate) const MAX_DEPTH: usize = 128;

/// The notation that a reply was asked for in.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Syntax {
    #[default]
    Json,
    Xml,
    /// All that follows any reasoning is one string.
    Plain,
}
