//! The forward pass. It is ours because it takes the tokens of several sequences at once, gives the logits of any
//! position, and has a cache that can go back.

mod attention;
mod cache;
mod layer;
mod math;
mod matrix;

pub(crate) use cache::{Cache, Layout, PAGE_TOKENS, common_prefix};
use layer::Layer;
use matrix::Matrix;
use rayon::prelude::*;

use crate::Fallible;
use crate::config::{Config, EMBEDDINGS, HEAD};
use crate::files::{RawTensor, Tensors};

/// A thread loads at least this many layers through one buffer.
const LAYERS_PER_BUFFER: usize = 3;

/// The weights, which no pass changes.
pub(crate) struct Model {
    pub config: Config,
    embeddings: RawTensor,
    layers: Vec<Layer>,
    norm: Vec<f32>,
    head: Matrix,
}

/// One sequence's part in a pass.
pub(crate) struct Step<'a> {
    pub cache: &'a mut Cache,
    /// The tokens to read after those in the cache.
    pub tokens: &'a [u32],
    /// Logits are given after each of the last so many.
    pub wanted: usize,
}

/// A token in a pass.
#[derive(Clone, Copy)]
struct Row {
    step: usize,
    position: usize,
    is_wanted: bool,
}

impl Model {
    pub fn load(config: Config, tensors: &dyn Tensors) -> Fallible<Self> {
        let head = || Matrix::load(tensors, &[if config.is_tied { EMBEDDINGS } else { HEAD }.into()], &mut Vec::new());
        let layers = (0..config.layers.len()).into_par_iter().with_min_len(LAYERS_PER_BUFFER);
        let layers = layers.map_init(Vec::new, |buffer, layer| Layer::load(tensors, layer, &config, buffer));
        let (head, layers) = rayon::join(head, || layers.collect::<Fallible<_>>());
        let (embeddings, norm) = (tensors.read(EMBEDDINGS)?, tensors.read("output_norm.weight")?.values()?);
        Ok(Self { head: head?, layers: layers?, config, embeddings, norm })
    }

    /// Reads each step's tokens into its cache. Gives the wanted logits in order, a row for each.
    pub fn forward(&self, steps: &mut [Step<'_>]) -> Fallible<Vec<f32>> {
        // From inside the pool, each of a pass's many parallel parts starts with no thread to wake.
        candle_core::utils::with_threadpool(|| self.logits(steps))
    }

    fn logits(&self, steps: &mut [Step<'_>]) -> Fallible<Vec<f32>> {
        let (config, mut rows) = (&self.config, Vec::new());
        for (index, step) in steps.iter_mut().enumerate() {
            let start = step.cache.len();
            step.cache.extend(step.tokens, Layout::of(config));
            let first_wanted = step.cache.len() - step.wanted;
            let row = |position| Row { step: index, position, is_wanted: position >= first_wanted };
            rows.extend((start..step.cache.len()).map(row));
        }
        let mut hidden = Vec::with_capacity(rows.len() * config.width);
        for &token in steps.iter().flat_map(|step| step.tokens) {
            hidden.extend(self.embeddings.values_of(self.embeddings.row(token as usize))?);
        }
        if config.family.scales_embeddings {
            hidden.iter_mut().for_each(|number| *number *= (config.width as f32).sqrt());
        }
        for layer in &self.layers {
            let mut queries = layer.read(&hidden, &rows, steps, config)?;
            // The last layer's output is only needed where logits are.
            if layer.index + 1 == self.layers.len() {
                (hidden, queries) = (wanted(&hidden, &rows), wanted(&queries, &rows));
                rows.retain(|row| row.is_wanted);
            }
            if rows.is_empty() {
                return Ok(Vec::new());
            }
            let places = Vec::from_iter(rows.iter().map(|row| (&*steps[row.step].cache, row.position)));
            attention::attend(&mut queries, &places, layer.index, config);
            layer.update(&mut hidden, &queries, config)?;
        }
        math::rms_norm(&mut hidden, &self.norm, config.norm_epsilon);
        let mut logits = self.head.times(&hidden)?;
        if let Some(cap) = config.logit_cap {
            logits.iter_mut().for_each(|logit| *logit = cap * (*logit / cap).tanh());
        }
        Ok(logits)
    }
}

fn wanted(numbers: &[f32], rows: &[Row]) -> Vec<f32> {
    let kept = numbers.chunks_exact(numbers.len() / rows.len()).zip(rows).filter(|(_, row)| row.is_wanted);
    kept.flat_map(|(numbers, _)| numbers).copied().collect()
}
