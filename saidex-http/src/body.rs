//! Reading a response that is not streamed, within a limit.

use saidex_core::ErrorKind;
use saidex_core::provider::{MAX_REPLY_BYTES, Request, Response};

use crate::retry::{Clock, retry_after};
use crate::{Failure, Wire};

/// Room for the longest reply, escaped.
pub(crate) const MAX_BODY_BYTES: usize = 4 * MAX_REPLY_BYTES;

pub(crate) async fn read_whole(
    response: reqwest::Response,
    clock: Clock,
    wire: &dyn Wire,
    request: &Request,
) -> Result<Response, Failure> {
    let read = |status, body: Vec<u8>| {
        if status < 300 { wire.response(request, &body) } else { wire.failure(request, status, &body) }
    };
    read_body(response, clock, MAX_BODY_BYTES, read).await
}

pub(crate) async fn read_body<T>(
    mut response: reqwest::Response,
    clock: Clock,
    limit: usize,
    read: impl FnOnce(u16, Vec<u8>) -> Result<T, Failure>,
) -> Result<T, Failure> {
    let (status, length) = (response.status(), response.content_length().unwrap_or_default());
    if length > limit as u64 {
        return Err(too_large());
    }
    let mut body = Vec::with_capacity(MAX_BODY_BYTES.min(length as usize));
    while let Some(bytes) = clock.wait(response.chunk()).await? {
        if body.len() + bytes.len() > limit {
            return Err(too_large());
        }
        body.extend_from_slice(&bytes);
    }
    let read = if status.is_redirection() {
        Err(Failure::new(ErrorKind::Request, "a redirect, which is not followed: set the base URL to where it leads"))
    } else {
        read(status.as_u16(), body)
    };
    let headers = response.headers();
    read.map_err(|failure| Failure {
        status: Some(status.as_u16()),
        retry_after: retry_after(headers).or(failure.retry_after),
        should_retry: headers.get("x-should-retry").and_then(|value| value.to_str().ok()?.parse().ok()),
        ..failure
    })
}

pub(crate) fn too_large() -> Failure {
    Failure::new(
        ErrorKind::TooLarge,
        format!("the response is too long for a reply of at most {} MiB", MAX_REPLY_BYTES >> 20),
    )
}
