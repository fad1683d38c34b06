//! A completion. A chunk of a stream has the same form, with every part optional.

use std::sync::atomic::Ordering;

use saidex_core::provider::{Finish, Request, Response, ToolCall};
use saidex_core::{ErrorKind, Usage};
use saidex_http::{Failure, control_tokens, from_json};
use serde::Deserialize;
use serde_json::Value;

use super::Chat;
use crate::errors;

#[derive(Deserialize)]
pub(super) struct Completion {
    pub id: Option<String>,
    pub model: Option<String>,
    pub choices: Option<Vec<Choice>>,
    pub usage: Option<Box<Tokens>>,
    error: Option<Box<Value>>,
    system_fingerprint: Option<String>,
}

#[derive(Deserialize)]
pub(super) struct Choice {
    message: Option<Message>,
    pub delta: Option<Message>,
    pub finish_reason: Option<String>,
    pub error: Option<Box<Value>>,
}

#[derive(Default, Deserialize)]
pub(super) struct Message {
    pub content: Option<String>,
    pub refusal: Option<String>,
    pub tool_calls: Option<Vec<Call>>,
    pub reasoning_content: Option<String>,
    pub reasoning_details: Option<Vec<Value>>,
}

#[derive(Default, Deserialize)]
pub(super) struct Call {
    pub index: Option<usize>,
    pub id: Option<String>,
    #[serde(default)]
    pub function: Function,
}

#[derive(Default, Deserialize)]
pub(super) struct Function {
    pub name: Option<String>,
    pub arguments: Option<String>,
}

#[derive(Deserialize)]
pub(super) struct Tokens {
    prompt_tokens: Option<u64>,
    completion_tokens: Option<u64>,
    prompt_cache_hit_tokens: Option<u64>,
    prompt_tokens_details: Option<Details>,
    completion_tokens_details: Option<Details>,
}

#[derive(Default, Deserialize)]
struct Details {
    cached_tokens: Option<u64>,
    cache_write_tokens: Option<u64>,
    reasoning_tokens: Option<u64>,
}

impl From<Tokens> for Usage {
    fn from(tokens: Tokens) -> Self {
        let input = tokens.prompt_tokens_details.unwrap_or_default();
        let mut usage = Self::new(tokens.prompt_tokens.unwrap_or(0), tokens.completion_tokens.unwrap_or(0));
        usage.cache_read_tokens = input.cached_tokens.or(tokens.prompt_cache_hit_tokens).unwrap_or(0);
        usage.cache_write_tokens = input.cache_write_tokens.unwrap_or(0);
        usage.reasoning_tokens =
            tokens.completion_tokens_details.and_then(|output| output.reasoning_tokens).unwrap_or(0);
        usage
    }
}

impl Completion {
    /// The first choice, unless the completion or the choice is an error.
    pub fn take_choice(&mut self, chat: &Chat, request: &Request) -> Result<Option<Choice>, Failure> {
        if chat.is_unknown && self.system_fingerprint.as_deref() == Some("fp_ollama") {
            chat.is_ollama.store(true, Ordering::Relaxed);
        }
        let choice = self.choices.take().and_then(|choices| choices.into_iter().next());
        match self.error.as_deref().or(choice.as_ref().and_then(|choice| choice.error.as_deref())) {
            Some(error) => Err(errors::failure(error, None, request)),
            None => Ok(choice),
        }
    }
}

pub(super) fn read(body: &[u8], chat: &Chat, request: &Request) -> Result<Response, Failure> {
    let mut completion: Completion = from_json(body)?;
    let choice = completion
        .take_choice(chat, request)?
        .ok_or_else(|| Failure::new(ErrorKind::Protocol, "the response has no choices"))?;
    let mut response = Response::default();
    (response.id, response.model) = (completion.id, completion.model);
    response.usage = completion.usage.map(|tokens| (*tokens).into()).unwrap_or_default();
    finish(response, choice.message.unwrap_or_default(), choice.finish_reason, chat)
}

/// Completes a response with its whole message.
pub(super) fn finish(
    mut response: Response,
    message: Message,
    reason: Option<String>,
    chat: &Chat,
) -> Result<Response, Failure> {
    response.finish = match (message.refusal.filter(|words| !words.is_empty()), reason.as_deref().unwrap_or_default()) {
        (Some(words), _) => Finish::Refused(words),
        (_, "" | "stop" | "tool_calls" | "function_call" | "eos" | "eos_token" | "end_turn") => Finish::Complete,
        (_, reason @ "content_filter") => Finish::Filtered(reason.into()),
        (_, reason @ ("error" | "abort" | "aborted" | "insufficient_system_resource")) => {
            return Err(Failure::new(ErrorKind::Server, format!("the model stopped with the reason {reason:?}")));
        }
        (_, reason) => Finish::Truncated(reason.into()),
    };
    response.message.text = message.content.unwrap_or_default();
    for (number, call) in message.tool_calls.unwrap_or_default().into_iter().enumerate() {
        response.message.calls.push(ToolCall {
            id: call.id.filter(|id| !id.is_empty()).unwrap_or_else(|| format!("call_{number}")),
            name: call.function.name.unwrap_or_default(),
            arguments: call.function.arguments.unwrap_or_default(),
        });
    }
    let reasoning = [
        ("reasoning_content", message.reasoning_content.map(Value::from)),
        ("reasoning_details", message.reasoning_details.map(Value::from)),
    ];
    let reasoning: serde_json::Map<_, _> =
        reasoning.into_iter().filter_map(|(key, value)| Some((key.to_owned(), value?))).collect();
    response.message.opaque = (chat.habits.needs_reasoning && !reasoning.is_empty()).then(|| reasoning.into());
    control_tokens::restore_if(chat.habits.parses_control_tokens, &mut response.message);
    Ok(response)
}
