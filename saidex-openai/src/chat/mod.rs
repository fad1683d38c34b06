//! The Chat Completions format.

mod content;
mod request;
mod response;
mod stream;

use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use saidex_core::Error;
use saidex_core::provider::{Request, Response, Schema};
use saidex_http::{Assembler, Call, Failure, Wire};
use serde_json::Value;
use serde_json::value::RawValue;

use crate::errors;
use crate::server::Habits;

#[derive(Clone, Debug)]
pub(crate) struct Chat {
    pub model: String,
    pub habits: Habits,
    pub is_unknown: bool,
    /// Set too when the response of an unknown server says so.
    pub is_ollama: Arc<AtomicBool>,
}

impl Chat {
    pub fn tool(&self, schema: &Schema) -> Result<Box<RawValue>, Error> {
        let is_ollama = self.is_ollama.load(std::sync::atomic::Ordering::Relaxed);
        content::tool(schema, &if is_ollama { crate::Server::Ollama.habits() } else { self.habits })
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
        match serde_json::from_slice::<Value>(body).unwrap_or_default()["error"]["failed_generation"].as_str() {
            // With tools it may be a broken call, which must not pass for a plain answer.
            Some(reply) => Ok(Response::text(if request.tools.is_empty() { reply } else { "" })),
            None => Err(errors::failure_in_body(body, status, request)),
        }
    }

    fn parses_control_tokens(&self) -> bool {
        self.habits.parses_control_tokens
    }

    fn assembler<'a>(&'a self, request: &'a Request) -> Box<dyn Assembler + 'a> {
        Box::new(stream::Stream::new(self, request))
    }
}
