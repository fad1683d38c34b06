use std::collections::BTreeMap;

use saidex_core::provider::{Chunk, Output, Request};
use saidex_http::{Assembler, Envelope, Failure, from_json, text_at};
use serde_json::value::{RawValue, to_raw_value};
use serde_json::{Map, Value, json};

use crate::messages::Messages;
use crate::response::{Reply, failure};

pub(crate) struct Stream<'a> {
    wire: &'a Messages,
    request: &'a Request,
    reply: Reply,
    blocks: BTreeMap<u64, Block>,
    /// Around the text of the block that it was learnt from.
    envelope: (u64, Envelope),
}

#[derive(Default)]
struct Block {
    fields: Map<String, Value>,
    /// A tool's input, as far as it has come.
    input: String,
}

impl Block {
    fn append(&mut self, key: &str, piece: &str) {
        match self.fields.get_mut(key) {
            Some(Value::String(text)) => text.push_str(piece),
            _ => drop(self.fields.insert(key.into(), piece.into())),
        }
    }

    fn into_json(self) -> Option<Box<RawValue>> {
        let mut fields: BTreeMap<_, _> =
            self.fields.into_iter().map(|(key, value)| (key, to_raw_value(&value).ok())).collect();
        if !self.input.is_empty() {
            // A broken call is kept, so that the model is told of it.
            let input = RawValue::from_string(self.input.clone())
                .or_else(|_| to_raw_value(&json!({"INVALID_JSON": self.input})));
            fields.insert("input".into(), input.ok());
        }
        to_raw_value(&fields).ok()
    }
}

impl<'a> Stream<'a> {
    pub fn new(wire: &'a Messages, request: &'a Request) -> Self {
        Self { wire, request, reply: Reply::default(), blocks: BTreeMap::new(), envelope: Default::default() }
    }

    fn delta(&mut self, index: u64, delta: &Value, data: &str) -> Option<Chunk> {
        let is_tool_output = matches!(self.request.output, Output::Tool(_));
        let first_call =
            self.blocks.iter().find(|(_, block)| block.fields.contains_key("input")).map(|(index, _)| *index);
        let block = self.blocks.entry(index).or_default();
        if let Some(piece) = delta["partial_json"].as_str() {
            block.input.push_str(piece);
            return (is_tool_output && first_call == Some(index)).then(|| Chunk::Delta(piece.into()));
        }
        for key in ["text", "thinking", "signature"] {
            delta[key].as_str().into_iter().for_each(|piece| block.append(key, piece));
        }
        let text = delta["text"].as_str().filter(|_| !is_tool_output)?;
        self.envelope.0 = index;
        self.envelope.1.learn(data, "text", text);
        Some(Chunk::Delta(text.into()))
    }

    /// The counts are cumulative, and a later event may leave some out.
    fn update_usage(&mut self, usage: &Value) {
        for (key, count) in usage.as_object().into_iter().flatten().filter(|(_, count)| !count.is_null()) {
            self.reply.usage[key] = count.clone();
        }
    }
}

impl Assembler for Stream<'_> {
    fn event(&mut self, data: &str) -> Result<Option<Chunk>, Failure> {
        if let Some(text) = self.envelope.1.open(data) {
            self.blocks.entry(self.envelope.0).or_default().append("text", &text);
            return Ok(Some(Chunk::Delta(text)));
        }
        let event: Value = from_json(data.as_bytes())?;
        let index = event["index"].as_u64().unwrap_or_default();
        match text_at(&event, "type") {
            "message_start" => {
                [self.reply.id, self.reply.model] =
                    ["id", "model"].map(|key| event["message"][key].as_str().map(str::to_owned));
                self.update_usage(&event["message"]["usage"]);
            }
            "content_block_start" => {
                let mut fields = event["content_block"].as_object().cloned().unwrap_or_default();
                if event["content_block"]["type"] == "tool_use" {
                    fields.entry("input").or_insert_with(|| Map::new().into());
                }
                self.blocks.insert(index, Block { fields, input: String::new() });
            }
            "content_block_delta" => return Ok(self.delta(index, &event["delta"], data)),
            "message_delta" => {
                self.reply.stop_reason = event["delta"]["stop_reason"].as_str().map(str::to_owned);
                self.reply.stop_details = event["delta"]["stop_details"].clone();
                self.update_usage(&event["usage"]);
            }
            "message_stop" => {
                let content = std::mem::take(&mut self.blocks).into_values().filter_map(Block::into_json).collect();
                let reply = Reply { content, ..std::mem::take(&mut self.reply) };
                return Ok(Some(Chunk::End(Box::new(self.wire.read(reply, self.request)?))));
            }
            _ if event["error"].is_object() => return Err(failure(&event["error"], None, self.request)),
            _ => {}
        }
        Ok(None)
    }
}
