//! How a run ended, and what happened on the way.

mod cost;
mod error;
mod stats;
mod strategy;

pub use cost::{Cost, Price};
pub use error::{Cause, Error, ErrorKind};
pub use stats::{Amendment, Call, Fallback, Outcome, Run, Span, Stats, StepDown, ToolUse, Usage};
pub use strategy::Strategy;
