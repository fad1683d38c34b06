//! What a value is extracted from.

mod cache;
mod context;
mod input;
mod media;

pub(crate) use cache::Cache;
pub use context::{Context, Source};
pub use input::Input;
pub(crate) use input::lines;
pub use media::{Media, MediaData};
