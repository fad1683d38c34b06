//! Several readings of one document, merged by field.

use std::sync::Arc;

use super::Extractor;
use super::attempts::{Attempts, Rejected, absent};
use super::conversation::Opening;
use super::driver::Runner;
use super::gate::Gate;
use super::options::Options;
use crate::codec::CheckedAnswer;
use crate::draft::Draft;
use crate::evidence::{least_support, merge};
use crate::issue::{Issue, Rejection, RepairKind};
use crate::outcome::{Error, ErrorKind};
use crate::provider::Provider;

/// More readings than this add cost, and no information.
const MAX_VOTES: u32 = 15;

/// Votes.
impl<T> Extractor<T> {
    /// Reads each document up to this many times, asking differently each time, and takes the majority for each field
    /// and each item of a list. How far the readings agree goes into the [confidence](crate::Stats::fields).
    ///
    /// It stops once more than half of this number agree on everything, so three votes often cost two calls.
    /// The default is one reading for each model.
    pub fn votes(self, readings: u32) -> Self {
        self.set(|options| {
            options.require((1..=MAX_VOTES).contains(&readings), "`votes` must be from 1 to 15");
            options.asking.votes = Some(readings);
        })
    }

    /// Adds a model that takes turns with the first in [voting](Self::votes), with as many attempts.
    pub fn voter(self, client: &(impl Provider + Clone)) -> Self {
        self.set(|options| options.voters.push(Arc::new(client.clone())))
    }
}

impl Options {
    pub(super) fn readings(&self) -> usize {
        self.asking.votes.map_or(1 + self.voters.len(), |votes| votes as usize)
    }
}

/// The readings so far.
struct Ballots<T> {
    /// Those that passed the checks, and those that say that a required value is absent.
    accepted: Vec<(CheckedAnswer<T>, Draft)>,
    absent: Vec<Draft>,
    /// What the run ends with if none passes.
    first_failure: Option<(Error, Option<Rejected<T>>, Option<Rejection>)>,
}

impl<T> Ballots<T> {
    /// A tie goes to a reading that passed.
    fn drafts(&self) -> Vec<&Draft> {
        self.accepted.iter().map(|(_, draft)| draft).chain(&self.absent).collect()
    }
}

impl<T: Send + 'static> Runner<'_, T> {
    /// Takes further readings after the first, and gives what they come to.
    pub(super) async fn vote(&mut self, first: Result<CheckedAnswer<T>, Error>) -> Result<CheckedAnswer<T>, Error> {
        let options = &*self.extractor.options;
        let (schema, most) = (&options.task.target.bare, options.readings());
        let mut ballots = Ballots { accepted: Vec::new(), absent: Vec::new(), first_failure: None };
        let mut outcome = first;
        for number in 1..=most {
            let is_out_of_budget = outcome.as_ref().is_err_and(|error| error.kind() == ErrorKind::Budget);
            self.count(outcome, &mut ballots)?;
            self.ledger.votes_cast += usize::from(!is_out_of_budget);
            let drafts = ballots.drafts();
            if is_out_of_budget || number == most || least_support(schema, &merge(schema, &drafts), &drafts) > most / 2
            {
                break;
            }
            // One at a time, so that each finds the document in the provider's cache.
            outcome = self.reading(number).await;
        }
        self.ledger.readings = ballots.drafts().into_iter().cloned().collect();
        self.elect(ballots).await
    }

    async fn reading(&mut self, number: usize) -> Result<CheckedAnswer<T>, Error> {
        let options = &*self.extractor.options;
        let models = 1 + options.voters.len();
        let variation = number / models;
        let Some(voter) = (number % models).checked_sub(1) else { return self.answer(variation, &mut None).await };
        let attempts = Attempts::new(options, options.limits.attempts[0]);
        self.ask(&*options.voters[voter], Opening::Varied(variation), attempts, &mut None).await
    }

    /// Adds a reading to the ballots, and clears the way for the next, which must not depend on it.
    fn count(&mut self, outcome: Result<CheckedAnswer<T>, Error>, ballots: &mut Ballots<T>) -> Result<(), Error> {
        let error = match outcome {
            Err(error) if error.kind().ends_the_run() => return Err(error),
            Err(error) => error,
            Ok(answer) => {
                ballots.accepted.extend(answer.tree().map(|draft| (answer, draft)));
                (self.candidate, self.rejection) = (None, None);
                return Ok(());
            }
        };
        self.note_failure(&error);
        let (candidate, rejection) = (self.candidate.take(), self.rejection.take());
        if let Some(Rejected { answer, draft }) = candidate.as_ref().filter(|_| error.kind() == ErrorKind::Absent) {
            let mut draft = draft.clone();
            // The model may have written "N/A" for null.
            for issue in answer.report.issues().iter().filter(|issue| issue.is_absent()) {
                draft.set(issue.path().segments(), Draft::NULL.clone());
            }
            ballots.absent.push(draft);
        }
        ballots.first_failure.get_or_insert((error, candidate, rejection));
        Ok(())
    }

    /// The majority's answer if it passes the gate, and else the accepted reading that is nearest to it.
    async fn elect(&mut self, mut ballots: Ballots<T>) -> Result<CheckedAnswer<T>, Error> {
        let Some((first, first_draft)) = ballots.accepted.first() else {
            let failure = ballots
                .first_failure
                .ok_or_else(|| Error::new(ErrorKind::TooLarge, "the answer is nested too deeply"))?;
            let error;
            (error, self.candidate, self.rejection) = failure;
            return Err(error);
        };
        let merged = merge(&self.extractor.options.task.target.bare, &ballots.drafts());
        let mut choices = Vec::from_iter(ballots.accepted.iter().map(|(_, draft)| draft));
        choices.sort_by_cached_key(|draft| merged.diff(draft).len());
        // Values that are each right can break an invariant together.
        for choice in [&merged].into_iter().chain(choices).take_while(|choice| *choice != first_draft) {
            let changes = first_draft.diff(choice);
            let changes = Vec::from_iter(changes.iter().map(|change| change.to_repair(RepairKind::Outvoted)));
            let repairs = Vec::from_iter(first.report.repairs.iter().chain(&changes));
            let answer = Gate::new(self.extractor, &self.context).draft(&choice.to_lazy(), repairs).await?;
            let Some(rejection) = &answer.report.rejection else { return Ok(answer) };
            self.note(rejection);
            if rejection.issues().iter().any(Issue::is_absent) {
                self.candidate = Rejected::of(answer);
                return Err(absent());
            }
        }
        Ok(ballots.accepted.swap_remove(0).0)
    }
}
