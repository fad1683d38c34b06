//! The tensors that a model must have.

use super::Config;

pub(crate) const EMBEDDINGS: &str = "token_embd.weight";
pub(crate) const HEAD: &str = "output.weight";

pub(crate) struct TensorSpec {
    /// As in a GGUF file. The rest of the crate uses this name.
    pub name: String,
    pub safetensors_name: String,
    pub shape: Vec<usize>,
}

impl Config {
    pub fn tensors(&self) -> Vec<TensorSpec> {
        let spec = |name: &str, safetensors_name: &str, shape: &[usize]| TensorSpec {
            name: name.into(),
            safetensors_name: safetensors_name.into(),
            shape: shape.into(),
        };
        let mut tensors = vec![
            spec(EMBEDDINGS, "model.embed_tokens.weight", &[self.vocabulary_size, self.width]),
            spec("output_norm.weight", "model.norm.weight", &[self.width]),
        ];
        tensors.extend((!self.is_tied).then(|| spec(HEAD, "lm_head.weight", &[self.vocabulary_size, self.width])));
        for layer in 0..self.layers.len() {
            tensors.extend(self.layer_tensors().into_iter().map(|(name, safetensors_name, shape)| {
                spec(&format!("blk.{layer}.{name}"), &format!("model.layers.{layer}.{safetensors_name}"), &shape)
            }));
        }
        tensors
    }

    fn layer_tensors(&self) -> Vec<(&'static str, &'static str, Vec<usize>)> {
        let Self { width, mlp_width, head_size, family, .. } = *self;
        let (queries, keys) = (self.heads * head_size, self.kv_heads * head_size);
        let mut tensors = vec![
            ("attn_norm.weight", "input_layernorm.weight", vec![width]),
            ("attn_q.weight", "self_attn.q_proj.weight", vec![queries, width]),
            ("attn_k.weight", "self_attn.k_proj.weight", vec![keys, width]),
            ("attn_v.weight", "self_attn.v_proj.weight", vec![keys, width]),
            ("attn_output.weight", "self_attn.o_proj.weight", vec![width, queries]),
            ("ffn_gate.weight", "mlp.gate_proj.weight", vec![mlp_width, width]),
            ("ffn_up.weight", "mlp.up_proj.weight", vec![mlp_width, width]),
            ("ffn_down.weight", "mlp.down_proj.weight", vec![width, mlp_width]),
        ];
        if family.has_attention_biases {
            tensors.extend([
                ("attn_q.bias", "self_attn.q_proj.bias", vec![queries]),
                ("attn_k.bias", "self_attn.k_proj.bias", vec![keys]),
                ("attn_v.bias", "self_attn.v_proj.bias", vec![keys]),
            ]);
        }
        if family.has_head_norms {
            tensors.extend([
                ("attn_q_norm.weight", "self_attn.q_norm.weight", vec![head_size]),
                ("attn_k_norm.weight", "self_attn.k_norm.weight", vec![head_size]),
            ]);
        }
        // Without output norms, the norm "after attention" is the one before the MLP.
        if family.has_output_norms {
            tensors.extend([
                ("post_attention_norm.weight", "post_attention_layernorm.weight", vec![width]),
                ("ffn_norm.weight", "pre_feedforward_layernorm.weight", vec![width]),
                ("post_ffw_norm.weight", "post_feedforward_layernorm.weight", vec![width]),
            ]);
        } else {
            tensors.push(("ffn_norm.weight", "post_attention_layernorm.weight", vec![width]));
        }
        tensors
    }
}
