use std::collections::BTreeMap;

use saidex_core::provider::{Chunk, Output, Request, Response};
use saidex_http::lenient::is_set;
use saidex_http::{Assembler, Envelope, Failure, arguments_object, from_json, text_at};
use serde_json::value::{RawValue, to_raw_value};
use serde_json::{Map, Value};

use crate::messages::Messages;
use crate::response::{FINISHED, Reply, failure};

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

    fn is_broken(&self) -> bool {
        !self.input.is_empty() && serde_json::from_str::<&RawValue>(&self.input).is_err()
    }

    fn to_json(&self) -> Option<Box<RawValue>> {
        let mut fields: BTreeMap<_, _> =
            self.fields.iter().map(|(key, value)| (&**key, to_raw_value(value).ok())).collect();
        if !self.input.is_empty() {
            // Even a broken call must be an object when it is sent back.
            let input = if self.is_broken() { arguments_object(&self.input).to_string() } else { self.input.clone() };
            fields.insert("input", RawValue::from_string(input).ok());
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

    fn response(&mut self) -> Result<Response, Failure> {
        let content = self.blocks.values().filter_map(Block::to_json).collect();
        let mut response = self.wire.read(Reply { content, ..std::mem::take(&mut self.reply) }, self.request)?;
        for call in &mut response.message.calls {
            let block = self.blocks.values().find(|block| block.fields.get("id").is_some_and(|id| *id == *call.id));
            if let Some(broken) = block.filter(|block| block.is_broken()) {
                call.arguments.clone_from(&broken.input);
            }
        }
        Ok(response)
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
                // A later "end_turn" does not take back an earlier "max_tokens".
                let is_open = self.reply.stop_reason.as_deref().is_none_or(|reason| FINISHED.contains(&reason));
                if let Some(reason) =
                    event["delta"]["stop_reason"].as_str().filter(|reason| is_open && !reason.is_empty())
                {
                    self.reply.stop_reason = Some(reason.to_lowercase());
                    self.reply.stop_details = event["delta"]["stop_details"].clone();
                }
                self.update_usage(&event["usage"]);
            }
            "message_stop" => {
                return Ok(Some(Chunk::End(Box::new(self.response()?))));
            }
            kind if kind == "error" || is_set(&event["error"]) => {
                return Err(failure(&event["error"], None, self.request));
            }
            _ => {}
        }
        Ok(None)
    }
}
