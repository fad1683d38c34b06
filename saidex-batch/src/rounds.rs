//! Gathers the calls of many runs into a provider's batches, so that each run is the ordinary loop.

use std::collections::BTreeMap;
use std::hash::{BuildHasher, RandomState};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, UNIX_EPOCH};

use saidex_core::provider::{BatchApi, BatchLimits, BatchStatus, PendingBatch, Request, Response, SubmittedBatch};
use saidex_core::{Error, ErrorKind};
use serde::Deserialize;

use crate::JobError;
use crate::entry::{Entry, Key};
use crate::journal::Journal;
use crate::shared::Shared;

/// A round is submitted once no call has joined it for this long.
const QUIET: Duration = Duration::from_millis(250);

/// How far this machine's clock may be ahead of the provider's.
const CLOCK_SKEW: Duration = Duration::from_secs(900);

/// How long a batch that has just been made may take to appear in the provider's list.
const SETTLING: Duration = Duration::from_secs(5);

/// How often a batch of one request is offered to a queue that stays full.
const MAX_WAITS: usize = 120;

pub(crate) struct Rounds {
    api: Arc<dyn BatchApi>,
    poll_interval: Duration,
    shared: Arc<Shared>,
    /// It starts the id of each request, so that a batch of this process can be told from any other.
    tag: String,
    next: Mutex<Round>,
    /// How many rounds have ended. The caller that holds it runs the next, for all.
    ended: tokio::sync::Mutex<u64>,
}

#[derive(Default)]
struct Round {
    number: u64,
    lines: BTreeMap<String, String>,
}

#[derive(Deserialize)]
struct Identified {
    custom_id: String,
}

impl Rounds {
    pub fn new(api: Arc<dyn BatchApi>, poll_interval: Duration, shared: Arc<Shared>) -> Self {
        let tag = format!("{:016x}", RandomState::new().hash_one(0));
        Self { api, poll_interval, shared, tag, next: Mutex::default(), ended: tokio::sync::Mutex::default() }
    }

    /// What the journal has for a request.
    pub fn result(&self, id: &str, request: &Request) -> Result<Option<Result<Response, Error>>, Error> {
        let Some(Entry::Result { line, .. }) = self.shared.find(Key::Result(id))? else { return Ok(None) };
        Ok(Some(self.api.decode(request, &line).map(|mut response| {
            response.is_batch = true;
            response
        })))
    }

    pub async fn complete(&self, id: &str, request: &Request) -> Result<Response, Error> {
        let line = self.api.encode(&format!("{}_{id}", self.tag), request)?;
        if line.len() >= self.api.limits().bytes {
            return Err(Error::new(ErrorKind::TooLarge, "the request is larger than a whole batch may be"));
        }
        let number = {
            let mut round = self.next();
            round.lines.insert(id.into(), line);
            round.number
        };
        let mut ended = self.shared.unless_stopped(self.ended.lock()).await?;
        if *ended <= number {
            self.run_round().await.map_err(|error| self.shared.stop(JobError::Provider(error)))?;
            *ended += 1;
        }
        self.result(id, request)?
            .unwrap_or_else(|| Err(Error::new(ErrorKind::Timeout, "the batch ended with no result for this request")))
    }

