//! The families of models that the one forward pass can run, and how they differ.

use serde_json::{Value, json};

use crate::Fallible;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Family {
    /// What `config.json` or a GGUF file calls it.
    names: &'static [&'static str],
    pub has_attention_biases: bool,
    /// Whether each head's query and key are normalised.
    pub has_head_norms: bool,
    /// Whether what attention and the MLP add is normalised, and not only what they read.
    pub has_output_norms: bool,
    /// Whether embeddings are multiplied by the square root of their width.
    pub scales_embeddings: bool,
    /// What is added to a norm's weights as safetensors store them. A GGUF file has it added already.
    pub norm_offset: f32,
    pub activation: Activation,
    /// Whether `sliding_window` applies when no list says to which layers.
    pub has_window: bool,
    /// Whether conversion to GGUF moves the two halves of each rotary pair side by side.
    pub gguf_interleaves: bool,
    /// The settings that a file may leave out, as the transformers library fills them in.
    pub defaults: fn() -> Value,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Activation {
    Silu,
    /// In its approximation by tanh.
    Gelu,
}

const LLAMA: Family = Family {
    names: &["llama"],
    has_attention_biases: false,
    has_head_norms: false,
    has_output_norms: false,
    scales_embeddings: false,
    norm_offset: 0.0,
    activation: Activation::Silu,
    has_window: false,
    gguf_interleaves: true,
    defaults: || json!({}),
};

const FAMILIES: [Family; 6] = [
    LLAMA,
    Family { names: &["mistral"], has_window: true, ..LLAMA },
    Family {
        names: &["smollm3"],
        defaults: || json!({"no_rope_layer_interval": 4, "rope_theta": 2e6, "tie_word_embeddings": true}),
        ..LLAMA
    },
    Family { names: &["qwen2"], has_attention_biases: true, gguf_interleaves: false, ..LLAMA },
    Family { names: &["qwen3"], has_head_norms: true, gguf_interleaves: false, ..LLAMA },
    Family {
        names: &["gemma3", "gemma3_text"],
        has_head_norms: true,
        has_output_norms: true,
        scales_embeddings: true,
        norm_offset: 1.0,
        activation: Activation::Gelu,
        has_window: true,
        gguf_interleaves: false,
        defaults: || {
            json!({
                "vocab_size": 262_208, "num_attention_heads": 8, "num_key_value_heads": 4, "head_dim": 256,
                "max_position_embeddings": 131_072, "rms_norm_eps": 1e-6, "rope_theta": 1e6,
                "rope_local_base_freq": 1e4, "query_pre_attn_scalar": 256, "sliding_window_pattern": 6,
                "tie_word_embeddings": true,
            })
        },
        ..LLAMA
    },
];

impl Family {
    pub fn named(name: &str) -> Fallible<Self> {
        let family = FAMILIES.into_iter().find(|family| family.names.contains(&name));
        family.ok_or_else(|| unsupported(format_args!("its architecture {name:?}")))
    }
}

/// An error that says what is supported, and how else to run the model.
pub(crate) fn unsupported(what: impl std::fmt::Display) -> Box<dyn std::error::Error + Send + Sync> {
    format!(
        "{what} is not supported. The embedded model runs Llama, Mistral, SmolLM3, Qwen2, Qwen3 and Gemma 3, from \
         safetensors or from GGUF files in the plain and K quantisations, such as Q4_0, Q4_K_M, Q5_K_M, Q6_K and \
         Q8_0. For any other, start `llama-server -m MODEL.gguf` and use `saidex::connect(\"llamacpp/default\")`"
    )
    .into()
}
