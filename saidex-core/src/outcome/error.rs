use std::fmt;
use std::sync::Arc;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::Stats;
use crate::issue::{Issue, excerpt};

const MAX_MESSAGE_CHARS: usize = 600;
const MAX_ISSUES_SHOWN: usize = 10;

/// Why there is no value.
///
/// `Display` and `Debug` give paths and causes, and the words of a refusal. The values that the model
/// wrote are only available through [`issues`](Self::issues) and [`stats`](Self::stats).
#[derive(Clone)]
pub struct Error(Arc<Details>);

#[derive(Clone)]
struct Details {
    kind: ErrorKind,
    message: String,
    cause: Option<Cause>,
    status: Option<u16>,
    retry_after: Option<Duration>,
    refusal: Option<String>,
    issues: Vec<Issue>,
    stats: Option<Stats>,
    source: Option<Arc<dyn std::error::Error + Send + Sync>>,
}

/// What sort of failure an [`Error`] is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum ErrorKind {
    /// A client or an extractor is set up wrongly. No call was made.
    Config,
    /// The input is empty or cannot be sent. No call was made.
    Input,
    /// No answer passed the checks.
    Rejected,
    /// The model says that the document does not have a required `grounded` value. The issues name the field.
    Absent,
    /// The reply was cut short.
    Truncated,
    /// The model declined to answer.
    Refused,
    /// The provider's filter blocked the input or the reply.
    Filtered,
    /// The reply is past the size limit.
    TooLarge,
    /// The next call would pass the token budget.
    Budget,
    /// The model was still calling tools when its turns ran out.
    OutOfTurns,
    /// An async validator failed, or a hook made a value that does not pass the checks.
    Hook,
    /// A layer around the provider, such as a job, has called the run off. No fallback is tried.
    Stopped,
    /// A streamed list did not keep the items that had been delivered from it.
    Retracted,
    /// The input does not fit the model's context.
    ContextOverflow,
    /// The key is wrong, or may not do this.
    Auth,
    /// The account's quota or credit is spent.
    Quota,
    /// The server limits the rate, and still did after the retries.
    RateLimit,
    /// The server does not offer the strategy, or cannot take this schema with it.
    Unsupported,
    /// The server refused the request for another reason, such as an unknown model.
    Request,
    /// The server failed or is overloaded.
    Server,
    /// The server could not be reached, or the connection broke.
    Connection,
    /// The server took too long.
    Timeout,
    /// The server's response is not in its API's format.
    Protocol,
}

/// What a provider knows of a failure beyond its [`ErrorKind`], for the extractor to act on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Cause {
    /// With [`ErrorKind::Unsupported`]: only this schema was refused, so other types should still try the strategy.
    Schema,
    /// The server refused the request and did not say why, so a plainer one may work.
    Unstated,
    /// The model takes no system text, so that should go in the first turn.
    SystemText,
    /// The model does not take a sampling option, which the message names.
    Sampling,
}

impl ErrorKind {
    /// Whether the same call may well succeed later.
    pub fn is_transient(self) -> bool {
        matches!(self, Self::RateLimit | Self::Server | Self::Connection | Self::Timeout)
    }

    /// Whether a further reading that fails so takes the whole run with it. The fault is in the set-up, and to go on
    /// would hide that every run lacks its votes or its cascade.
    pub(crate) fn ends_the_run(self) -> bool {
        matches!(self, Self::Config | Self::Input | Self::Auth | Self::Quota | Self::Hook | Self::Stopped)
    }

    /// Whether the server may have carried out the request, although no good response came.
    pub fn may_have_taken_effect(self) -> bool {
        matches!(self, Self::Server | Self::Connection | Self::Timeout | Self::Protocol)
    }
}

impl Error {
    /// An error for a provider to return. The message must hold no secret.
    pub fn new(kind: ErrorKind, message: impl AsRef<str>) -> Self {
        let message = excerpt(message.as_ref(), MAX_MESSAGE_CHARS);
        let details = Details {
            kind,
            message,
            cause: None,
            status: None,
            retry_after: None,
            refusal: None,
            issues: Vec::new(),
            stats: None,
            source: None,
        };
        Self(Arc::new(details))
    }

