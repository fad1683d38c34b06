//! The Responses format.

mod request;
mod response;

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use saidex_core::Error;
use saidex_core::provider::{Request, Response};
use saidex_http::{Assembler, Call, Failure, Wire, from_json};

use crate::errors;
use crate::probabilities::Probabilities;
use crate::server::Habits;

#[derive(Clone, Debug)]
pub(crate) struct Responses {
    pub model: String,
    pub habits: Habits,
    /// Set once the model has refused to include its encrypted reasoning.
    pub refuses_include: Arc<AtomicBool>,
    /// They are never offered: llama.cpp has none in this format.
    pub probabilities: Probabilities,
}

impl Responses {
    pub fn asks_for_reasoning(&self) -> bool {
        self.habits.withholds_reasoning && !self.refuses_include.load(Ordering::Relaxed)
    }
}

impl Wire for Responses {
    fn call(&self, request: &Request, stream: bool) -> Result<Call, Error> {
        Call::new("responses", &self.body(request, stream))
    }

    fn response(&self, request: &Request, body: &[u8]) -> Result<Response, Failure> {
        self.read(&from_json(body)?, request)
    }

    fn failure(&self, request: &Request, status: u16, body: &[u8]) -> Result<Response, Failure> {
        Err(errors::failure_in_body(body, status, request))
    }

    fn parses_control_tokens(&self) -> bool {
        self.habits.parses_control_tokens
    }

    fn assembler<'a>(&'a self, request: &'a Request) -> Box<dyn Assembler + 'a> {
        Box::new(response::Stream { wire: self, request, done: Vec::new(), shown_item: None })
    }
}
