//! A list from a document that is too long for one call.

use std::ops::Range;

use futures_util::future::BoxFuture;
use futures_util::{FutureExt, StreamExt, stream};
use saidex_core::{Error, ErrorKind, Extract, Extractor, Run, Segment, Span, Stats};

use crate::pieces::overlapping;

/// A piece that is still cut short at this size is a failure.
const MIN_PIECE_CHARS: usize = 100;

/// Extracts a list from a long text, piece by piece.
#[must_use]
pub struct Splitter<T> {
    extractor: Extractor<Vec<T>>,
    piece_chars: usize,
    overlap_chars: usize,
    concurrency: usize,
}

/// The items of a long text.
#[derive(Debug)]
#[non_exhaustive]
pub struct Gathered<T> {
    items: Vec<Located<T>>,
    failures: Vec<FailedPiece>,
    /// The record of every run.
    pub stats: Vec<Stats>,
}

/// An item, and where it was found.
#[derive(Debug)]
#[non_exhaustive]
pub struct Located<T> {
    /// The item.
    pub value: T,
    /// Its piece, in bytes of the whole text.
    pub piece: Range<usize>,
    /// Its grounded values, in bytes of the whole text. A path starts with the position in its piece's list.
    pub spans: Vec<Span>,
}

/// A part of the text that gave no list.
#[derive(Clone, Debug, thiserror::Error)]
#[error("bytes {} to {}: {error}", range.start, range.end)]
#[non_exhaustive]
pub struct FailedPiece {
    /// In bytes of the whole text.
    pub range: Range<usize>,
    /// Why.
    pub error: Error,
}

impl<T> Gathered<T> {
    /// Every item, in the order of the text.
    ///
    /// # Errors
    ///
    /// The first piece that failed, since the list would be incomplete.
    pub fn complete(self) -> Result<Vec<Located<T>>, FailedPiece> {
        self.failures.into_iter().next().map_or(Ok(self.items), Err)
    }

    /// The items of the pieces that worked, and the pieces that did not.
    pub fn into_parts(self) -> (Vec<Located<T>>, Vec<FailedPiece>) {
        (self.items, self.failures)
    }

    fn new() -> Self {
        Self { items: Vec::new(), failures: Vec::new(), stats: Vec::new() }
    }

    fn append(&mut self, other: Self) {
        self.items.extend(other.items);
        self.failures.extend(other.failures);
        self.stats.extend(other.stats);
    }
}

impl<T> std::fmt::Debug for Splitter<T> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Splitter").field("piece_chars", &self.piece_chars).finish_non_exhaustive()
    }
}

impl<T: Extract + PartialEq> Splitter<T> {
    /// Pieces of up to 8,000 characters that overlap by up to 800, four at a time.
    pub fn new(extractor: Extractor<Vec<T>>) -> Self {
        Self { extractor, piece_chars: 8000, overlap_chars: 800, concurrency: 4 }
    }

    /// The most characters in a piece, and in an overlap. An overlap may be only a third of its
    /// most, so make that three times one item's text. It is held to half of the piece.
    pub fn pieces(self, chars: usize, overlap_chars: usize) -> Self {
        Self { piece_chars: chars.max(1), overlap_chars, ..self }
    }

    /// How many pieces are asked about at once.
    pub fn concurrency(self, pieces: usize) -> Self {
        Self { concurrency: pieces.max(1), ..self }
    }

    /// Extracts from each piece, and joins the lists.
    pub async fn run(&self, text: &str) -> Gathered<T> {
        self.gather(text, 0..text.len(), self.piece_chars, self.concurrency).await
    }

