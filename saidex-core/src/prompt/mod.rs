//! All that is said to a model, and the order in which it is said.

mod input;
mod layout;
mod target;

pub use input::Input;
pub(crate) use layout::Prompt;
pub(crate) use target::Target;
pub use target::{json_schema, prompt_schema};
