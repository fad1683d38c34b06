//! Takes each document of a started job to its result.

use std::cell::Cell;
use std::collections::HashSet;
use std::future::ready;
use std::hash::{BuildHasher, RandomState};
use std::sync::Arc;

use futures_util::stream::{self, Stream, StreamExt};
use saidex_core::{Error, ErrorKind, Extract, Extractor, Outcome, Run, Stats};

use crate::entry::{Entry, Key, hex};
use crate::gate::UNSAVED;
use crate::journal::Journal;
use crate::progress::Progress;
use crate::shared::Shared;
use crate::{Document, Finished, JobError};

pub(crate) struct Worker<T> {
    pub limits: String,
    pub extractor: Extractor<T>,
    pub shared: Arc<Shared>,
}

impl<T: Extract> Worker<T> {
    pub fn work(
        self: Arc<Self>,
        documents: impl Stream<Item = Document> + Send,
        concurrency: usize,
    ) -> impl Stream<Item = Result<Finished<T>, JobError>> + Send {
        let mut progress = Progress::new(documents.size_hint().1);
        let (intake, ending) = (self.shared.clone(), self.shared.clone());
        let (hasher, mut seen) = (RandomState::new(), HashSet::new());
        let runs = documents
            .take_until(async move {
                intake.stopped.wait().await;
            })
            .map(move |mut document| {
                if !seen.insert(hasher.hash_one(&document.id)) {
                    document.input =
                        Err(Error::new(ErrorKind::Input, format!("an earlier document has the id {:?}", document.id)));
                }
                let worker = self.clone();
                async move { worker.finish(document).await.ok() }
            });
        let end = async move {
            let _ = ending.with_journal(Journal::sync);
            ending.stopped.get().cloned().map(Err)
        };
        let finished =
            runs.buffer_unordered(concurrency).filter_map(ready).inspect(move |finished| progress.count(finished));
        finished.map(Ok).chain(stream::once(end).filter_map(ready))
    }

    /// Fails if the job has stopped, which leaves the document to a restart.
    async fn finish(&self, Document { id, input }: Document) -> Result<Finished<T>, Error> {
        let input = match input {
            Ok(input) => input,
            Err(error) => {
                let mut stats = Stats::default();
                stats.outcome = Outcome::Failed(error.kind());
                return Ok(Finished { id, result: Err(error), stats, is_resumed: false });
            }
        };
        let document = self.shared.journal.as_ref().map(|_| hex(input.fingerprint()));
        if let Some(Entry::Run { document: earlier, limits, error, stats, .. }) = self.shared.find(Key::Run(&id))?
            && document == Some(earlier)
            && (stats.outcome == Outcome::Accepted || limits == self.limits)
            && let Some(result) = self.restore(&stats, error)
        {
            return Ok(Finished { id, result, stats: *stats, is_resumed: true });
        }
        let Run { result, stats } = UNSAVED.scope(Cell::new(None), self.extractor.run(input)).await;
        if let Err(error) = &result
            && matches!(error.kind(), ErrorKind::Stopped | ErrorKind::Config)
        {
            return Err(self.shared.stop(JobError::Provider(error.clone())));
        }
        if let Some(document) = document {
            let error = result.as_ref().err().map(Error::to_string);
            self.shared.append(&Entry::Run {
                id: id.clone(),
                document,
                limits: self.limits.clone(),
                error,
                stats: Box::new(stats.clone()),
            })?;
        }
        Ok(Finished { id, result, stats, is_resumed: false })
    }

    /// None if the document is to be run again.
    fn restore(&self, stats: &Stats, error: Option<String>) -> Option<Result<T, Error>> {
        let may_pass = |kind: ErrorKind| {
            kind.is_transient()
                || matches!(
                    kind,
                    ErrorKind::Protocol | ErrorKind::Hook | ErrorKind::ContextOverflow | ErrorKind::Request
                )
        };
        match stats.outcome {
            Outcome::Failed(kind)
                if may_pass(kind) || stats.fallbacks.iter().any(|fallback| may_pass(fallback.kind)) =>
            {
                None
            }
            _ => self.extractor.restore(stats, error.as_deref()),
        }
    }
}
