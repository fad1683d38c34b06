//! The Chat Completions format.

mod content;
mod message;
mod request;
mod response;
mod stream;

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use saidex_core::Error;
use saidex_core::provider::{Finish, Request, Response, Schema};
use saidex_http::{Assembler, Call, Failure, Wire, text_at};
use serde_json::Value;
use serde_json::value::RawValue;

use crate::errors;
use crate::probabilities::Probabilities;
use crate::server::Habits;

#[derive(Clone, Debug)]
pub(crate) struct Chat {
    pub model: String,
    pub habits: Habits,
    pub is_unknown: bool,
    /// Set too when the response of an unknown server says so.
    pub is_ollama: Arc<AtomicBool>,
    pub probabilities: Probabilities,
}

impl Chat {
    pub fn habits(&self) -> Habits {
        if self.is_ollama.load(Ordering::Relaxed) { crate::Server::Ollama.habits() } else { self.habits }
    }

    /// Gateways pass a schema on to Claude as it is, and so its limits apply.
    fn is_claude(&self) -> bool {
        self.model.contains("claude")
    }

    pub fn tool(&self, schema: &Schema) -> Result<Box<RawValue>, Error> {
        content::tool(schema, schema.strict && !self.is_claude(), &self.habits())
    }
}

impl Wire for Chat {
    fn call(&self, request: &Request, stream: bool) -> Result<Call, Error> {
        Call::new("chat/completions", &request::Body::new(self, request, stream)?)
    }

    fn response(&self, request: &Request, body: &[u8]) -> Result<Response, Failure> {
        response::read(body, self, request)
    }

    fn failure(&self, request: &Request, status: u16, body: &[u8]) -> Result<Response, Failure> {
        // Groq answers 400 to a reply that does not fit the schema. That is one for us to read, or to ask again for.
        let error = &serde_json::from_slice::<Value>(body).unwrap_or_default()["error"];
        let Some(reply) = error["failed_generation"].as_str() else {
            return Err(errors::failure_in_body(body, status, request));
        };
        // With tools it may be a broken call, which must not pass for a plain answer.
        let mut response = Response::text(if request.tools.is_empty() { reply } else { "" });
        if [reply, text_at(error, "message")]
            .iter()
            .any(|words| words.to_lowercase().starts_with("max completion tokens reached"))
        {
            response.finish = Finish::Truncated("length".into());
        }
        Ok(response)
    }

    fn parses_control_tokens(&self) -> bool {
        self.habits.parses_control_tokens
    }

    fn assembler<'a>(&'a self, request: &'a Request) -> Box<dyn Assembler + 'a> {
        Box::new(stream::Stream::new(self, request))
    }
}
