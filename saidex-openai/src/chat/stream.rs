use std::mem::take;

use saidex_core::ErrorKind;
use saidex_core::provider::{Chunk, Output, Request, Response};
use saidex_http::{Assembler, Envelope, Failure, from_json};

use super::Chat;
use super::response::{Call, Completion, Message, finish};

pub(super) struct Stream<'a> {
    chat: &'a Chat,
    request: &'a Request,
    response: Response,
    message: Message,
    reason: Option<String>,
    envelope: Envelope,
}

impl<'a> Stream<'a> {
    pub fn new(chat: &'a Chat, request: &'a Request) -> Self {
        Self {
            chat,
            request,
            response: Response::default(),
            message: Message::default(),
            reason: None,
            envelope: Envelope::default(),
        }
    }

    /// Adds to a tool call, and returns the new arguments if it is the first.
    fn merge_call(&mut self, delta: Call) -> Option<String> {
        let calls = self.message.tool_calls.get_or_insert_default();
        let continues = |call: &Call| {
            call.index == delta.index
                && delta.id.as_ref().is_none_or(|id| id.is_empty() || Some(id) == call.id.as_ref())
        };
        let position = calls.iter().rposition(continues).unwrap_or_else(|| {
            calls.push(Call { index: delta.index, id: delta.id, ..Call::default() });
            calls.len() - 1
        });
        let function = &mut calls[position].function;
        function.name = function.name.take().filter(|name| !name.is_empty()).or(delta.function.name);
        append(&mut function.arguments, delta.function.arguments.as_deref());
        delta.function.arguments.filter(|_| position == 0)
    }
}

impl Assembler for Stream<'_> {
    fn event(&mut self, data: &str) -> Result<Option<Chunk>, Failure> {
        if let Some(text) = self.envelope.open(data) {
            append(&mut self.message.content, Some(&text));
            return Ok(Some(Chunk::Delta(text)));
        }
        if data == "[DONE]" {
            // A proxy sends this also when the server behind it has died.
            if self.reason.is_none() {
                return Err(Failure::new(ErrorKind::Connection, "the stream ended with no finish reason"));
            }
            let response = finish(take(&mut self.response), take(&mut self.message), self.reason.take(), self.chat)?;
            return Ok(Some(Chunk::End(Box::new(response))));
        }
        let mut chunk: Completion = from_json(data.as_bytes())?;
        self.response.id = self.response.id.take().or(chunk.id.take());
        self.response.model = self.response.model.take().or(chunk.model.take());
        let choice = chunk.take_choice(self.chat, self.request)?;
        if let Some(tokens) = chunk.usage {
            self.response.usage = (*tokens).into();
        }
        let Some(choice) = choice else { return Ok(None) };
        self.reason = choice.finish_reason.filter(|reason| !reason.is_empty()).or(self.reason.take());
        let delta = choice.delta.unwrap_or_default();
        let is_tool_output = matches!(self.request.output, Output::Tool(_));
        if let Message {
            content: Some(text),
            refusal: None,
            tool_calls: None,
            reasoning_content: None,
            reasoning_details: None,
        } = &delta
            && !is_tool_output
        {
            self.envelope.learn(data, "content", text);
        }
        append(&mut self.message.content, delta.content.as_deref());
        append(&mut self.message.refusal, delta.refusal.as_deref());
        append(&mut self.message.reasoning_content, delta.reasoning_content.as_deref());
        if let Some(details) = delta.reasoning_details {
            self.message.reasoning_details.get_or_insert_default().extend(details);
        }
        let arguments: String =
            delta.tool_calls.into_iter().flatten().filter_map(|call| self.merge_call(call)).collect();
        let shown = if is_tool_output { Some(arguments) } else { delta.content };
        Ok(shown.filter(|text| !text.is_empty()).map(Chunk::Delta))
    }
}

fn append(whole: &mut Option<String>, piece: Option<&str>) {
    if let Some(piece) = piece {
        whole.get_or_insert_default().push_str(piece);
    }
}
