use saidex_core::ErrorKind;
use saidex_core::provider::{Chunk, Output, Request};
use saidex_http::{Assembler, Envelope, Failure};

use super::Chat;
use super::response::Reading;

pub(super) struct Stream<'a> {
    reading: Reading<'a>,
    is_tool_output: bool,
    envelope: Envelope,
}

impl<'a> Stream<'a> {
    pub fn new(chat: &'a Chat, request: &'a Request) -> Self {
        let is_tool_output = matches!(request.output, Output::Tool(_));
        Self { reading: Reading::new(chat, request), is_tool_output, envelope: Envelope::default() }
    }
}

impl Assembler for Stream<'_> {
    fn event(&mut self, data: &str) -> Result<Option<Chunk>, Failure> {
        if let Some(text) = self.envelope.open(data) {
            self.reading.message.content.get_or_insert_default().push_str(&text);
            return Ok(Some(Chunk::Delta(text)));
        }
        if data.trim() == "[DONE]" {
            // A proxy sends this also when the server behind it has died.
            if self.reading.reason.is_none() {
                return Err(Failure::new(ErrorKind::Connection, "the stream ended with no finish reason"));
            }
            return Ok(Some(Chunk::End(Box::new(self.reading.finish()?))));
        }
        let added = self.reading.add(data.as_bytes(), true)?.unwrap_or_default();
        if added.is_only_text && !self.is_tool_output {
            self.envelope.learn(data, "content", &added.text);
        }
        let shown = if self.is_tool_output { added.arguments } else { added.text };
        Ok((!shown.is_empty()).then_some(Chunk::Delta(shown)))
    }
}
