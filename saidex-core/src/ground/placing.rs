//! Choosing, among the places that have a value, the one that fits its item.
//!
//! The items of a list are placed in order. One of an item's rarest values pins it down, and each
//! of its other values takes the nearest place that is still free.

use std::collections::BTreeMap;

use super::query::Hit;
use super::reading::Fit;
use crate::issue::{Path, Segment};

/// How many of an item's values are tried as the one that pins it down.
const MAX_ANCHORS: usize = 3;

/// How many places are looked at on each side of where a value is expected. This keeps the time linear.
const WINDOW: usize = 12;

/// What a place costs, in quarters of a line away from the rest of its item.
const LINE: usize = 4;
const BYTES_PER_QUARTER: usize = 100;
const OUT_OF_ORDER: usize = 6;
const TAKEN: usize = 20;
/// Any place further than this is as bad as any other.
const FAR: usize = 40;

/// A value's path, and the places that have it.
pub(super) type Candidates<'p, 'h> = (&'p Path, &'h [Hit]);

/// The place of each value that has any.
pub(super) fn place<'h>(values: &[Candidates<'_, 'h>]) -> Vec<Option<&'h Hit>> {
    let mut items: BTreeMap<&[Segment], Vec<usize>> = BTreeMap::new();
    for (position, (path, _)) in values.iter().enumerate().filter(|(_, (_, hits))| !hits.is_empty()) {
        items.entry(item_of(path.segments())).or_default().push(position);
    }
    let (mut placer, mut places) = (Placer::default(), vec![None; values.len()]);
    // Values outside any list come last, so that a total does not take the amount of the only line.
    let loose = items.remove(&[][..]).unwrap_or_default();
    for (item, members) in items {
        let fields = Vec::from_iter(members.iter().map(|&member| values[member].1));
        members.into_iter().zip(placer.item(item, &fields)).for_each(|(member, hit)| places[member] = Some(hit));
    }
    for member in loose {
        places[member] = placer.loose(values[member].1);
    }
    places
}

/// The path of the innermost list item around a path. It is empty if there is none.
fn item_of(path: &[Segment]) -> &[Segment] {
    &path[..path.iter().rposition(|segment| matches!(segment, Segment::Index(_))).map_or(0, |last| last + 1)]
}

#[derive(Default)]
struct Placer<'a> {
    /// The end of each span that is taken, by its source and start.
    taken: BTreeMap<(usize, usize), usize>,
    /// Where the last item of each list was put, and where each item starts, by their paths.
    positions: BTreeMap<&'a [Segment], (usize, usize)>,
}

impl<'a> Placer<'a> {
    fn item<'h>(&mut self, item: &'a [Segment], fields: &[&'h [Hit]]) -> Vec<&'h Hit> {
        let list = &item[..item.len() - 1];
        let from = [list, item_of(list)].iter().find_map(|path| self.positions.get(path)).copied().unwrap_or_default();
        let mut anchors = Vec::from_iter(0..fields.len());
        anchors.sort_by_key(|&field| fields[field].len());
        let mut best: Option<(_, Vec<&Hit>)> = None;
        'search: for &anchor in anchors.iter().take(MAX_ANCHORS) {
            let (earlier, later) = fields[anchor].split_at(fields[anchor].partition_point(|hit| hit.position() < from));
            for hit in later.iter().take(WINDOW).chain(earlier.iter().take(WINDOW)) {
                let (distance, shared, hits) = self.around(hit, anchor, fields);
                let is_unlikely = hits.iter().any(|hit| hit.fit != Fit::Likely);
                let is_reordered = !hits.is_sorted_by_key(|hit| hit.position());
                // Within one line, a nearer place is no better.
                let cost = (distance / LINE, shared, is_unlikely || is_reordered, hit.position() < from);
                if best.as_ref().is_none_or(|(least, _)| cost < *least) {
                    best = Some((cost, hits));
                }
                if cost == (0, 0, false, false) {
                    break 'search;
                }
            }
        }
        let hits = best.map(|(_, hits)| hits).unwrap_or_default();
        hits.iter().for_each(|hit| self.take(hit));
        if let Some(anchor) = anchors.first().and_then(|&field| hits.get(field)) {
            self.positions.insert(list, anchor.position());
            self.positions.insert(
                item,
                hits.iter().filter(|hit| hit.line == anchor.line).map(|hit| hit.position()).min().unwrap_or_default(),
            );
        }
        hits
    }

