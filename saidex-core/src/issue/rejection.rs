use std::fmt;

use super::Issue;

/// How many issues are kept, and shown to a model. The rest are counted.
pub(crate) const MAX_ISSUES: usize = 100;

/// Why a reply or a value was not accepted. It displays every issue, one to a line.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Rejection {
    pub(crate) issues: Vec<Issue>,
    pub(crate) omitted: usize,
}

impl Rejection {
    /// The first 100 issues.
    pub fn issues(&self) -> &[Issue] {
        &self.issues
    }

    /// The rejection as users and models see it: its first issues, with their type and attempt.
    pub(crate) fn published(&self, schema: &str, attempt: u32) -> Self {
        let mut issues = Vec::from_iter(self.issues.iter().take(MAX_ISSUES).cloned());
        issues.iter_mut().for_each(|issue| issue.set_origin(schema, attempt));
        Self { omitted: self.omitted + self.issues.len() - issues.len(), issues }
    }

    /// Whether the value was read as it was written, and only fails checks.
    pub(crate) fn are_all_failed_checks(&self) -> bool {
        self.omitted == 0 && self.issues.iter().all(Issue::is_failed_check)
    }

    /// How many more issues there were.
    pub fn omitted(&self) -> usize {
        self.omitted
    }
}

impl From<Issue> for Rejection {
    fn from(issue: Issue) -> Self {
        Self { issues: vec![issue], omitted: 0 }
    }
}

impl fmt::Display for Rejection {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (position, issue) in self.issues.iter().enumerate() {
            if position > 0 {
                f.write_str("\n")?;
            }
            write!(f, "{issue}")?;
            if let Some(received) = issue.received() {
                write!(f, " (got {received:?})")?;
            }
        }
        if self.omitted > 0 {
            write!(f, "\nand {} more", self.omitted)?;
        }
        Ok(())
    }
}

impl std::error::Error for Rejection {}
