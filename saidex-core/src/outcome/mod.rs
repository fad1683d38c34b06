//! How a run ended, and what happened on the way.

mod error;
mod stats;
mod strategy;

pub use error::{Error, ErrorKind};
pub use stats::{Amendment, Fallback, Outcome, Run, Stats, StepDown, ToolUse, Usage};
pub use strategy::Strategy;
