//! A whole response and an event of a stream have the same form.

use std::time::Duration;

use saidex_core::provider::{Chunk, Finish, Output, Request, Response, ToolCall};
use saidex_core::{ErrorKind, Usage};
use saidex_http::lenient::{self, or_default};
use saidex_http::{Assembler, Failure, from_json, is_overflow, text_at};
use serde::Deserialize;
use serde_json::value::RawValue;
use serde_json::{Value, json};

use crate::request::OWN_ID;

const BLOCKED: &[&str] = &[
    "SAFETY",
    "RECITATION",
    "LANGUAGE",
    "BLOCKLIST",
    "PROHIBITED_CONTENT",
    "SPII",
    "ESCALATION",
    "PUP_LIMITED_DISABLED",
    "MODEL_ARMOR",
];
const MALFORMED: &[&str] =
    &["MALFORMED_FUNCTION_CALL", "MALFORMED_RESPONSE", "UNEXPECTED_TOOL_CALL", "TOO_MANY_TOOL_CALLS"];

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Body {
    candidates: Option<Vec<Candidate>>,
    prompt_feedback: Value,
    usage_metadata: Value,
    #[serde(deserialize_with = "or_default")]
    response_id: Option<String>,
    #[serde(deserialize_with = "or_default")]
    model_version: Option<String>,
    error: Value,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Candidate {
    content: Option<Content>,
    finish_reason: Option<String>,
    continuation_token: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Content {
    parts: Option<Vec<Box<RawValue>>>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Part {
    text: Option<String>,
    thought: Option<bool>,
    thought_signature: Option<String>,
    function_call: Option<FunctionCall>,
}

#[derive(Deserialize)]
struct FunctionCall {
    id: Option<String>,
    name: String,
    /// As it was written, so that no number passes through a float.
    args: Option<Box<RawValue>>,
}

pub(crate) struct Reading<'a> {
    request: &'a Request,
    response: Response,
    parts: Vec<Box<RawValue>>,
    is_signed: bool,
    finish: Option<Finish>,
    token: Option<String>,
}

/// What a paused reply is continued with. Until it is finished, its opaque part holds this and the parts so far.
pub(crate) fn continuation_token(response: &Response) -> Option<&Value> {
    response.message.opaque.as_ref()?.get("token")
}

impl<'a> Reading<'a> {
    pub fn new(request: &'a Request, paused: Option<&Response>) -> Self {
        let mut response = Response::default();
        response.message = paused.map(|paused| paused.message.clone()).unwrap_or_default();
        let earlier = response.message.opaque.take().unwrap_or_default();
        let parts = Deserialize::deserialize(&earlier["parts"]).unwrap_or_default();
        Self { request, response, parts, is_signed: earlier["is_signed"] == true, finish: None, token: None }
    }

    /// Reads a response or an event, and returns what is new of the answer.
    pub fn add(&mut self, body: &[u8]) -> Result<String, Failure> {
        let body: Body = from_json(body)?;
        if lenient::is_set(&body.error) {
            return Err(failure(&body.error, 500, self.request));
        }
        self.add_usage(&body.usage_metadata);
        (self.response.id, self.response.model) =
            (body.response_id.or(self.response.id.take()), body.model_version.or(self.response.model.take()));
        if let Some(reason) = body.prompt_feedback["blockReason"].as_str() {
            self.finish = Some(Finish::Filtered(reason.into()));
        }
        let Candidate { content, finish_reason, continuation_token } =
            body.candidates.into_iter().flatten().next().unwrap_or_default();
        self.token = continuation_token.or(self.token.take());
        let mut shown = String::new();
        for part in content.and_then(|content| content.parts).into_iter().flatten() {
            shown.extend(self.add_part(from_json(part.get().as_bytes())?));
            self.parts.push(part);
        }
        self.finish = match finish_reason.map(|reason| reason.to_uppercase()).as_deref() {
            None | Some("") => self.finish.take(),
            // A later "STOP" does not take back an earlier "MAX_TOKENS".
            Some("STOP") if self.finish.is_some() => self.finish.take(),
            Some("STOP") => Some(Finish::Complete),
            Some(reason) if BLOCKED.contains(&reason.trim_start_matches("IMAGE_")) => {
                Some(Finish::Filtered(reason.into()))
            }
            Some(reason) if MALFORMED.contains(&reason) => {
                // Nothing of it can be used. An empty reply is asked for again.
                (self.response.message, self.is_signed) = (Default::default(), false);
                Some(Finish::Complete)
            }
            Some(reason @ "MISSING_THOUGHT_SIGNATURE") => return Err(Failure::new(ErrorKind::Request, reason)),
            Some(reason) => Some(Finish::Truncated(reason.into())),
        };
        Ok(shown)
    }

    fn add_part(&mut self, part: Part) -> Option<String> {
        let (message, is_tool_output) = (&mut self.response.message, matches!(self.request.output, Output::Tool(_)));
        self.is_signed |= part.thought_signature.is_some();
        if let Some(FunctionCall { id, name, args }) = part.function_call {
            let (number, arguments) = (message.calls.len(), args.map_or("{}".into(), |args| args.get().to_owned()));
            message.calls.push(ToolCall {
                id: id.unwrap_or_else(|| format!("{OWN_ID}{number}")),
                name,
                arguments: arguments.clone(),
            });
            return (is_tool_output && number == 0).then_some(arguments);
        }
        let text = part.text.filter(|_| part.thought != Some(true))?;
        message.text.push_str(&text);
        (!is_tool_output).then_some(text)
    }

    fn add_usage(&mut self, counts: &Value) {
        if counts.get("promptTokenCount").is_some() {
            let count = |key: &str| lenient::count(&counts[key]).unwrap_or(0);
            let thoughts = count("thoughtsTokenCount");
            self.response.usage =
                Usage::new(count("promptTokenCount"), count("candidatesTokenCount").saturating_add(thoughts));
            (self.response.usage.cache_read_tokens, self.response.usage.reasoning_tokens) =
                (count("cachedContentTokenCount"), thoughts);
        }
    }
}

impl Assembler for Reading<'_> {
    fn event(&mut self, data: &str) -> Result<Option<Chunk>, Failure> {
        // A gateway may end this format as it ends another.
        if data == "[DONE]" {
            return Ok(None);
        }
        Ok(Some(self.add(data.as_bytes())?).filter(|shown| !shown.is_empty()).map(Chunk::Delta))
    }

    fn end(&mut self) -> Option<Response> {
        let mut response = std::mem::take(&mut self.response);
        response.finish = self.finish.take()?;
        let parts = || serde_json::to_value(&self.parts).unwrap_or_default();
        response.message.opaque = match (&response.finish, &self.token) {
            (Finish::Truncated(reason), Some(token)) if reason == "CONTINUATION" => {
                Some(json!({"token": token, "parts": parts(), "is_signed": self.is_signed}))
            }
            _ => self.is_signed.then(parts),
        };
        Some(response)
    }
}

pub(crate) fn failure(error: &Value, status: u16, request: &Request) -> Failure {
    let (message, details) = (text_at(error, "message"), error["details"].to_string());
    let says = |signs: &[&str]| signs.iter().any(|sign| message.to_lowercase().contains(sign));
    let status = error["code"].as_u64().and_then(|code| code.try_into().ok()).unwrap_or(status);
    let kind = match status {
        429 if details.contains("PerDay") => ErrorKind::Quota,
        400 if details.contains("API_KEY_INVALID") || says(&["api key"]) => ErrorKind::Auth,
        400 if is_overflow(&message.to_lowercase()) => ErrorKind::ContextOverflow,
        400 if !matches!(request.output, Output::Text)
            && says(&["schema", "json mode", "function calling", "mime type"]) =>
        {
            ErrorKind::Unsupported
        }
        status => Failure::kind_of_status(status),
    };
    let delay = error["details"]
        .as_array()
        .into_iter()
        .flatten()
        .find_map(|detail| text_at(detail, "retryDelay").strip_suffix('s')?.parse().ok());
    let mut failure = Failure::new(kind, message);
    failure.retry_after = delay.and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    // Gemini gives no cause for a schema that it cannot take, with either status.
    if matches!((status, kind), (400, ErrorKind::Request) | (500, _)) { failure.unexplained() } else { failure }
}
