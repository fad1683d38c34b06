use std::f32::consts::TAU;

use serde::Deserialize;
use serde_json::Value;

use crate::Fallible;

/// What a Llama model's `config.json` says.
#[derive(Clone, Debug, Deserialize)]
pub(crate) struct Config {
    pub hidden_size: usize,
    pub num_hidden_layers: usize,
    pub num_attention_heads: usize,
    num_key_value_heads: Option<usize>,
    head_dim: Option<usize>,
    pub vocab_size: usize,
    pub max_position_embeddings: usize,
    pub rms_norm_eps: f32,
    rope_theta: Option<f32>,
    #[serde(alias = "rope_parameters")]
    rope_scaling: Option<Rope>,
    #[serde(default)]
    pub tie_word_embeddings: bool,
    eos_token_id: Value,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
struct Rope {
    rope_type: String,
    rope_theta: Option<f32>,
    factor: f32,
    low_freq_factor: f32,
    high_freq_factor: f32,
    original_max_position_embeddings: f32,
}

impl Config {
    /// Refuses whatever the forward pass would silently get wrong.
    pub fn checked(json: Value) -> Fallible<Self> {
        if json["model_type"] != "llama" {
            return Err(format!("its architecture is {}, and only \"llama\" is supported", json["model_type"]).into());
        }
        let plain = [
            ("hidden_act", Value::from("silu")),
            ("attention_bias", false.into()),
            ("mlp_bias", false.into()),
            ("quantization_config", Value::Null),
        ];
        if let Some((key, _)) = plain.iter().find(|(key, usual)| json.get(key).is_some_and(|value| value != usual)) {
            return Err(format!("its `{key}` is not supported").into());
        }
        let config: Self = serde_json::from_value(json)?;
        if config.rope_scaling.as_ref().is_some_and(|rope| !matches!(&*rope.rope_type, "default" | "llama3")) {
            return Err("its `rope_scaling` is not supported".into());
        }
        let is_whole = config.kv_heads() > 0
            && config.num_attention_heads > 0
            && config.num_attention_heads.is_multiple_of(config.kv_heads());
        if is_whole && config.num_hidden_layers > 0 {
            Ok(config)
        } else {
            Err("its heads or layers do not add up".into())
        }
    }

    pub fn kv_heads(&self) -> usize {
        self.num_key_value_heads.unwrap_or(self.num_attention_heads)
    }

    pub fn head_size(&self) -> usize {
        self.head_dim.unwrap_or(self.hidden_size / self.num_attention_heads)
    }

    pub fn end_tokens(&self) -> Vec<u32> {
        let ids = self.eos_token_id.as_array().map_or(std::slice::from_ref(&self.eos_token_id), |ids| ids);
        ids.iter().filter_map(|id| id.as_u64()?.try_into().ok()).collect()
    }

    /// How fast each rotary pair turns.
    pub fn rotary_frequencies(&self) -> Vec<f32> {
        let theta = self.rope_scaling.as_ref().and_then(|rope| rope.rope_theta).or(self.rope_theta).unwrap_or(10_000.0);
        let plain = (0..self.head_size()).step_by(2).map(|pair| theta.powf(-(pair as f32) / self.head_size() as f32));
        let Some(rope) = self.rope_scaling.as_ref().filter(|rope| rope.rope_type == "llama3") else {
            return plain.collect();
        };
        // Llama 3 slows the pairs that turn less than once over its first context, and blends in between.
        let scaled = |frequency: f32| {
            let turns = rope.original_max_position_embeddings * frequency / TAU;
            let kept =
                ((turns - rope.low_freq_factor) / (rope.high_freq_factor - rope.low_freq_factor)).clamp(0.0, 1.0);
            frequency * (kept + (1.0 - kept) / rope.factor)
        };
        plain.map(scaled).collect()
    }
}