    fn next(&self) -> MutexGuard<'_, Round> {
        self.next.lock().unwrap_or_else(PoisonError::into_inner)
    }

    async fn run_round(&self) -> Result<(), Error> {
        let mut joined = 0;
        while std::mem::replace(&mut joined, self.next().lines.len()) != joined {
            self.shared.unless_stopped(tokio::time::sleep(QUIET)).await?;
        }
        let lines = {
            let mut round = self.next();
            round.number += 1;
            std::mem::take(&mut round.lines)
        };
        let (mut ids, mut lines): (Vec<_>, Vec<_>) = lines.into_iter().unzip();
        let (mut size, mut waits) = (usize::MAX, 0);
        while !lines.is_empty() {
            // While the provider's queue is short, one batch goes at a time.
            let offered = size.min(lines.len());
            match self.submit_and_collect(&ids[..offered], &lines[..offered]).await {
                Ok(()) => drop((ids.drain(..offered), lines.drain(..offered))),
                Err(error) if error.kind() == ErrorKind::RateLimit && waits < MAX_WAITS => {
                    size = offered.div_ceil(2);
                    if offered == 1 {
                        waits += 1;
                        self.shared.unless_stopped(tokio::time::sleep(self.poll_interval)).await?;
                    }
                    let mut open = Vec::new();
                    for (id, line) in ids.into_iter().zip(lines) {
                        open.extend((!self.has_result(&id)?).then_some((id, line)));
                    }
                    (ids, lines) = open.into_iter().unzip();
                }
                Err(error) => return Err(error),
            }
        }
        Ok(())
    }

    /// Whether this process has been given a result for a request. An earlier one's failure is to be tried again.
    fn has_result(&self, id: &str) -> Result<bool, Error> {
        Ok(matches!(self.shared.find(Key::Result(id))?, Some(Entry::Result { line, .. }) if line.contains(&self.tag)))
    }

    async fn submit_and_collect(&self, ids: &[String], lines: &[String]) -> Result<(), Error> {
        let mut start = 0;
        while start < lines.len() {
            let batch = &lines[start..][..fitting(&lines[start..], self.api.limits())];
            match self.submit(&ids[start], batch).await {
                Ok(()) => start += batch.len(),
                Err(error) if error.kind() == ErrorKind::RateLimit => return self.collect().await.and(Err(error)),
                Err(error) => return Err(error),
            }
        }
        self.collect().await
    }

    async fn submit(&self, first_id: &str, lines: &[String]) -> Result<(), Error> {
        let since = UNIX_EPOCH.elapsed().unwrap_or_default().saturating_sub(CLOCK_SKEW).as_secs().cast_signed();
        let first_request = format!("{}_{first_id}", self.tag);
        self.record(&Entry::Submitting(PendingBatch { first_request, requests: lines.len() as u64, since }))?;
        let unnamed = || Error::new(ErrorKind::Protocol, "the response to a new batch has no id");
        let named = |batch: SubmittedBatch| if batch.id.is_empty() { Err(unnamed()) } else { Ok(batch) };
        match self.api.submit(lines).await.and_then(named) {
            Ok(batch) => self.record(&Entry::Submitted(batch)),
            Err(error) if error.kind().may_have_taken_effect() => {
                if self.adopt_pending().await? {
                    Ok(())
                } else {
                    Err(error)
                }
            }
            Err(error) => self.record(&Entry::NotSubmitted).and(Err(error)),
        }
    }

    /// Collects what an earlier process has paid for. What a full queue refused is asked for again by its run.
    pub async fn resume(&self) -> Result<(), Error> {
        if !self.adopt_pending().await? && self.shared.with_journal(|journal| Ok(journal.pending_batch.is_some()))? {
            self.record(&Entry::NotSubmitted)?;
        }
        self.collect().await.or_else(|error| if error.kind() == ErrorKind::RateLimit { Ok(()) } else { Err(error) })
    }

    /// Looks for a batch whose submission was cut off. One that is not shown to be ours is never touched.
    async fn adopt_pending(&self) -> Result<bool, Error> {
        let Some(pending) = self.shared.with_journal(|journal| Ok(journal.pending_batch.clone()))? else {
            return Ok(false);
        };
        tokio::time::sleep(SETTLING).await;
        let unknown =
            |error: Error| Error::new(error.kind(), format!("cannot tell whether a batch was submitted: {error}"));
        let mut candidates = self.api.find(&pending).await.map_err(unknown)?;
        while !candidates.is_empty() {
            let mut running = Vec::new();
            for batch in candidates {
                match self.poll(&mut batch.clone()).await? {
                    BatchStatus::Ended(results) if results.contains(&pending.first_request) => {
                        return self.record(&Entry::Submitted(batch)).map(|()| true);
                    }
                    BatchStatus::Running => running.push(batch),
                    _ => {}
                }
            }
            if !running.is_empty() {
                tokio::time::sleep(self.poll_interval).await;
            }
            candidates = running;
        }
        Ok(false)
    }

    /// A provider that cannot be asked just now is asked again later.
    async fn poll(&self, batch: &mut SubmittedBatch) -> Result<BatchStatus, Error> {
        match self.api.poll(batch).await {
            Err(error) if error.kind().is_transient() => Ok(BatchStatus::Running),
            status => {
                status.map_err(|error| Error::new(error.kind(), format!("cannot collect batch {}: {error}", batch.id)))
            }
        }
    }

    /// Waits for every batch that the journal has open, whichever process submitted it.
    async fn collect(&self) -> Result<(), Error> {
        let mut outcome = Ok(());
        for (mut batch, is_collected) in self.shared.with_journal(|journal| Ok(journal.open_batches.clone()))? {
            let refusal = if is_collected { None } else { self.download(&mut batch).await? };
            self.api.delete(&batch).await?;
            self.record(&Entry::Closed(batch.id))?;
            outcome = outcome.and(refusal.map_or(Ok(()), Err));
        }
        outcome
    }

    /// Puts a batch's results in the journal, or gives the reason why the provider refused it.
    async fn download(&self, batch: &mut SubmittedBatch) -> Result<Option<Error>, Error> {
        let results = loop {
            match self.poll(batch).await? {
                BatchStatus::Ended(results) => break results,
                BatchStatus::Refused(reason) => return Ok(Some(reason)),
                BatchStatus::Running => tokio::time::sleep(self.poll_interval).await,
            }
        };
        for line in results.lines().filter(|line| !line.trim().is_empty()) {
            let unreadable = |cause| {
                Error::new(ErrorKind::Protocol, format!("a result of batch {} is unreadable: {cause}", batch.id))
            };
            let Identified { custom_id } = serde_json::from_str(line).map_err(unreadable)?;
            self.shared.append(&Entry::Result { request: untagged(&custom_id).into(), line: line.into() })?;
        }
        self.record(&Entry::Collected(batch.clone()))?;
        Ok(None)
    }

    fn record(&self, entry: &Entry) -> Result<(), Error> {
        self.shared.append(entry)?;
        self.shared.with_journal(Journal::sync)
    }
}

/// A request's id in the journal. Version 0.1.0 sent it with no tag.
fn untagged(id: &str) -> &str {
    id.split_once('_').map_or(id, |(_, id)| id)
}

/// How many of the lines go in one batch.
fn fitting(lines: &[String], limits: BatchLimits) -> usize {
    let mut bytes = 0;
    let fits = |line: &&String| {
        bytes += line.len() + 1;
        bytes <= limits.bytes
    };
    lines.iter().take(limits.requests).take_while(fits).count().max(1)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_batch_keeps_to_both_limits() {
        let lines = vec!["123456789".to_owned(); 5];
        assert_eq!(
            [(3, 100), (9, 29), (9, 50)].map(|(requests, bytes)| fitting(&lines, BatchLimits { requests, bytes })),
            [3, 2, 5]
        );
    }
}
