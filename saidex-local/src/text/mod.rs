//! A model's tokenizer and chat template, from either kind of file.

mod chat;
mod gguf;
mod vocabulary;

use std::path::Path;

pub(crate) use chat::Chat;
use serde_json::Value;
use tokenizers::Tokenizer;
pub(crate) use vocabulary::Vocabulary;

use crate::Fallible;
use crate::config::Config;
use crate::files::{Files, read_json};

/// What a model's files say about its text.
struct Description {
    tokenizer: Tokenizer,
    /// The tokens that mark the parts of a conversation, and so are no text.
    controls: Vec<u32>,
    /// The tokens that end a reply.
    ends: Vec<u32>,
    template: String,
    bos_token: String,
    eos_token: String,
    /// Whether a prompt starts with `bos_token` even if the template does not put it there.
    adds_bos: bool,
}

pub(crate) fn load(files: &Files, config: &Config) -> Fallible<Chat> {
    let description = match files {
        Files::Gguf(file) => gguf::description(file)?,
        Files::Safetensors { folder, .. } => description(folder)?,
    };
    Chat::new(description, config.vocabulary_size)
}

fn description(folder: &Path) -> Fallible<Description> {
    let (settings, config): (Value, Value) =
        (read_json(&folder.join("tokenizer_config.json"))?, read_json(&folder.join("config.json"))?);
    let template = std::fs::read_to_string(folder.join("chat_template.jinja"))
        .or_else(|_| inline_template(&settings).map(String::from).ok_or("it has no chat template"))?;
    let token = |name: &str| settings[name].get("content").unwrap_or(&settings[name]).as_str().unwrap_or_default();

    let mut tokenizer =
        Tokenizer::from_file(folder.join("tokenizer.json")).map_err(|error| format!("tokenizer.json: {error}"))?;
    tokenizer.with_padding(None).with_truncation(None)?.set_encode_special_tokens(true);
    let added = tokenizer.get_added_tokens_decoder().into_iter();
    let controls = added.filter(|(_, token)| token.special || is_tag(&token.content)).map(|(id, _)| id).collect();
    let ends = config["eos_token_id"].as_array().map_or(std::slice::from_ref(&config["eos_token_id"]), |ends| ends);
    let ends = ends.iter().filter_map(|id| id.as_u64()?.try_into().ok()).collect();
    let (bos_token, eos_token) = (token("bos_token").into(), token("eos_token").into());
    Ok(Description { tokenizer, controls, ends, template, bos_token, eos_token, adds_bos: false })
}

/// The chat template in a tokenizer's settings, which may list several by name.
fn inline_template(settings: &Value) -> Option<&str> {
    let templates = &settings["chat_template"];
    templates
        .as_str()
        .or_else(|| templates.as_array()?.iter().find(|entry| entry["name"] == "default")?["template"].as_str())
}

/// Models obey an added token such as `<think>` although their files do not call it special.
fn is_tag(added_token: &str) -> bool {
    added_token.starts_with('<') && added_token.ends_with('>')
}
