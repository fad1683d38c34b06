//! A conversation with one provider: choosing a strategy, and making each call.

use futures_channel::mpsc::Sender;
use futures_util::{SinkExt, StreamExt};
use tracing::Instrument;

use super::options::Options;
use super::trace;
use crate::issue::Issue;
use crate::outcome::{Error, ErrorKind, Stats, StepDown, Strategy};
use crate::prompt::{Input, Prompt};
use crate::provider::{Chunk, Finish, MAX_REPLY_BYTES, Message, Provider, Request, Response};

/// What a stream is told while the loop runs.
#[derive(Debug)]
pub(super) enum Progress {
    /// A new reply starts.
    Reply(Strategy),
    Delta(String),
    Reask(Vec<Issue>),
}

pub(super) type Watcher = Option<Sender<Progress>>;

/// A stream that has gone away drops the whole run, so a failed send needs no answer.
pub(super) async fn tell(watcher: &mut Watcher, progress: impl FnOnce() -> Progress) {
    if let Some(watcher) = watcher {
        let _ = watcher.feed(progress()).await;
    }
}

pub(super) struct Conversation<'a> {
    options: &'a Options,
    provider: &'a dyn Provider,
    input: &'a Input,
    pub prompt: Prompt<'a>,
    pub request: Request,
    /// Once the model has answered, the earlier turns are fixed.
    has_answered: bool,
}

impl<'a> Conversation<'a> {
    pub fn open(options: &'a Options, provider: &'a dyn Provider, input: &'a Input) -> Result<Self, Error> {
        let profile = provider.profile();
        let strategy = match options.strategy {
            Strategy::Auto => next_strategy(options, provider, Strategy::Auto),
            chosen if profile.offers(chosen) => chosen,
            chosen => {
                return Err(Error::new(
                    ErrorKind::Unsupported,
                    format!("{} does not offer Strategy::{chosen}", profile.name),
                ));
            }
        };
        let prompt = options.prompt(strategy, profile);
        let request = prompt.request(input, options.sampling.clone());
        Ok(Self { options, provider, input, prompt, request, has_answered: false })
    }

    /// Gets the model's next complete reply.
    pub async fn reply(&mut self, stats: &mut Stats, watcher: &mut Watcher) -> Result<Message, Error> {
        let (profile, target) = (self.provider.profile(), &self.options.target);
        let mut refusals = Vec::new();
        let response = loop {
            let from = self.prompt.strategy;
            stats.strategy = from;
            let may_step_down = self.options.strategy == Strategy::Auto && !self.has_answered && from < Strategy::Json;
            match self.call(watcher).await {
                Err(error) if error.kind() == ErrorKind::Unsupported && may_step_down => {
                    let (to, reason) = (next_strategy(self.options, self.provider, from), error.to_string());
                    tracing::info!(target: "saidex", %from, %to, "stepping down");
                    refusals.push((from, blames_the_type(&reason).then_some(target.id)));
                    stats.step_downs.push(StepDown { from, to, reason });
                    self.prompt.strategy = to;
                    self.request = self.prompt.request(self.input, self.request.sampling.clone());
                }
                outcome => break outcome?,
            }
        };
        // Only now is it certain that the strategy was what the server refused.
        if !refusals.is_empty() {
            profile.remember(refusals);
        }
        let strategy = self.prompt.strategy;
        if let Some(obstacle) = target.strict_obstacle.filter(|_| !self.has_answered && strategy < Strategy::Json) {
            let reason = format!("strict mode cannot express {obstacle}, so the server may not enforce the schema");
            stats.step_downs.push(StepDown { from: strategy, to: strategy, reason });
        }
        self.has_answered = true;
        stats.usage += response.usage;
        complete_message(response)
    }

    async fn call(&self, watcher: &mut Watcher) -> Result<Response, Error> {
        let span = trace::call_span(self.provider.profile(), &self.request);
        let outcome = match watcher {
            None => self.provider.complete(&self.request).instrument(span.clone()).await,
            Some(_) => self.stream(watcher).instrument(span.clone()).await,
        };
        trace::record_call(&span, &outcome);
        outcome
    }

    async fn stream(&self, watcher: &mut Watcher) -> Result<Response, Error> {
        let mut chunks = self.provider.stream(&self.request).await?;
        tell(watcher, || Progress::Reply(self.prompt.strategy)).await;
        let mut bytes = 0;
        while let Some(chunk) = chunks.next().await {
            match chunk? {
                Chunk::Delta(delta) if bytes + delta.len() > MAX_REPLY_BYTES => return Err(too_large()),
                Chunk::Delta(delta) => {
                    bytes += delta.len();
                    tell(watcher, || Progress::Delta(delta)).await;
                }
                Chunk::End(response) => return Ok(*response),
            }
        }
        Err(Error::new(ErrorKind::Connection, "the stream ended before the server marked its end"))
    }
}

/// The best strategy below `after` that the provider offers and has not refused.
fn next_strategy(options: &Options, provider: &dyn Provider, after: Strategy) -> Strategy {
    let profile = provider.profile();
    let is_open = |&strategy: &Strategy| {
        strategy > after && profile.offers(strategy) && !profile.has_refused(strategy, options.target.id)
    };
    [Strategy::Native, Strategy::Tool].into_iter().find(is_open).unwrap_or(Strategy::Json)
}

/// Whether a refusal is about this schema, so that other types should still try the strategy.
fn blames_the_type(reason: &str) -> bool {
    let reason = reason.to_lowercase();
    ["invalid schema", "grammar", "schema conversion", "too complex", "cannot express"]
        .iter()
        .any(|sign| reason.contains(sign))
}

fn complete_message(response: Response) -> Result<Message, Error> {
    match response.finish {
        Finish::Complete if response.message.answer().len() > MAX_REPLY_BYTES => Err(too_large()),
        Finish::Complete => Ok(response.message),
        Finish::Truncated(reason) => Err(Error::new(
            ErrorKind::Truncated,
            format!("the reply was cut short ({reason}): raise `max_tokens`, or extract less at a time"),
        )),
        Finish::Refused(words) => Err(Error::refused(words)),
        Finish::Filtered(reason) => {
            Err(Error::new(ErrorKind::Filtered, format!("the provider's filter blocked the reply ({reason})")))
        }
    }
}

fn too_large() -> Error {
    Error::new(ErrorKind::TooLarge, format!("the reply is longer than {} MiB", MAX_REPLY_BYTES >> 20))
}
