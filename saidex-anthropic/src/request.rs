use saidex_core::Error;
use saidex_core::provider::{Media, MediaData, Message, Output, Request, Schema, Turn};
use saidex_http::{arguments_object, base64, claude_schema, control_tokens, set_fields};
use serde_json::{Value, json};

use crate::messages::Messages;

/// The API requires a cap. Much above this, it wants the call to be streamed.
const DEFAULT_MAX_TOKENS: u32 = 20_000;

impl Messages {
    pub(crate) fn body(&self, request: &Request, stream: bool) -> Result<Value, Error> {
        let sampling = &request.sampling;
        // Never forced, which most current models refuse. The prompt asks for the call, and a text is read too.
        let tools: Vec<_> = request.all_tools().map(tool).collect();
        let mut body = Value::from(set_fields([
            ("model", Some(self.model.as_str().into())),
            ("max_tokens", Some(sampling.max_tokens.unwrap_or(DEFAULT_MAX_TOKENS).into())),
            (
                "system",
                (!request.system.is_empty()).then(
                    || json!([{"type": "text", "text": &*request.system, "cache_control": {"type": "ephemeral"}}]),
                ),
            ),
            ("messages", Some(self.messages(request).into())),
            ("tools", (!tools.is_empty()).then(|| tools.into())),
            ("temperature", sampling.temperature.map(Value::from)),
            ("top_p", sampling.top_p.map(Value::from)),
            ("stream", stream.then(|| true.into())),
        ]));
        if let Output::Native(output) = &request.output {
            body["output_config"]["format"] = json!({"type": "json_schema", "schema": claude_schema(output)?});
        }
        if let Some(effort) = &sampling.effort {
            body["output_config"]["effort"] = effort.as_str().into();
        }
        Ok(body)
    }

    /// The results of one turn's calls must be in one message, so neighbours of one role are joined.
    fn messages(&self, request: &Request) -> Vec<Value> {
        let mut messages: Vec<(&str, Vec<Value>)> = Vec::new();
        for (position, turn) in request.turns.iter().enumerate() {
            let (role, mut blocks) = self.blocks(turn);
            if let Some(last) = blocks.last_mut().filter(|_| position + 1 == request.example_turns) {
                last["cache_control"] = json!({"type": "ephemeral"});
            }
            match messages.last_mut() {
                Some((earlier, content)) if *earlier == role => content.append(&mut blocks),
                _ => messages.push((role, blocks)),
            }
        }
        messages.into_iter().map(|(role, content)| json!({"role": role, "content": content})).collect()
    }

    fn blocks(&self, turn: &Turn) -> (&'static str, Vec<Value>) {
        let safe = |text| control_tokens::defuse_if(self.parses_control_tokens, text);
        match turn {
            Turn::User { text, media } => {
                ("user", media.iter().map(media_block).chain([json!({"type": "text", "text": safe(text)})]).collect())
            }
            Turn::ToolResult { call_id, content, is_error, .. } => (
                "user",
                vec![
                    json!({"type": "tool_result", "tool_use_id": call_id, "content": safe(content), "is_error": is_error}),
                ],
            ),
            Turn::Assistant(Message { opaque: Some(Value::Array(blocks)), .. }) => ("assistant", blocks.clone()),
            Turn::Assistant(Message { text, calls, .. }) => {
                let text = (!text.trim().is_empty()).then(|| json!({"type": "text", "text": safe(text)}));
                let calls = calls.iter().map(|call| json!({"type": "tool_use", "id": call.id, "name": call.name, "input": arguments_object(&safe(&call.arguments))}));
                ("assistant", text.into_iter().chain(calls).collect())
            }
        }
    }
}

/// Not strict, so that it can have any schema and counts against no limit. Its arguments are checked here.
fn tool(schema: &Schema) -> Value {
    let mut tool = json!({"name": schema.name, "input_schema": schema.json});
    if !schema.description.is_empty() {
        tool["description"] = schema.description.as_str().into();
    }
    tool
}

fn media_block(media: &Media) -> Value {
    let source = match media.data() {
        MediaData::Bytes(bytes) => json!({"type": "base64", "media_type": media.mime_type(), "data": base64(bytes)}),
        MediaData::Url(url) => json!({"type": "url", "url": url}),
    };
    json!({"type": if media.is_pdf() { "document" } else { "image" }, "source": source})
}
