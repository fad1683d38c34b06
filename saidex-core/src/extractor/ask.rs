//! A conversation with one provider: choosing a strategy, and making each call.

use futures_channel::mpsc::Sender;
use futures_util::{SinkExt, StreamExt};
use tracing::Instrument;

use super::options::Options;
use super::trace;
use crate::issue::{Issue, Rejection};
use crate::outcome::{Error, ErrorKind, Stats, StepDown, Strategy, ToolUse};
use crate::prompt::{Input, Patch, Prompt};
use crate::provider::{Chunk, Finish, MAX_REPLY_BYTES, Message, Output, Provider, Request, Response, Turn};
use crate::reply::Syntax;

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
    /// What the tools gave an earlier model.
    tool_results: Vec<ToolUse>,
    pub prompt: Prompt<'a>,
    pub request: Request,
    /// Once the model has answered, the earlier turns are fixed.
    has_answered: bool,
    is_patch: bool,
}

impl<'a> Conversation<'a> {
    pub fn open(
        options: &'a Options,
        provider: &'a dyn Provider,
        input: &'a Input,
        tool_results: Vec<ToolUse>,
    ) -> Result<Self, Error> {
        let profile = provider.profile();
        if !input.media.is_empty() && !profile.media {
            return Err(Error::new(ErrorKind::Input, format!("{} takes no images or PDFs", profile.name)));
        }
        let strategy = match options.strategy {
            Strategy::Auto => next_strategy(options, provider, Strategy::Auto),
            chosen if offers(options, provider, chosen) => chosen,
            chosen => {
                let with = if options.toolbox.tools.is_empty() { "" } else { " together with tools" };
                return Err(Error::new(
                    ErrorKind::Unsupported,
                    format!("{} does not offer Strategy::{chosen}{with}", profile.name),
                ));
            }
        };
        let request =
            Request { tools: options.toolbox.schemas(), sampling: options.sampling.clone(), ..Request::default() };
        let prompt = options.prompt(strategy, profile);
        let mut conversation =
            Self { options, provider, input, tool_results, prompt, request, has_answered: false, is_patch: false };
        conversation.begin();
        Ok(conversation)
    }

    fn begin(&mut self) {
        self.request.system = self.prompt.system().into();
        self.request.turns = self.prompt.opening(self.input, &self.tool_results);
        self.request.example_turns = self.request.turns.len() - 1;
        self.request.output = self.prompt.output(None);
    }

    /// Whether asking for a patch would change what earlier turns are bound to: the tools, or the
    /// schema that signed reasoning was made under.
    fn is_bound(&self, reply: &Message) -> bool {
        let is_signed = |turn: &Turn| matches!(turn, Turn::Assistant(message) if message.opaque.is_some());
        match self.prompt.strategy {
            Strategy::Tool => true,
            Strategy::Native => reply.opaque.is_some() || self.request.turns.iter().any(is_signed),
            _ => false,
        }
    }

    pub fn can_patch(&self, reply: &Message) -> bool {
        // A new conversation would lose the tools' results.
        self.prompt.syntax() == Syntax::Json && (self.request.tools.is_empty() || !self.is_bound(reply))
    }

    /// Asks again. `answer` is the whole rejected answer, for when a new conversation must be opened.
    pub fn reask(&mut self, mut reply: Message, answer: Option<&str>, rejection: &Rejection, patch: Option<&Patch>) {
        if (patch.is_some() || self.is_patch) && self.is_bound(&reply) {
            self.begin();
            reply = self.prompt.answer(answer.unwrap_or(reply.answer()).into(), self.prompt.examples.len());
        }
        self.prompt.push_reask(reply, rejection, patch, &mut self.request.turns);
        (self.request.output, self.is_patch) = (self.prompt.output(patch), patch.is_some());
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
                    let may_be_local = blames_the_type(&reason) || !self.request.tools.is_empty();
                    refusals.push((from, may_be_local.then_some(target.id)));
                    stats.step_downs.push(StepDown { from, to, reason });
                    self.prompt.strategy = to;
                    self.begin();
                }
                // The prompt shows a patch's schema too.
                Err(error)
                    if error.kind() == ErrorKind::Unsupported
                        && self.is_patch
                        && matches!(self.request.output, Output::Native(_)) =>
                {
                    self.request.output = Output::Text;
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
            // A patch is short, and no partial value of the type.
            Some(_) if !self.is_patch => self.stream(watcher).instrument(span.clone()).await,
            _ => self.provider.complete(&self.request).instrument(span.clone()).await,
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

fn offers(options: &Options, provider: &dyn Provider, strategy: Strategy) -> bool {
    let profile = provider.profile();
    profile.offers(strategy)
        && (strategy != Strategy::Native || options.toolbox.tools.is_empty() || profile.tools_with_native)
}

/// The best strategy below `after` that the provider offers and has not refused.
fn next_strategy(options: &Options, provider: &dyn Provider, after: Strategy) -> Strategy {
    // Beside other tools, a forced call would keep a model from thinking, and a plain answer needs no schema.
    let preferred: &[Strategy] = match (options.toolbox.tools.is_empty(), options.target.is_string) {
        (true, _) => &[Strategy::Native, Strategy::Tool],
        (false, false) => &[Strategy::Native],
        (false, true) => &[],
    };
    let is_open = |&strategy: &Strategy| {
        strategy > after
            && offers(options, provider, strategy)
            && !provider.profile().has_refused(strategy, options.target.id)
    };
    preferred.iter().copied().find(is_open).unwrap_or(Strategy::Json)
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
