//! Finding a model's files, in a folder or through the Hugging Face cache.

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};

use hf_hub::{HFClient, HFRepository, RepoTypeModel};
use serde::Deserialize;
use serde::de::DeserializeOwned;

use crate::Fallible;
use crate::config::Config;
use crate::progress::Bar;

const SINGLE: &str = "model.safetensors";
const INDEX: &str = "model.safetensors.index.json";

pub(crate) struct Files {
    pub config: Config,
    pub tokenizer: PathBuf,
    pub tokenizer_config: PathBuf,
    /// Newer models keep it apart from the tokenizer's configuration.
    pub chat_template: Option<PathBuf>,
    pub weights: Vec<PathBuf>,
}

enum Origin {
    Folder(PathBuf),
    Hub(HFRepository<RepoTypeModel>),
}

#[derive(Deserialize)]
struct Index {
    weight_map: HashMap<String, String>,
}

impl Files {
    pub async fn find(model: &Path) -> Fallible<Self> {
        let origin = Origin::of(model)?;
        // Read first, so that a model which cannot run is not downloaded.
        let config = Config::checked(read_json(&origin.get("config.json").await?)?)?;
        let tokenizer_config = origin.get("tokenizer_config.json").await?;
        let has_template = inline_template(&read_json(&tokenizer_config)?).is_some();
        let chat_template = if has_template {
            None
        } else {
            Some(
                origin
                    .get("chat_template.jinja")
                    .await
                    .map_err(|_| "it has no chat template: use an instruction-tuned model")?,
            )
        };
        let (tokenizer, weights) = (origin.get("tokenizer.json").await?, origin.weights().await?);
        Ok(Self { config, tokenizer, tokenizer_config, chat_template, weights })
    }
}

impl Origin {
    fn of(model: &Path) -> Fallible<Self> {
        if model.is_dir() {
            return Ok(Self::Folder(model.into()));
        }
        let is_part = |part: &str| part.starts_with(char::is_alphanumeric) && !part.contains(['/', '\\', ' ']);
        let id =
            model.to_str().and_then(|id| id.split_once('/')).filter(|(owner, name)| is_part(owner) && is_part(name));
        let (owner, name) =
            id.ok_or("it is neither a folder nor a Hugging Face id such as HuggingFaceTB/SmolLM2-1.7B-Instruct")?;
        Ok(Self::Hub(HFClient::new()?.model(owner, name)))
    }

    async fn at_hand(&self, name: &str) -> Option<PathBuf> {
        match self {
            Self::Folder(folder) => Some(folder.join(name)).filter(|path| path.is_file()),
            Self::Hub(repository) => repository.download_file().filename(name).local_files_only(true).send().await.ok(),
        }
    }

    async fn get(&self, name: &str) -> Fallible<PathBuf> {
        match (self.at_hand(name).await, self) {
            (Some(path), _) => Ok(path),
            (None, Self::Folder(_)) => Err(format!("the folder has no {name}").into()),
            (None, Self::Hub(repository)) => {
                let download = repository.download_file().filename(name).progress(Bar::new(name)).send();
                Ok(download.await.map_err(|error| format!("{name} did not download: {error}"))?)
            }
        }
    }

    async fn weights(&self) -> Fallible<Vec<PathBuf>> {
        let index = match self.at_hand(INDEX).await {
            Some(index) => index,
            None => match self.get(SINGLE).await {
                Ok(single) => return Ok(vec![single]),
                Err(error) => self.get(INDEX).await.map_err(|_| error)?,
            },
        };
        let mut shards = Vec::new();
        for name in read_json::<Index>(&index)?.weight_map.into_values().collect::<BTreeSet<_>>() {
            let name = Path::new(&name).file_name().and_then(|name| name.to_str()).ok_or("a shard has no name")?;
            shards.push(self.get(name).await?);
        }
        Ok(shards)
    }
}

pub(crate) fn read_json<T: DeserializeOwned>(path: &Path) -> Fallible<T> {
    serde_json::from_slice(&std::fs::read(path)?).map_err(|error| format!("{}: {error}", path.display()).into())
}

/// The chat template in a tokenizer's settings, which may list several by name.
pub(crate) fn inline_template(settings: &serde_json::Value) -> Option<&str> {
    let templates = &settings["chat_template"];
    templates
        .as_str()
        .or_else(|| templates.as_array()?.iter().find(|entry| entry["name"] == "default")?["template"].as_str())
}
