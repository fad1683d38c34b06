//! A conversation with one provider: choosing a strategy, and making each call.

use std::sync::atomic::Ordering;

use futures_channel::mpsc::Sender;
use futures_util::{SinkExt, StreamExt};
use tracing::Instrument;

use super::options::Options;
use super::plainer::{Retreat, may_blame_system_text};
use super::trace;
use crate::fingerprint::{combined, stable_hash};
use crate::issue::{Issue, Path, Rejection};
use crate::outcome::{Call, Cause, Error, ErrorKind, Stats, StepDown, Strategy, ToolUse, Usage};
use crate::prompt::{NULL_IF_UNSTATED, Prompt, for_provider};
use crate::provider::{Chunk, Finish, MAX_REPLY_BYTES, Message, Output, Provider, Request, Response, Token, Turn};
use crate::recover::Patch;
use crate::source::{Context, Input};
use crate::syntax::Syntax;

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

/// What a conversation first asks for.
pub(super) enum Opening {
    /// The whole answer, in this variation of the prompt. 0 is the plain one.
    Varied(usize),
    /// Some values of another model's answer.
    Patch(Box<Patch>),
}

pub(super) struct Conversation<'a> {
    opening: Opening,
    /// Those of the last reply, if the provider says how likely they were.
    pub tokens: Vec<Token>,
    options: &'a Options,
    provider: &'a dyn Provider,
    input: &'a Input,
    /// What the tools gave before this conversation began.
    tool_results: Vec<ToolUse>,
    pub prompt: Prompt<'a>,
    request: Request,
    tool_turns: u32,
    /// Once the model has answered, the earlier turns are fixed.
    has_answered: bool,
    is_patch: bool,
    /// Whether the instructions go in the first turn, for a model that takes no system text.
    folds_system_text: bool,
}

impl<'a> Conversation<'a> {
    pub fn open(
        options: &'a Options,
        provider: &'a dyn Provider,
        input: &'a Input,
        tool_results: &[ToolUse],
        opening: Opening,
    ) -> Result<Self, Error> {
        let profile = provider.profile();
        if !input.media.is_empty() && !profile.media {
            return Err(Error::new(ErrorKind::Input, format!("{} takes no images or PDFs", profile.name)));
        }
        let strategy = match options.asking.strategy {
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
        let mut request =
            Request { tools: options.toolbox.schemas(), sampling: options.sampling(), ..Request::default() };
        (request.identity.input, request.price) = (Some(input.clone()), options.price(&profile.model));
        let (prompt, tool_results) = (options.prompt(strategy, profile), tool_results.to_vec());
        let mut conversation = Self {
            opening,
            tokens: Vec::new(),
            options,
            provider,
            input,
            tool_results,
            prompt,
            request,
            tool_turns: 0,
            has_answered: false,
            is_patch: false,
            folds_system_text: profile.refuses_system_text.load(Ordering::Relaxed),
        };
        conversation.begin();
        Ok(conversation)
    }

    fn begin(&mut self) {
        self.request.system = self.prompt.system().into();
        self.request.turns = self.prompt.opening(self.input, &self.tool_results);
        if self.folds_system_text {
            self.fold_system_text();
        }
        self.request.example_turns = self.request.turns.len() - 1;
        self.request.identity.task = combined([self.options.task_hash(), self.prompt.strategy as u64]);
        self.request.identity.released.system =
            self.options.task.target.offers_absence.then(|| self.prompt.released_system());
        self.ask_for(None);
        match &self.opening {
            Opening::Patch(patch) if !self.has_answered => {
                let patch = patch.clone();
                self.prompt.ask_only_for(&patch.schema.to_compact(), &patch.items, &mut self.request.turns);
                self.ask_for(Some(&patch));
                let sites = patch.asked.iter().map(Path::to_string);
                let items = patch.items.iter().map(|(_, values)| values.to_string());
                self.request.identity.task = combined([self.request.identity.task, stable_hash(sites.chain(items))]);
            }
            &Opening::Varied(variation) if variation > 0 => {
                self.request.output = self.prompt.vary(variation, &mut self.request.turns);
                self.request.identity.task = combined([self.request.identity.task, variation as u64]);
            }
            _ => {}
        }
    }

    fn fold_system_text(&mut self) {
        let system = std::mem::take(&mut self.request.system);
        if let Some(Turn::User { text, .. }) = self.request.turns.first_mut() {
            *text = format!("{system}\n\n{text}");
        }
        self.folds_system_text = true;
    }

    /// Sets how the reply is to be given: as the whole answer, or as a patch.
    fn ask_for(&mut self, patch: Option<&Patch>) {
        let target = &self.options.task.target;
        let output = |schema| self.prompt.output(for_provider(schema, &target.title, ""));
        let whole = || self.prompt.output(target.shown.schema.clone());
        (self.request.output, self.is_patch) =
            (patch.map_or_else(whole, |patch| output(&patch.schema)), patch.is_some());
        let released = patch.map(|patch| target.bare.of_sites(patch.faulty.iter().map(|site| (site, None))));
        let wording = &mut self.request.identity.released;
        wording.output =
            Some(released.as_ref().map_or_else(|| self.prompt.output(target.released.schema.clone()), output));
        wording.rewordings.extend(patch.zip(released).map(|(now, then)| (now.schema.to_compact(), then.to_compact())));
    }

    /// Makes what has been said a part of the next call's identity.
    fn remember<'t>(&mut self, said: impl IntoIterator<Item = &'t str>) {
        self.request.identity.history = combined([self.request.identity.history, stable_hash(said)]);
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
        self.remember([reply.answer()]);
        if (patch.is_some() || self.is_patch) && self.is_bound(&reply) {
            self.begin();
            reply = self.prompt.answer(answer.unwrap_or(reply.answer()).into(), self.prompt.task.examples.len());
        }
        let compact = patch.map(|patch| patch.schema.to_compact());
        self.prompt.push_reask(reply, rejection, compact.as_deref(), &mut self.request.turns);
        self.ask_for(patch);
        let rewordings = &mut self.request.identity.released.rewordings;
        rewordings.push((NULL_IF_UNSTATED.into(), String::new()));
        rewordings.extend(rejection.issues().iter().filter_map(|issue| self.request.context.released_wording(issue)));
    }

