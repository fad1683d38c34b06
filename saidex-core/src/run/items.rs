//! The items of a list, one by one.

use std::fmt;
use std::pin::Pin;
use std::task::{self, Poll, ready};

use futures_util::future::BoxFuture;
use futures_util::{FutureExt, Stream};

use super::stream::{Step, Watched};
use super::{Extract, Extractor, background};
use crate::codec::derived;
use crate::decode::ReadOptions;
use crate::draft::Draft;
use crate::outcome::{Error, ErrorKind, Outcome, Run, Stats};
use crate::source::{Context, Input};

/// A `Stream` of the finished, checked items of a list. Dropping it cancels the request.
///
/// - Items come in order, each once. Delivery pauses at the first that fails, and the model is
///   asked again.
/// - The accepted list must start with the items already delivered. If it does not, the stream
///   ends with [`ErrorKind::Retracted`].
/// - With tools, votes, a cascade, an async validator or a review hook, all items come at the end.
/// - An error is the last item. The items before it passed their checks, but the list is not
///   whole, and after `Retracted` the model no longer stands by them.
#[must_use = "streams do nothing unless polled"]
pub struct Items<T> {
    watched: Watched<Vec<T>>,
    /// None if an item is not fully checked until the whole list is.
    context: Option<Context>,
    /// Long sources are indexed on another thread first. After that, checking an item is quick.
    indexing: Option<BoxFuture<'static, ()>>,
    /// Each item that has been delivered.
    delivered: Vec<Draft>,
    /// How many items of the current reply have been read, while they agree with `delivered`.
    position: Option<usize>,
    rest: std::vec::IntoIter<T>,
    stats: Option<Stats>,
}

impl<T: Extract> Items<T> {
    pub(super) fn new(extractor: Extractor<Vec<T>>, input: Input) -> Self {
        let options = &extractor.options;
        let has_further_readings = options.readings() > 1 || !options.cascade.is_empty();
        let has_late_checks =
            extractor.hooks.acts_on_whole() || !options.toolbox.tools.is_empty() || has_further_readings;
        let context = (!has_late_checks).then(|| extractor.options.context(&input));
        let long = context.clone().filter(|context| background::is_long(context, 0));
        let indexing = long.map(|context| async { _ = background::spawn(move || context.index()).await }.boxed());
        let watched = Watched::new(extractor, input);
        Self {
            watched,
            context,
            indexing,
            delivered: Vec::new(),
            position: Some(0),
            rest: Vec::new().into_iter(),
            stats: None,
        }
    }

    /// The record of the run, once the model's last reply has been judged.
    pub fn stats(&self) -> Option<&Stats> {
        self.stats.as_ref()
    }

    fn next_arrived(&mut self) -> Option<T> {
        let Watched { options, strategy, reader, .. } = &mut self.watched;
        loop {
            let position = self.position?;
            let (item, draft) = reader.next_item(&options.reading(*strategy, Some(self.context.as_ref()?)))?;
            let earlier = self.delivered.get(position);
            self.position = earlier.is_none_or(|earlier| is_same_item::<T>(earlier, &draft)).then_some(position + 1);
            if earlier.is_none() {
                self.delivered.push(draft);
                return Some(item);
            }
        }
    }

    fn finish(&mut self, Run { result, stats }: Run<Vec<T>>) -> Result<(), Error> {
        self.position = None;
        let stats = self.stats.insert(stats);
        let mut items = result?;
        let answer = stats.answer.as_deref().and_then(Draft::from_json);
        let accepted = answer.as_ref().map_or(&[][..], Draft::items);
        let kept =
            self.delivered.iter().zip(accepted).take_while(|(delivered, item)| is_same_item::<T>(delivered, item));
        let kept = kept.count();
        if kept < self.delivered.len() {
            stats.outcome = Outcome::Failed(ErrorKind::Retracted);
            let message = format!("the accepted list changed item {kept}, which had been delivered");
            return Err(Error::new(ErrorKind::Retracted, message).ending(Vec::new(), stats.clone()));
        }
        self.rest = items.split_off(kept.min(items.len())).into_iter();
        Ok(())
    }
}

/// A null may stand for an omitted key, unless it decides something, such as the variant of a union.
fn is_same_item<T: Extract>(a: &Draft, b: &Draft) -> bool {
    let options = ReadOptions { omits_nulls: true, ..ReadOptions::default() };
    let without_nulls = |item: &Draft| derived::<T>().read_draft(&item.to_lazy(), &options).tree();
    a == b || without_nulls(a).is_some_and(|a| Some(a) == without_nulls(b))
}

/// No item is ever pinned.
impl<T> Unpin for Items<T> {}

impl<T: Extract> Stream for Items<T> {
    type Item = Result<T, Error>;

    fn poll_next(mut self: Pin<&mut Self>, context: &mut task::Context<'_>) -> Poll<Option<Self::Item>> {
        if let Some(indexing) = &mut self.indexing {
            ready!(indexing.poll_unpin(context));
            self.indexing = None;
        }
        loop {
            if let Some(item) = self.rest.next().or_else(|| self.next_arrived()) {
                return Poll::Ready(Some(Ok(item)));
            }
            match ready!(self.watched.poll_step(context)) {
                Some(Step::Grown) => {}
                Some(Step::Reask(_)) => self.position = Some(0),
                Some(Step::Done(run)) => self.finish(*run)?,
                None => return Poll::Ready(None),
            }
        }
    }
}

impl<T> fmt::Debug for Items<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Items").field("delivered", &self.delivered.len()).finish_non_exhaustive()
    }
}
