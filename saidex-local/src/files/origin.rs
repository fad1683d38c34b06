//! From a model's name to the paths of its files.

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};

use candle_core::quantized::GgmlDType;
use serde::Deserialize;
use serde_json::Value;

use super::hub::{Remote, Repository};
use super::{gguf, read_json, safetensors};
use crate::Fallible;
use crate::config::Config;

const SINGLE: &str = "model.safetensors";
const INDEX: &str = "model.safetensors.index.json";

/// Of several GGUF files, the first of these is taken if the name asks for none.
const USUAL_QUANTISATIONS: [&str; 3] = ["Q4_K_M", "Q4_0", "Q8_0"];

pub(super) enum Paths {
    Gguf(Vec<PathBuf>),
    /// The folder has the settings and the tokenizer.
    Safetensors {
        folder: PathBuf,
        weights: Vec<PathBuf>,
        quantisation: GgmlDType,
        config: Config,
    },
}

/// A folder, and the repository that fills it if there is one.
struct Origin {
    folder: PathBuf,
    names: Vec<String>,
    remote: Option<Remote>,
}

#[derive(Deserialize)]
struct Index {
    weight_map: HashMap<String, String>,
}

/// A name is a file, a folder or a repository. The last two may end in `:QUANTISATION`, and the last in `/FILE`.
pub(super) async fn find(model: &Path) -> Fallible<Paths> {
    if model.is_file() {
        let name = model.file_name().unwrap_or_default();
        let parts = name.to_str().map_or(vec![model.into()], |name| {
            gguf::parts(name).iter().map(|part| model.with_file_name(part)).collect()
        });
        return Ok(Paths::Gguf(parts));
    }
    if model.is_dir() {
        return Origin::folder(model).paths(None).await;
    }
    let unknown = "it is neither a file, a folder nor a Hugging Face id such as HuggingFaceTB/SmolLM2-1.7B-Instruct";
    let model = model.to_str().ok_or(unknown)?;
    let (place, choice) = model.rsplit_once(':').map_or((model, None), |(place, choice)| (place, Some(choice)));
    if Path::new(place).is_dir() {
        return Origin::folder(Path::new(place)).paths(choice).await;
    }
    let (repository, choice) = match Vec::from_iter(place.splitn(3, '/'))[..] {
        // A mistyped path such as `models/qwen.gguf` is not sent to the Hub.
        [owner, name] if !name.ends_with(".gguf") => (Repository::new(owner, name), choice),
        [owner, name, file] if file.ends_with(".gguf") => (Repository::new(owner, name), Some(file)),
        _ => (None, None),
    };
    let repository = repository.ok_or(unknown)??;
    if let Some(snapshot) = repository.snapshot()
        && let Ok(paths) = Origin::folder(&snapshot).paths(choice).await
    {
        return Ok(paths);
    }
    let remote = repository.connect().await?;
    Origin { folder: remote.snapshot(), names: remote.names.clone(), remote: Some(remote) }.paths(choice).await
}

impl Origin {
    fn folder(folder: &Path) -> Self {
        let entries = folder.read_dir().into_iter().flatten().flatten();
        let names = entries.filter_map(|entry| entry.file_name().into_string().ok()).collect();
        Self { folder: folder.into(), names, remote: None }
    }

    fn has(&self, name: &str) -> bool {
        self.names.iter().any(|known| known == name)
    }

    async fn get(&self, name: &str) -> Fallible<PathBuf> {
        if let Some(remote) = self.remote.as_ref().filter(|_| self.has(name)) {
            remote.fetch(name).await?;
        }
        Ok(Some(self.folder.join(name)).filter(|path| path.is_file()).ok_or_else(|| format!("it has no {name}"))?)
    }

    async fn get_all(&self, names: impl IntoIterator<Item = String>) -> Fallible<Vec<PathBuf>> {
        let mut paths = Vec::new();
        for name in names {
            paths.push(self.get(&name).await?);
        }
        Ok(paths)
    }

    /// `choice` is a quantisation, or the name of a GGUF file.
    async fn paths(&self, choice: Option<&str>) -> Fallible<Paths> {
        // A projector is the part of a model that sees images.
        let is_model = |name: &&str| name.ends_with(".gguf") && !name.contains("mmproj");
        let files = BTreeSet::from_iter(self.names.iter().map(String::as_str).filter(is_model));
        let has_safetensors = self.has(SINGLE) || self.has(INDEX);
        match choice {
            Some(file) if is_model(&file) => Ok(Paths::Gguf(self.get_all(gguf::parts(file)).await?)),
            _ if files.is_empty() && !self.has("config.json") => Err("it has no GGUF file and no config.json".into()),
            _ if files.is_empty() || (has_safetensors && safetensors::quantisation(choice).is_ok()) => {
                self.safetensors(choice).await
            }
            _ => Ok(Paths::Gguf(self.get_all(gguf::parts(chosen(&files, choice)?)).await?)),
        }
    }

    async fn safetensors(&self, quantisation: Option<&str>) -> Fallible<Paths> {
        // These come first, so that a model which cannot run is not downloaded.
        let config = Config::of(&read_json(&self.get("config.json").await?)?)?;
        let quantisation = safetensors::quantisation(quantisation)?;
        let settings: Value = read_json(&self.get("tokenizer_config.json").await?)?;
        if self.has("chat_template.jinja") || settings["chat_template"].is_null() {
            let template = self.get("chat_template.jinja").await;
            template.map_err(|error| format!("{error}, so it has no chat template: use an instruction-tuned model"))?;
        }
        self.get("tokenizer.json").await?;
        let names = if self.has(INDEX) {
            read_json::<Index>(&self.get(INDEX).await?)?.weight_map.into_values().collect()
        } else {
            BTreeSet::from([SINGLE.into()])
        };
        if let Some(name) = names.iter().find(|name| !self.has(name)) {
            return Err(format!("it has no {name}").into());
        }
        Ok(Paths::Safetensors {
            folder: self.folder.clone(),
            weights: self.get_all(names).await?,
            quantisation,
            config,
        })
    }
}

fn chosen<'a>(files: &BTreeSet<&'a str>, quantisation: Option<&str>) -> Fallible<&'a str> {
    // The parts of a split file count as one.
    let firsts = || files.iter().copied().filter(|file| gguf::parts(file).first().is_some_and(|first| first == file));
    let with = |quantisation: &str| {
        let is_named = |file: &&str| file.split(['-', '.', '/']).any(|word| word.eq_ignore_ascii_case(quantisation));
        Some(Vec::from_iter(firsts().filter(is_named))).filter(|named| !named.is_empty())
    };
    let candidates = match quantisation {
        Some(quantisation) => with(quantisation).unwrap_or_default(),
        None => USUAL_QUANTISATIONS.into_iter().find_map(with).unwrap_or_else(|| firsts().collect()),
    };
    match candidates[..] {
        [only] => Ok(only),
        _ => Err(format!("name one of its files after a `/`: {}", Vec::from_iter(firsts()).join(", ")).into()),
    }
}
