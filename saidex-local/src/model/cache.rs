//! The keys and values of the tokens that one sequence has read.

use std::sync::Arc;

use half::bf16;

use crate::config::Config;

/// How many tokens a page holds, and how many numbers attention works on at once.
pub(crate) const PAGE_TOKENS: usize = 16;

/// Numbers as the bits of bfloat16, the precision in which models are trained.
pub(super) type Lanes = [u16; PAGE_TOKENS];

/// A clone shares its pages, and copies one only to write to it. So a sequence is cheap to fork.
#[derive(Clone, Default)]
pub(crate) struct Cache {
    tokens: Vec<u32>,
    pages: Vec<Arc<[Lanes]>>,
}

/// Where things are in a page.
///
/// Each head of each layer has its keys and then its values. The keys are one `Lanes` for each of a key's numbers,
/// across the page's tokens. The values are one for each token, for each 16 of a value's numbers in turn.
#[derive(Clone, Copy)]
pub(crate) struct Layout {
    heads: usize,
    head_size: usize,
    layers: usize,
}

impl Layout {
    pub fn of(config: &Config) -> Self {
        Self { heads: config.kv_heads, head_size: config.head_size, layers: config.layers.len() }
    }

    pub fn page_bytes(self) -> usize {
        self.keys_at(self.layers, 0) * size_of::<Lanes>()
    }

    fn keys_at(self, layer: usize, head: usize) -> usize {
        (layer * self.heads + head) * (self.head_size + self.head_size.next_multiple_of(PAGE_TOKENS))
    }

    fn values_at(self, layer: usize, head: usize) -> usize {
        self.keys_at(layer, head) + self.head_size
    }
}

impl Cache {
    pub fn len(&self) -> usize {
        self.tokens.len()
    }

    /// How many of these tokens it has, from the first on.
    pub fn shared_with(&self, tokens: &[u32]) -> usize {
        common_prefix(&self.tokens, tokens)
    }

    /// Keeps as much as agrees with these tokens.
    pub fn rewind(&mut self, tokens: &[u32]) {
        self.tokens.truncate(self.shared_with(tokens));
        self.pages.truncate(self.tokens.len().div_ceil(PAGE_TOKENS));
    }

    /// An id for each page, which is the same in every cache that shares the page.
    pub fn page_ids(&self) -> impl Iterator<Item = usize> {
        self.pages.iter().map(|page| Arc::as_ptr(page).addr())
    }

    /// Makes room for these tokens, whose keys and values must then be stored.
    pub(super) fn extend(&mut self, tokens: &[u32], layout: Layout) {
        self.tokens.extend_from_slice(tokens);
        let empty = || std::iter::repeat_n(Lanes::default(), layout.page_bytes() / size_of::<Lanes>()).collect();
        self.pages.resize_with(self.tokens.len().div_ceil(PAGE_TOKENS), empty);
    }

    /// Stores one token's keys and values, for all heads of a layer.
    pub(super) fn store(&mut self, layout: Layout, layer: usize, position: usize, keys: &[f32], values: &[f32]) {
        let (page, token) = (Arc::make_mut(&mut self.pages[position / PAGE_TOKENS]), position % PAGE_TOKENS);
        let bits = |number: &f32| bf16::from_f32(*number).to_bits();
        for (head, (key, value)) in keys.chunks(layout.head_size).zip(values.chunks(layout.head_size)).enumerate() {
            let key_lanes = page[layout.keys_at(layer, head)..].iter_mut();
            key_lanes.zip(key).for_each(|(lanes, number)| lanes[token] = bits(number));
            let value_lanes = page[layout.values_at(layer, head) + token..].iter_mut().step_by(PAGE_TOKENS);
            for (lanes, numbers) in value_lanes.zip(value.chunks(PAGE_TOKENS)) {
                lanes.iter_mut().zip(numbers).for_each(|(lane, number)| *lane = bits(number));
            }
        }
    }

    #[inline(always)]
    pub(super) fn keys(&self, layout: Layout, layer: usize, head: usize, page: usize) -> &[Lanes] {
        &self.pages[page][layout.keys_at(layer, head)..][..layout.head_size]
    }

    /// The `part`th 16 numbers of each token's value.
    #[inline(always)]
    pub(super) fn values(&self, layout: Layout, layer: usize, head: usize, page: usize, part: usize) -> &[Lanes] {
        &self.pages[page][layout.values_at(layer, head) + part * PAGE_TOKENS..][..PAGE_TOKENS]
    }
}

pub(crate) fn common_prefix(a: &[u32], b: &[u32]) -> usize {
    a.iter().zip(b).take_while(|(a, b)| a == b).count()
}