    /// Adds what the provider knows of the cause.
    #[must_use]
    pub fn with_cause(mut self, cause: Cause) -> Self {
        Arc::make_mut(&mut self.0).cause = Some(cause);
        self
    }

    /// Adds the HTTP status that came with the error.
    #[must_use]
    pub fn with_status(mut self, status: u16) -> Self {
        Arc::make_mut(&mut self.0).status = Some(status);
        self
    }

    /// Adds how long the server asked callers to wait.
    #[must_use]
    pub fn with_retry_after(mut self, delay: Duration) -> Self {
        Arc::make_mut(&mut self.0).retry_after = Some(delay);
        self
    }

    /// What sort of failure this is.
    pub fn kind(&self) -> ErrorKind {
        self.0.kind
    }

    /// What the provider knew of the cause.
    pub fn known_cause(&self) -> Option<Cause> {
        self.0.cause
    }

    /// The HTTP status, if a server sent the error.
    pub fn status(&self) -> Option<u16> {
        self.0.status
    }

    /// How long the server asked callers to wait.
    pub fn retry_after(&self) -> Option<Duration> {
        self.0.retry_after
    }

    /// The model's own words, if it declined.
    pub fn refusal(&self) -> Option<&str> {
        self.0.refusal.as_deref()
    }

    /// The issues of the last answer that was rejected.
    pub fn issues(&self) -> &[Issue] {
        &self.0.issues
    }

    /// The last answer that could be read but was rejected, as JSON.
    pub fn candidate(&self) -> Option<&str> {
        self.stats()?.candidate.as_deref()
    }

    /// The record of the run. None if the error did not come from one.
    pub fn stats(&self) -> Option<&Stats> {
        self.0.stats.as_ref()
    }

    pub(crate) fn with_source(mut self, source: Box<dyn std::error::Error + Send + Sync>) -> Self {
        Arc::make_mut(&mut self.0).source = Some(source.into());
        self
    }

    pub(crate) fn refused(words: String) -> Self {
        let mut error =
            Self::new(ErrorKind::Refused, format!("the model declined to answer: {:?}", excerpt(&words, 200)));
        Arc::make_mut(&mut error.0).refusal = Some(words);
        error
    }

    /// The error that ended the run which has these stats.
    pub(crate) fn of_stats(kind: ErrorKind, stats: &Stats) -> Option<Self> {
        let faults = stats.issues.iter().filter(|issue| !issue.is_flag());
        let last_attempt = faults.clone().map(Issue::attempt).max();
        let issues = faults.filter(|issue| Some(issue.attempt()) == last_attempt).cloned().collect();
        Some(Self::new(kind, stats.error.as_ref()?).ending(issues, stats.clone()))
    }

    pub(crate) fn message(&self) -> &str {
        &self.0.message
    }

    pub(crate) fn ending(mut self, issues: Vec<Issue>, stats: Stats) -> Self {
        let details = Arc::make_mut(&mut self.0);
        (details.issues, details.stats) = (issues, Some(stats));
        self
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0.message)?;
        let is_about_the_answer = matches!(self.kind(), ErrorKind::Rejected | ErrorKind::Absent | ErrorKind::Hook);
        let issues = if is_about_the_answer { self.issues() } else { &[] };
        for (position, issue) in issues.iter().take(MAX_ISSUES_SHOWN).enumerate() {
            write!(f, "{} {issue}", if position == 0 { ':' } else { ';' })?;
        }
        if issues.len() > MAX_ISSUES_SHOWN {
            write!(f, "; and {} more", issues.len() - MAX_ISSUES_SHOWN)?;
        }
        Ok(())
    }
}

impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:?}: {self}", self.kind())
    }
}

impl std::error::Error for Error {
    /// The error of an async validator, to downcast.
    fn source(&self) -> Option<&(dyn std::error::Error + 'static)> {
        Some(self.0.source.as_deref()?)
    }
}
