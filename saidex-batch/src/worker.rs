//! Takes each document of a started job to its result.

use std::cell::Cell;
use std::collections::HashSet;
use std::future::ready;
use std::hash::{BuildHasher, RandomState};
use std::panic::AssertUnwindSafe;
use std::sync::Arc;

use futures_util::FutureExt;
use futures_util::stream::{self, Stream, StreamExt};
use saidex_core::{Error, ErrorKind, Extract, Extractor, Fingerprint, Outcome, Run, Stats};

use crate::entry::{Entry, Key, add_message};
use crate::gate::UNSAVED;
use crate::journal::Journal;
use crate::progress::Progress;
use crate::shared::Shared;
use crate::{Document, Finished, JobError};

pub(crate) struct Worker<T> {
    pub limits: Fingerprint,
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
                let mut is_new = |id: &String| seen.insert(hasher.hash_one(id));
                let is_repeated = match document.path.take().filter(|path| *path != document.id) {
                    Some(path) if !is_new(&path) => true,
                    // A file keeps the id that the journal has for it, in whatever order the files come.
                    Some(path) if self.has_run(&path) || !is_new(&document.id) => {
                        document.id = path;
                        false
                    }
                    Some(_) => false,
                    None => !is_new(&document.id),
                };
                if is_repeated {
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

    /// A journal that cannot be read stops the job by itself.
    fn has_run(&self, id: &str) -> bool {
        matches!(self.shared.find(Key::Run(id)), Ok(Some(_)))
    }

    /// Fails if the job has stopped, which leaves the document to a restart.
    async fn finish(&self, Document { id, input, .. }: Document) -> Result<Finished<T>, Error> {
        let finished = |id, Run { result, stats }, is_resumed| Ok(Finished { id, result, stats, is_resumed });
        let input = match input {
            Ok(input) => input,
            Err(error) => return finished(id, failed(error), false),
        };
        let document = self.shared.journal.as_ref().map(|_| input.fingerprint());
        if let Some(stored) = self.stored(&id, document)?
            && let Some(run) =
                caught(self.extractor.resume(&input, &stored)).await.unwrap_or_else(|panic| Some(failed(panic)))
        {
            // A hook that fails today must not cost the answer that was paid for.
            if run.result.is_ok() && run.stats.outcome != stored.outcome {
                self.store(&id, document, &run)?;
            }
            return finished(id, run, true);
        }
        let run = caught(UNSAVED.scope(Cell::new(None), self.extractor.run(input))).await.unwrap_or_else(failed);
        if let Err(error) = &run.result
            && matches!(error.kind(), ErrorKind::Stopped | ErrorKind::Config)
        {
            return Err(self.shared.stop(JobError::Provider(error.clone())));
        }
        self.store(&id, document, &run)?;
        finished(id, run, false)
    }

    /// The document's run in the journal, unless another could do better.
    fn stored(&self, id: &str, today: Option<Fingerprint>) -> Result<Option<Stats>, Error> {
        let Some(Entry::Run { document, limits, error, mut stats, .. }) = self.shared.find(Key::Run(id))? else {
            return Ok(None);
        };
        let may_pass = |kind: ErrorKind| {
            kind.is_transient()
                || matches!(
                    kind,
                    ErrorKind::Protocol | ErrorKind::Hook | ErrorKind::ContextOverflow | ErrorKind::Request
                )
        };
        let is_final = match stats.outcome {
            Outcome::Accepted => true,
            Outcome::Failed(kind)
                if may_pass(kind) || stats.fallbacks.iter().any(|fallback| may_pass(fallback.kind)) =>
            {
                false
            }
            _ => self.limits.matches(&limits),
        };
        add_message(&mut stats, error);
        Ok((is_final && today.is_some_and(|today| today.matches(&document))).then_some(*stats))
    }

    fn store(&self, id: &str, document: Option<Fingerprint>, run: &Run<T>) -> Result<(), Error> {
        let Some(document) = document else { return Ok(()) };
        self.shared.append(&Entry::Run {
            id: id.into(),
            document: document.to_string(),
            limits: self.limits.to_string(),
            error: run.result.as_ref().err().map(Error::to_string),
            stats: Box::new(run.stats.clone()),
        })
    }
}

fn failed<T>(error: Error) -> Run<T> {
    let mut stats = Stats::default();
    stats.outcome = Outcome::Failed(error.kind());
    Run { result: Err(error), stats }
}

/// Makes a panic one document's error. Otherwise the job would end at that document on every restart.
async fn caught<V>(work: impl Future<Output = V>) -> Result<V, Error> {
    AssertUnwindSafe(work).catch_unwind().await.map_err(|panic| {
        let words = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
        Error::new(ErrorKind::Hook, format!("a hook or a provider panicked: {}", words.unwrap_or("no message")))
    })
}
