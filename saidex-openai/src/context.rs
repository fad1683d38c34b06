//! Asking a server how large its model's context is.

use saidex_core::Error;
use saidex_http::lenient::count;
use saidex_http::{Endpoint, Wire};
use serde_json::Value;

/// Where a kind of server tells.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Told {
    Nowhere,
    ModelList,
    /// llama.cpp gives the size of one slot.
    Properties,
    /// Ollama gives the real limit only while the model is loaded.
    LoadedModels,
    ModelInfo,
}

/// What the services call it in their lists of models.
const SIZE_KEYS: &[&str] = &["context_length", "context_window", "max_model_len", "max_context_length"];

pub(crate) async fn tokens(
    told: Told,
    model: &str,
    endpoint: &Endpoint,
    wire: &dyn Wire,
) -> Result<Option<u64>, Error> {
    let get = |path| endpoint.get_if_there(wire, path);
    let entry = |list: &Value, key: &str| {
        let is_ours = |name: &str| name == model || name.strip_suffix(":latest") == Some(model);
        list.as_array()?.iter().find(|entry| entry[key].as_str().is_some_and(is_ours)).cloned()
    };
    let size = |entry: Value| SIZE_KEYS.iter().find_map(|key| count(&entry[key]));
    Ok(match told {
        Told::Nowhere => None,
        Told::ModelList => match entry(&get("models").await?["data"], "id").and_then(size) {
            // A server that was not named may be llama.cpp.
            None => count(&get("../props").await?["default_generation_settings"]["n_ctx"]),
            size => size,
        },
        Told::Properties => count(&get("../props").await?["default_generation_settings"]["n_ctx"]),
        Told::LoadedModels => entry(&get("../api/ps").await?["models"], "name").and_then(size),
        Told::ModelInfo => entry(&get("model/info").await?["data"], "model_name")
            .and_then(|entry| count(&entry["model_info"]["max_input_tokens"])),
    })
}
