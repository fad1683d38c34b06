//! One run: each model in turn, and each model's attempts.

use std::time::Instant;

use tracing::Instrument;

use super::ask::{Conversation, Progress, Watcher, tell};
use super::hooks::Hooks;
use super::judge::Judged;
use super::made_up::is_ungrounded;
use super::options::{Model, Options, Reask};
use super::{Extractor, trace};
use crate::check::{Context, Record};
use crate::decode::Decode;
use crate::issue::{Issue, Rejection};
use crate::outcome::{Error, ErrorKind, Fallback, Outcome, Run, Stats};
use crate::prompt::{Input, Patch};
use crate::provider::Message;
use crate::reply::same_json;

/// Under `Reask::Auto`, a patch must save this much of the reply to pay for its longer question.
const MIN_SAVED_BYTES: usize = 100;

pub(super) async fn run<T: Decode>(extractor: Extractor<T>, input: Input, watcher: Watcher) -> Run<T> {
    let (options, hooks) = (&*extractor.options, &*extractor.hooks);
    let (started, span) = (Instant::now(), trace::run_span(&options.target.title));
    let mut stats = Stats::default();
    stats.schema.clone_from(&options.target.title);
    let context = options.context(&input);
    let mut runner = Runner {
        options,
        hooks,
        input: &input,
        context,
        watcher,
        stats,
        last_call_tokens: 0,
        last_issues: Vec::new(),
        candidate: None,
    };
    let result = runner.value().instrument(span.clone()).await;
    let Runner { mut stats, last_issues, .. } = runner;
    stats.elapsed = started.elapsed();
    if let Err(error) = &result {
        stats.outcome = Outcome::Failed(error.kind());
    }
    trace::record_run(&span, &stats);
    options.observers.iter().for_each(|observe| observe(&stats));
    Run { result: result.map_err(|error| error.ending(last_issues, stats.clone())), stats }
}

pub(super) struct Runner<'a, T> {
    pub options: &'a Options,
    pub hooks: &'a Hooks<T>,
    input: &'a Input,
    pub context: Context,
    watcher: Watcher,
    pub stats: Stats,
    last_call_tokens: u64,
    pub last_issues: Vec<Issue>,
    /// The last rejected answer that could be read.
    pub candidate: Option<Judged<T>>,
}

