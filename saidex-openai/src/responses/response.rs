use saidex_core::provider::{Chunk, Finish, Output, Request, Response, ToolCall};
use saidex_core::{ErrorKind, Usage};
use saidex_http::{Assembler, Failure, control_tokens, from_json, lenient, text_at};
use serde::Deserialize;
use serde_json::Value;

use super::Responses;
use crate::{errors, probabilities};

impl Responses {
    pub(super) fn read(&self, body: &Value, request: &Request) -> Result<Response, Failure> {
        if lenient::is_set(&body["error"]) {
            return Err(errors::failure(&body["error"], None, request));
        }
        let items = body["output"]
            .as_array()
            .ok_or_else(|| Failure::of_empty_response(body.to_string().as_bytes(), &["output", "status"]))?;
        let mut response = Response::default();
        let (status, reason) = (text_at(body, "status").to_lowercase(), text_at(&body["incomplete_details"], "reason"));
        // Any sign of a cut counts, whatever the status says.
        let is_cut = !reason.is_empty() || items.iter().any(|item| item["status"] == "incomplete");
        response.finish = match (if is_cut && status == "completed" { "incomplete" } else { &status }, reason) {
            ("completed", _) => Finish::Complete,
            ("incomplete", "") => Finish::Truncated("incomplete".into()),
            ("incomplete", reason @ "content_filter") => Finish::Filtered(reason.into()),
            ("incomplete", reason) => Finish::Truncated(reason.into()),
            (status, _) => {
                return Err(Failure::new(ErrorKind::Server, format!("the response has the status {status:?}")));
            }
        };
        for item in items.iter().filter(|item| item["phase"] != "commentary") {
            let parts = item["content"].as_array().into_iter().flatten().filter(|_| item["type"] == "message");
            response.message.text.extend(item["content"].as_str().filter(|_| item["type"] == "message"));
            for part in parts.filter(|part| !text_at(part, "type").starts_with("reasoning")) {
                response.message.text.push_str(text_at(part, "text"));
                response.tokens.extend(probabilities::tokens(part["logprobs"].as_array().into_iter().flatten()));
                if part["type"] == "refusal" {
                    response.finish = Finish::Refused(text_at(part, "refusal").into());
                }
            }
            if item["type"] == "function_call" {
                let [id, name] = ["call_id", "name"].map(|key| text_at(item, key).to_owned());
                let arguments = if item["arguments"].is_object() {
                    item["arguments"].to_string()
                } else {
                    text_at(item, "arguments").into()
                };
                response.message.calls.push(ToolCall { id, name, arguments });
            }
        }
        let must_be_echoed = |item: &Value| item["type"] == "reasoning" || !item["phase"].is_null();
        response.message.opaque = items.iter().any(must_be_echoed).then(|| body["output"].clone());
        control_tokens::restore_if(self.habits.parses_control_tokens, &mut response.message);

        let count = |pointer| body["usage"].pointer(pointer).and_then(lenient::count).unwrap_or(0);
        response.usage = Usage::new(count("/input_tokens"), count("/output_tokens"));
        response.usage.cache_read_tokens = count("/input_tokens_details/cached_tokens");
        response.usage.cache_write_tokens = count("/input_tokens_details/cache_write_tokens");
        response.usage.reasoning_tokens = count("/output_tokens_details/reasoning_tokens");
        // llama.cpp calls a reply that it cut "completed".
        if response.finish == Finish::Complete
            && request.sampling.max_tokens.is_some_and(|cap| response.usage.output_tokens >= cap.into())
        {
            response.finish = Finish::Truncated("max_output_tokens".into());
        }
        [response.id, response.model] = ["id", "model"].map(|key| body[key].as_str().map(str::to_owned));
        Ok(response)
    }
}

pub(super) struct Stream<'a> {
    pub wire: &'a Responses,
    pub request: &'a Request,
    /// The finished items, which may have encrypted reasoning or text that the last event lacks.
    pub done: Vec<Value>,
    /// Whether the item that is arriving is the answer, and None until the answer has begun.
    pub shown_item: Option<bool>,
}

#[derive(Deserialize)]
struct Event<'a> {
    #[serde(rename = "type", default)]
    kind: &'a str,
    delta: Option<Value>,
    item: Option<Value>,
    response: Option<Value>,
    error: Option<Value>,
}

impl Assembler for Stream<'_> {
    fn event(&mut self, data: &str) -> Result<Option<Chunk>, Failure> {
        // A gateway may end this format as it ends the other.
        if data == "[DONE]" {
            return Ok(None);
        }
        let event: Event<'_> = from_json(data.as_bytes())?;
        let is_tool_output = matches!(self.request.output, Output::Tool(_));
        let shown_delta =
            if is_tool_output { "response.function_call_arguments.delta" } else { "response.output_text.delta" };
        match event {
            Event { error: Some(error), .. } if lenient::is_set(&error) => {
                return Err(errors::failure(&error, None, self.request));
            }
            Event { kind: "error", .. } => {
                return Err(errors::failure(&from_json(data.as_bytes())?, None, self.request));
            }
            Event { kind, delta: Some(Value::String(delta)), .. }
                if kind == shown_delta && self.shown_item != Some(false) =>
            {
                return Ok(Some(Chunk::Delta(delta)));
            }
            Event { kind: "response.output_item.added", item: Some(item), .. } => {
                let is_later_call = is_tool_output && self.shown_item.is_some();
                self.shown_item = match text_at(&item, "type") {
                    "function_call" if is_tool_output => Some(!is_later_call),
                    "message" if !is_tool_output => Some(item["phase"] != "commentary"),
                    _ => self.shown_item,
                };
            }
            Event { kind: "response.output_item.done", item: Some(item), .. } => self.done.push(item),
            Event {
                kind: kind @ ("response.completed" | "response.incomplete" | "response.failed"),
                response: Some(mut body @ Value::Object(_)),
                ..
            } => {
                if kind != "response.completed" {
                    body["status"] = kind.trim_start_matches("response.").into();
                }
                if body["output"].get(0).is_none() {
                    body["output"] = self.done.clone().into();
                }
                for item in body.get_mut("output").and_then(Value::as_array_mut).into_iter().flatten() {
                    if let Some(done) = self
                        .done
                        .iter()
                        .find(|done| !text_at(done, "encrypted_content").is_empty() && done["id"] == item["id"])
                    {
                        item.clone_from(done);
                    }
                }
                return Ok(Some(Chunk::End(Box::new(self.wire.read(&body, self.request)?))));
            }
            _ => {}
        }
        Ok(None)
    }
}
