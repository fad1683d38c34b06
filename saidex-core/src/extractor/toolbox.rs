//! The turns in which a model calls tools.

use std::panic::AssertUnwindSafe;
use std::sync::Arc;
use std::time::{Duration, Instant};

use futures_timer::Delay;
use futures_util::FutureExt;
use futures_util::future::{BoxFuture, Either, join_all, select};
use tracing::Instrument;

use super::tool::Told;
use super::{Extract, Extractor, Tool, trace};
use crate::check::{Context, Source};
use crate::decode::Reading;
use crate::issue::excerpt;
use crate::outcome::{Error, ErrorKind, Stats, ToolUse};
use crate::provider::{Message, Output, Request, Schema, ToolCall, Turn};
use crate::reply::same_json;

/// Each may take a thread.
const MAX_CALLS_PER_TURN: usize = 64;
const MAX_ERROR_CHARS: usize = 4000;

#[derive(Clone, Debug)]
pub(super) struct Toolbox {
    pub tools: Vec<Tool>,
    pub max_turns: u32,
    timeout: Duration,
    max_result_bytes: usize,
}

impl Default for Toolbox {
    fn default() -> Self {
        Self { tools: Vec::new(), max_turns: 12, timeout: Duration::from_secs(60), max_result_bytes: 64 << 10 }
    }
}

/// Tools.
impl<T: Extract> Extractor<T> {
    /// Lets the model call a tool before it answers. With tools, a `String` is asked for as plain text.
    pub fn tool(self, tool: Tool) -> Self {
        self.set(|options| {
            let name = &tool.name;
            let is_valid = *name == tool.schema.name && name.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_');
            options.require(is_valid, &format!("the tool name {name:?} must match [A-Za-z_][A-Za-z0-9_-]{{0,63}}"));
            let is_taken =
                *name == options.target.schema.name || options.toolbox.tools.iter().any(|other| other.name == *name);
            options.require(!is_taken, &format!("the name {name:?} is taken by another tool, or by the answer"));
            options.toolbox.tools.push(tool);
        })
    }

    /// In how many turns each model may call tools. The default is 12.
    pub fn tool_turns(self, turns: u32) -> Self {
        self.set(|options| options.toolbox.max_turns = turns)
    }

    /// How long one call of a tool may take. The default is a minute.
    pub fn tool_timeout(self, timeout: Duration) -> Self {
        self.set(|options| options.toolbox.timeout = timeout)
    }

    /// How long a tool's result may be. A longer one is not cut: the model is told to ask for less.
    /// The default is 64 KiB.
    pub fn tool_result_bytes(self, bytes: usize) -> Self {
        self.set(|options| options.toolbox.max_result_bytes = bytes)
    }
}

impl Toolbox {
    pub fn schemas(&self) -> Vec<Arc<Schema>> {
        self.tools.iter().map(|tool| tool.schema.clone()).collect()
    }

    /// Whether the reply is a turn of tool calls, and not an answer.
    pub fn is_called_in(&self, reply: &Message, request: &Request) -> bool {
        let is_answer = |call: &ToolCall| matches!(&request.output, Output::Tool(answer) if answer.name == call.name);
        !self.tools.is_empty() && !reply.calls.iter().all(is_answer)
    }

    /// Runs a turn's calls together. The first `earlier_calls` on record were another model's.
    pub async fn take_turn(
        &self,
        reply: Message,
        turn: u32,
        earlier_calls: usize,
        context: &mut Context,
        stats: &mut Stats,
        turns: &mut Vec<Turn>,
    ) -> Result<(), Error> {
        if turn > self.max_turns {
            return Err(Error::new(
                ErrorKind::OutOfTurns,
                format!("the model was still calling tools after {} turns", self.max_turns),
            ));
        }
        let finished = &stats.tool_calls[..earlier_calls];
        let calls = reply.calls.iter().enumerate().map(|(position, call)| self.call(call, position, finished, context));
        let uses = join_all(calls).await;
        let results: Vec<_> = reply
            .calls
            .iter()
            .zip(&uses)
            .map(|(call, used)| {
                let (Ok(content) | Err(content)) = used.result.clone();
                Turn::ToolResult {
                    call_id: call.id.clone(),
                    name: call.name.clone(),
                    content,
                    is_error: used.result.is_err(),
                }
            })
            .collect();
        let sources = uses
            .iter()
            .filter_map(|used| Some(Source::new(Some(used.name.clone()), used.result.as_deref().ok()?.into())));
        context.sources.extend(sources);
        stats.tool_calls.extend(uses);
        turns.push(Turn::Assistant(reply));
        turns.extend(results);
        Ok(())
    }

    async fn call(&self, call: &ToolCall, position: usize, finished: &[ToolUse], context: &Context) -> ToolUse {
        let started = Instant::now();
        let (arguments, result) = match self.prepare(call, position, context) {
            Ok((arguments, running)) => {
                let is_same =
                    |used: &&ToolUse| used.name == call.name && same_json(Some(&used.arguments), Some(&arguments));
                let result = match finished.iter().rfind(is_same) {
                    Some(used) => used.result.clone(),
                    None => self.run(running).instrument(trace::tool_span(&call.name, &call.id)).await,
                };
                (arguments, result)
            }
            Err(cause) => (call.arguments.clone(), Err(cause)),
        };
        let result = result.map_err(|error| excerpt(&error, MAX_ERROR_CHARS));
        ToolUse { name: call.name.clone(), arguments, result, elapsed: started.elapsed() }
    }

    fn prepare(
        &self,
        call: &ToolCall,
        position: usize,
        context: &Context,
    ) -> Result<(String, BoxFuture<'static, Told>), String> {
        match self.tools.iter().find(|tool| tool.name == call.name) {
            _ if position >= MAX_CALLS_PER_TURN => {
                Err(format!("not run: make at most {MAX_CALLS_PER_TURN} calls in one turn"))
            }
            Some(tool) => (tool.start)(
                &call.arguments,
                &Reading { locale: context.locale, context: Some(context), ..Reading::default() },
            ),
            None => {
                let names: Vec<_> = self.tools.iter().map(|tool| &*tool.name).collect();
                Err(format!("not run: the tools are {}. Give your answer in a turn of its own", names.join(", ")))
            }
        }
    }

    async fn run(&self, running: BoxFuture<'static, Told>) -> Told {
        let running = AssertUnwindSafe(running).catch_unwind();
        let result = match select(running, Delay::new(self.timeout.min(Duration::from_secs(u32::MAX.into())))).await {
            Either::Left((outcome, _)) => outcome.map_err(|_| "the tool crashed")??,
            Either::Right(_) => return Err(format!("the tool did not finish within {:?}", self.timeout)),
        };
        match result.len() {
            bytes if bytes > self.max_result_bytes => {
                Err(format!("the result has {bytes} bytes, and the limit is {}: ask for less", self.max_result_bytes))
            }
            _ => Ok(result),
        }
    }
}
