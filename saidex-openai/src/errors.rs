//! What a server's error object means.

use saidex_core::ErrorKind;
use saidex_core::provider::{Output, Request};
use saidex_http::{Failure, is_overflow, text_at};
use serde_json::Value;

const QUOTA: &[&str] =
    &["insufficient_quota", "credit_balance_exhausted", "spend_limit_exceeded", "usage_limit_exceeded", "billing_"];
/// Codes that come inside a 200, of faults that a retry cannot mend.
const PERMANENT: &[&str] = &["invalid", "unsupported", "not_found", "image", "bad_request", "mismatch"];
const FILTER: &[&str] = &["content_filter", "_policy", "invalid_prompt"];
const SCHEMA: &[&str] =
    &["response_format", "text.format", "schema", "grammar", "structured output", "structured_output", "json mode"];
const TOOLS: &[&str] = &["tool", "function", "schema", "grammar"];

/// `status` is None for an error inside a successful response.
pub(crate) fn failure(error: &Value, status: Option<u16>, request: &Request) -> Failure {
    let text = |key| error.get(key).and_then(Value::as_str).unwrap_or_default();
    let message = error.as_str().unwrap_or(text("message"));
    let upstream = upstream_words(&error["metadata"]["raw"]).map(|words| format!("{message}: {words}"));
    let message = upstream.as_deref().unwrap_or(message);
    // llama.cpp goes on to quote the model's reply.
    let message = if message.starts_with("Failed to parse input") {
        "the server could not parse the model's reply"
    } else {
        message
    };
    let labels = format!("{} {}", text("type"), text("code")).to_lowercase();
    let all = format!("{labels} {} {}", text("param"), message).to_lowercase();
    let any = |signs: &[&str], text: &str| signs.iter().any(|sign| text.contains(sign));
    let numeric_code = error.get("code").and_then(Value::as_u64).and_then(|code| u16::try_from(code).ok());
    let status = status.or(numeric_code.filter(|code| (400..600).contains(code)));
    let refuses_output = match request.output {
        Output::Text => false,
        Output::Native(_) => any(SCHEMA, &all),
        Output::Tool(_) => any(TOOLS, &all),
    };
    let kind = match status {
        _ if any(QUOTA, &labels) => ErrorKind::Quota,
        _ if is_overflow(&all) => ErrorKind::ContextOverflow,
        _ if any(FILTER, &labels) => ErrorKind::Filtered,
        Some(403) if any(&["moderation", "flagged"], &all) => ErrorKind::Filtered,
        Some(400 | 404 | 422 | 501) if refuses_output => ErrorKind::Unsupported,
        // llama.cpp answers 500 to a feature that it was started without.
        None | Some(500) if refuses_output && any(&["support", "requires", "conversion failed"], &all) => {
            ErrorKind::Unsupported
        }
        Some(status) => Failure::kind_of_status(status),
        None if any(&["rate_limit", "slow_down"], &labels) => ErrorKind::RateLimit,
        None if any(&["api_key", "authentication"], &labels) => ErrorKind::Auth,
        None if any(PERMANENT, &labels) => ErrorKind::Request,
        None => ErrorKind::Server,
    };
    // Only `param` may say which option is meant.
    let param = Some(text("param"))
        .filter(|param| !message.contains(param))
        .map(|param| format!(" ({param})"))
        .unwrap_or_default();
    let failure = Failure::new(kind, if message.is_empty() { error.to_string() } else { format!("{message}{param}") });
    // Ollama answers 500 to a schema that it cannot compile. OpenAI names a fault of its own.
    let may_be_ours = status == Some(500)
        && kind == ErrorKind::Server
        && (!any(&["server_error", "overloaded"], &labels) || all.contains("role"));
    let may_be_ours = may_be_ours || (status == Some(400) && kind == ErrorKind::Request);
    if may_be_ours { failure.unexplained() } else { failure }
}

/// What the service behind a gateway said, which OpenRouter passes on as text, as JSON, or as JSON in text.
fn upstream_words(raw: &Value) -> Option<String> {
    let parsed = raw.as_str().and_then(|text| text.parse::<Value>().ok());
    let body = parsed.as_ref().unwrap_or(raw);
    let error = error_in(body);
    let words = error
        .as_str()
        .or(error["message"].as_str())
        .map_or_else(|| error.to_string(), |message| format!("{message} {}", text_at(error, "code")));
    (!raw.is_null()).then(|| words.trim_end().into())
}

/// The error of a body, which Google wraps in a list.
fn error_in(body: &Value) -> &Value {
    let body = body.get(0).filter(|first| first.get("error").is_some()).unwrap_or(body);
    body.get("error").or(body.get("detail")).unwrap_or(body)
}

pub(crate) fn failure_in_body(body: &[u8], status: u16, request: &Request) -> Failure {
    let Ok(body) = serde_json::from_slice::<Value>(body) else {
        let plain = Failure::of_unknown_body(status, body);
        return failure(&plain.message.into(), Some(status), request);
    };
    // Mistral has its complaints inside the message.
    let error = error_in(body.get("message").filter(|message| message.is_object()).unwrap_or(&body));
    // FastAPI lists its complaints, each with the input that it is about.
    let complaints = error.as_array().filter(|list| list.iter().all(|each| each["msg"].is_string())).map(|list| {
        let words = list.iter().map(|each| format!("{}: {}", each["loc"], text_at(each, "msg")));
        Value::from(words.collect::<Vec<_>>().join("; "))
    });
    failure(complaints.as_ref().unwrap_or(error), Some(status), request)
}
