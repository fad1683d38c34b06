//! A model's files: finding them, checking them, and reading their tensors.

mod gguf;
mod hub;
mod origin;
mod quantised;
mod safetensors;
mod tensor;

use std::path::{Path, PathBuf};

use candle_core::quantized::GgmlDType;
pub(crate) use gguf::Gguf;
use origin::Paths;
use serde::de::DeserializeOwned;
pub(crate) use tensor::{RawTensor, Tensors};

use crate::Fallible;
use crate::config::Config;

pub(crate) enum Files {
    Gguf(Gguf),
    /// The folder has the tokenizer and its settings.
    Safetensors {
        folder: PathBuf,
        weights: Vec<PathBuf>,
        quantisation: GgmlDType,
    },
}

impl Files {
    /// Finds or downloads a model, and reads its settings but not its weights.
    pub async fn find(model: &Path) -> Fallible<(Self, Config)> {
        Ok(match origin::find(model).await? {
            Paths::Gguf(parts) => {
                let file = Gguf::open(&parts)?;
                let config = file.config()?;
                (Self::Gguf(file), config)
            }
            Paths::Safetensors { folder, weights, quantisation, config } => {
                (Self::Safetensors { folder, weights, quantisation }, config)
            }
        })
    }

    pub fn into_tensors(self, config: &Config) -> Fallible<Box<dyn Tensors>> {
        match self {
            Self::Gguf(file) => Ok(Box::new(file)),
            Self::Safetensors { weights, quantisation, .. } => quantised::tensors(&weights, config, quantisation),
        }
    }
}

pub(crate) fn read_json<T: DeserializeOwned>(path: &Path) -> Fallible<T> {
    serde_json::from_slice(&std::fs::read(path)?).map_err(|error| format!("{}: {error}", path.display()).into())
}

/// Hugging Face's libraries use this folder on every system.
fn user_cache() -> Fallible<PathBuf> {
    let set = std::env::var_os("XDG_CACHE_HOME").filter(|path| !path.is_empty()).map(PathBuf::from);
    Ok(set
        .or_else(|| Some(std::env::home_dir()?.join(".cache")))
        .ok_or("there is no home folder: set XDG_CACHE_HOME")?)
}
