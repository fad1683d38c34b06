//! The layer that each call of a job passes: the journal, the cap, then the limits or a batch.

use std::cell::Cell;
use std::sync::atomic::Ordering;
use std::sync::{Arc, PoisonError};

use saidex_core::provider::{Profile, Provider, Request, Response, Turn, async_trait};
use saidex_core::{Error, ErrorKind, Usage};

use crate::JobError;
use crate::entry::{Entry, Key};
use crate::rounds::Rounds;
use crate::shared::Shared;

/// A first guess, which the provider's own count corrects.
const BYTES_PER_TOKEN: usize = 4;

tokio::task_local! {
    /// A run's last reply. It is written only if another call follows: most are in the run's own entry.
    pub(crate) static UNSAVED: Cell<Option<Entry>>;
}

pub(crate) struct Gate {
    pub provider: Arc<dyn Provider>,
    /// Tells the fallbacks apart.
    pub position: usize,
    pub rounds: Option<Arc<Rounds>>,
    pub shared: Arc<Shared>,
}

#[async_trait]
impl Provider for Gate {
    fn profile(&self) -> &Profile {
        self.provider.profile()
    }

    async fn complete(&self, request: &Request) -> Result<Response, Error> {
        let shared = &*self.shared;
        let ids =
            shared.journal.as_ref().map(|_| request.key().spellings().map(|key| format!("{}-{key}", self.position)));
        if let Ok(Some(reply)) = UNSAVED.try_with(Cell::take) {
            shared.append(&reply)?;
        }
        for id in ids.iter().flatten() {
            if let Some(earlier) = self.earlier(id, request)? {
                return earlier;
            }
        }
        let id = ids.map(|[current, _]| current);
        let _reservation;
        let outcome = match self.rounds.as_ref().zip(id.as_ref()) {
            Some((rounds, id)) => {
                _reservation = self.reserve(request).await?;
                rounds.complete(id, request).await
            }
            None => self.call(request).await.inspect(|response| {
                let reply = id.map(|request| Entry::Reply { request, response: Box::new(response.clone()) });
                let _ = UNSAVED.try_with(|unsaved| unsaved.set(reply));
            }),
        };
        let response = outcome.map_err(|error| match error.kind() {
            ErrorKind::Auth | ErrorKind::Quota => shared.stop(JobError::Provider(error)),
            _ => error,
        })?;
        self.count(request, &response);
        Ok(response)
    }

    async fn context_tokens(&self) -> Result<Option<u64>, Error> {
        self.provider.context_tokens().await
    }
}

impl Gate {
    /// What this call gave before a restart, unless asking again could do better.
    fn earlier(&self, id: &str, request: &Request) -> Result<Option<Result<Response, Error>>, Error> {
        if let Some(Entry::Reply { response, .. }) = self.shared.find(Key::Reply(id))? {
            return Ok(Some(Ok(*response)));
        }
        let Some(rounds) = &self.rounds else { return Ok(None) };
        Ok(rounds
            .result(id, request)?
            .filter(|result| !result.as_ref().is_err_and(|error| error.kind() != ErrorKind::Unsupported)))
    }

    fn count(&self, request: &Request, response: &Response) {
        let shared = &*self.shared;
        shared.spent.fetch_add(response.usage.total_tokens(), Ordering::Relaxed);
        if shared.cost_cap.is_some() {
            let mut total = shared.cost.lock().unwrap_or_else(PoisonError::into_inner);
            match request.cost(self.profile(), response) {
                Some(cost) => *total = [*total, cost].into_iter().sum(),
                // This reply is paid for, so its run goes on.
                None => drop(shared.stop(JobError::UnknownCost(self.profile().model.clone()))),
            }
        }
    }

    /// Waits until the cap in money has room for this call beside those in the batch.
    async fn reserve(&self, request: &Request) -> Result<Option<Reservation<'_>>, Error> {
        let shared = &*self.shared;
        self.check_cap()?;
        let Some(cap) = shared.cost_cap else { return Ok(None) };
        // An answer is seldom longer than its question.
        let (mut likely, tokens) = (Response::default(), estimated_tokens(request).max(1));
        (likely.usage, likely.is_batch) =
            (Usage::new(tokens, request.sampling.max_tokens.map_or(tokens, u64::from)), true);
        let unknown = || shared.stop(JobError::UnknownCost(self.profile().model.clone()));
        let dollars = request.cost(self.profile(), &likely).ok_or_else(unknown)?.dollars();
        let mut changes = shared.reserved.subscribe();
        loop {
            let room = cap.dollars() - shared.cost.lock().unwrap_or_else(PoisonError::into_inner).dollars();
            let mut has_room = false;
            // Only a release wakes the others.
            shared.reserved.send_if_modified(|reserved| {
                has_room = *reserved < room;
                *reserved += if has_room { dollars } else { 0.0 };
                false
            });
            if has_room {
                return Ok(Some(Reservation { shared, dollars }));
            }
            let _ = shared.unless_stopped(changes.changed()).await?;
            self.check_cap()?;
        }
    }

    fn check_cap(&self) -> Result<(), Error> {
        let Shared { spent, token_cap, cost_cap, cost, .. } = &*self.shared;
        if spent.load(Ordering::Relaxed) >= *token_cap {
            return Err(self.shared.stop(JobError::TokenCap(*token_cap)));
        }
        match cost_cap.filter(|cap| *cost.lock().unwrap_or_else(PoisonError::into_inner) >= *cap) {
            Some(cap) => Err(self.shared.stop(JobError::CostCap(cap))),
            None => Ok(()),
        }
    }

    async fn call(&self, request: &Request) -> Result<Response, Error> {
        let Shared { requests, tokens, .. } = &*self.shared;
        let estimate = estimated_tokens(request);
        let wait = async {
            for (pace, amount) in [(tokens, estimate), (requests, 1)] {
                if let Some(pace) = pace {
                    pace.take(amount).await;
                }
            }
        };
        self.shared.unless_stopped(wait).await?;
        self.check_cap()?;
        let response = self.provider.complete(request).await?;
        if let Some(tokens) = tokens {
            tokens.owe(response.usage.total_tokens().saturating_sub(estimate));
        }
        Ok(response)
    }
}

/// Money that is set aside for a call, until its true cost is counted.
struct Reservation<'a> {
    shared: &'a Shared,
    dollars: f64,
}

impl Drop for Reservation<'_> {
    fn drop(&mut self) {
        self.shared.reserved.send_modify(|reserved| *reserved -= self.dollars);
    }
}

fn estimated_tokens(request: &Request) -> u64 {
    let bytes = request.system.len() + request.turns.iter().map(Turn::text).map(str::len).sum::<usize>();
    (bytes / BYTES_PER_TOKEN) as u64
}
