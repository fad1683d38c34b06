//! All that is said to a model, and the order in which it is said.

mod document;
mod layout;
mod target;

pub(crate) use document::turn as document_turn;
pub(crate) use layout::{Example, NULL_IF_ABSENT, NULL_IF_UNSTATED, NULL_WITHDRAWS, Prompt, Task};
pub(crate) use target::{Target, for_provider};
