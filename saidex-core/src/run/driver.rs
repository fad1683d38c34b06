//! One run: each model in turn, and the steps of each.

use std::time::Instant;

use tracing::Instrument;

use super::attempts::{Attempts, Question, Rejected, Standing, Step};
use super::conversation::{Conversation, Opening, Progress, Watcher, tell};
use super::gate::Gate;
use super::{Extractor, trace};
use crate::codec::CheckedAnswer;
use crate::evidence::{Ledger, Probabilities, Relation};
use crate::issue::{Issue, Rejection};
use crate::outcome::{Error, ErrorKind, Fallback, Outcome, Run, Stats};
use crate::provider::{Message, Provider};
use crate::recover::Refusals;
use crate::source::{Context, Input};

pub(super) async fn run<T: Send + 'static>(extractor: Extractor<T>, input: Input, mut watcher: Watcher) -> Run<T> {
    let (options, started) = (&*extractor.options, Instant::now());
    let span = trace::run_span(&options.task.target.title);
    let mut runner = Runner::new(&extractor, &input, Stats::default());
    runner.stats.schema.clone_from(&options.task.target.title);
    let result = runner.value(&mut watcher).instrument(span.clone()).await;
    runner.stats.elapsed = started.elapsed();
    let run = runner.into_run(result);
    trace::record_run(&span, &run.stats);
    options.observers.iter().for_each(|observe| observe(&run.stats));
    run
}

pub(super) struct Runner<'a, T> {
    pub extractor: &'a Extractor<T>,
    pub input: &'a Input,
    pub context: Context,
    pub stats: Stats,
    /// The issues of the last answer that was rejected.
    pub rejection: Option<Rejection>,
    pub candidate: Option<Rejected<T>>,
    pub refusals: Refusals,
    pub ledger: Ledger,
}