    /// Starts again with no earlier reply in sight, so that the model has nothing to refer to or to shorten.
    pub fn start_afresh(&mut self, issues: &[Issue], tool_results: &[ToolUse]) {
        self.remember([]);
        self.tool_results = tool_results.to_vec();
        self.begin();
        Prompt::warn(issues, &mut self.request.turns);
    }

    /// Whether the reply is a turn of tool calls, and not an answer.
    pub fn is_tool_turn(&self, reply: &Message) -> bool {
        let answer_tool = self.request.output.tool().map(|schema| &schema.name);
        !self.request.tools.is_empty() && reply.calls.iter().any(|call| Some(&call.name) != answer_tool)
    }

    pub async fn call_tools(&mut self, reply: Message, context: &mut Context, stats: &mut Stats) -> Result<(), Error> {
        let max_turns = self.options.limits.tool_turns;
        self.tool_turns += 1;
        if self.tool_turns > max_turns {
            return Err(Error::new(
                ErrorKind::OutOfTurns,
                format!("the model was still calling tools after {max_turns} turns"),
            ));
        }
        let uses = self.options.toolbox.call_all(&reply.calls, &self.tool_results, context).await;
        let results = Vec::from_iter(reply.calls.iter().zip(&uses).map(|(call, used)| {
            let (Ok(content) | Err(content)) = used.result.clone();
            Turn::ToolResult {
                call_id: call.id.clone(),
                name: call.name.clone(),
                content,
                is_error: used.result.is_err(),
            }
        }));
        // The words of an error are often ours, so they are left out.
        self.remember(
            uses.iter().flat_map(|used| [&*used.name, &used.arguments, used.result.as_deref().unwrap_or_default()]),
        );
        self.request.turns.extend([Turn::Assistant(reply)].into_iter().chain(results));
        context.add_results(&uses);
        stats.tool_calls.extend(uses);
        Ok(())
    }

