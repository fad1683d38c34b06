//! Downloading from the Hugging Face Hub into its standard cache, which other programs share.
//!
//! The Hub's own crate would add some ninety crates, and minutes to the first build, for these two requests.

use std::fs::{self, File};
use std::io::Write;
use std::path::{Component, Path, PathBuf};
use std::time::Duration;

use indicatif::{ProgressBar, ProgressStyle};
use reqwest::{Client, Response, StatusCode, Url};
use serde::Deserialize;

use super::user_cache;
use crate::Fallible;
use crate::config::Family;

/// A download that gets nothing for this long has failed, unless `HF_HUB_DOWNLOAD_TIMEOUT` gives other seconds.
const STALL_SECONDS: u64 = 60;

/// A download that breaks off is taken up again this many times in one start.
const RESUMPTIONS: usize = 3;

pub(super) struct Repository {
    id: String,
    folder: PathBuf,
}

/// A repository's main branch, as the Hub has it now.
pub(super) struct Remote {
    repository: Repository,
    client: Client,
    commit: String,
    pub names: Vec<String>,
}

#[derive(Deserialize)]
struct Listing {
    sha: String,
    siblings: Vec<Sibling>,
    #[serde(default)]
    gguf: serde_json::Value,
}

#[derive(Deserialize)]
struct Sibling {
    rfilename: String,
}

impl Repository {
    /// None unless these could be the two parts of an id.
    pub fn new(owner: &str, name: &str) -> Option<Fallible<Self>> {
        let is_part = |part: &str| {
            part.starts_with(char::is_alphanumeric)
                && part.chars().all(|c| c.is_ascii_alphanumeric() || "-_.".contains(c))
        };
        (is_part(owner) && is_part(name)).then(|| {
            let cache =
                variable("HF_HUB_CACHE").map_or_else(|| Fallible::Ok(home()?.join("hub")), |path| Ok(path.into()))?;
            Ok(Self { id: format!("{owner}/{name}"), folder: cache.join(format!("models--{owner}--{name}")) })
        })
    }

    /// The folder of the files that have been downloaded, if any have.
    pub fn snapshot(&self) -> Option<PathBuf> {
        Some(self.folder.join("snapshots").join(fs::read_to_string(self.folder.join("refs/main")).ok()?.trim()))
    }

    pub async fn connect(self) -> Fallible<Remote> {
        let stall = variable("HF_HUB_DOWNLOAD_TIMEOUT").and_then(|seconds| seconds.parse().ok());
        let client = Client::builder().read_timeout(Duration::from_secs(stall.unwrap_or(STALL_SECONDS))).build()?;
        let body = get(&client, &format!("api/models/{}/revision/main", self.id), 0).await?.bytes().await?;
        let listing: Listing =
            serde_json::from_slice(&body).map_err(|_| "the Hub's list of its files cannot be read")?;
        // This spares the download of a model that cannot run.
        listing.gguf["architecture"].as_str().map(Family::named).transpose()?;
        // Both become parts of paths, and must not lead out of the cache.
        let is_inside = |name: &String| Path::new(name).components().all(|part| matches!(part, Component::Normal(_)));
        let commit = Some(listing.sha).filter(is_inside).ok_or("the Hub names no commit")?;
        let names = listing.siblings.into_iter().map(|file| file.rfilename).filter(is_inside).collect();
        Ok(Remote { repository: self, client, commit, names })
    }
}

impl Remote {
    pub fn snapshot(&self) -> PathBuf {
        self.repository.folder.join("snapshots").join(&self.commit)
    }

    /// Puts one of the repository's files in the snapshot, unless it is there.
    pub async fn fetch(&self, name: &str) -> Fallible<()> {
        let (folder, path) = (&self.repository.folder, self.snapshot().join(name));
        if !path.is_file() {
            let partial = folder.join("blobs").join(format!("{}-{}.incomplete", self.commit, name.replace('/', "-")));
            for parent in [&path, &partial].into_iter().filter_map(|path| path.parent()) {
                fs::create_dir_all(parent)?;
            }
            // A second process waits here, and then finds the file.
            let lock = File::create(partial.with_extension("lock"))?;
            lock.lock()?;
            if !path.is_file() {
                self.download(name, &partial).await.map_err(|error| format!("{name} did not download: {error}"))?;
                fs::rename(partial, path)?;
            }
        }
        fs::create_dir_all(folder.join("refs"))?;
        Ok(fs::write(folder.join("refs/main"), &self.commit)?)
    }

    /// Goes on from whatever an earlier download has left in `partial`.
    async fn download(&self, name: &str, partial: &Path) -> Fallible<()> {
        let mut file = File::options().create(true).append(true).open(partial)?;
        let style = ProgressStyle::with_template("{msg} {wide_bar} {bytes}/{total_bytes}, {eta} left")?;
        let bar = ProgressBar::no_length().with_style(style).with_message(name.to_owned());
        let address = format!("{}/resolve/{}/{name}", self.repository.id, self.commit);
        for resumptions_left in (0..=RESUMPTIONS).rev() {
            // The last byte is asked for again, since a range that starts at the file's end is refused.
            let kept = file.metadata()?.len().saturating_sub(1);
            let mut response = get(&self.client, &address, kept).await?;
            let kept = if response.status() == StatusCode::PARTIAL_CONTENT { kept } else { 0 };
            file.set_len(kept)?;
            bar.set_length(kept + response.content_length().unwrap_or(0));
            bar.set_position(kept);
            let outcome = loop {
                match response.chunk().await {
                    Ok(Some(bytes)) => file.write_all(&bytes).map(|()| bar.inc(bytes.len() as u64))?,
                    outcome => break outcome,
                }
            };
            if outcome.is_ok() || resumptions_left == 0 {
                outcome.map_err(described)?;
                break;
            }
        }
        bar.finish_and_clear();
        Ok(file.sync_all()?)
    }
}

/// Asks for a resource from this byte on. reqwest drops the token when it is redirected to another host.
async fn get(client: &Client, path: &str, from: u64) -> Fallible<Response> {
    let mut url: Url = variable("HF_ENDPOINT").as_deref().unwrap_or("https://huggingface.co").parse()?;
    url.path_segments_mut().map_err(|()| "HF_ENDPOINT is not an HTTP URL")?.pop_if_empty().extend(path.split('/'));
    let mut request = client.get(url);
    if let Some(token) = variable("HF_TOKEN").or_else(|| fs::read_to_string(home().ok()?.join("token")).ok()) {
        request = request.bearer_auth(token.trim());
    }
    if from > 0 {
        request = request.header("range", format!("bytes={from}-"));
    }
    let response = request.send().await.map_err(described)?;
    match response.status().as_u16() {
        200..300 => Ok(response),
        status @ (401 | 403 | 404) => Err(format!(
            "the Hub answers {status}: check the name, and for a gated model accept its terms and set HF_TOKEN"
        )
        .into()),
        status => Err(format!("the Hub answers {status}").into()),
    }
}

/// Gives the innermost cause, and leaves out the URL, which may be signed.
fn described(error: reqwest::Error) -> String {
    let error: &dyn std::error::Error = &error.without_url();
    let cause = std::iter::successors(Some(error), |error| error.source()).last().unwrap_or(error);
    format!("the connection to the Hub failed: {cause}")
}

fn home() -> Fallible<PathBuf> {
    variable("HF_HOME").map_or_else(|| Ok(user_cache()?.join("huggingface")), |path| Ok(path.into()))
}

fn variable(name: &str) -> Option<String> {
    std::env::var(name).ok().filter(|value| !value.is_empty())
}
