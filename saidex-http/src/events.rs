//! A response that arrives as server-sent events.

use std::num::NonZero;

use bytes::Bytes;
use saidex_core::ErrorKind;
use saidex_core::provider::{Chunk, Request};
use sse_core::{SseDecoder, SseEvent};

use crate::body::{MAX_BODY_BYTES, too_large};
use crate::control_tokens::Restorer;
use crate::retry::Clock;
use crate::{Assembler, Failure, Wire};

/// Each event repeats its envelope, so a stream is far longer than its reply.
const MAX_STREAM_BYTES: usize = 16 * MAX_BODY_BYTES;

/// Room for an error object.
const TAIL_BYTES: usize = 8 << 10;

pub(crate) struct Events<'a> {
    response: reqwest::Response,
    clock: Clock,
    assembler: Box<dyn Assembler + 'a>,
    restorer: Option<Restorer>,
    decoder: SseDecoder,
    unread: Bytes,
    /// The last bytes received, which at first are a line break.
    tail: Vec<u8>,
    received: usize,
    is_over: bool,
}

impl<'a> Events<'a> {
    pub fn new(response: reqwest::Response, clock: Clock, wire: &'a dyn Wire, request: &'a Request) -> Self {
        let (assembler, restorer) = (wire.assembler(request), wire.parses_control_tokens().then(Restorer::default));
        let decoder = SseDecoder::with_limit(NonZero::new(MAX_BODY_BYTES).unwrap_or(NonZero::<usize>::MAX));
        Self {
            response,
            clock,
            assembler,
            restorer,
            decoder,
            unread: Bytes::new(),
            tail: vec![b'\n'],
            received: 0,
            is_over: false,
        }
    }

    pub async fn next(&mut self) -> Result<Chunk, Failure> {
        loop {
            while let Some(event) = self.decoder.next(&mut self.unread) {
                if let SseEvent::Message(message) = event.map_err(|_| too_large())?
                    && !is_keep_alive(&message.event, &message.data)
                    && let Some(chunk) = self.event(&message.event, &message.data)?
                {
                    return Ok(match (chunk, &mut self.restorer) {
                        (Chunk::Delta(delta), Some(restorer)) => Chunk::Delta(restorer.pass(delta)),
                        (chunk, _) => chunk,
                    });
                }
            }
            if self.is_over {
                return self
                    .assembler
                    .end()
                    .map(|response| Chunk::End(Box::new(response)))
                    .ok_or_else(|| self.why_cut());
            }
            match self.clock.wait(self.response.chunk()).await? {
                Some(bytes) => self.unread = bytes,
                None => self.is_over = true,
            }
            self.received += self.unread.len();
            if self.received > MAX_STREAM_BYTES {
                return Err(too_large());
            }
            if self.tail.len() > 2 * TAIL_BYTES {
                self.tail.drain(..self.tail.len() - TAIL_BYTES);
            }
            self.tail.extend_from_slice(&self.unread[self.unread.len().saturating_sub(TAIL_BYTES)..]);
        }
    }

    fn event(&mut self, name: &str, data: &str) -> Result<Option<Chunk>, Failure> {
        let read = self.assembler.event(data);
        // A part of the answer may be lost, however well the stream goes on.
        if name == "error" && read.as_ref().err().is_none_or(|failure| failure.kind == ErrorKind::Protocol) {
            return Err(Failure::of_unknown_body(502, data.as_bytes()));
        }
        read
    }

    /// Gemini ends a stream that fails with its error as bare JSON, which is no event.
    fn why_cut(&mut self) -> Failure {
        let tail = String::from_utf8_lossy(&self.tail);
        let reported = tail.rfind("\n{").and_then(|at| self.assembler.event(&tail[at..]).err());
        reported
            .filter(|failure| failure.kind != ErrorKind::Protocol)
            .unwrap_or_else(|| Failure::new(ErrorKind::Connection, "the stream ended before the server marked its end"))
    }
}

/// Whether an event only keeps the connection open. Anything else that cannot be read may be a lost part of the answer.
fn is_keep_alive(name: &str, data: &str) -> bool {
    let is_ping = |word: &str| {
        ["ping", "keepalive", "keep-alive", "heartbeat"].iter().any(|ping| ping.eq_ignore_ascii_case(word))
    };
    matches!(data.trim(), "" | "null") || is_ping(name) || is_ping(data.trim().trim_matches(['"', '[', ']', ':', ' ']))
}