    /// Gets the model's next complete reply.
    pub async fn reply(
        &mut self,
        effort: Option<String>,
        context: &Context,
        stats: &mut Stats,
        watcher: &mut Watcher,
    ) -> Result<Message, Error> {
        let (profile, target) = (self.provider.profile(), &self.options.task.target);
        (self.request.sampling.effort, self.request.context) = (effort, context.clone());
        let mut refusals = Vec::new();
        let mut response = loop {
            let from = self.prompt.strategy;
            stats.strategy = from;
            let is_auto = self.options.asking.strategy == Strategy::Auto;
            let may_step_down = is_auto && !self.has_answered && from < Strategy::Json;
            let outcome = self.call(stats, watcher).await;
            if let Some(retreat) = may_step_down.then(|| Retreat::after(&outcome)).flatten() {
                let to =
                    if retreat.is_blind { Strategy::Json } else { next_strategy(self.options, self.provider, from) };
                tracing::info!(target: "saidex", %from, %to, "stepping down");
                let schema = (retreat.is_for_this_schema || !self.request.tools.is_empty()).then_some(target.hash);
                let given_up =
                    [Strategy::Native, Strategy::Tool].into_iter().filter(|strategy| (from..to).contains(strategy));
                refusals.extend(
                    given_up
                        .filter(|&strategy| retreat.is_blind || strategy == from)
                        .map(|strategy| (strategy, schema)),
                );
                stats.step_downs.push(StepDown { from, to, reason: retreat.reason });
                self.prompt.strategy = to;
                self.begin();
                continue;
            }
            match outcome {
                Err(error)
                    if !self.folds_system_text && may_blame_system_text(&error, is_auto && !self.has_answered) =>
                {
                    self.fold_system_text()
                }
                // The prompt shows a patch's schema too.
                Err(error)
                    if (error.kind() == ErrorKind::Unsupported || error.known_cause() == Some(Cause::Unstated))
                        && self.is_patch
                        && matches!(self.request.output, Output::Native(_)) =>
                {
                    (self.request.output, self.request.identity.released.output) = (Output::Text, None);
                }
                outcome => break outcome?,
            }
        };
        // Only now is it certain that what was left out was what the server refused.
        if !refusals.is_empty() && !response.is_empty() {
            profile.remember(refusals);
        }
        if self.folds_system_text {
            profile.refuses_system_text.store(true, Ordering::Relaxed);
        }
        let strategy = self.prompt.strategy;
        if let Some(obstacle) = target.strict_obstacle.filter(|_| !self.has_answered && strategy < Strategy::Json) {
            let reason = format!("strict mode cannot express {obstacle}, so the server may not enforce the schema");
            stats.step_downs.push(StepDown { from: strategy, to: strategy, reason });
        }
        (self.has_answered, self.tokens) = (true, std::mem::take(&mut response.tokens));
        complete_message(response)
    }

    async fn call(&self, stats: &mut Stats, watcher: &mut Watcher) -> Result<Response, Error> {
        let span = trace::call_span(self.provider.profile(), &self.request);
        let outcome = match watcher {
            // A patch is short, and no partial value of the type.
            Some(_) if !self.is_patch => self.stream(watcher).instrument(span.clone()).await,
            _ => self.provider.complete(&self.request).instrument(span.clone()).await,
        };
        trace::record_call(&span, &outcome);
        let (usage, error) = (
            outcome.as_ref().map_or(Usage::default(), |response| response.usage),
            outcome.as_ref().err().map(Error::kind),
        );
        stats.calls.push(Call {
            model: self.provider.profile().model.clone(),
            attempt: stats.attempts + 1,
            usage,
            cost: outcome.as_ref().ok().and_then(|response| self.request.cost(self.provider.profile(), response)),
            error,
        });
        stats.usage += usage;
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
    let preferred: &[Strategy] = match (options.toolbox.tools.is_empty(), options.task.target.is_string) {
        (true, _) => &[Strategy::Native, Strategy::Tool],
        (false, false) => &[Strategy::Native],
        (false, true) => &[],
    };
    let is_open = |&strategy: &Strategy| {
        strategy > after
            && offers(options, provider, strategy)
            && !provider.profile().has_refused(strategy, options.task.target.hash)
    };
    preferred.iter().copied().find(is_open).unwrap_or(Strategy::Json)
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
