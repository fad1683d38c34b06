use std::borrow::Cow;

use saidex_core::Error;
use saidex_core::provider::{Output, Request, Schema, Turn};
use serde::Serialize;
use serde_json::value::RawValue;
use serde_json::{Map, Value, json};

use super::Chat;
use crate::control_tokens;

#[derive(Serialize)]
pub(super) struct Body<'a> {
    model: &'a str,
    messages: Vec<Message<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    response_format: Option<Format<'a>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    tools: Vec<Tool<'a>>,
    /// Only what the user set, or the request needs.
    #[serde(flatten)]
    options: Map<String, Value>,
}

#[derive(Serialize)]
struct Message<'a> {
    role: &'static str,
    content: Option<Cow<'a, str>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    tool_calls: Vec<Value>,
    #[serde(skip_serializing_if = "Option::is_none")]
    tool_call_id: Option<&'a str>,
    #[serde(flatten)]
    opaque: Option<&'a Map<String, Value>>,
}

#[derive(Serialize)]
#[serde(tag = "type", rename = "json_schema")]
struct Format<'a> {
    json_schema: NamedSchema<'a>,
}

#[derive(Serialize)]
struct NamedSchema<'a> {
    name: &'a str,
    strict: bool,
    schema: &'a RawValue,
}

#[derive(Serialize)]
#[serde(tag = "type", rename = "function")]
struct Tool<'a> {
    function: Function<'a>,
}

#[derive(Serialize)]
struct Function<'a> {
    name: &'a str,
    strict: bool,
    parameters: &'a RawValue,
}

impl<'a> Body<'a> {
    pub fn new(chat: &'a Chat, request: &'a Request, stream: bool) -> Result<Self, Error> {
        let mut messages = vec![Message::new("system", Cow::Borrowed(&request.system))];
        for turn in &request.turns {
            messages.push(Message::of(turn, chat)?);
        }
        let sampling = &request.sampling;
        let options = [
            ("temperature", sampling.temperature.map(Value::from)),
            ("top_p", sampling.top_p.map(Value::from)),
            (chat.server.token_cap, sampling.max_tokens.map(Value::from)),
            ("seed", sampling.seed.map(Value::from)),
            ("reasoning_effort", sampling.effort.as_deref().map(Value::from)),
            // With one tool this says as much as naming it, which llama.cpp would ignore.
            ("tool_choice", matches!(request.output, Output::Tool(_)).then(|| "required".into())),
            ("stream", stream.then(|| true.into())),
            ("stream_options", stream.then(|| json!({"include_usage": true}))),
        ];
        let options =
            options.into_iter().filter_map(|(name, value)| value.map(|value| (name.to_owned(), value))).collect();
        let (response_format, tools) = match &request.output {
            Output::Text => (None, Vec::new()),
            Output::Native(schema) => {
                let json_schema = NamedSchema { name: &schema.name, strict: schema.strict, schema: &schema.json };
                (Some(Format { json_schema }), Vec::new())
            }
            Output::Tool(schema) => (None, vec![Tool::new(schema)]),
        };
        Ok(Self { model: &chat.model, messages, response_format, tools, options })
    }
}

impl<'a> Tool<'a> {
    fn new(schema: &'a Schema) -> Self {
        Self { function: Function { name: &schema.name, strict: schema.strict, parameters: &schema.json } }
    }
}

impl<'a> Message<'a> {
    fn new(role: &'static str, content: Cow<'a, str>) -> Self {
        Self { role, content: Some(content), tool_calls: Vec::new(), tool_call_id: None, opaque: None }
    }

    fn of(turn: &'a Turn, chat: &Chat) -> Result<Self, Error> {
        let safe =
            |text: &'a str| if chat.server.parses_control_tokens { control_tokens::defuse(text) } else { text.into() };
        Ok(match turn {
            Turn::User { text, .. } => Self::new("user", safe(text)),
            Turn::ToolResult { call_id, content, .. } => {
                Self { tool_call_id: Some(call_id), ..Self::new("tool", safe(content)) }
            }
            Turn::Assistant(message) => {
                let calls = message.calls.iter().map(|call| {
                    json!({"id": call.id, "type": "function", "function": {"name": call.name, "arguments": safe(&call.arguments)}})
                });
                Self {
                    role: "assistant",
                    content: (message.calls.is_empty() || !message.text.is_empty()).then(|| safe(&message.text)),
                    tool_calls: calls.collect(),
                    tool_call_id: None,
                    opaque: message.opaque.as_ref().and_then(Value::as_object),
                }
            }
        })
    }
}
