use saidex_core::provider::{Media, MediaData, Output, Request, Schema, Turn};
use saidex_http::{control_tokens, data_url, set_fields, text_at, valid_arguments};
use serde::Serialize;
use serde_json::value::RawValue;
use serde_json::{Map, Value, json};

use super::Responses;
use crate::probabilities::ALTERNATIVES;

#[derive(Serialize)]
pub(super) struct Body<'a> {
    model: &'a str,
    #[serde(skip_serializing_if = "str::is_empty")]
    instructions: &'a str,
    input: Vec<Value>,
    /// The default would keep the document for 30 days.
    store: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    text: Option<Text<'a>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    tools: Vec<Tool<'a>>,
    #[serde(flatten)]
    options: Map<String, Value>,
}

#[derive(Serialize)]
struct Text<'a> {
    format: Format<'a>,
}

#[derive(Serialize)]
#[serde(tag = "type", rename = "json_schema")]
struct Format<'a> {
    name: &'a str,
    strict: bool,
    schema: &'a RawValue,
}

#[derive(Serialize)]
#[serde(tag = "type", rename = "function")]
struct Tool<'a> {
    name: &'a str,
    #[serde(skip_serializing_if = "str::is_empty")]
    description: &'a str,
    strict: bool,
    parameters: &'a RawValue,
}

impl Responses {
    pub(super) fn body<'a>(&'a self, request: &'a Request, stream: bool) -> Body<'a> {
        let (sampling, wants_probabilities) = (&request.sampling, self.probabilities.are_asked_for(request));
        let reasoning = self.asks_for_reasoning().then_some("reasoning.encrypted_content");
        let include =
            Vec::from_iter(reasoning.into_iter().chain(wants_probabilities.then_some("message.output_text.logprobs")));
        let options = [
            ("temperature", sampling.temperature.map(Value::from)),
            ("top_p", sampling.top_p.map(Value::from)),
            ("max_output_tokens", sampling.max_tokens.map(Value::from)),
            ("reasoning", sampling.effort.as_ref().map(|effort| json!({"effort": effort}))),
            ("tool_choice", matches!(request.output, Output::Tool(_)).then(|| "required".into())),
            ("include", (!include.is_empty()).then(|| include.into())),
            ("top_logprobs", wants_probabilities.then(|| ALTERNATIVES.into())),
            ("stream", stream.then(|| true.into())),
        ];
        let tool = |tool: &'a Schema| Tool {
            name: &tool.name,
            description: &tool.description,
            strict: tool.strict,
            parameters: &tool.json,
        };
        Body {
            model: &self.model,
            instructions: &request.system,
            input: request.turns.iter().flat_map(|turn| self.items(turn)).collect(),
            store: false,
            text: match &request.output {
                Output::Native(schema) => {
                    Some(Text { format: Format { name: &schema.name, strict: schema.strict, schema: &schema.json } })
                }
                _ => None,
            },
            tools: request.all_tools().map(tool).collect(),
            options: set_fields(options),
        }
    }

    fn items(&self, turn: &Turn) -> Vec<Value> {
        let safe = |text| control_tokens::defuse_if(self.habits.parses_control_tokens, text);
        match turn {
            Turn::User { text, media } => {
                let content: Value = media.iter().map(media_part).chain([json!({"type": "input_text", "text": safe(text)})]).collect();
                vec![json!({"role": "user", "content": content})]
            }
            Turn::ToolResult { call_id, content, .. } => vec![json!({"type": "function_call_output", "call_id": call_id, "output": safe(content)})],
            Turn::Assistant(message) => message.opaque.as_ref().and_then(Value::as_array).map(|items| echoed(items)).unwrap_or_else(|| {
                let text = (!message.text.is_empty()).then(|| json!({"type": "message", "role": "assistant", "content": safe(&message.text)}));
                let calls = message.calls.iter().map(|call| json!({"type": "function_call", "call_id": call.id, "name": call.name, "arguments": valid_arguments(safe(&call.arguments))}));
                text.into_iter().chain(calls).collect()
            }),
        }
    }
}

/// A reply's own items, as they can go back.
///
/// Nothing is stored, so reasoning that came without its content cannot be found by its id. It is
/// left out, and so are the ids that tie the other items to it.
fn echoed(items: &[Value]) -> Vec<Value> {
    let has_content = |item: &Value| !text_at(item, "encrypted_content").is_empty() || item["content"].get(0).is_some();
    let (mut kept, lost): (Vec<_>, Vec<_>) =
        items.iter().cloned().partition(|item| item["type"] != "reasoning" || has_content(item));
    for item in &mut kept {
        if item["type"] == "function_call" {
            item["arguments"] = valid_arguments(text_at(item, "arguments").into()).into_owned().into();
        }
        if !lost.is_empty() && item["type"] != "reasoning" {
            item.as_object_mut().map(|fields| fields.remove("id"));
        }
    }
    kept
}

fn media_part(media: &Media) -> Value {
    match (media.is_pdf(), media.data()) {
        (true, MediaData::Url(url)) => json!({"type": "input_file", "file_url": url}),
        (true, MediaData::Bytes(_)) => {
            json!({"type": "input_file", "filename": "document.pdf", "file_data": data_url(media)})
        }
        (false, _) => json!({"type": "input_image", "image_url": data_url(media), "detail": "auto"}),
    }
}
