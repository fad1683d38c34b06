//! A model in GGUF files.

use std::collections::HashMap;
use std::fs::File;
use std::io::{BufReader, Read};
use std::path::{Path, PathBuf};

use candle_core::quantized::GgmlDType;
use candle_core::quantized::gguf_file::{Content, Value};
use serde_json::json;

use super::tensor::{Location, Tensors, located};
use crate::Fallible;
use crate::config::{Config, EMBEDDINGS, Family, HEAD, unsupported};

/// What Llama 3 divides each rotary frequency by.
const ROTARY_DIVISORS: &str = "rope_freqs.weight";

/// The settings as GGUF names them, after the architecture, and as `config.json` does.
const SETTINGS: [(&str, &str); 13] = [
    ("embedding_length", "hidden_size"),
    ("feed_forward_length", "intermediate_size"),
    ("block_count", "num_hidden_layers"),
    ("context_length", "max_position_embeddings"),
    ("attention.head_count", "num_attention_heads"),
    ("attention.head_count_kv", "num_key_value_heads"),
    ("attention.key_length", "head_dim"),
    ("attention.layer_norm_rms_epsilon", "rms_norm_eps"),
    ("attention.sliding_window", "sliding_window"),
    ("attention.sliding_window_pattern", "sliding_window_pattern"),
    ("rope.freq_base", "rope_theta"),
    ("rope.freq_base_swa", "rope_local_base_freq"),
    ("final_logit_softcapping", "final_logit_softcapping"),
];

/// The format has no place for Gemma's attention scale. Only the size with this many layers has an unusual one.
const GEMMA_27B_LAYERS: usize = 62;

pub(crate) struct Gguf {
    metadata: HashMap<String, Value>,
    tensors: HashMap<String, Location>,
}

impl Gguf {
    /// Reads the headers of a file, or of the parts of a split one.
    pub(super) fn open(paths: &[PathBuf]) -> Fallible<Self> {
        let (mut metadata, mut tensors) = (HashMap::new(), HashMap::new());
        for path in paths {
            let (content, file_bytes) = (header(path)?, path.metadata()?.len());
            for (name, tensor) in content.tensor_infos {
                let start = content.tensor_data_offset.saturating_add(tensor.offset);
                tensors.insert(name, Location::new(path, file_bytes, start, tensor.ggml_dtype, tensor.shape.dims())?);
            }
            metadata.extend(content.metadata);
        }
        Ok(Self { metadata, tensors })
    }

    pub fn text(&self, key: &str) -> Option<&str> {
        Some(self.metadata.get(key)?.to_string().ok()?)
    }

    pub fn flag(&self, key: &str) -> Option<bool> {
        self.metadata.get(key)?.to_bool().ok()
    }

    pub fn count(&self, key: &str) -> Option<usize> {
        as_json(self.metadata.get(key)?).as_u64()?.try_into().ok()
    }

    pub fn list<'a, T>(&'a self, key: &str, item: impl Fn(&'a Value) -> candle_core::Result<T>) -> Fallible<Vec<T>> {
        let list = self.metadata.get(key).ok_or_else(|| format!("it has no {key}"))?.to_vec().ok();
        Ok(list
            .and_then(|list| list.iter().map(|value| item(value).ok()).collect())
            .ok_or_else(|| format!("its {key} is damaged"))?)
    }

