//! The turns in which a model calls tools.

use std::panic::AssertUnwindSafe;
use std::sync::Arc;
use std::time::{Duration, Instant};

use futures_timer::Delay;
use futures_util::FutureExt;
use futures_util::future::{BoxFuture, Either, join_all, select};
use tracing::Instrument;

use super::tool::ToolOutput;
use super::{Extractor, Tool, trace};
use crate::decode::ReadOptions;
use crate::draft::Draft;
use crate::issue::excerpt;
use crate::outcome::ToolUse;
use crate::provider::{Schema, ToolCall};
use crate::source::Context;

/// Each may take a thread.
const MAX_CALLS_PER_TURN: usize = 64;
const MAX_ERROR_CHARS: usize = 4000;

#[derive(Clone, Debug)]
pub(super) struct Toolbox {
    pub tools: Vec<Tool>,
    timeout: Duration,
    max_result_bytes: usize,
}

impl Default for Toolbox {
    fn default() -> Self {
        Self { tools: Vec::new(), timeout: Duration::from_secs(60), max_result_bytes: 64 << 10 }
    }
}

/// Tools.
impl<T> Extractor<T> {
    /// Lets the model call a tool before it answers. With tools, a `String` is asked for as plain text.
    pub fn tool(self, tool: Tool) -> Self {
        self.set(|options| {
            let name = &tool.name;
            let is_valid = *name == tool.schema.name && name.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_');
            options.require(is_valid, &format!("the tool name {name:?} must match [A-Za-z_][A-Za-z0-9_-]{{0,63}}"));
            let is_taken = *name == options.task.target.shown.schema.name
                || options.toolbox.tools.iter().any(|other| other.name == *name);
            options.require(!is_taken, &format!("the name {name:?} is taken by another tool, or by the answer"));
            options.toolbox.tools.push(tool);
        })
    }

    /// In how many turns each model may call tools. The default is 12.
    pub fn tool_turns(self, turns: u32) -> Self {
        self.set(|options| options.limits.tool_turns = turns)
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

    /// Runs a turn's calls together. One that is among the `finished` is not run again.
    pub async fn call_all(&self, calls: &[ToolCall], finished: &[ToolUse], context: &Context) -> Vec<ToolUse> {
        join_all(calls.iter().enumerate().map(|(position, call)| self.call(call, position, finished, context))).await
    }

    async fn call(&self, call: &ToolCall, position: usize, finished: &[ToolUse], context: &Context) -> ToolUse {
        let started = Instant::now();
        let (arguments, result) = match self.prepare(call, position, context) {
            Ok((arguments, running)) => {
                let is_same = |used: &&ToolUse| {
                    used.name == call.name
                        && Draft::from_json(&used.arguments)
                            .is_some_and(|earlier| Some(earlier) == Draft::from_json(&arguments))
                };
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
    ) -> Result<(String, BoxFuture<'static, ToolOutput>), String> {
        match self.tools.iter().find(|tool| tool.name == call.name) {
            _ if position >= MAX_CALLS_PER_TURN => {
                Err(format!("not run: make at most {MAX_CALLS_PER_TURN} calls in one turn"))
            }
            Some(tool) => (tool.start)(
                &call.arguments,
                &ReadOptions { locale: context.locale, context: Some(context), ..ReadOptions::default() },
            ),
            None => {
                let names: Vec<_> = self.tools.iter().map(|tool| &*tool.name).collect();
                Err(format!("not run: the tools are {}. Give your answer in a turn of its own", names.join(", ")))
            }
        }
    }

    async fn run(&self, running: BoxFuture<'static, ToolOutput>) -> ToolOutput {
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
