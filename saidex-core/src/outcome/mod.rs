//! How a run ended, and what happened on the way.

mod confidence;
mod cost;
mod error;
mod score;
mod signals;
mod stats;
mod strategy;

pub use confidence::{Doubt, FieldConfidence};
pub use cost::{Cost, Price};
pub use error::{Cause, Error, ErrorKind};
pub(crate) use score::DEFAULT_REVIEW_BELOW;
pub(crate) use signals::{Candidates, Signals, Standing, Votes};
pub use stats::{Amendment, Call, Fallback, Outcome, Run, Span, Stats, StepDown, ToolUse, Usage};
pub use strategy::Strategy;
