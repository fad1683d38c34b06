//! A model's sizes and settings. They are read as `config.json` spells them, to which a GGUF file's are translated.

mod family;
mod rotary;
mod tensors;

pub(crate) use family::{Activation, Family, unsupported};
use rotary::Rotary;
use serde::Deserialize;
use serde_json::{Value, json};
pub(crate) use tensors::{EMBEDDINGS, HEAD, TensorSpec};

use crate::Fallible;

/// No real model comes near these. They keep a damaged file from asking for all memory.
const MAX_LAYERS: usize = 1 << 10;
const MAX_HEAD_SIZE: usize = 1 << 12;
const MAX_SIZE: usize = 1 << 24;

#[derive(Debug)]
pub(crate) struct Config {
    pub family: Family,
    pub width: usize,
    pub mlp_width: usize,
    pub heads: usize,
    pub kv_heads: usize,
    pub head_size: usize,
    pub vocabulary_size: usize,
    pub context_tokens: usize,
    pub norm_epsilon: f32,
    pub attention_scale: f32,
    /// Logits are squeezed into this range.
    pub logit_cap: Option<f32>,
    /// Whether the embeddings serve as the output's matrix too.
    pub is_tied: bool,
    /// Whether the two numbers of a rotary pair stand side by side, and not half a head apart.
    pub is_interleaved: bool,
    pub layers: Vec<LayerConfig>,
}

#[derive(Debug)]
pub(crate) struct LayerConfig {
    /// How many tokens each one sees, itself included. None for all before it.
    pub window: Option<usize>,
    /// How fast each rotary pair turns. Empty if the layer does not rotate.
    pub frequencies: Vec<f32>,
}

#[derive(Deserialize)]
struct Settings {
    hidden_size: usize,
    intermediate_size: usize,
    num_hidden_layers: usize,
    num_attention_heads: usize,
    num_key_value_heads: Option<usize>,
    head_dim: Option<usize>,
    vocab_size: usize,
    max_position_embeddings: usize,
    rms_norm_eps: f32,
    query_pre_attn_scalar: Option<f32>,
    final_logit_softcapping: Option<f32>,
    #[serde(default)]
    tie_word_embeddings: bool,
    rope_theta: Option<f32>,
    rope_local_base_freq: Option<f32>,
    #[serde(default)]
    rope_scaling: Value,
    #[serde(default)]
    rope_parameters: Value,
    /// Despite its name, it has 1 for each layer that rotates.
    no_rope_layers: Option<Vec<u8>>,
    no_rope_layer_interval: Option<usize>,
    sliding_window: Option<usize>,
    sliding_window_pattern: Option<usize>,
    layer_types: Option<Vec<String>>,
}

impl Config {
    /// Refuses whatever the forward pass would silently get wrong.
    pub fn of(json: &Value) -> Fallible<Self> {
        let family = Family::named(json["model_type"].as_str().unwrap_or_default())?;
        // A model that also sees images keeps its language model's settings apart.
        let own = [json, &json["text_config"]].into_iter().filter_map(Value::as_object).flatten();
        let mut json = (family.defaults)();
        own.filter(|(_, value)| !value.is_null()).for_each(|(key, value)| json[key] = value.clone());
        refuse_unusual(&json, family)?;

        let settings = Settings::deserialize(&json).map_err(|error| format!("its settings are damaged: {error}"))?;
        let Settings { hidden_size: width, intermediate_size: mlp_width, num_attention_heads: heads, .. } = settings;
        let kv_heads = settings.num_key_value_heads.unwrap_or(heads);
        let head_size = settings.head_dim.or(width.checked_div(heads)).unwrap_or(0);
        let sizes = [width, mlp_width, heads, kv_heads, settings.vocab_size];
        let is_sound = sizes.iter().all(|size| (1..MAX_SIZE).contains(size))
            && (1..MAX_LAYERS).contains(&settings.num_hidden_layers)
            && (1..MAX_HEAD_SIZE).contains(&head_size)
            && head_size.is_multiple_of(2)
            && heads.is_multiple_of(kv_heads);
        if !is_sound {
            return Err("its sizes, heads or layers do not add up".into());
        }
        let layers = (0..settings.num_hidden_layers).map(|layer| settings.layer(layer, family, head_size));
        Ok(Self {
            family,
            width,
            mlp_width,
            heads,
            kv_heads,
            head_size,
            vocabulary_size: settings.vocab_size,
            context_tokens: settings.max_position_embeddings,
            norm_epsilon: settings.rms_norm_eps,
            attention_scale: settings.query_pre_attn_scalar.unwrap_or(head_size as f32).powf(-0.5),
            logit_cap: settings.final_logit_softcapping.filter(|&cap| cap > 0.0),
            is_tied: settings.tie_word_embeddings,
            is_interleaved: false,
            layers: layers.collect::<Fallible<_>>()?,
        })
    }
}

fn refuse_unusual(json: &Value, family: Family) -> Fallible<()> {
    let activation = match family.activation {
        Activation::Silu => ("hidden_act", json!("silu")),
        Activation::Gelu => ("hidden_activation", json!("gelu_pytorch_tanh")),
    };
    let usual = [
        activation,
        ("attention_bias", json!(family.has_attention_biases)),
        ("mlp_bias", json!(false)),
        ("use_sliding_window", json!(false)),
        ("use_bidirectional_attention", json!(false)),
        ("partial_rotary_factor", json!(1.0)),
        ("attn_logit_softcapping", Value::Null),
        ("quantization_config", Value::Null),
    ];
    let unusual = usual.iter().find(|(key, usual)| json.get(key).is_some_and(|value| value != usual));
    unusual.map_or(Ok(()), |(key, _)| Err(unsupported(format_args!("its setting `{key}`"))))
}

impl Settings {
    fn layer(&self, layer: usize, family: Family, head_size: usize) -> Fallible<LayerConfig> {
        let is_every = |interval: Option<usize>| interval.is_some_and(|interval| (layer + 1).is_multiple_of(interval));
        let is_sliding = match self.layer_types.as_ref().and_then(|types| types.get(layer)) {
            Some(kind) => kind == "sliding_attention",
            None => family.has_window && !is_every(self.sliding_window_pattern),
        };
        let window = self.sliding_window.filter(|&window| is_sliding && window > 0);
        let rotates = match self.no_rope_layers.as_ref().and_then(|layers| layers.get(layer)) {
            Some(&rotates) => rotates == 1,
            None => !is_every(self.no_rope_layer_interval),
        };
        // Gemma's sliding layers have a base of their own, and are never scaled.
        let own = &self.rope_parameters[if is_sliding { "sliding_attention" } else { "full_attention" }];
        let (parameters, theta) = match self.rope_local_base_freq.filter(|_| window.is_some()) {
            Some(theta) => (&[own][..], theta),
            None => (&[own, &self.rope_scaling, &self.rope_parameters][..], self.rope_theta.unwrap_or(10_000.0)),
        };
        let rotary = parameters.iter().find(|json| !json.is_null()).copied().map(Rotary::deserialize).transpose()?;
        let frequencies = if rotates { rotary.unwrap_or_default().frequencies(theta, head_size)? } else { Vec::new() };
        Ok(LayerConfig { window, frequencies })
    }
}
