use serde::{Deserialize, Serialize};

use super::{Provider, Request, Response, async_trait};
use crate::outcome::Error;

/// A provider's own engine for many requests, which answers within a day at half the price.
#[async_trait]
pub trait BatchApi: Provider {
    /// How large one batch may be.
    fn limits(&self) -> BatchLimits;

    /// One request as a line of a batch. `id` matches `[A-Za-z0-9_-]{1,64}`.
    ///
    /// # Errors
    ///
    /// If the provider cannot take the request.
    fn encode(&self, id: &str, request: &Request) -> Result<String, Error>;

    /// Starts a batch.
    ///
    /// # Errors
    ///
    /// If the provider does not accept it.
    async fn submit(&self, lines: &[String]) -> Result<SubmittedBatch, Error>;

    /// The batches that may be one whose submission was cut off, newest first. The caller tells by their
    /// results which is its own. The default finds none, so the batch is submitted again.
    ///
    /// # Errors
    ///
    /// If the provider cannot be asked.
    async fn find(&self, _pending: &PendingBatch) -> Result<Vec<SubmittedBatch>, Error> {
        Ok(Vec::new())
    }

    /// Asks how a batch is doing. It notes in `batch` the files that the provider has made for it.
    ///
    /// # Errors
    ///
    /// If the provider cannot be asked.
    async fn poll(&self, batch: &mut SubmittedBatch) -> Result<BatchStatus, Error>;

    /// Reads the line of results that has a request's id under `custom_id`.
    ///
    /// # Errors
    ///
    /// If that request failed.
    fn decode(&self, request: &Request, line: &str) -> Result<Response, Error>;

    /// Deletes what the provider has stored of a batch.
    ///
    /// # Errors
    ///
    /// If the provider cannot be asked.
    async fn delete(&self, batch: &SubmittedBatch) -> Result<(), Error>;
}

/// How large one batch may be.
#[derive(Clone, Copy, Debug)]
pub struct BatchLimits {
    /// In requests.
    pub requests: usize,
    /// In bytes of its lines.
    pub bytes: usize,
}

/// What is known of a batch before the provider has given it an id.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct PendingBatch {
    /// The id of its first request, which no batch of another job has.
    pub first_request: String,
    /// How many requests it has.
    pub requests: u64,
    /// It was not made before this Unix time, even by a clock that is somewhat wrong.
    pub since: i64,
}

/// All that is needed to find a batch again.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct SubmittedBatch {
    /// The provider's id.
    pub id: String,
    /// The files that the provider holds for it.
    pub files: Vec<String>,
}

/// How a batch is doing.
#[derive(Clone, Debug)]
pub enum BatchStatus {
    /// It has not ended.
    Running,
    /// It has ended, with these results as JSON Lines, in any order. A request may have none.
    Ended(String),
    /// The provider has refused all of it, for this reason. The kind is `RateLimit` if its queue is only full.
    Refused(Error),
}