    /// Places an item's values, given that the one at `anchor` is at `pinned`. With the places come
    /// their distance in all, and how many of them another of the values has too.
    fn around<'h>(&self, pinned: &'h Hit, anchor: usize, fields: &[&'h [Hit]]) -> (usize, usize, Vec<&'h Hit>) {
        let mut shared = 0;
        let (mut total, mut placed) =
            (if self.is_taken(pinned) { TAKEN } else { 0 }, Vec::<&Hit>::with_capacity(fields.len()));
        for (field, hits) in fields.iter().enumerate() {
            if field == anchor {
                placed.push(pinned);
                continue;
            }
            let previous = placed.last().copied().filter(|previous| previous.line == pinned.line).unwrap_or(pinned);
            let cost = |hit: &'h Hit| {
                let distance = self.distance(hit, pinned, field > anchor);
                let overlaps = |other: &&Hit| {
                    other.source == hit.source && other.range.start < hit.range.end && hit.range.start < other.range.end
                };
                let is_shared = placed.iter().rev().take(WINDOW).chain([&pinned]).any(overlaps);
                let apart = |other: &Hit| {
                    hit.at
                        .saturating_sub(other.at + other.range.len())
                        .max(other.at.saturating_sub(hit.at + hit.range.len()))
                };
                (distance, is_shared, hit.fit != Fit::Likely, apart(previous).min(apart(pinned)))
            };
            let middle = hits.partition_point(|hit| hit.position() < previous.position());
            let window = &hits[middle.saturating_sub(WINDOW)..hits.len().min(middle + WINDOW)];
            if let Some((cost, hit)) = window.iter().map(|hit| (cost(hit), hit)).min_by_key(|(cost, _)| *cost) {
                (total, shared) = (total + cost.0, shared + usize::from(cost.1));
                placed.push(hit);
            }
        }
        // Fields with the same value take its places in their own order.
        for field in 1..placed.len() {
            let twin = (field.saturating_sub(WINDOW)..field).rfind(|&other| std::ptr::eq(fields[other], fields[field]));
            if let Some(twin) = twin.filter(|&twin| placed[twin].position() > placed[field].position()) {
                placed.swap(twin, field);
            }
        }
        (total, shared, placed)
    }

    fn distance(&self, hit: &Hit, pinned: &Hit, is_later_field: bool) -> usize {
        let is_out_of_order = hit.line != pinned.line && (hit.line > pinned.line) != is_later_field;
        let distance = LINE * hit.line.abs_diff(pinned.line) + hit.at.abs_diff(pinned.at) / BYTES_PER_QUARTER;
        let penalties = OUT_OF_ORDER * usize::from(is_out_of_order) + TAKEN * usize::from(self.is_taken(hit));
        if hit.source == pinned.source { FAR.min(distance + penalties) } else { FAR }
    }

    /// The first likely place that is free. After a long list, that is among the last.
    fn loose<'h>(&mut self, hits: &'h [Hit]) -> Option<&'h Hit> {
        let ends = hits.iter().take(WINDOW).chain(&hits[hits.len().saturating_sub(WINDOW)..]);
        let best = ends.min_by_key(|hit| (hit.fit != Fit::Likely, self.is_taken(hit)))?;
        self.take(best);
        Some(best)
    }

    fn take(&mut self, hit: &Hit) {
        self.taken.insert((hit.source, hit.range.start), hit.range.end);
    }

    fn is_taken(&self, hit: &Hit) -> bool {
        let last_before = self.taken.range((hit.source, 0)..(hit.source, hit.range.end)).next_back();
        last_before.is_some_and(|(_, &end)| end > hit.range.start)
    }
}
