//! A completion. A chunk of a stream has the same form, with every part optional.

use std::sync::atomic::Ordering;

use saidex_core::provider::{Finish, Request, Response};
use saidex_core::{Cost, ErrorKind, Usage};
use saidex_http::lenient::{count, is_set, or_default};
use saidex_http::{Failure, control_tokens, from_json};
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::Value;

use super::Chat;
use super::message::Message;
use crate::{errors, probabilities};

/// The words with which servers say that a model had finished. Any other may mean that it was cut off.
const FINISHED: &[&str] = &[
    "",
    "stop",
    "stop_sequence",
    "end_turn",
    "eos",
    "eos_token",
    "complete",
    "completed",
    "tool_calls",
    "tool_call",
    "tool_use",
    "function_call",
];
const FILTERED: &[&str] = &["content_filter", "content_filtered", "safety", "guardrail_intervened", "sensitive"];
const CUT: &[&str] = &["length", "max_tokens", "max_output_tokens"];
const FAILED: &[&str] = &["error", "abort", "aborted", "insufficient_system_resource"];

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Completion {
    #[serde(deserialize_with = "or_default")]
    id: Option<String>,
    #[serde(deserialize_with = "or_default")]
    model: Option<String>,
    choices: Option<Vec<Choice>>,
    #[serde(deserialize_with = "or_default")]
    usage: Option<Box<Tokens>>,
    error: Option<Box<Value>>,
    /// vLLM's older errors are known only by this.
    #[serde(deserialize_with = "or_default")]
    object: Option<Kind>,
    #[serde(deserialize_with = "or_default")]
    system_fingerprint: Option<String>,
    /// Groq ends a stream with its usage here, or with why it stopped early.
    x_groq: Option<Box<Value>>,
    /// llama.cpp is known by this.
    timings: Option<IgnoredAny>,
}

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum Kind {
    Error,
    #[serde(other)]
    Other,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Choice {
    #[serde(deserialize_with = "or_default")]
    index: Option<usize>,
    /// What the model's own service said, behind a gateway.
    #[serde(deserialize_with = "or_default")]
    native_finish_reason: Option<String>,
    message: Option<Message>,
    delta: Option<Message>,
    /// One that is no text is kept as a reason that nobody knows.
    finish_reason: Value,
    logprobs: Option<Box<Value>>,
    error: Option<Box<Value>>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Tokens {
    prompt_tokens: Value,
    completion_tokens: Value,
    prompt_cache_hit_tokens: Value,
    prompt_tokens_details: Value,
    completion_tokens_details: Value,
    /// OpenRouter says what it has charged.
    cost: Value,
    /// With the user's own key for the service behind it, that service charges too.
    is_byok: Value,
    cost_details: Value,
}

impl Tokens {
    fn cost(&self) -> Option<Cost> {
        let upstream = if self.is_byok == true { self.cost_details["upstream_inference_cost"].as_f64()? } else { 0.0 };
        Cost::from_dollars(self.cost.as_f64()? + upstream)
    }

    fn usage(&self) -> Usage {
        let (input, output) = (&self.prompt_tokens_details, &self.completion_tokens_details);
        let mut usage =
            Usage::new(count(&self.prompt_tokens).unwrap_or(0), count(&self.completion_tokens).unwrap_or(0));
        usage.cache_read_tokens = count(&input["cached_tokens"]).or(count(&self.prompt_cache_hit_tokens)).unwrap_or(0);
        usage.cache_write_tokens = count(&input["cache_write_tokens"]).unwrap_or(0);
        usage.reasoning_tokens = count(&output["reasoning_tokens"]).unwrap_or(0);
        usage
    }
}

/// A response, from one completion or from the chunks of a stream.
pub(super) struct Reading<'a> {
    chat: &'a Chat,
    request: &'a Request,
    response: Response,
    pub message: Message,
    speaker: Option<usize>,
    logprobs: Vec<Value>,
    /// In lower case.
    pub reason: Option<String>,
}

/// What a chunk has added.
#[derive(Default)]
pub(super) struct Added {
    pub text: String,
    pub arguments: String,
    pub is_only_text: bool,
}

impl<'a> Reading<'a> {
    pub fn new(chat: &'a Chat, request: &'a Request) -> Self {
        let (response, message, logprobs) = Default::default();
        Self { chat, request, response, message, speaker: None, logprobs, reason: None }
    }

    /// None if it has no choices.
    pub fn add(&mut self, json: &[u8], is_chunk: bool) -> Result<Option<Added>, Failure> {
        let mut completion: Completion = from_json(json)?;
        if let Some(Kind::Error) = completion.object {
            return Err(errors::failure(&from_json(json)?, None, self.request));
        }
        let choices = completion.choices.take().unwrap_or_default();
        self.add_envelope(completion)?;
        let (count, mut added) = (choices.len(), Added::default());
        // Only one choice is asked for, but some gateways put the text in one and the call in another.
        for (position, choice) in choices.into_iter().enumerate() {
            if let Some(error) = choice.error.filter(|error| is_set(error)) {
                return Err(errors::failure(&error, None, self.request));
            }
            self.add_reason(choice.finish_reason);
            if choice.native_finish_reason.is_some_and(|reason| CUT.contains(&&*reason.to_lowercase())) {
                self.add_reason("length".into());
            }
            let mut message = if is_chunk { choice.delta } else { choice.message }.unwrap_or_default();
            // The text is that of one choice, whichever spoke first.
            let index = choice.index.unwrap_or(position);
            message.content.take_if(|text| !text.is_empty() && *self.speaker.get_or_insert(index) != index);
            let logprobs = choice.logprobs.as_ref().and_then(|logprobs| logprobs["content"].as_array());
            self.logprobs.extend(logprobs.into_iter().flatten().cloned());
            if is_chunk {
                added.is_only_text =
                    count == 1 && self.speaker == Some(index) && message.only_text().is_some() && logprobs.is_none();
                added.text.extend(message.content.as_deref());
            }
            added.arguments += &self.message.add(message, is_chunk);
        }
        Ok((count > 0).then_some(added))
    }

    fn add_envelope(&mut self, completion: Completion) -> Result<(), Failure> {
        let is_ollama = completion.system_fingerprint.as_deref() == Some("fp_ollama");
        if self.chat.is_unknown && (is_ollama || completion.timings.is_some()) {
            self.chat.is_ollama.fetch_or(is_ollama, Ordering::Relaxed);
            self.chat.probabilities.are_offered.store(true, Ordering::Relaxed);
        }
        let groq = completion.x_groq.map_or(Value::Null, |groq| *groq);
        if let Some(error) = completion.error.as_deref().into_iter().chain([&groq["error"]]).find(|error| is_set(error))
        {
            return Err(errors::failure(error, None, self.request));
        }
        let response = &mut self.response;
        response.id = response.id.take().filter(|id| !id.is_empty()).or(completion.id);
        response.model = response.model.take().filter(|model| !model.is_empty()).or(completion.model);
        if let Some(tokens) = completion.usage.or_else(|| Deserialize::deserialize(&groq["usage"]).ok()) {
            if tokens.usage().total_tokens() > 0 {
                response.usage = tokens.usage();
            }
            response.cost = tokens.cost().filter(|_| self.chat.habits.states_cost).or(response.cost);
        }
        Ok(())
    }

    /// A later "stop" does not take back an earlier "length".
    fn add_reason(&mut self, reason: Value) {
        let reason = match reason {
            Value::Null => return,
            Value::String(reason) => reason.trim().to_lowercase(),
            other => other.to_string(),
        };
        if !reason.is_empty() && self.reason.as_deref().is_none_or(|earlier| FINISHED.contains(&earlier)) {
            self.reason = Some(reason);
        }
    }

    pub fn finish(&mut self) -> Result<Response, Failure> {
        let (mut response, mut message) = (std::mem::take(&mut self.response), std::mem::take(&mut self.message));
        response.finish = match (
            message.refusal.take().filter(|words| !words.is_empty()),
            self.reason.as_deref().unwrap_or_default(),
        ) {
            (Some(words), _) => Finish::Refused(words),
            (_, reason) if FINISHED.contains(&reason) => Finish::Complete,
            (_, reason) if FILTERED.contains(&reason) => Finish::Filtered(reason.into()),
            (_, reason) if FAILED.contains(&reason) => {
                return Err(Failure::new(ErrorKind::Server, format!("the model stopped with the reason {reason:?}")));
            }
            (_, reason) => Finish::Truncated(reason.into()),
        };
        response.message = message.finish(self.chat.habits.needs_reasoning);
        response.tokens = probabilities::tokens(&self.logprobs);
        control_tokens::restore_if(self.chat.habits.parses_control_tokens, &mut response.message);
        Ok(response)
    }
}

pub(super) fn read(body: &[u8], chat: &Chat, request: &Request) -> Result<Response, Failure> {
    let mut reading = Reading::new(chat, request);
    reading.add(body, false)?.ok_or_else(|| Failure::of_empty_response(body, &["choices", "usage"]))?;
    reading.finish()
}
