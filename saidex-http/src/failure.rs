use std::error::Error as _;
use std::time::Duration;

use saidex_core::ErrorKind;
use saidex_core::provider::Cause;
use serde_json::Value;

/// How servers say that they offer structured output, but not for this schema.
const SCHEMA_FAULTS: &[&str] = &["invalid schema", "grammar", "schema conversion", "too complex", "cannot express"];

/// A failed call, before the secrets are taken out of its message.
#[derive(Debug)]
#[non_exhaustive]
pub struct Failure {
    /// What sort of failure it is.
    pub kind: ErrorKind,
    /// The cause, in the server's words if it gave any.
    pub message: String,
    /// How long the server asked callers to wait.
    pub retry_after: Option<Duration>,
    pub(crate) cause: Option<Cause>,
    pub(crate) status: Option<u16>,
    /// The server's own word on whether to try again.
    pub(crate) should_retry: Option<bool>,
}

impl Failure {
    /// A failure of this kind.
    pub fn new(kind: ErrorKind, message: impl Into<String>) -> Self {
        let message: String = message.into();
        let blames_schema = || SCHEMA_FAULTS.iter().any(|sign| message.to_lowercase().contains(sign));
        let cause = (kind == ErrorKind::Unsupported && blames_schema()).then_some(Cause::Schema);
        Self { kind, message, cause, retry_after: None, status: None, should_retry: None }
    }

    /// The same failure, where the server has not said what it could not do.
    #[must_use]
    pub fn unexplained(self) -> Self {
        Self { cause: Some(Cause::Unstated), ..self }
    }

    /// What an HTTP status means when the body says no more.
    pub fn kind_of_status(status: u16) -> ErrorKind {
        match status {
            401 | 403 => ErrorKind::Auth,
            402 => ErrorKind::Quota,
            408 | 504 => ErrorKind::Timeout,
            413 => ErrorKind::ContextOverflow,
            429 => ErrorKind::RateLimit,
            501 => ErrorKind::Request,
            409 | 500.. => ErrorKind::Server,
            _ => ErrorKind::Request,
        }
    }

    /// What `read` makes of the body's `error` object, if it has one.
    pub fn of_body(status: u16, body: &[u8], read: impl FnOnce(&Value) -> Self) -> Self {
        // Google wraps it in a list when a stream was asked for.
        let json = serde_json::from_slice::<Value>(body).unwrap_or_default();
        match Some(&json.get(0).unwrap_or(&json)["error"]).filter(|error| error.is_object()) {
            Some(error) => read(error),
            None if status == 500 => Self::of_unknown_body(status, body).unexplained(),
            None => Self::of_unknown_body(status, body),
        }
    }

    /// A response with no reply in it. A busy gateway sends one now and then, so it is worth a retry,
    /// unless it lacks all of these keys and so is of some other API.
    pub fn of_empty_response(body: &[u8], keys: &[&str]) -> Self {
        let body = serde_json::from_slice::<Value>(body).unwrap_or_default();
        if keys.iter().any(|key| body.get(key).is_some()) {
            Self::new(ErrorKind::Server, "the response holds no finished reply")
        } else {
            Self::new(ErrorKind::Protocol, "the response is not in the API's format: check the base URL")
        }
    }

    /// A failure whose body is not the API's error object, such as a proxy's page.
    pub fn of_unknown_body(status: u16, body: &[u8]) -> Self {
        // Written out again, JSON has no escape that could hide a secret.
        let json = serde_json::from_slice::<Value>(body).map(|json| json.to_string().into());
        let text = json.unwrap_or_else(|_| String::from_utf8_lossy(body));
        let title =
            text.split_once("<title>").and_then(|(_, rest)| rest.split_once("</title>")).map(|(title, _)| title);
        let words = if text.trim_start().starts_with('<') { title.unwrap_or("an HTML page") } else { text.trim() };
        Self::new(Self::kind_of_status(status), words)
    }
}

impl From<reqwest::Error> for Failure {
    fn from(error: reqwest::Error) -> Self {
        let error = error.without_url();
        let kind = match &error {
            error if error.is_timeout() => ErrorKind::Timeout,
            error if error.is_builder() => ErrorKind::Config,
            _ => ErrorKind::Connection,
        };
        let causes = std::iter::successors(error.source(), |&cause| cause.source());
        Self::new(kind, causes.last().map_or_else(|| error.to_string(), |cause| format!("{error}: {cause}")))
    }
}
