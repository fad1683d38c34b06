//! What a server of each wire format sends.

use std::sync::Arc;
use std::time::Duration;

use saidex::Provider;
use saidex::anthropic::Anthropic;
use saidex::gemini::Gemini;
use saidex::openai::{Api, OpenAi};
use serde_json::{Value, json};

use super::mock::{Mock, Reply};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Format {
    Chat,
    Responses,
    Messages,
    Gemini,
}

pub const FORMATS: [Format; 4] = [Format::Chat, Format::Responses, Format::Messages, Format::Gemini];

/// What the model did. Each reply costs 20 tokens in, 8 of them cached, and 5 out.
#[derive(Clone, Copy, Debug)]
pub enum Said<'a> {
    Text(&'a str),
    /// After reasoning that is signed with [`SIGNATURE`], where the format has that.
    Call(&'a str, &'a str),
    CutShort(&'a str),
    Refusal,
}

pub const SIGNATURE: &str = "c2lnbmVk";

#[derive(Clone, Copy, Debug)]
pub enum Trouble {
    Overloaded,
    RateLimit,
    Quota,
    BadKey,
}

fn parsed(json: &str) -> Value {
    json.parse().unwrap()
}

fn pieces(text: &str) -> impl Iterator<Item = String> {
    text.split_inclusive([' ', ':']).map(str::to_owned)
}

impl Format {
    pub fn client(self, mock: &Mock) -> Arc<dyn Provider> {
        let (url, wait, idle) = (mock.url(), Duration::from_millis(1), Duration::from_secs(1));
        let root = url.trim_end_matches("/v1");
        let openai =
            |api| OpenAi::compatible(&url, "m").unwrap().api(api).api_key("sk-secret").backoff(wait).idle_timeout(idle);
        match self {
            Self::Chat => Arc::new(openai(Api::Chat)),
            Self::Responses => Arc::new(openai(Api::Responses)),
            Self::Messages => Arc::new(
                Anthropic::compatible(root, "m").unwrap().api_key("sk-secret").backoff(wait).idle_timeout(idle),
            ),
            Self::Gemini => {
                Arc::new(Gemini::compatible(root, "m").unwrap().api_key("sk-secret").backoff(wait).idle_timeout(idle))
            }
        }
    }

    pub fn whole(self, said: Said<'_>) -> Reply {
        Reply::status(200, self.body(said))
    }

    pub fn body(self, said: Said<'_>) -> Value {
        match self {
            Self::Chat => chat(said),
            Self::Responses => responses(said),
            Self::Messages => messages(said),
            Self::Gemini => gemini(said),
        }
    }

    pub fn streamed(self, said: Said<'_>) -> Reply {
        self.events_of(&self.body(said))
    }

    pub fn events_of(self, body: &Value) -> Reply {
        self.events(match self {
            Self::Chat => chat_events(body),
            Self::Responses => responses_events(body),
            Self::Messages => messages_events(body),
            Self::Gemini => gemini_events(body),
        })
    }

    pub fn events(self, events: Vec<Value>) -> Reply {
        let name = |event: &Value| event["type"].as_str().map(|name| format!("\r\nevent: {name}")).unwrap_or_default();
        let end = (self == Self::Chat).then(|| "[DONE]".to_owned());
        let mut reply = Reply::events(events.iter().map(|event| format!("{event}{}", name(event))).chain(end));
        if self == Self::Gemini {
            // It sends no comments, and its own SDK cannot read one.
            reply.chunks.iter_mut().for_each(|chunk| drop(chunk.drain(..": ping\r\n\r\n".len())));
        }
        reply
    }

    /// The status and the body.
    pub fn trouble(self, trouble: Trouble) -> (u16, Value) {
        let openai = |kind: &str| json!({"error": {"message": "no", "type": kind, "param": null, "code": kind}});
        let anthropic =
            |kind: &str, message: &str| json!({"type": "error", "error": {"type": kind, "message": message}});
        let google = |code: u16, status: &str, detail: Value| {
            (code, json!({"error": {"code": code, "message": "no", "status": status, "details": [detail]}}))
        };
        match (self, trouble) {
            (Self::Messages, Trouble::Overloaded) => (529, anthropic("overloaded_error", "Overloaded")),
            (Self::Messages, Trouble::RateLimit) => (429, anthropic("rate_limit_error", "no")),
            (Self::Messages, Trouble::Quota) => {
                (400, anthropic("invalid_request_error", "Your credit balance is too low"))
            }
            (Self::Messages, Trouble::BadKey) => (401, anthropic("authentication_error", "no")),
            (Self::Gemini, Trouble::Overloaded) => google(503, "UNAVAILABLE", json!({})),
            (Self::Gemini, Trouble::RateLimit) => google(429, "RESOURCE_EXHAUSTED", json!({"retryDelay": "0.2s"})),
            (Self::Gemini, Trouble::Quota) => google(
                429,
                "RESOURCE_EXHAUSTED",
                json!({"violations": [{"quotaId": "GenerateRequestsPerDayPerProjectPerModel"}]}),
            ),
            (Self::Gemini, Trouble::BadKey) => google(400, "INVALID_ARGUMENT", json!({"reason": "API_KEY_INVALID"})),
            (_, Trouble::Overloaded) => (500, openai("server_error")),
            (_, Trouble::RateLimit) => (429, openai("rate_limit_exceeded")),
            (_, Trouble::Quota) => (429, openai("insufficient_quota")),
            (_, Trouble::BadKey) => (401, openai("invalid_api_key")),
        }
    }

    pub fn failing(self, trouble: Trouble) -> Reply {
        let (status, body) = self.trouble(trouble);
        Reply::status(status, body)
    }
}

fn chat(said: Said<'_>) -> Value {
    let (key, value, finish) = match said {
        Said::Text(text) => ("content", json!(text), "stop"),
        Said::CutShort(text) => ("content", json!(text), "length"),
        Said::Refusal => ("refusal", json!("I cannot."), "stop"),
        Said::Call(name, arguments) => (
            "tool_calls",
            json!([{"index": 0, "id": "call_1", "type": "function", "function": {"name": name, "arguments": arguments}}]),
            "tool_calls",
        ),
    };
    json!({
        "id": "r", "object": "chat.completion", "created": 1, "model": "m",
        "choices": [{"index": 0, "message": {"role": "assistant", key: value}, "finish_reason": finish}],
        "usage": {"prompt_tokens": 20, "completion_tokens": 5, "total_tokens": 25, "prompt_tokens_details": {"cached_tokens": 8}},
    })
}

fn chat_events(body: &Value) -> Vec<Value> {
    let chunk = |choices: Value, usage: &Value| json!({"id": "r", "object": "chat.completion.chunk", "created": 1, "model": "m", "choices": choices, "usage": usage});
    let choice = &body["choices"][0];
    let deltas = match choice["message"]["content"].as_str() {
        Some(text) => pieces(text).map(|piece| json!({"content": piece})).collect(),
        None => vec![choice["message"].clone()],
    };
    let deltas = deltas.into_iter().map(|delta| chunk(json!([{"index": 0, "delta": delta}]), &Value::Null));
    let finish = chunk(json!([{"index": 0, "delta": {}, "finish_reason": choice["finish_reason"]}]), &Value::Null);
    deltas.chain([finish, chunk(json!([]), &body["usage"])]).collect()
}

fn responses(said: Said<'_>) -> Value {
    let message = |part: Value| json!([{"type": "message", "id": "msg_1", "role": "assistant", "status": "completed", "content": [part]}]);
    let output = match said {
        Said::Text(text) | Said::CutShort(text) => {
            message(json!({"type": "output_text", "text": text, "annotations": []}))
        }
        Said::Refusal => message(json!({"type": "refusal", "refusal": "I cannot."})),
        Said::Call(name, arguments) => json!([
            {"type": "reasoning", "id": "rs_1", "summary": [], "encrypted_content": SIGNATURE},
            {"type": "function_call", "id": "fc_1", "call_id": "call_1", "name": name, "arguments": arguments},
        ]),
    };
    let cut = matches!(said, Said::CutShort(_)).then(|| json!({"reason": "max_output_tokens"}));
    json!({
        "id": "r", "object": "response", "created_at": 1, "model": "m", "output": output, "error": null,
        "status": if cut.is_some() { "incomplete" } else { "completed" }, "incomplete_details": cut,
        "parallel_tool_calls": true, "tool_choice": "auto", "tools": [],
        "usage": {
            "input_tokens": 20, "output_tokens": 5, "total_tokens": 25,
            "input_tokens_details": {"cached_tokens": 8, "cache_write_tokens": 0}, "output_tokens_details": {"reasoning_tokens": 0},
        },
    })
}

fn responses_events(body: &Value) -> Vec<Value> {
    let delta = |piece| json!({"type": "response.output_text.delta", "item_id": "msg_1", "output_index": 0, "content_index": 0, "delta": piece, "logprobs": [], "sequence_number": 0});
    let end = json!({"type": format!("response.{}", body["status"].as_str().unwrap()), "response": body, "sequence_number": 1});
    pieces(body["output"][0]["content"][0]["text"].as_str().unwrap_or_default()).map(delta).chain([end]).collect()
}

fn messages(said: Said<'_>) -> Value {
    let (content, stop) = match said {
        Said::Text(text) => (json!([{"type": "text", "text": text}]), "end_turn"),
        Said::CutShort(text) => (json!([{"type": "text", "text": text}]), "max_tokens"),
        Said::Refusal => (json!([{"type": "text", "text": "I cannot."}]), "refusal"),
        Said::Call(name, arguments) => (
            json!([{"type": "thinking", "thinking": "Hm.", "signature": SIGNATURE}, {"type": "tool_use", "id": "call_1", "name": name, "input": parsed(arguments)}]),
            "tool_use",
        ),
    };
    json!({
        "id": "r", "type": "message", "role": "assistant", "model": "m", "content": content, "stop_reason": stop, "stop_sequence": null,
        "usage": {"input_tokens": 12, "cache_read_input_tokens": 8, "output_tokens": 5},
    })
}

fn messages_events(body: &Value) -> Vec<Value> {
    let mut start = body.clone();
    (start["content"], start["stop_reason"], start["usage"]["output_tokens"]) = (json!([]), Value::Null, json!(1));
    let mut events = vec![json!({"type": "message_start", "message": start}), json!({"type": "ping"})];
    for (index, block) in body["content"].as_array().unwrap().iter().enumerate() {
        let (mut empty, mut deltas) = (block.clone(), Vec::new());
        for key in ["text", "thinking", "signature"].into_iter().filter(|key| block[key].is_string()) {
            empty[key] = json!("");
            deltas.extend(
                pieces(block[key].as_str().unwrap()).map(|piece| json!({"type": format!("{key}_delta"), key: piece})),
            );
        }
        if let Some(input) = block.get("input") {
            empty["input"] = json!({});
            deltas.extend(
                pieces(&input.to_string()).map(|piece| json!({"type": "input_json_delta", "partial_json": piece})),
            );
        }
        events.push(json!({"type": "content_block_start", "index": index, "content_block": empty}));
        events.extend(
            deltas.into_iter().map(|delta| json!({"type": "content_block_delta", "index": index, "delta": delta})),
        );
        events.push(json!({"type": "content_block_stop", "index": index}));
    }
    events.push(
        json!({"type": "message_delta", "delta": {"stop_reason": body["stop_reason"]}, "usage": {"output_tokens": 5}}),
    );
    events.push(json!({"type": "message_stop"}));
    events
}

fn gemini(said: Said<'_>) -> Value {
    let (parts, finish) = match said {
        Said::Text(text) => (json!([{"text": text}]), "STOP"),
        Said::CutShort(text) => (json!([{"text": text}]), "MAX_TOKENS"),
        Said::Refusal => (json!([]), "SAFETY"),
        Said::Call(name, arguments) => (
            json!([{"functionCall": {"name": name, "args": parsed(arguments)}, "thoughtSignature": SIGNATURE}]),
            "STOP",
        ),
    };
    json!({
        "responseId": "r", "modelVersion": "m", "candidates": [{"content": {"role": "model", "parts": parts}, "finishReason": finish}],
        "usageMetadata": {"promptTokenCount": 20, "cachedContentTokenCount": 8, "candidatesTokenCount": 3, "thoughtsTokenCount": 2, "totalTokenCount": 25},
    })
}

fn gemini_events(body: &Value) -> Vec<Value> {
    let Some(text) = body["candidates"][0]["content"]["parts"][0]["text"].as_str() else { return vec![body.clone()] };
    let mut end = body.clone();
    end["candidates"][0]["content"]["parts"][0]["text"] = json!("");
    pieces(text)
        .map(|piece| json!({"candidates": [{"content": {"role": "model", "parts": [{"text": piece}]}}]}))
        .chain([end])
        .collect()
}
