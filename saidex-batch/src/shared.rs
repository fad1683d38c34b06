//! What all the runs of one job share.

use std::pin::pin;
use std::sync::atomic::AtomicU64;
use std::sync::{Mutex, PoisonError};

use futures_util::future::{Either, select};
use saidex_core::{Cost, Error, ErrorKind};
use tokio::sync::{SetOnce, watch};

use crate::JobError;
use crate::entry::{Entry, Key};
use crate::journal::Journal;
use crate::pace::Pace;

pub(crate) struct Shared {
    pub journal: Option<Mutex<Journal>>,
    pub requests: Option<Pace>,
    pub tokens: Option<Pace>,
    pub token_cap: u64,
    pub spent: AtomicU64,
    pub cost_cap: Option<Cost>,
    pub cost: Mutex<Cost>,
    /// The likely cost, in dollars, of the calls that wait in a batch.
    pub reserved: watch::Sender<f64>,
    pub stopped: SetOnce<JobError>,
}

impl Shared {
    /// Stops the job, and gives the error that ends the caller's run.
    pub fn stop(&self, cause: JobError) -> Error {
        // The first cause stands.
        let _ = self.stopped.set(cause);
        halted()
    }

    pub async fn unless_stopped<V>(&self, wait: impl Future<Output = V>) -> Result<V, Error> {
        match select(pin!(self.stopped.wait()), pin!(wait)).await {
            Either::Left(_) => Err(halted()),
            Either::Right((value, _)) => Ok(value),
        }
    }

    /// Without a journal, gives the default. A failure stops the job.
    pub fn with_journal<V: Default>(&self, act: impl FnOnce(&mut Journal) -> Result<V, JobError>) -> Result<V, Error> {
        let Some(journal) = &self.journal else { return Ok(V::default()) };
        act(&mut journal.lock().unwrap_or_else(PoisonError::into_inner)).map_err(|cause| self.stop(cause))
    }

    pub fn find(&self, key: Key<'_>) -> Result<Option<Entry>, Error> {
        self.with_journal(|journal| journal.find(key))
    }

    pub fn append(&self, entry: &Entry) -> Result<(), Error> {
        self.with_journal(|journal| journal.append(entry))
    }
}

fn halted() -> Error {
    Error::new(ErrorKind::Stopped, "the job has stopped")
}
