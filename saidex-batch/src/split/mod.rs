//! A list from a document that is too long for one call.

mod duplicates;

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
    /// Its grounded values, in bytes of the whole text or of a tool's result.
    /// A path starts with the position in its piece's list.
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
            let doubts = Vec::from_iter((1..pieces.len()).map(|at| {
                self.duplicates(text, [&ranges[at - 1], &ranges[at]], [&pieces[at - 1].items, &pieces[at].items])
            }));
            let duplicates: Vec<_> = stream::iter(doubts).buffered(concurrency).collect().await;
            for (piece, (is_duplicate, runs)) in pieces.iter_mut().skip(1).zip(duplicates) {
                let items = std::mem::take(&mut piece.items).into_iter().zip(is_duplicate);
                piece.items = items.filter_map(|(item, is_duplicate)| (!is_duplicate).then_some(item)).collect();
                piece.append(runs);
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
        if span.source.is_none() {
            span.range = piece.start + span.range.start..piece.start + span.range.end;
        }
        if let Some(&Segment::Index(position)) = span.path.segments().first()
            && let Some(item) = items.get_mut(position)
        {
            item.spans.push(span);
        }
    }
    items
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_span_in_a_tool_s_result_is_not_a_place_in_the_text() {
        let span = |source| serde_json::json!({"path": [0], "source": source, "range": {"start": 1, "end": 2}});
        let spans = [None, Some("search")].map(|source| serde_json::from_value(span(source)).unwrap());
        let items = locate(vec![()], &spans, &(10..20));
        assert_eq!(Vec::from_iter(items[0].spans.iter().map(|span| span.range.start)), [11, 1]);
        assert_eq!(Vec::from_iter(duplicates::places(&items[0])), [&(11..12)]);
    }
}
