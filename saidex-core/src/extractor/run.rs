//! The attempts of one run.

use std::sync::Arc;
use std::time::Instant;

use tracing::Instrument;

use super::ask::{Conversation, Progress, Watcher, tell};
use super::options::Options;
use super::trace;
use crate::decode::{Answer, Decode, Reading, read_answer, same_json};
use crate::issue::{Issue, IssueKind, Rejection};
use crate::outcome::{Error, ErrorKind, Outcome, Run, Stats};
use crate::prompt::Input;
use crate::provider::Message;

pub(super) async fn run<T: Decode>(options: Arc<Options>, input: Input, watcher: Watcher) -> Run<T> {
    let (started, span) = (Instant::now(), trace::run_span(&options.target.title));
    let mut runner =
        Runner { options: &options, input: &input, watcher, stats: Stats::default(), last_issues: Vec::new() };
    runner.stats.schema.clone_from(&options.target.title);
    runner.stats.model.clone_from(&options.provider.profile().model);
    let result = runner.attempts().instrument(span.clone()).await;
    let Runner { mut stats, last_issues, .. } = runner;
    stats.elapsed = started.elapsed();
    if let Err(error) = &result {
        stats.outcome = Outcome::Failed(error.kind());
    }
    trace::record_run(&span, &stats);
    Run { result: result.map_err(|error| error.ending(last_issues, stats.clone())), stats }
}

struct Runner<'a> {
    options: &'a Options,
    input: &'a Input,
    watcher: Watcher,
    stats: Stats,
    last_issues: Vec<Issue>,
}

impl Runner<'_> {
    async fn attempts<T: Decode>(&mut self) -> Result<T, Error> {
        let options = self.options;
        if let Some(mistake) = &options.mistake {
            return Err(mistake.clone());
        }
        if self.input.is_blank() {
            return Err(Error::new(ErrorKind::Input, "the input is empty: there is nothing to extract from"));
        }
        let context = options.context(self.input);
        let mut conversation = Conversation::open(options, &*options.provider, self.input)?;
        let mut last_answer: Option<String> = None;
        loop {
            let message = conversation.reply(&mut self.stats, &mut self.watcher).await?;
            self.stats.attempts += 1;
            let reading = options.reading(conversation.prompt.strategy, Some(&context));
            let (value, answer) = read_message::<T>(&message, &reading);
            let rejection = match (value, answer.record.rejection) {
                (Some(value), None) => {
                    (self.stats.repairs, self.stats.answer) = (answer.record.repairs, answer.json);
                    return Ok(value);
                }
                (_, rejection) => self.record(rejection),
            };
            let said = answer.json.unwrap_or_else(|| message.answer().trim().to_owned());
            if same_json(last_answer.as_deref(), Some(&said)) {
                return Err(Error::new(ErrorKind::Rejected, "the model gave the same rejected answer twice"));
            }
            if self.stats.attempts == options.attempts {
                let attempts =
                    if options.attempts == 1 { "1 attempt".into() } else { format!("{} attempts", options.attempts) };
                return Err(Error::new(ErrorKind::Rejected, format!("no answer passed the checks in {attempts}")));
            }
            last_answer = Some(said);
            conversation.prompt.push_reask(message, &rejection, &mut conversation.request.turns);
            tell(&mut self.watcher, || Progress::Reask(rejection.issues)).await;
        }
    }

    fn record(&mut self, rejection: Option<Rejection>) -> Rejection {
        let mut rejection =
            rejection.unwrap_or_else(|| Issue::of(IssueKind::NoAnswer, "the reply holds no answer").into());
        rejection.issues.iter_mut().for_each(|issue| issue.set_attempt(self.stats.attempts));
        tracing::debug!(target: "saidex", attempt = self.stats.attempts, issues = rejection.issues.len(), "answer rejected");
        self.stats.issues.extend_from_slice(&rejection.issues);
        self.last_issues.clone_from(&rejection.issues);
        rejection
    }
}

fn read_message<T: Decode>(message: &Message, reading: &Reading<'_>) -> (Option<T>, Answer) {
    let first = message.answer();
    if message.calls.iter().skip(1).any(|call| !same_json(Some(first), Some(&call.arguments))) {
        return (None, Issue::of(IssueKind::Ambiguous, "the calls give different answers: make exactly one").into());
    }
    read_answer(first, reading)
}