impl<T: Decode> Runner<'_, T> {
    async fn value(&mut self) -> Result<T, Error> {
        self.options.mistake.clone().map_or(Ok(()), Err)?;
        if let Some(name) = self.input.repeated_name() {
            return Err(Error::new(ErrorKind::Input, format!("two passages are named {name:?}")));
        }
        if !(self.input.has_evidence() || (self.input.question.is_some() && !self.options.toolbox.tools.is_empty())) {
            let empty = || Error::new(ErrorKind::Input, "the input is empty: there is nothing to extract from");
            return self.refusal("no evidence").ok_or_else(empty);
        }
        match self.ask_models().await {
            Ok(judged) => self.accept(judged),
            Err(error) => self.recover(error).await,
        }
    }

    async fn ask_models(&mut self) -> Result<Judged<T>, Error> {
        let (mut model, mut fallbacks) = (&self.options.models[0], self.options.models[1..].iter());
        loop {
            self.stats.model.clone_from(&model.provider.profile().model);
            let error = match self.ask(model).await {
                Err(error) if !matches!(error.kind(), ErrorKind::Budget | ErrorKind::Hook | ErrorKind::Stopped) => {
                    error
                }
                outcome => return outcome,
            };
            let Some(next) = fallbacks.next() else { return Err(error) };
            tracing::warn!(target: "saidex", model = self.stats.model, kind = ?error.kind(), "falling back");
            self.stats.fallbacks.push(Fallback {
                model: self.stats.model.clone(),
                kind: error.kind(),
                reason: error.to_string(),
            });
            tell(&mut self.watcher, || Progress::Reask(self.last_issues.clone())).await;
            model = next;
        }
    }

    async fn ask(&mut self, model: &Model) -> Result<Judged<T>, Error> {
        let options = self.options;
        let tool_results = self.stats.tool_calls.clone();
        let mut conversation = Conversation::open(options, &*model.provider, self.input, tool_results)?;
        let (mut last_said, mut patch, mut tool_turns) = (None::<String>, None::<Patch>, 0);
        let earlier_calls = self.stats.tool_calls.len();
        let mut attempt = 0;
        loop {
            conversation.request.sampling.effort = options.efforts.get(attempt).or(options.efforts.last()).cloned();
            conversation.request.context.clone_from(&self.context);
            let reply = self.call(&mut conversation).await?;
            if options.toolbox.is_called_in(&reply, &conversation.request) {
                tool_turns += 1;
                let (stats, turns) = (&mut self.stats, &mut conversation.request.turns);
                options.toolbox.take_turn(reply, tool_turns, earlier_calls, &mut self.context, stats, turns).await?;
                continue;
            }
            (attempt, self.stats.attempts) = (attempt + 1, self.stats.attempts + 1);
            let mended = patch
                .as_ref()
                .zip(self.candidate.as_ref())
                .map(|(patch, earlier)| (patch, &earlier.record.repairs[..]));
            let mut judged =
                Judged::of_reply(&reply, mended, &options.reading(conversation.prompt.strategy, Some(&self.context)));
            judged.validate(self.hooks, &self.context).await?;
            let Some(rejection) = self.reject(&judged) else { return Ok(judged) };

            let said = judged.json.clone().unwrap_or_else(|| reply.answer().trim().to_owned());
            // After a reply that gave nothing the whole is asked for, but the next may still answer the patch.
            let is_readable = judged.json.is_some();
            if let Some(json) = &judged.json {
                patch = conversation.can_patch(&reply).then(|| self.plan_patch(json, &judged.record)).flatten();
                self.stats.candidate.clone_from(&judged.json);
                self.candidate = Some(judged);
            }
            if let Some(cause) = self.cause_to_stop(same_json(last_said.as_deref(), Some(&said)), attempt, model) {
                return Err(Error::new(ErrorKind::Rejected, cause));
            }
            conversation.reask(
                reply,
                self.stats.candidate.as_deref(),
                &rejection,
                patch.as_ref().filter(|_| is_readable),
            );
            last_said = Some(said);
            tell(&mut self.watcher, || Progress::Reask(rejection.issues)).await;
        }
    }

    async fn call(&mut self, conversation: &mut Conversation<'_>) -> Result<Message, Error> {
        let (spent, budget) = (self.stats.usage.total_tokens(), self.options.token_budget);
        // The next call holds all of the last one.
        if spent.saturating_add(self.last_call_tokens) > budget {
            return Err(Error::new(
                ErrorKind::Budget,
                format!("{spent} tokens are spent, and another call would pass the budget of {budget}"),
            ));
        }
        let reply = conversation.reply(&mut self.stats, &mut self.watcher).await;
        self.last_call_tokens = self.stats.usage.total_tokens() - spent;
        reply
    }

    /// Puts the answer's issues on record, if it has any.
    fn reject(&mut self, judged: &Judged<T>) -> Option<Rejection> {
        let rejection = judged.rejection()?.clone().with_origin(&self.stats.schema, self.stats.attempts);
        tracing::debug!(target: "saidex", attempt = self.stats.attempts, issues = rejection.issues.len(), "answer rejected");
        self.stats.issues.extend_from_slice(&rejection.issues);
        self.last_issues.clone_from(&rejection.issues);
        Some(rejection)
    }

    fn plan_patch(&self, json: &str, record: &Record) -> Option<Patch> {
        let reask = self.options.reask;
        let patch = (reask != Reask::Whole).then(|| Patch::plan(&self.options.target, json, record))??;
        (reask == Reask::Patch || (2 * patch.reply_bytes()).max(patch.reply_bytes() + MIN_SAVED_BYTES) <= json.len())
            .then_some(patch)
    }

    fn cause_to_stop(&self, is_repeat: bool, attempts: usize, model: &Model) -> Option<String> {
        let is_uncheckable = self.options.toolbox.tools.is_empty() && self.last_issues.iter().any(is_ungrounded);
        match attempts {
            _ if is_uncheckable && !self.context.has_text() => Some("no answer can pass the checks".into()),
            _ if is_repeat && attempts >= self.options.efforts.len() => {
                Some("the model gave the same rejected answer twice".into())
            }
            _ if attempts < model.attempts as usize => None,
            1 => Some("no answer passed the checks in 1 attempt".into()),
            _ => Some(format!("no answer passed the checks in {attempts} attempts")),
        }
    }
}
