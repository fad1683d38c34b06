//! The forward pass. It is ours because checking a draft needs the logits of every position, and
//! a cache that can go back.

use candle_core::quantized::QTensor;
use candle_core::{DType, Device, Result, Tensor};
use candle_nn::ops::{rms_norm, softmax_last_dim};
use candle_nn::rotary_emb::rope;

use crate::Fallible;
use crate::config::Config;
use crate::weights::Checkpoint;

/// The cache grows by this many positions at a time.
const CACHE_STEP: usize = 512;

pub(crate) struct Llama {
    config: Config,
    embeddings: QTensor,
    layers: Vec<Layer>,
    norm: Tensor,
    head: QTensor,
    frequencies: Tensor,
    /// The tokens whose keys and values are in the cache.
    cached: Vec<u32>,
}

struct Layer {
    attention_norm: Tensor,
    query_key_value: QTensor,
    attention_out: QTensor,
    mlp_norm: Tensor,
    gate_up: QTensor,
    down: QTensor,
    /// Each is `(kv heads, capacity, head size)`.
    keys: Tensor,
    values: Tensor,
}

/// What all layers share in one pass.
struct Pass<'a> {
    config: &'a Config,
    start: usize,
    cos: Tensor,
    sin: Tensor,
}

impl Llama {
    pub fn load(config: Config, checkpoint: &Checkpoint) -> Fallible<Self> {
        let layer = |index| -> Fallible<Layer> {
            let name = |part: &str| format!("model.layers.{index}.{part}.weight");
            let matrix = |parts: &[&str]| checkpoint.matrix(&parts.iter().map(|part| name(part)).collect::<Vec<_>>());
            let empty = || Tensor::zeros((config.kv_heads(), 1, config.head_size()), DType::F32, &Device::Cpu);
            Ok(Layer {
                attention_norm: checkpoint.vector(&name("input_layernorm"))?,
                query_key_value: matrix(&["self_attn.q_proj", "self_attn.k_proj", "self_attn.v_proj"])?,
                attention_out: matrix(&["self_attn.o_proj"])?,
                mlp_norm: checkpoint.vector(&name("post_attention_layernorm"))?,
                gate_up: matrix(&["mlp.gate_proj", "mlp.up_proj"])?,
                down: matrix(&["mlp.down_proj"])?,
                keys: empty()?,
                values: empty()?,
            })
        };
        let embeddings = "model.embed_tokens.weight";
        Ok(Self {
            head: checkpoint
                .matrix(&[if config.tie_word_embeddings { embeddings } else { "lm_head.weight" }.into()])?,
            embeddings: checkpoint.table(embeddings)?,
            layers: (0..config.num_hidden_layers).map(layer).collect::<Fallible<_>>()?,
            norm: checkpoint.vector("model.norm.weight")?,
            frequencies: Tensor::new(config.rotary_frequencies(), &Device::Cpu)?.unsqueeze(0)?,
            cached: Vec::new(),
            config,
        })
    }

    pub fn context_tokens(&self) -> usize {
        self.config.max_position_embeddings
    }

    /// Keeps the cache for as much of `tokens` as it agrees with, and returns how much that is.
    pub fn rewind(&mut self, tokens: &[u32]) -> usize {
        self.cached.truncate(self.cached.iter().zip(tokens).take_while(|(a, b)| a == b).count());
        self.cached.len()
    }

    /// Reads `tokens` after those in the cache, and gives the logits that follow each of the last `wanted`.
    pub fn forward(&mut self, tokens: &[u32], wanted: usize) -> Result<Vec<Vec<f32>>> {
        let (start, device) = (self.cached.len(), &Device::Cpu);
        let angles = Tensor::arange(start as f32, (start + tokens.len()) as f32, device)?
            .unsqueeze(1)?
            .broadcast_mul(&self.frequencies)?;
        let pass = Pass { config: &self.config, start, cos: angles.cos()?, sin: angles.sin()? };
        let mut hidden = self.embeddings.embedding(&Tensor::new(tokens, device)?)?;
        let last = self.layers.len() - 1;
        for (index, layer) in self.layers.iter_mut().enumerate() {
            // The last layer's output is only needed where logits are.
            hidden = layer.forward(&hidden, &pass, if index == last { wanted.max(1) } else { tokens.len() })?;
        }
        self.cached.extend_from_slice(tokens);
        if wanted == 0 {
            return Ok(Vec::new());
        }
        rms_norm(&hidden, &self.norm, self.config.rms_norm_eps)?.apply_op1_no_bwd(&self.head)?.to_vec2()
    }
}

impl Layer {
    /// Caches all rows of `input`, and gives the output for its last `kept`.
    fn forward(&mut self, input: &Tensor, pass: &Pass<'_>, kept: usize) -> Result<Tensor> {
        let (rows, eps) = (input.dim(0)?, pass.config.rms_norm_eps);
        let attended = self.attend(&rms_norm(input, &self.attention_norm, eps)?, pass, kept)?;
        let hidden = (input.narrow(0, rows - kept, kept)? + attended.apply_op1_no_bwd(&self.attention_out)?)?;
        let gate_up = rms_norm(&hidden, &self.mlp_norm, eps)?.apply_op1_no_bwd(&self.gate_up)?;
        hidden + candle_nn::ops::swiglu(&gate_up)?.apply_op1_no_bwd(&self.down)?
    }

    fn attend(&mut self, input: &Tensor, pass: &Pass<'_>, kept: usize) -> Result<Tensor> {
        let (heads, kv_heads, size) =
            (pass.config.num_attention_heads, pass.config.kv_heads(), pass.config.head_size());
        let rows = input.dim(0)?;
        let end = pass.start + rows;
        let all = input
            .apply_op1_no_bwd(&self.query_key_value)?
            .reshape((rows, heads + 2 * kv_heads, size))?
            .transpose(0, 1)?;
        let rotated =
            rope(&all.narrow(0, 0, heads + kv_heads)?.contiguous()?.unsqueeze(0)?, &pass.cos, &pass.sin)?.squeeze(0)?;
        store(&mut self.keys, &rotated.narrow(0, heads, kv_heads)?, pass.start)?;
        store(&mut self.values, &all.narrow(0, heads + kv_heads, kv_heads)?.contiguous()?, pass.start)?;

        // The queries that share a key head become rows of one product.
        let queries = (rotated.narrow(0, 0, heads)?.narrow(1, rows - kept, kept)? * (size as f64).powf(-0.5))?
            .reshape((kv_heads, (), size))?;
        let mut scores = queries.matmul(&self.keys.narrow(1, 0, end)?.t()?)?.reshape((heads, kept, end))?;
        if kept > 1 {
            let hides = |at: usize| if at % end > end - kept + at / end { f32::NEG_INFINITY } else { 0.0 };
            scores = scores
                .broadcast_add(&Tensor::from_iter((0..kept * end).map(hides), &Device::Cpu)?.reshape((kept, end))?)?;
        }
        let mixed = softmax_last_dim(&scores)?.reshape((kv_heads, (), end))?.matmul(&self.values.narrow(1, 0, end)?)?;
        mixed.reshape((heads, kept, size))?.transpose(0, 1)?.reshape((kept, heads * size))
    }
}

fn store(cache: &mut Tensor, new: &Tensor, start: usize) -> Result<()> {
    let (needed, capacity) = (start + new.dim(1)?, cache.dim(1)?);
    if needed > capacity {
        *cache = cache.pad_with_zeros(1, 0, needed.next_multiple_of(CACHE_STEP) - capacity)?.contiguous()?;
    }
    cache.slice_set(new, 1, start)
}