impl<'a, T: Send + 'static> Runner<'a, T> {
    pub fn new(extractor: &'a Extractor<T>, input: &'a Input, stats: Stats) -> Self {
        let (context, refusals) = (extractor.options.context(input), Refusals::default());
        Self { extractor, input, context, stats, rejection: None, candidate: None, refusals, ledger: Ledger::default() }
    }

    pub fn into_run(self, result: Result<T, Error>) -> Run<T> {
        let Self { mut stats, rejection, candidate, .. } = self;
        if let Some(Rejected { answer, .. }) =
            candidate.filter(|_| result.is_err() || stats.outcome != Outcome::Accepted)
        {
            stats.candidate = answer.draft.map(|draft| draft.json);
            if result.is_err() {
                (stats.spans, stats.repairs) = (answer.report.spans, answer.report.repairs);
            }
        }
        let result = result.map_err(|error| {
            (stats.outcome, stats.error) = (Outcome::Failed(error.kind()), Some(error.message().into()));
            error.ending(rejection.map(|rejection| rejection.issues).unwrap_or_default(), stats.clone())
        });
        Run { result, stats }
    }

    async fn value(&mut self, watcher: &mut Watcher) -> Result<T, Error> {
        let options = &self.extractor.options;
        options.mistake.clone().map_or(Ok(()), Err)?;
        if let Some(name) = self.input.repeated_name() {
            return Err(Error::new(ErrorKind::Input, format!("two passages are named {name:?}")));
        }
        if !(self.input.has_evidence() || (self.input.question.is_some() && !options.toolbox.tools.is_empty())) {
            let empty = || Error::new(ErrorKind::Input, "the input is empty: there is nothing to extract from");
            return self.refusal("no evidence").ok_or_else(empty);
        }
        let mut outcome = self.answer(0, watcher).await;
        if options.readings() > 1 {
            outcome = Box::pin(self.vote(outcome)).await;
        }
        for provider in &options.cascade {
            outcome = Box::pin(self.escalate(&**provider, outcome)).await;
        }
        match outcome {
            Ok(answer) => self.accept(answer, Outcome::Accepted).await,
            Err(error) => Box::pin(self.recover(error)).await,
        }
    }

    /// Asks the first model, and then each fallback, with the prompt in this variation.
    pub async fn answer(&mut self, variation: usize, watcher: &mut Watcher) -> Result<CheckedAnswer<T>, Error> {
        let options = &*self.extractor.options;
        let mut models = options.providers.iter().zip(&options.limits.attempts).peekable();
        while let Some((provider, &allowed)) = models.next() {
            let error =
                match self.ask(&**provider, Opening::Varied(variation), Attempts::new(options, allowed), watcher).await
                {
                    Ok(answer) => return Ok(answer),
                    Err(error) => error,
                };
            if models.peek().is_none()
                || matches!(error.kind(), ErrorKind::Budget | ErrorKind::Hook | ErrorKind::Stopped)
            {
                return Err(error);
            }
            self.note_failure(&error);
            tell(watcher, || Progress::Reask(self.issues().to_vec())).await;
        }
        Err(Error::new(ErrorKind::Config, "there is no model to ask"))
    }

    /// Puts on record that the model which was asked last gave no value, and the run goes on without.
    pub fn note_failure(&mut self, error: &Error) {
        let (model, kind) = (self.stats.model.clone(), error.kind());
        tracing::warn!(target: "saidex", model, ?kind, "falling back");
        self.stats.fallbacks.push(Fallback { model, kind, reason: error.to_string() });
    }

    pub async fn ask(
        &mut self,
        provider: &dyn Provider,
        opening: Opening,
        mut attempts: Attempts<'_>,
        watcher: &mut Watcher,
    ) -> Result<CheckedAnswer<T>, Error> {
        let options = &*self.extractor.options;
        self.stats.model.clone_from(&provider.profile().model);
        let mut conversation = Conversation::open(options, provider, self.input, &self.stats.tool_calls, opening)?;
        let mut step = Step::Ask(Question::Pending);
        loop {
            step = match step {
                Step::Ask(question) => {
                    self.put(question, &mut conversation, &attempts, watcher).await;
                    self.check_budget()?;
                    let reply = conversation.reply(attempts.effort(), &self.context, &mut self.stats, watcher).await?;
                    if conversation.is_tool_turn(&reply) { Step::CallTools(reply) } else { Step::Check(reply) }
                }
                Step::CallTools(reply) => {
                    conversation.call_tools(reply, &mut self.context, &mut self.stats).await?;
                    Step::Ask(Question::Pending)
                }
                Step::Check(reply) => self.check(reply, &conversation, &mut attempts).await?,
                Step::Accept(answer) => return Ok(answer),
                Step::Fail(error) => return Err(error),
            }
        }
    }

    async fn put(
        &self,
        question: Question,
        conversation: &mut Conversation<'_>,
        attempts: &Attempts<'_>,
        watcher: &mut Watcher,
    ) {
        let Some(rejection) = &self.rejection else { return };
        let candidate = self.candidate.as_ref().map(|candidate| &candidate.answer);
        let json = candidate.and_then(|answer| Some(&*answer.draft.as_ref()?.json));
        match question {
            Question::Pending => return,
            Question::Whole(reply) => conversation.reask(reply, json, rejection, None),
            Question::Patch(reply) => conversation.reask(reply, json, rejection, attempts.patch.as_ref()),
            Question::Afresh => conversation
                .start_afresh(candidate.map_or(&[], |answer| answer.report.issues()), &self.stats.tool_calls),
        }
        tell(watcher, || Progress::Reask(rejection.issues.clone())).await;
    }

    async fn check(
        &mut self,
        reply: Message,
        conversation: &Conversation<'_>,
        attempts: &mut Attempts<'_>,
    ) -> Result<Step<T>, Error> {
        self.stats.attempts += 1;
        let mut gate = Gate::new(self.extractor, &self.context);
        gate.options = conversation.prompt.reading(gate.options);
        gate.options.attempt = Some(self.stats.attempts);
        let relation = attempts.relation(self.candidate.as_ref().map(|candidate| &candidate.draft));
        let (answer, standing) = attempts.read(&reply, &gate, self.candidate.as_ref()).await?;
        let probabilities = Probabilities::new(&conversation.tokens, reply.answer());
        let has_signals =
            probabilities.is_some() || self.ledger.is_escalated || !matches!(relation, Relation::Independent);
        if let Some(draft) = has_signals.then(|| answer.tree()).flatten() {
            let schema = &self.extractor.options.task.target.bare;
            self.ledger.note(schema, (&draft, self.stats.attempts), relation, probabilities.as_ref());
        }
        let is_in_doubt = matches!(standing, Standing::InDoubt);
        if let Standing::Flagged(mut flag) = standing {
            flag.set_origin(&self.stats.schema, self.stats.attempts);
            self.stats.issues.push(flag);
        }
        let Some(rejection) = &answer.report.rejection else { return Ok(Step::Accept(answer)) };
        self.note(rejection);
        self.refusals.note(&answer.report.ungrounded, || answer.tree());
        let can_patch = conversation.can_patch(&reply);
        let next = attempts.after_rejection(reply, answer, is_in_doubt, can_patch, &mut self.candidate);
        let can_be_grounded = self.context.has_text() || !self.extractor.options.toolbox.tools.is_empty();
        if !can_be_grounded && self.issues().iter().any(Issue::is_ungrounded) {
            return Ok(Step::Fail(Error::new(ErrorKind::Rejected, "no answer can pass the checks")));
        }
        Ok(next)
    }

    fn check_budget(&self) -> Result<(), Error> {
        let (spent, budget) = (self.stats.usage.total_tokens(), self.extractor.options.limits.token_budget);
        // The next call holds all of the last one.
        let next = self.stats.calls.last().map_or(0, |last| last.usage.total_tokens());
        let message = || format!("{spent} tokens are spent, and another call would pass the budget of {budget}");
        if spent.saturating_add(next) > budget { Err(Error::new(ErrorKind::Budget, message())) } else { Ok(()) }
    }

    /// Puts an answer's issues on record.
    pub fn note(&mut self, rejection: &Rejection) {
        let rejection = rejection.published(&self.stats.schema, self.stats.attempts);
        tracing::debug!(target: "saidex", attempt = self.stats.attempts, issues = rejection.issues.len(), "answer rejected");
        self.stats.issues.extend_from_slice(&rejection.issues);
        self.rejection = Some(rejection);
    }

    fn issues(&self) -> &[Issue] {
        self.rejection.as_ref().map_or(&[], Rejection::issues)
    }
}
