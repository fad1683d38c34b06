//! How a run ended, and what happened on the way.

mod error;
mod stats;
mod strategy;

pub use error::{Error, ErrorKind};
pub use stats::{Outcome, Run, Stats, StepDown, Usage};
pub use strategy::Strategy;
