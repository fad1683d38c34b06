//! Limits and hooks, and the report of what they find.

mod findings;
mod hooks;
mod limits;
mod measure;

pub(crate) use findings::{CheckReport, Note};
pub use findings::{Findings, Mark};
pub use measure::{Length, Numeric, Textual};
