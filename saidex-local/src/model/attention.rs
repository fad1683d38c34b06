//! Attention over paged caches. Each query sees only its own sequence's cache.

use super::cache::{Cache, Lanes, Layout, PAGE_TOKENS};
use super::math::{in_parallel, softmax};
use crate::config::Config;

/// Queries that read the same keys are done this many at a time, so that each key is loaded once for all of them.
const TOGETHER: usize = 4;

type Sums = [f32; PAGE_TOKENS];

/// A row of a pass: the cache of its sequence, and its position there.
pub(super) type Place<'a> = (&'a Cache, usize);

struct Query<'a> {
    /// The query, which is replaced by the result.
    numbers: &'a mut [f32],
    cache: &'a Cache,
    kv_head: usize,
    /// The positions that it sees.
    seen: std::ops::Range<usize>,
}

/// Replaces each row's queries with what they attend to.
pub(super) fn attend(rows: &mut [f32], places: &[Place<'_>], layer: usize, config: &Config) {
    let (window, group) = (config.layers[layer].window, config.heads / config.kv_heads);
    let mut queries = Vec::from_iter(rows.chunks_exact_mut(config.head_size).enumerate().map(|(index, numbers)| {
        let (cache, position) = places[index / config.heads];
        let start = window.map_or(0, |window| (position + 1).saturating_sub(window));
        Query { numbers, cache, kv_head: index % config.heads / group, seen: start..position + 1 }
    }));
    queries.sort_by_key(|query| query.kv_head);
    let alike = queries.chunk_by_mut(|a, b| a.kv_head == b.kv_head && std::ptr::eq(a.cache, b.cache));
    in_parallel(
        alike.flat_map(|queries| queries.chunks_mut(TOGETHER)),
        #[inline(always)]
        |queries| match queries.len() {
            1 => attend_together::<1>(queries, layer, config),
            _ => attend_together::<TOGETHER>(queries, layer, config),
        },
    );
}

/// There are up to `N` queries, in the order of their positions. The last stands in for any that are missing.
#[inline(always)]
fn attend_together<const N: usize>(queries: &mut [Query<'_>], layer: usize, config: &Config) {
    let (layout, last) = (Layout::of(config), queries.len() - 1);
    let Query { cache, kv_head, .. } = queries[0];
    let pages = queries[0].seen.start / PAGE_TOKENS..queries[last].seen.end.div_ceil(PAGE_TOKENS);

    let mut scores: [_; N] = std::array::from_fn(|_| Vec::with_capacity(pages.len()));
    let numbers = std::array::from_fn(|query| &*queries[query.min(last)].numbers);
    for page in pages.clone() {
        let sums = accumulate([Sums::default(); N], numbers, cache.keys(layout, layer, kv_head, page));
        for (scores, sums) in scores.iter_mut().zip(sums) {
            scores.push(sums);
        }
    }
    for (scores, query) in scores.iter_mut().zip(&*queries) {
        let (scores, offset) = (scores.as_flattened_mut(), pages.start * PAGE_TOKENS);
        let seen = query.seen.start - offset..query.seen.end - offset;
        scores[..seen.start].fill(0.0);
        scores[seen.end..].fill(0.0);
        scores[seen.clone()].iter_mut().for_each(|score| *score *= config.attention_scale);
        softmax(&mut scores[seen]);
    }
    for part in 0..config.head_size.div_ceil(PAGE_TOKENS) {
        let mut sums = [Sums::default(); N];
        for (index, page) in pages.clone().enumerate() {
            let weights = std::array::from_fn(|query| &scores[query][index][..]);
            sums = accumulate(sums, weights, cache.values(layout, layer, kv_head, page, part));
        }
        for (query, sums) in queries.iter_mut().zip(sums) {
            query.numbers[part * PAGE_TOKENS..].iter_mut().zip(sums).for_each(|(number, sum)| *number = sum);
        }
    }
}

/// Adds to each of `N` sums the rows, each times that sum's weight for it.
#[inline(always)]
fn accumulate<const N: usize>(mut sums: [Sums; N], weights: [&[f32]; N], rows: &[Lanes]) -> [Sums; N] {
    // With the lengths known to agree, the loop has no checks, and the sums stay in registers.
    let weights = weights.map(|weights| &weights[..rows.len()]);
    for index in 0..rows.len() {
        let row = rows[index].map(|bits| f32::from_bits(u32::from(bits) << 16));
        sums = std::array::from_fn(
            #[inline(always)]
            |query| std::array::from_fn(|lane| sums[query][lane] + weights[query][index] * row[lane]),
        );
    }
    sums
}