    /// The model's settings, once its tensors are seen to be just those that they call for.
    pub(super) fn config(&self) -> Fallible<Config> {
        let architecture = self.text("general.architecture").unwrap_or_default();
        let family = Family::named(architecture)?;
        let setting = |key: &str| self.metadata.get(&format!("{architecture}.{key}")).map(as_json);
        let mut json = json!({
            "model_type": architecture,
            "vocab_size": self.tensors.get(EMBEDDINGS).and_then(|embeddings| embeddings.shape.first()),
            "tie_word_embeddings": !self.tensors.contains_key(HEAD),
        });
        SETTINGS.iter().for_each(|(key, json_key)| json[json_key] = setting(key).unwrap_or_default());
        if let Some(factor) = setting("rope.scaling.factor").or(setting("rope.scale_linear")).filter(|f| *f != 0.0) {
            let kind = setting("rope.scaling.type").unwrap_or("linear".into());
            json["rope_scaling"] = json!({"rope_type": kind, "factor": factor});
        }
        let mut config = Config::of(&json)?;
        if setting("rope.dimension_count").is_some_and(|count| count != config.head_size) {
            return Err(unsupported("rotating only a part of each head"));
        }
        let is_gemma_27b = family.scales_embeddings && config.layers.len() == GEMMA_27B_LAYERS;
        config.attention_scale =
            (if is_gemma_27b { config.width / config.heads } else { config.head_size } as f32).powf(-0.5);
        config.is_interleaved = family.gguf_interleaves;
        self.check_tensors(&config)?;
        if self.tensors.contains_key(ROTARY_DIVISORS) {
            let divisors = self.read(ROTARY_DIVISORS)?.values()?;
            let frequencies = config.layers.iter_mut().flat_map(|layer| layer.frequencies.iter_mut().zip(&divisors));
            frequencies.for_each(|(frequency, divisor)| *frequency /= divisor);
        }
        Ok(config)
    }

    /// A tensor that the forward pass does not know, such as an expert's or a bias, would be silently left out.
    pub(super) fn check_tensors(&self, config: &Config) -> Fallible<()> {
        let specs = config.tensors();
        let is_known = |name: &str| name == ROTARY_DIVISORS || specs.iter().any(|spec| spec.name == name);
        if let Some(name) = self.tensors.keys().filter(|name| !is_known(name)).min() {
            return Err(unsupported(format_args!("its tensor {name}")));
        }
        specs.iter().try_for_each(|spec| Location::checked(self.tensors.get(&spec.name), spec, &spec.name).map(drop))
    }
}

impl Tensors for Gguf {
    fn form(&self, name: &str) -> Fallible<(GgmlDType, &[usize])> {
        located(&self.tensors, name).map(|tensor| (tensor.dtype, &tensor.shape[..]))
    }

    fn append(&self, name: &str, bytes: &mut Vec<u8>) -> Fallible<()> {
        located(&self.tensors, name)?.append(bytes)
    }
}

fn header(path: &Path) -> Fallible<Content> {
    let open = || File::open(path).map_err(|error| format!("{}: {error}", path.display()));
    let mut magic = Vec::new();
    open()?.take(4).read_to_end(&mut magic)?;
    if magic != b"GGUF" {
        return Err("it is not a GGUF file. For safetensors, name their folder".into());
    }
    Content::read(&mut BufReader::new(open()?)).map_err(|error| {
        let message = error.to_string();
        match message.lines().next().unwrap_or_default() {
            cause if cause.starts_with("unknown dtype") => unsupported("its quantisation"),
            cause => format!("{} is cut short or damaged: {cause}", path.display()).into(),
        }
    })
}

fn as_json(value: &Value) -> serde_json::Value {
    match value {
        Value::String(text) => json!(text),
        Value::F32(number) => json!(number),
        Value::I32(number) => json!(number),
        // What is no count, such as a list, stays wrong for whatever expects one.
        _ => value.to_u64().map_or(json!([]), Into::into),
    }
}

/// The names of all parts of a model, given one's name, such as `m-00001-of-00002.gguf`.
pub(super) fn parts(name: &str) -> Vec<String> {
    let split = || {
        let (start, count) = name.strip_suffix(".gguf")?.rsplit_once("-of-")?;
        let (stem, number) = start.rsplit_once('-')?;
        let count: u16 = count.parse().ok().filter(|_| count.len() == 5 && number.len() == 5)?;
        Some((1..=count).map(|part| format!("{stem}-{part:05}-of-{count:05}.gguf")).collect())
    };
    split().unwrap_or_else(|| vec![name.into()])
}
