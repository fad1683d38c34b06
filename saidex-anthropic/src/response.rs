use saidex_core::provider::{Finish, Output, Request, Response, ToolCall};
use saidex_core::{ErrorKind, Usage};
use saidex_http::lenient::{self, or_default};
use saidex_http::{Failure, control_tokens, from_json, is_overflow, text_at};
use serde::Deserialize;
use serde_json::Value;
use serde_json::value::RawValue;

use crate::messages::Messages;

/// The reasons that mean that the model had finished, with two that gateways pass on from other formats.
pub(crate) const FINISHED: &[&str] = &["end_turn", "tool_use", "stop_sequence", "stop", "tool_calls"];

#[derive(Default, Deserialize)]
#[serde(default)]
pub(crate) struct Reply {
    #[serde(deserialize_with = "or_default")]
    pub id: Option<String>,
    #[serde(deserialize_with = "or_default")]
    pub model: Option<String>,
    /// As they were written, so that no number in a tool's input passes through a float.
    pub content: Vec<Box<RawValue>>,
    pub stop_reason: Option<String>,
    pub stop_details: Value,
    pub usage: Value,
    pub error: Value,
}

#[derive(Deserialize)]
struct Block<'a> {
    #[serde(rename = "type")]
    kind: &'a str,
    text: Option<String>,
    id: Option<String>,
    name: Option<String>,
    #[serde(borrow)]
    input: Option<&'a RawValue>,
}

impl Messages {
    pub(crate) fn read(&self, reply: Reply, request: &Request) -> Result<Response, Failure> {
        if lenient::is_set(&reply.error) {
            return Err(failure(&reply.error, None, request));
        }
        let (mut response, mut has_thinking) = (Response::default(), false);
        for block in &reply.content {
            match from_json(block.get().as_bytes())? {
                Block { kind: "text", text, .. } => response.message.text.extend(text),
                Block { kind: "tool_use", id, name: Some(name), input, .. } => {
                    let id = id.unwrap_or_else(|| format!("call_{}", response.message.calls.len()));
                    response.message.calls.push(ToolCall {
                        id,
                        name,
                        arguments: input.map(RawValue::get).unwrap_or_default().into(),
                    });
                }
                Block { kind, .. } => has_thinking |= kind.ends_with("thinking"),
            }
        }
        response.message.opaque = has_thinking.then(|| serde_json::to_value(&reply.content).unwrap_or_default());
        control_tokens::restore_if(self.parses_control_tokens, &mut response.message);
        response.finish = match reply.stop_reason.map(|reason| reason.to_lowercase()).as_deref() {
            Some(reason) if FINISHED.contains(&reason) => Finish::Complete,
            Some("refusal") => {
                Finish::Refused(reply.stop_details["explanation"].as_str().unwrap_or(&response.message.text).into())
            }
            Some("schema_enforcement_failed") => {
                // It must be discarded. An empty reply is asked for again.
                response.message = Default::default();
                Finish::Complete
            }
            Some(reason) => Finish::Truncated(reason.into()),
            None if reply.id.is_some() => {
                return Err(Failure::new(ErrorKind::Server, "the response has no stop reason"));
            }
            None => {
                return Err(Failure::new(
                    ErrorKind::Protocol,
                    "the response is not in the API's format: check the base URL",
                ));
            }
        };
        let count = |pointer| reply.usage.pointer(pointer).and_then(lenient::count).unwrap_or(0);
        let (read, written) = (count("/cache_read_input_tokens"), count("/cache_creation_input_tokens"));
        response.usage =
            Usage::new(count("/input_tokens").saturating_add(read).saturating_add(written), count("/output_tokens"));
        (response.usage.cache_read_tokens, response.usage.cache_write_tokens) = (read, written);
        response.usage.reasoning_tokens = count("/output_tokens_details/thinking_tokens");
        (response.id, response.model) = (reply.id, reply.model);
        Ok(response)
    }
}

/// `status` is None for an error inside a successful response.
pub(crate) fn failure(error: &Value, status: Option<u16>, request: &Request) -> Failure {
    let (message, code) =
        (error.as_str().unwrap_or(text_at(error, "message")), text_at(&error["details"], "error_code"));
    let says = |signs: &[&str]| signs.iter().any(|sign| message.to_lowercase().contains(sign));
    let kind = match text_at(error, "type") {
        _ if code.ends_with("spend_limit_reached") => ErrorKind::Quota,
        "billing_error" => ErrorKind::Quota,
        "invalid_request_error" if says(&["usage limit", "credit balance"]) => ErrorKind::Quota,
        "invalid_request_error" if is_overflow(&message.to_lowercase()) => ErrorKind::ContextOverflow,
        "request_too_large" | "exceed_context_size_error" => ErrorKind::ContextOverflow,
        "invalid_request_error"
            if !matches!(request.output, Output::Text)
                && says(&["schema", "output_config", "output format", "grammar", "tools."]) =>
        {
            ErrorKind::Unsupported
        }
        "invalid_request_error" | "not_found_error" => ErrorKind::Request,
        "authentication_error" | "permission_error" => ErrorKind::Auth,
        "rate_limit_error" => ErrorKind::RateLimit,
        "timeout_error" => ErrorKind::Timeout,
        _ => status.map_or(ErrorKind::Server, Failure::kind_of_status),
    };
    Failure::new(kind, message)
}
