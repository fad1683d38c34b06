//! Limits and hooks, and the record of what they find.

mod context;
mod findings;
mod grounding;
mod hooks;
mod limits;
mod measure;

pub use context::{Context, Source};
pub use findings::{Findings, Mark};
pub(crate) use findings::{Note, Record};
pub use grounding::Span;
pub(crate) use grounding::{Claim, verify};
pub use measure::{Length, Numeric, Textual};
