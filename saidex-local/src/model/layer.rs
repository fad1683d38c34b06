//! One layer's weights, and what it does before and after attention.

use super::matrix::Matrix;
use super::{Layout, Row, Step, math};
use crate::Fallible;
use crate::config::Config;
use crate::files::Tensors;

pub(super) struct Layer {
    pub index: usize,
    attention_norm: Vec<f32>,
    query_key_value: Matrix,
    /// Those of the queries, the keys and the values.
    biases: Option<Vec<f32>>,
    /// Those of each query and of each key.
    head_norms: Option<[Vec<f32>; 2]>,
    attention_out: Matrix,
    mlp_norm: Vec<f32>,
    gate_up: Matrix,
    down: Matrix,
    /// Those of what attention and the MLP add.
    output_norms: Option<[Vec<f32>; 2]>,
}

impl Layer {
    pub fn load(tensors: &dyn Tensors, index: usize, config: &Config, buffer: &mut Vec<u8>) -> Fallible<Self> {
        let vector = |name: &str| tensors.read(&format!("blk.{index}.{name}"))?.values();
        let mut matrix = |names: &[&str]| {
            Matrix::load(
                tensors,
                &Vec::from_iter(names.iter().map(|name| format!("blk.{index}.{name}.weight"))),
                buffer,
            )
        };
        let biases = || Fallible::Ok([vector("attn_q.bias")?, vector("attn_k.bias")?, vector("attn_v.bias")?].concat());
        let norms = |names: [&str; 2]| Fallible::Ok([vector(names[0])?, vector(names[1])?]);
        let family = config.family;
        Ok(Self {
            index,
            attention_norm: vector("attn_norm.weight")?,
            query_key_value: matrix(&["attn_q", "attn_k", "attn_v"])?,
            biases: family.has_attention_biases.then(biases).transpose()?,
            head_norms: family
                .has_head_norms
                .then(|| norms(["attn_q_norm.weight", "attn_k_norm.weight"]))
                .transpose()?,
            attention_out: matrix(&["attn_output"])?,
            mlp_norm: vector("ffn_norm.weight")?,
            gate_up: matrix(&["ffn_gate", "ffn_up"])?,
            down: matrix(&["ffn_down"])?,
            output_norms: (family.has_output_norms)
                .then(|| norms(["post_attention_norm.weight", "post_ffw_norm.weight"]))
                .transpose()?,
        })
    }

    /// Puts each row's keys and values in its cache, and gives its queries.
    pub fn read(&self, hidden: &[f32], rows: &[Row], steps: &mut [Step<'_>], config: &Config) -> Fallible<Vec<f32>> {
        let (query_width, key_width) = (config.heads * config.head_size, config.kv_heads * config.head_size);
        let mut all = self.query_key_value.times(&normalised(hidden, &self.attention_norm, config))?;
        let mut all_queries = Vec::with_capacity(rows.len() * query_width);
        for (numbers, row) in all.chunks_exact_mut(query_width + 2 * key_width).zip(rows) {
            if let Some(biases) = &self.biases {
                math::add(numbers, biases);
            }
            let (queries, rest) = numbers.split_at_mut(query_width);
            let (keys, values) = rest.split_at_mut(key_width);
            if let Some([query_norm, key_norm]) = &self.head_norms {
                math::rms_norm(queries, query_norm, config.norm_epsilon);
                math::rms_norm(keys, key_norm, config.norm_epsilon);
            }
            let frequencies = config.layers[self.index].frequencies.iter();
            let angles = Vec::from_iter(frequencies.map(|frequency| (frequency * row.position as f32).sin_cos()));
            for head in queries.chunks_exact_mut(config.head_size).chain(keys.chunks_exact_mut(config.head_size)) {
                math::rotate(head, &angles, config.is_interleaved);
            }
            steps[row.step].cache.store(Layout::of(config), self.index, row.position, keys, values);
            all_queries.extend_from_slice(queries);
        }
        Ok(all_queries)
    }

    /// Adds to each row what attention has found, and then what the MLP makes of that.
    pub fn update(&self, hidden: &mut [f32], attended: &[f32], config: &Config) -> Fallible<()> {
        let add = |hidden: &mut [f32], mut output: Vec<f32>, norm: usize| {
            if let Some(norms) = &self.output_norms {
                math::rms_norm(&mut output, &norms[norm], config.norm_epsilon);
            }
            math::add(hidden, &output);
        };
        add(hidden, self.attention_out.times(attended)?, 0);
        let gate_up = self.gate_up.times(&normalised(hidden, &self.mlp_norm, config))?;
        add(hidden, self.down.times(&math::gated(&gate_up, config.mlp_width, config.family.activation))?, 1);
        Ok(())
    }
}

fn normalised(hidden: &[f32], weights: &[f32], config: &Config) -> Vec<f32> {
    let mut rows = hidden.to_vec();
    math::rms_norm(&mut rows, weights, config.norm_epsilon);
    rows
}
