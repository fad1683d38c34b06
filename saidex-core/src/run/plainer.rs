//! When a server's answer to a conversation's first request calls for a plainer one.

use crate::outcome::{Cause, Error, ErrorKind};
use crate::provider::Response;

/// Why to give up a strategy.
pub(super) struct Retreat {
    pub reason: String,
    /// Whether the server may still take the strategy for another schema.
    pub is_for_this_schema: bool,
    /// Whether to go straight to the plainest request, as nothing says that the next strategy would do better.
    pub is_blind: bool,
}

impl Retreat {
    /// For a request that gave the server a schema.
    pub fn after(outcome: &Result<Response, Error>) -> Option<Self> {
        match outcome {
            Ok(response) => response.is_empty().then(|| Self {
                reason: "the reply was empty".into(),
                is_for_this_schema: true,
                is_blind: true,
            }),
            Err(error) => {
                let is_blind = error.known_cause() == Some(Cause::Unstated);
                let is_for_this_schema = is_blind || error.known_cause() == Some(Cause::Schema);
                (is_blind || error.kind() == ErrorKind::Unsupported).then(|| Self {
                    reason: error.to_string(),
                    is_for_this_schema,
                    is_blind,
                })
            }
        }
    }
}

/// With `may_guess`, also if the plainest request was refused for no stated cause.
pub(super) fn may_blame_system_text(error: &Error, may_guess: bool) -> bool {
    match error.known_cause() {
        Some(Cause::SystemText) => true,
        Some(Cause::Unstated) => may_guess && error.kind() == ErrorKind::Request,
        _ => false,
    }
}
