//! Scores extractors against labels, and compares strategies, models and prompts.

mod accuracy;
mod chart;
mod comparison;
mod documents;
mod error;
mod html;
mod markdown;
mod results;
mod rules;
mod tables;

pub use accuracy::{Accuracy, FieldAccuracy, Mistake, Share};
pub use comparison::Comparison;
pub use documents::{Document, read_documents};
pub use error::EvalError;
pub use results::{Record, Results, Standing};
pub use rules::{Compare, Rules, Verdict};
