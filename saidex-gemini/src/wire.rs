use saidex_core::Error;
use saidex_core::provider::{Request, Response};
use saidex_http::{Assembler, Call, Failure, Wire};

use crate::response::{Reading, continuation_token, failure};

#[derive(Clone, Debug)]
pub(crate) struct GenerateContent {
    pub model: String,
    /// The path before `/models`: a version, and on Vertex AI the publisher too.
    pub version: String,
    /// The reply so far, in a call that continues it.
    pub paused: Option<Response>,
}

impl Wire for GenerateContent {
    fn call(&self, request: &Request, stream: bool) -> Result<Call, Error> {
        let method = if stream { "streamGenerateContent?alt=sse" } else { "generateContent" };
        let mut body = crate::request::body(request)?;
        if let Some(token) = self.paused.as_ref().and_then(continuation_token) {
            body["continuationToken"] = token.clone();
        }
        Call::new(format!("{}/models/{}:{method}", self.version, self.model), &body)
    }

    fn response(&self, request: &Request, body: &[u8]) -> Result<Response, Failure> {
        let mut reading = Reading::new(request, self.paused.as_ref());
        reading.add(body)?;
        reading.end().ok_or_else(|| Failure::of_empty_response(body, &["candidates", "usageMetadata"]))
    }

    fn failure(&self, request: &Request, status: u16, body: &[u8]) -> Result<Response, Failure> {
        Err(Failure::of_body(status, body, |error| failure(error, status, request)))
    }

    fn assembler<'a>(&'a self, request: &'a Request) -> Box<dyn Assembler + 'a> {
        Box::new(Reading::new(request, self.paused.as_ref()))
    }
}
