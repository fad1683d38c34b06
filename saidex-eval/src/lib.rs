//! Scores extractors against labels, and compares strategies, models and prompts.

mod accuracy;
mod chart;
mod compare;
mod comparison;
mod curve;
mod documents;
mod error;
mod html;
mod markdown;
mod ranking;
mod record;
mod results;
mod rules;
mod tables;

pub use accuracy::{Accuracy, FieldAccuracy, Mistake, Share};
pub use compare::Compare;
pub use comparison::Comparison;
pub use documents::{Document, read_documents};
pub use error::EvalError;
pub use ranking::Ranking;
pub use record::Record;
pub use results::{Results, Standing};
pub use rules::{Rules, Verdict};
