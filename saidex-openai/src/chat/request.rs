use std::borrow::Cow;

use saidex_core::Error;
use saidex_core::provider::{Output, Request, Turn};
use saidex_http::{InFieldOrder, claude_schema, control_tokens, set_fields, valid_arguments};
use serde::Serialize;
use serde_json::value::{RawValue, to_raw_value};
use serde_json::{Map, Value, json};

use super::message::CALL_EXTRAS;
use super::{Chat, content};
use crate::probabilities::ALTERNATIVES;

#[derive(Serialize)]
pub(super) struct Body<'a> {
    model: &'a str,
    messages: Vec<Message<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    response_format: Option<Format<'a>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    tools: Vec<Box<RawValue>>,
    /// Only what the user set, or the request needs.
    #[serde(flatten)]
    options: Map<String, Value>,
}

#[derive(Serialize)]
struct Message<'a> {
    role: &'static str,
    content: Option<Content<'a>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    tool_calls: Vec<Value>,
    #[serde(skip_serializing_if = "Option::is_none")]
    tool_call_id: Option<&'a str>,
    #[serde(flatten)]
    echoed: Map<String, Value>,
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
    schema: Cow<'a, RawValue>,
}

#[derive(Serialize)]
#[serde(untagged)]
enum Content<'a> {
    Text(Cow<'a, str>),
    Parts(Vec<Value>),
}

impl<'a> Body<'a> {
    pub fn new(chat: &'a Chat, request: &'a Request, stream: bool) -> Result<Self, Error> {
        let mut messages = Vec::from_iter(
            (!request.system.is_empty()).then(|| Message::new("system", Cow::Borrowed(&request.system))),
        );
        for turn in &request.turns {
            messages.push(Message::of(turn, chat)?);
        }
        let (sampling, wants_probabilities) = (&request.sampling, chat.probabilities.are_asked_for(request));
        let options = [
            ("temperature", sampling.temperature.map(Value::from)),
            ("top_p", sampling.top_p.map(Value::from)),
            (chat.habits.token_cap, sampling.max_tokens.map(Value::from)),
            (chat.habits.seed, sampling.seed.map(Value::from)),
            ("reasoning_effort", sampling.effort.as_deref().map(Value::from)),
            ("logprobs", wants_probabilities.then(|| true.into())),
            ("top_logprobs", wants_probabilities.then(|| ALTERNATIVES.into())),
            // Not by name: the user's tools may come first, and llama.cpp would ignore it.
            ("tool_choice", matches!(request.output, Output::Tool(_)).then(|| "required".into())),
            ("stream", stream.then(|| true.into())),
            ("plugins", chat.habits.compresses.then(|| json!([{"id": "context-compression", "enabled": false}]))),
            ("stream_options", (stream && chat.habits.usage_on_request).then(|| json!({"include_usage": true}))),
        ];

        let response_format = match &request.output {
            Output::Native(schema) => {
                let lowered = chat.is_claude().then(|| claude_schema(schema)).transpose()?;
                let json = lowered
                    .and_then(|json| to_raw_value(&InFieldOrder(&json)).ok())
                    .map_or(Cow::Borrowed(&*schema.json), Cow::Owned);
                Some(Format { json_schema: NamedSchema { name: &schema.name, strict: schema.strict, schema: json } })
            }
            _ => None,
        };
        let tools = request.all_tools().map(|tool| chat.tool(tool)).collect::<Result<_, _>>()?;
        Ok(Self { model: &chat.model, messages, response_format, tools, options: set_fields(options) })
    }
}

impl<'a> Message<'a> {
    fn new(role: &'static str, content: Cow<'a, str>) -> Self {
        Self {
            role,
            content: Some(Content::Text(content)),
            tool_calls: Vec::new(),
            tool_call_id: None,
            echoed: Map::new(),
        }
    }

    fn of(turn: &'a Turn, chat: &Chat) -> Result<Self, Error> {
        let safe = |text| control_tokens::defuse_if(chat.habits.parses_control_tokens, text);
        Ok(match turn {
            Turn::User { text, media } if media.is_empty() => Self::new("user", safe(text)),
            Turn::User { text, media } => {
                let parts = media
                    .iter()
                    .map(|media| content::media_part(media, &chat.habits))
                    .chain([Ok(json!({"type": "text", "text": safe(text)}))]);
                Self {
                    content: Some(Content::Parts(parts.collect::<Result<_, _>>()?)),
                    ..Self::new("user", Cow::default())
                }
            }
            Turn::ToolResult { call_id, content, .. } => {
                Self { tool_call_id: Some(call_id), ..Self::new("tool", safe(content)) }
            }
            Turn::Assistant(message) => {
                let mut echoed = message.opaque.as_ref().and_then(Value::as_object).cloned().unwrap_or_default();
                let extras = echoed.remove(CALL_EXTRAS).unwrap_or_default();
                if chat.habits.demands_reasoning {
                    // It must not be empty.
                    echoed.entry("reasoning_content").or_insert_with(|| " ".into());
                }
                let calls = message.calls.iter().map(|call| {
                    let function = json!({"name": call.name, "arguments": valid_arguments(safe(&call.arguments))});
                    let fields = [
                        ("id", Some(json!(call.id))),
                        ("type", Some(json!("function"))),
                        ("function", Some(function)),
                        ("extra_content", extras.get(&call.id).cloned()),
                    ];
                    set_fields(fields).into()
                });
                Self {
                    role: "assistant",
                    content: (message.calls.is_empty() || !message.text.is_empty())
                        .then(|| Content::Text(safe(&message.text))),
                    tool_calls: calls.collect(),
                    tool_call_id: None,
                    echoed,
                }
            }
        })
    }
}
