//! Partial values while a reply arrives.

use std::fmt;
use std::future::poll_fn;
use std::sync::Arc;
use std::task::{Context, Poll};

use futures_channel::mpsc::{self, Receiver};
use futures_util::future::{BoxFuture, MaybeDone, maybe_done};
use futures_util::{FutureExt, StreamExt};

use super::conversation::Progress;
use super::options::Options;
use super::{Extract, Extractor, driver};
use crate::decode::{DebugPartial, Partial, ReadOptions};
use crate::issue::Issue;
use crate::locate::IncrementalReader;
use crate::outcome::{Run, Strategy};
use crate::source::Input;

/// How far the loop may read ahead of the caller.
const BUFFERED_DELTAS: usize = 32;

/// An extraction that shows its value as it arrives. Dropping it cancels the request.
///
/// It lends each partial value, which is updated in place, and so is not a `Stream`.
#[must_use = "nothing happens until `next` is called"]
pub struct Streaming<T: Extract> {
    watched: Watched<T>,
    partial: Option<Partial<T>>,
}

/// What [`Streaming::next`] gives.
#[non_exhaustive]
pub enum Event<'a, T: Extract> {
    /// The value so far. Nothing in it has been checked.
    Partial(&'a Partial<T>),
    /// The reply was rejected, or a fallback takes over, and these were the last issues. The partial
    /// values that follow start afresh.
    Reask(Vec<Issue>),
    /// The last event: what [`run`](Extractor::run) would have given.
    Done(Box<Run<T>>),
}

impl<T: Extract> Streaming<T> {
    pub(super) fn new(extractor: Extractor<T>, input: Input) -> Self {
        Self { watched: Watched::new(extractor, input), partial: None }
    }

    /// The next event, or None after [`Event::Done`]. It is safe to cancel.
    pub async fn next(&mut self) -> Option<Event<'_, T>> {
        loop {
            match poll_fn(|context| self.watched.poll_step(context)).await? {
                Step::Grown => {
                    let Watched { options, strategy, reader, .. } = &mut self.watched;
                    reader.preview::<T>(&mut self.partial, &options.reading(*strategy, None));
                    if self.partial.is_some() {
                        break;
                    }
                }
                Step::Reask(issues) => return Some(Event::Reask(issues)),
                Step::Done(run) => return Some(Event::Done(run)),
            }
        }
        self.partial.as_ref().map(Event::Partial)
    }
}

impl Options {
    /// How a reply that arrives under this strategy is read.
    pub(super) fn reading<'a>(
        &'a self,
        strategy: Strategy,
        context: Option<&'a crate::source::Context>,
    ) -> ReadOptions<'a> {
        self.prompt(strategy, self.providers[0].profile()).reading(self.read_options(context))
    }
}

/// A run, and the reply that it is receiving.
pub(super) struct Watched<T> {
    run: MaybeDone<BoxFuture<'static, Box<Run<T>>>>,
    progress: Receiver<Progress>,
    pub options: Arc<Options>,
    pub strategy: Strategy,
    pub reader: IncrementalReader,
}

pub(super) enum Step<T> {
    Grown,
    Reask(Vec<Issue>),
    Done(Box<Run<T>>),
}

impl<T: Extract> Watched<T> {
    pub fn new(extractor: Extractor<T>, input: Input) -> Self {
        let (sender, progress) = mpsc::channel(BUFFERED_DELTAS);
        let options = extractor.options.clone();
        let run = maybe_done(driver::run(extractor, input, Some(sender)).map(Box::new).boxed());
        let reader = IncrementalReader::new(&options.reading(options.asking.strategy, None));
        Self { run, progress, strategy: options.asking.strategy, options, reader }
    }

    pub fn poll_step(&mut self, context: &mut Context<'_>) -> Poll<Option<Step<T>>> {
        let mut has_run = false;
        loop {
            match self.progress.poll_next_unpin(context) {
                Poll::Ready(Some(Progress::Reply(strategy))) => {
                    (self.strategy, self.reader) =
                        (strategy, IncrementalReader::new(&self.options.reading(strategy, None)));
                }
                Poll::Ready(Some(Progress::Delta(delta))) if self.reader.push(&delta) => {
                    return Poll::Ready(Some(Step::Grown));
                }
                Poll::Ready(Some(Progress::Delta(_))) => has_run = false,
                Poll::Ready(Some(Progress::Reask(issues))) => {
                    self.reader = IncrementalReader::new(&self.options.reading(self.strategy, None));
                    return Poll::Ready(Some(Step::Reask(issues)));
                }
                // The run holds the sender, so it is over, and all that it sent has been seen.
                Poll::Ready(None) => {
                    return Poll::Ready(std::pin::Pin::new(&mut self.run).take_output().map(Step::Done));
                }
                Poll::Pending if has_run => return Poll::Pending,
                Poll::Pending => {
                    let _ = self.run.poll_unpin(context);
                    has_run = true;
                }
            }
        }
    }
}

impl<T: Extract> fmt::Debug for Streaming<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Streaming").finish_non_exhaustive()
    }
}

impl<T: Extract + fmt::Debug> fmt::Debug for Event<'_, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Partial(partial) => {
                f.debug_tuple("Partial").field(&DebugPartial(Some(*partial), T::show_partial)).finish()
            }
            Self::Reask(issues) => f.debug_tuple("Reask").field(issues).finish(),
            Self::Done(run) => f.debug_tuple("Done").field(run).finish(),
        }
    }
}
