//! The Chat Completions format.

mod request;
mod response;
mod stream;

use saidex_core::Error;
use saidex_core::provider::{Request, Response};
use saidex_http::{Assembler, Call, Failure, Wire};

use crate::errors;
use crate::server::Server;

#[derive(Clone, Debug)]
pub(crate) struct Chat {
    pub model: String,
    pub server: Server,
}

impl Wire for Chat {
    fn call(&self, request: &Request, stream: bool) -> Result<Call, Error> {
        Call::new("chat/completions", &request::Body::new(self, request, stream)?)
    }

    fn response(&self, request: &Request, body: &[u8]) -> Result<Response, Failure> {
        response::read(body, self.server, request)
    }

    fn failure(&self, request: &Request, status: u16, body: &[u8]) -> Result<Response, Failure> {
        Err(errors::failure_in_body(body, status, request))
    }

    fn assembler<'a>(&'a self, request: &'a Request) -> Box<dyn Assembler + 'a> {
        Box::new(stream::Stream::new(self.server, request))
    }
}
