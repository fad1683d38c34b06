//! Gathers the calls of many runs into a provider's batches, so that each run is the ordinary loop.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use saidex_core::provider::{BatchApi, BatchLimits, BatchStatus, Request, Response, SubmittedBatch};
use saidex_core::{Error, ErrorKind};
use serde::Deserialize;

use crate::JobError;
use crate::entry::{Entry, Key};
use crate::journal::Journal;
use crate::shared::Shared;

/// A round is submitted once no call has joined it for this long.
const QUIET: Duration = Duration::from_millis(250);

pub(crate) struct Rounds {
    api: Arc<dyn BatchApi>,
    poll_interval: Duration,
    shared: Arc<Shared>,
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
        Self { api, poll_interval, shared, next: Mutex::default(), ended: tokio::sync::Mutex::default() }
    }

    /// What the journal has for a request.
    pub fn result(&self, id: &str, request: &Request) -> Result<Option<Result<Response, Error>>, Error> {
        let Some(Entry::Result { line, .. }) = self.shared.find(Key::Result(id))? else { return Ok(None) };
        Ok(Some(self.api.decode(request, &line)))
    }

    pub async fn complete(&self, id: &str, request: &Request) -> Result<Response, Error> {
        let line = self.api.encode(id, request)?;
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
        let lines: Vec<String> = {
            let mut round = self.next();
            round.number += 1;
            std::mem::take(&mut round.lines).into_values().collect()
        };
        let mut rest = &lines[..];
        while !rest.is_empty() {
            let batch;
            (batch, rest) = rest.split_at(fitting(rest, self.api.limits()));
            self.record(&Entry::Submitted(self.api.submit(batch).await?))?;
        }
        drop(lines);
        self.collect().await
    }

    /// Waits for every batch that the journal has open, whichever process submitted it.
    pub async fn collect(&self) -> Result<(), Error> {
        for (mut batch, is_collected) in self.shared.with_journal(|journal| Ok(journal.open_batches.clone()))? {
            let refusal = if is_collected { None } else { self.download(&mut batch).await? };
            self.api.delete(&batch).await?;
            self.record(&Entry::Closed(batch.id))?;
            refusal.map_or(Ok(()), Err)?;
        }
        Ok(())
    }

    /// Puts a batch's results in the journal, or gives the reason why the provider refused it.
    async fn download(&self, batch: &mut SubmittedBatch) -> Result<Option<Error>, Error> {
        let results = loop {
            match self.api.poll(batch).await {
                Ok(BatchStatus::Ended(results)) => break results,
                Ok(BatchStatus::Refused(reason)) => return Ok(Some(reason)),
                Err(error) if !error.kind().is_transient() => {
                    return Err(Error::new(error.kind(), format!("cannot collect batch {}: {error}", batch.id)));
                }
                _ => tokio::time::sleep(self.poll_interval).await,
            }
        };
        for line in results.lines().filter(|line| !line.trim().is_empty()) {
            let unreadable = |cause| {
                Error::new(ErrorKind::Protocol, format!("a result of batch {} is unreadable: {cause}", batch.id))
            };
            let Identified { custom_id } = serde_json::from_str(line).map_err(unreadable)?;
            self.shared.append(&Entry::Result { request: custom_id, line: line.into() })?;
        }
        self.record(&Entry::Collected(batch.clone()))?;
        Ok(None)
    }

    fn record(&self, entry: &Entry) -> Result<(), Error> {
        self.shared.append(entry)?;
        self.shared.with_journal(Journal::sync)
    }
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
