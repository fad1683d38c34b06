//! The items that two overlapping pieces have both found.

use std::ops::Range;

use saidex_core::Extract;

use super::{Gathered, Located, Splitter};

impl<T: Extract + PartialEq> Splitter<T> {
    /// Which of the later piece's items the earlier one has too, and the runs that showed it.
    pub(super) async fn duplicates(
        &self,
        text: &str,
        [earlier, later]: [&Range<usize>; 2],
        [before, after]: [&[Located<T>]; 2],
    ) -> (Vec<bool>, Gathered<T>) {
        let mut runs = Gathered::new();
        if later.start >= earlier.end || !after.iter().any(|item| holds(before, &item.value)) {
            return (vec![false; after.len()], runs);
        }
        // An item in two neighbours is a duplicate only as often as their overlap holds it.
        runs.append(self.piece(text, later.start..earlier.end).await);
        let in_overlap = std::mem::take(&mut runs.items);
        // Out of its context the overlap may give nothing. An item on the same bytes in both pieces is
        // still one, unless the later piece has it again: a span is only a value's first place.
        let mut overlooked = on_same_bytes(before, after);
        overlooked.retain(|item| !holds(&in_overlap, &item.value));
        if let Some(end) = overlooked.iter().flat_map(|item| places(item)).map(|place| place.end).max() {
            runs.append(self.gather(text, end..later.end, self.piece_chars, 1).await);
            let in_rest = std::mem::take(&mut runs.items);
            overlooked.retain(|item| !holds(&in_rest, &item.value));
        }
        (paired(in_overlap.iter().chain(overlooked), before, after), runs)
    }
}

fn holds<T: PartialEq>(items: &[Located<T>], value: &T) -> bool {
    items.iter().any(|item| item.value == *value)
}

pub(super) fn places<T>(item: &Located<T>) -> impl Iterator<Item = &Range<usize>> {
    item.spans.iter().filter(|span| span.source.is_none()).map(|span| &span.range)
}

/// The distinct items that both lists have, grounded at the same places of the text.
fn on_same_bytes<'a, T: PartialEq>(before: &'a [Located<T>], after: &[Located<T>]) -> Vec<&'a Located<T>> {
    let mut shared = Vec::<&Located<T>>::new();
    for item in before.iter().filter(|item| places(item).next().is_some()) {
        let is_twin = |other: &Located<T>| other.value == item.value && places(other).eq(places(item));
        if !shared.iter().any(|other| other.value == item.value) && after.iter().any(is_twin) {
            shared.push(item);
        }
    }
    shared
}

/// Gives each shared item an equal one of its own in both lists, if there is one, and marks those in `after`.
fn paired<'a, T: PartialEq + 'a>(
    shared: impl Iterator<Item = &'a Located<T>>,
    before: &[Located<T>],
    after: &[Located<T>],
) -> Vec<bool> {
    let (mut in_before, mut in_after) = (vec![false; before.len()], vec![false; after.len()]);
    for item in shared {
        let unpaired = |items: &[Located<T>], is_paired: &[bool]| {
            items.iter().zip(is_paired).position(|(other, is_paired)| !is_paired && other.value == item.value)
        };
        if let Some((earlier, later)) = unpaired(before, &in_before).zip(unpaired(after, &in_after)) {
            (in_before[earlier], in_after[later]) = (true, true);
        }
    }
    in_after
}
