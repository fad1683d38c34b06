//! Many documents through one extractor.

use std::num::NonZeroU32;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use futures_util::stream::{self, BoxStream, Stream, StreamExt};
use saidex_core::provider::BatchApi;
use saidex_core::{Cost, Extract, Extractor};

use crate::gate::Gate;
use crate::journal::Journal;
use crate::pace::Pace;
use crate::rounds::Rounds;
use crate::shared::Shared;
use crate::worker::Worker;
use crate::{Document, Finished, JobError};

const DEFAULT_CONCURRENCY: usize = 8;
const DEFAULT_ROUND_SIZE: usize = 10_000;

/// Runs an extractor over many documents.
#[must_use]
pub struct Job<T> {
    extractor: Extractor<T>,
    concurrency: Option<usize>,
    requests_per_minute: Option<u32>,
    tokens_per_minute: Option<u32>,
    token_cap: u64,
    cost_cap: Option<f64>,
    journal: Option<PathBuf>,
    batches: Option<Arc<dyn BatchApi>>,
    poll_interval: Duration,
}

impl<T> std::fmt::Debug for Job<T> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Job").field("journal", &self.journal).finish_non_exhaustive()
    }
}

impl<T: Extract> Job<T> {
    /// A job with no limits and no journal.
    pub fn new(extractor: Extractor<T>) -> Self {
        Self {
            extractor,
            concurrency: None,
            requests_per_minute: None,
            tokens_per_minute: None,
            token_cap: u64::MAX,
            cost_cap: None,
            journal: None,
            batches: None,
            poll_interval: Duration::from_secs(30),
        }
    }

    /// How many documents are in hand at once. The default is 8, or 10,000 with [`batches`](Self::batches).
    pub fn concurrency(self, documents: usize) -> Self {
        Self { concurrency: Some(documents), ..self }
    }

    /// Limits calls, re-asks included.
    pub fn requests_per_minute(self, limit: u32) -> Self {
        Self { requests_per_minute: Some(limit), ..self }
    }

    /// Limits input and output tokens together, re-asks included.
    pub fn tokens_per_minute(self, limit: u32) -> Self {
        Self { tokens_per_minute: Some(limit), ..self }
    }

    /// Starts no call once this many tokens are spent since [`run`](Self::run). Calls in flight finish.
    pub fn token_cap(self, tokens: u64) -> Self {
        Self { token_cap: tokens, ..self }
    }

    /// Starts no call once this many dollars are spent since [`run`](Self::run). Calls in flight finish.
    /// A batch takes only as many calls as are likely to fit. A call whose [cost](saidex_core::Stats::cost) is
    /// not known stops the job.
    pub fn cost_cap(self, dollars: f64) -> Self {
        Self { cost_cap: Some(dollars), ..self }
    }

    /// Keeps results in this file, and carries on from what it has.
    pub fn journal(self, path: impl Into<PathBuf>) -> Self {
        Self { journal: Some(path.into()), ..self }
    }

    /// Sends calls through the Batch API of the extractor's own client. It needs a journal.
    /// Fallbacks are called directly.
    pub fn batches(self, client: &(impl BatchApi + Clone)) -> Self {
        Self { batches: Some(Arc::new(client.clone())), ..self }
    }

    /// How often a batch is asked about. The default is 30 seconds.
    pub fn poll_interval(self, poll_interval: Duration) -> Self {
        Self { poll_interval, ..self }
    }

    /// Gives each document's result as it is finished. An error is the last item, and means that
    /// some documents have no result yet. Nothing happens unless the stream is polled.
    pub fn run<'a>(
        self,
        documents: impl IntoIterator<Item = Document, IntoIter: Send + 'a>,
    ) -> BoxStream<'a, Result<Finished<T>, JobError>> {
        self.run_stream(stream::iter(documents))
    }

    /// As [`run`](Self::run), for documents that arrive asynchronously.
    pub fn run_stream<'a>(
        self,
        documents: impl Stream<Item = Document> + Send + 'a,
    ) -> BoxStream<'a, Result<Finished<T>, JobError>> {
        let default_concurrency = if self.batches.is_some() { DEFAULT_ROUND_SIZE } else { DEFAULT_CONCURRENCY };
        let concurrency = self.concurrency.unwrap_or(default_concurrency);
        let start = async move {
            match self.start().await {
                Ok(worker) => worker.work(documents, concurrency).left_stream(),
                Err(error) => stream::iter([Err(error)]).right_stream(),
            }
        };
        stream::once(start).flatten().boxed()
    }

    async fn start(self) -> Result<Arc<Worker<T>>, JobError> {
        let mistake = |message| Err(JobError::Config(message));
        if self.concurrency == Some(0) || [self.requests_per_minute, self.tokens_per_minute].contains(&Some(0)) {
            return mistake("the concurrency and the limits for each minute must be at least 1");
        }
        if self.batches.is_some() && self.journal.is_none() {
            return mistake("batches need a journal, or a restart would lose what was paid for");
        }
        let cost_cap = self
            .cost_cap
            .map(|dollars| Cost::from_dollars(dollars).ok_or(JobError::Config("the cap must be 0 or more")))
            .transpose()?;
        let journal = self.journal.map(|path| Journal::open(&path, self.extractor.fingerprint())).transpose()?;
        if self.batches.is_none()
            && journal
                .as_ref()
                .is_some_and(|journal| !journal.open_batches.is_empty() || journal.pending_batch.is_some())
        {
            return mistake("the journal has a submitted batch: run the job with `batches` to collect it");
        }
        let pace = |limit: Option<u32>| limit.and_then(NonZeroU32::new).map(Pace::per_minute);
        let shared = Arc::new(Shared {
            journal: journal.map(Into::into),
            requests: pace(self.requests_per_minute),
            tokens: pace(self.tokens_per_minute),
            token_cap: self.token_cap,
            spent: 0.into(),
            cost_cap,
            cost: Default::default(),
            reserved: Default::default(),
            stopped: tokio::sync::SetOnce::new(),
        });
        let rounds = self.batches.clone().map(|api| Arc::new(Rounds::new(api, self.poll_interval, shared.clone())));
        let mut models = Vec::new();
        let extractor = self.extractor.wrap_providers(|provider| {
            let position = models.len();
            models.push(provider.profile().model.clone());
            Arc::new(Gate {
                provider,
                position,
                rounds: rounds.clone().filter(|_| position == 0),
                shared: shared.clone(),
            })
        });
        if self.batches.is_some_and(|api| models.first() != Some(&api.profile().model)) {
            return mistake("the client for batches has another model than the extractor");
        }
        if let Some(rounds) = rounds {
            rounds
                .resume()
                .await
                .map_err(|error| shared.stopped.get().cloned().unwrap_or(JobError::Provider(error)))?;
        }
        Ok(Arc::new(Worker { limits: extractor.limits_fingerprint(), extractor, shared }))
    }
}