    fn gather<'a>(
        &'a self,
        text: &'a str,
        range: Range<usize>,
        chars: usize,
        concurrency: usize,
    ) -> BoxFuture<'a, Gathered<T>> {
        let placed = |piece: Range<usize>| range.start + piece.start..range.start + piece.end;
        let ranges: Vec<_> =
            overlapping(&text[range.clone()], chars, self.overlap_chars).into_iter().map(placed).collect();
        async move {
            let mut pieces: Vec<_> =
                stream::iter(ranges.clone()).map(|range| self.piece(text, range)).buffered(concurrency).collect().await;
            // An item in two neighbours is a duplicate only as often as their overlap holds it.
            let doubts: Vec<_> = (1..pieces.len())
                .map(|at| (at, ranges[at].start..ranges[at - 1].end))
                .filter(|(at, overlap)| {
                    !overlap.is_empty()
                        && pieces[*at]
                            .items
                            .iter()
                            .any(|item| pieces[at - 1].items.iter().any(|other| other.value == item.value))
                })
                .collect();
            let overlaps: Vec<_> = stream::iter(doubts)
                .map(|(at, overlap)| self.piece(text, overlap).map(move |found| (at, found)))
                .buffered(concurrency)
                .collect()
                .await;
            // Last first, so that each piece is compared with all that its neighbour found.
            for (at, mut overlap) in overlaps.into_iter().rev() {
                let (before, after) = pieces.split_at_mut(at);
                let beyond = text.get(ranges[at - 1].end..ranges[at].end).unwrap_or_default();
                let recurs = |span: &Span| beyond.contains(&text[span.range.clone()]);
                drop_duplicates(
                    &before[at - 1].items,
                    &std::mem::take(&mut overlap.items),
                    &mut after[0].items,
                    recurs,
                );
                after[0].append(overlap);
            }
            let mut all = Gathered::new();
            pieces.into_iter().for_each(|piece| all.append(piece));
            all
        }
        .boxed()
    }

    async fn piece(&self, text: &str, range: Range<usize>) -> Gathered<T> {
        let Run { result, stats } = self.extractor.run(&text[range.clone()]).await;
        let (mut gathered, half) = (Gathered::new(), text[range.clone()].chars().count() / 2);
        match result {
            Ok(values) => gathered.items = locate(values, &stats.spans, &range),
            Err(error)
                if matches!(error.kind(), ErrorKind::Truncated | ErrorKind::ContextOverflow)
                    && half >= MIN_PIECE_CHARS =>
            {
                gathered = self.gather(text, range, half, 1).await;
            }
            Err(error) => gathered.failures.push(FailedPiece { range, error }),
        }
        gathered.stats.push(stats);
        gathered
    }
}

fn locate<T>(values: Vec<T>, spans: &[Span], piece: &Range<usize>) -> Vec<Located<T>> {
    let mut items: Vec<_> =
        values.into_iter().map(|value| Located { value, piece: piece.clone(), spans: Vec::new() }).collect();
    for mut span in spans.iter().cloned() {
        span.range = piece.start + span.range.start..piece.start + span.range.end;
        if let Some(&Segment::Index(position)) = span.path.segments().first()
            && let Some(item) = items.get_mut(position)
        {
            item.spans.push(span);
        }
    }
    items
}

/// `recurs` says whether a span's text is in the later piece again, where a true repeat may stand.
fn drop_duplicates<T: PartialEq>(
    before: &[Located<T>],
    overlap: &[Located<T>],
    after: &mut Vec<Located<T>>,
    recurs: impl Fn(&Span) -> bool,
) {
    let mut duplicates: Vec<_> = overlap.iter().map(|item| &item.value).collect();
    // Out of its context the overlap may give nothing, but two items on the same bytes are still one.
    let places = |item: &Located<T>| item.spans.iter().map(|span| span.range.clone()).collect::<Vec<_>>();
    for item in before.iter().filter(|item| !item.spans.iter().all(&recurs)) {
        if !duplicates.contains(&&item.value)
            && after.iter().any(|other| other.value == item.value && places(other) == places(item))
        {
            duplicates.push(&item.value);
        }
    }
    let mut unmatched: Vec<_> = before.iter().map(|item| &item.value).collect();
    for value in duplicates {
        if let Some(earlier) = unmatched.iter().position(|other| *other == value)
            && let Some(later) = after.iter().position(|other| other.value == *value)
        {
            unmatched.swap_remove(earlier);
            after.remove(later);
        }
    }
}
