//! Which fields a model keeps getting wrong, over many runs.

mod markdown;
mod observe;
mod summary;

pub use markdown::code_span;
pub use observe::{Observed, summarize_field_issues};
pub use summary::{FieldDoubts, FieldIssueSummary, FieldProblem, FieldRepairs, SchemaSummary, Severity};
