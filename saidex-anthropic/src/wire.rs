use saidex_core::Error;
use saidex_core::provider::{Request, Response};
use saidex_http::{Assembler, Call, Failure, Wire, from_json};

use crate::messages::{Messages, Platform};
use crate::response::failure;
use crate::stream::Stream;

pub(crate) const VERSION: &str = "2026-10-21";

/// The current version refuses `temperature` and `top_p` on every model.
pub(crate) const VERSION_WITH_SAMPLING: &str = "2023-06-01";

const OLD_VERTEX_VERSION: &str = "vertex-2023-10-16";

/// The clouds serve the current version only from Claude 4.7 on.
fn is_before_4_7(model: &str) -> bool {
    // A date, as in `claude-sonnet-4-20250514`, is too large to be a part of the version.
    let mut numbers = model.split(['-', '.', '@']).filter_map(|part| part.parse::<u8>().ok());
    numbers.next().is_some_and(|major| (major, numbers.next().unwrap_or(0)) < (4, 7))
}

impl Wire for Messages {
    fn call(&self, request: &Request, stream: bool) -> Result<Call, Error> {
        let mut body = self.body(request, stream)?;
        let samples = request.sampling.temperature.or(request.sampling.top_p).is_some();
        let is_old = samples || (self.platform != Platform::Anthropic && is_before_4_7(&self.model));
        if let (Platform::Vertex(publisher), Some(fields)) = (&self.platform, body.as_object_mut()) {
            fields.shift_remove("model");
            fields.insert("anthropic_version".into(), if is_old { OLD_VERTEX_VERSION } else { VERSION }.into());
            let method = if stream { "streamRawPredict" } else { "rawPredict" };
            return Call::new(format!("{publisher}/models/{}:{method}", self.model), &body);
        }
        let call = Call::new("v1/messages", &body)?;
        Ok(if is_old { call.header("anthropic-version", VERSION_WITH_SAMPLING) } else { call })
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

#[cfg(test)]
mod tests {
    #[test]
    fn a_models_version_is_read_from_its_name() {
        let models = ["anthropic.claude-haiku-4-5", "claude-sonnet-4@20250514", "claude-opus-4-7", "claude-opus-5"];
        assert_eq!(models.map(super::is_before_4_7), [true, true, false, false]);
    }
}
