use saidex_core::Error;
use saidex_core::provider::{Request, Response};
use saidex_http::{Assembler, Call, Failure, Wire, from_json};

use crate::messages::Messages;
use crate::response::failure;
use crate::stream::Stream;

pub(crate) const VERSION: &str = "2026-10-21";

/// The current version refuses `temperature` and `top_p` on every model.
pub(crate) const VERSION_WITH_SAMPLING: &str = "2023-06-01";

impl Wire for Messages {
    fn call(&self, request: &Request, stream: bool) -> Result<Call, Error> {
        let call = Call::new("v1/messages", &self.body(request, stream)?)?;
        let samples = request.sampling.temperature.or(request.sampling.top_p).is_some();
        Ok(if samples { call.header("anthropic-version", VERSION_WITH_SAMPLING) } else { call })
    }

    fn response(&self, request: &Request, body: &[u8]) -> Result<Response, Failure> {
        self.read(from_json(body)?, request)
    }

    fn failure(&self, request: &Request, status: u16, body: &[u8]) -> Result<Response, Failure> {
        Err(Failure::of_body(status, body, |error| failure(error, Some(status), request)))
    }

    fn parses_control_tokens(&self) -> bool {
        self.parses_control_tokens
    }

    fn assembler<'a>(&'a self, request: &'a Request) -> Box<dyn Assembler + 'a> {
        Box::new(Stream::new(self, request))
    }
}
