//! A response that arrives as server-sent events.

use std::num::NonZero;

use bytes::Bytes;
use saidex_core::ErrorKind;
use saidex_core::provider::Chunk;
use sse_core::{SseDecoder, SseEvent};

use crate::endpoint::{MAX_BODY_BYTES, too_large};
use crate::retry::Clock;
use crate::{Assembler, Failure};

/// Each event repeats its envelope, so a stream is far longer than its reply.
const MAX_STREAM_BYTES: usize = 16 * MAX_BODY_BYTES;

pub(crate) struct Events<'a> {
    response: reqwest::Response,
    clock: Clock,
    assembler: Box<dyn Assembler + 'a>,
    decoder: SseDecoder,
    unread: Bytes,
    received: usize,
    is_over: bool,
}

impl<'a> Events<'a> {
    pub fn new(response: reqwest::Response, clock: Clock, assembler: Box<dyn Assembler + 'a>) -> Self {
        let decoder = SseDecoder::with_limit(NonZero::new(MAX_BODY_BYTES).unwrap_or(NonZero::<usize>::MAX));
        Self { response, clock, assembler, decoder, unread: Bytes::new(), received: 0, is_over: false }
    }

    pub async fn next(&mut self) -> Result<Chunk, Failure> {
        loop {
            while let Some(event) = self.decoder.next(&mut self.unread) {
                if let SseEvent::Message(message) = event.map_err(|_| too_large())?
                    && let Some(chunk) = self.assembler.event(&message.data)?
                {
                    return Ok(chunk);
                }
            }
            if self.is_over {
                let cut = || Failure::new(ErrorKind::Connection, "the stream ended before the server marked its end");
                return self.assembler.end().map(|response| Chunk::End(Box::new(response))).ok_or_else(cut);
            }
            match self.clock.wait(self.response.chunk()).await? {
                Some(bytes) => self.unread = bytes,
                None => self.is_over = true,
            }
            self.received += self.unread.len();
            if self.received > MAX_STREAM_BYTES {
                return Err(too_large());
            }
        }
    }
}
