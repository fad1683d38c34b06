//! Limits and hooks, and the record of what they find.

mod context;
mod findings;
mod hooks;
mod limits;
mod measure;

pub use context::Context;
pub use findings::{Findings, Mark};
pub(crate) use findings::{Note, Record};
pub use measure::{Length, Numeric, Textual};
