//! What a value is extracted from.

mod context;
mod input;
mod media;
mod words;

pub use context::{Context, Source};
pub use input::Input;
pub(crate) use input::lines;
pub use media::{Media, MediaData};
pub(crate) use words::{Words, has_no_spaces, may_precede_sign};
