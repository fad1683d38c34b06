//! All that is said to a model, and the order in which it is said.

mod document;
mod input;
mod layout;
mod loss;
mod patch;
mod target;

pub use input::Input;
pub(crate) use layout::Prompt;
pub(crate) use patch::Patch;
pub(crate) use target::{Target, for_provider};
