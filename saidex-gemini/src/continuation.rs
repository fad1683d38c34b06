//! Gemini may pause a long reply, and gives a token with which the same request carries on.

use saidex_core::Error;
use saidex_core::provider::{MAX_REPLY_BYTES, Request, Response};
use saidex_http::Endpoint;

use crate::response::continuation_token;
use crate::wire::GenerateContent;

/// Each one is billed. A reply that is still paused after them counts as cut short.
const MAX_CONTINUATIONS: usize = 16;

/// The reply with all that follows it.
pub(crate) async fn finished(
    endpoint: &Endpoint,
    wire: &GenerateContent,
    request: &Request,
    mut response: Response,
) -> Result<Response, Error> {
    let mut used = Vec::new();
    while let Some(token) = continuation_token(&response).cloned()
        && !used.contains(&token)
        && used.len() < MAX_CONTINUATIONS
        && response.message.text.len() <= MAX_REPLY_BYTES
    {
        used.push(token);
        let spent = response.usage;
        response = endpoint.complete(&GenerateContent { paused: Some(response), ..wire.clone() }, request).await?;
        response.usage += spent;
    }
    Ok(response)
}
