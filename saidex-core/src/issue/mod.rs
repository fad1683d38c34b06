//! What was wrong with a reply, what was changed in it, and where.

mod excerpt;
mod fault;
mod path;
mod rejection;
mod repair;

pub use excerpt::excerpt;
pub use fault::{Issue, IssueKind};
pub(crate) use fault::{LEFT_OUT, STEERED};
pub(crate) use path::PathSet;
pub use path::{Path, Segment};
pub(crate) use rejection::MAX_ISSUES;
pub use rejection::Rejection;
pub use repair::{Repair, RepairKind, SkippedCheck};
