//! Finding, downloading and caching models, and refusing those that cannot run.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use saidex::ErrorKind;
use saidex::local::Local;
use serde_json::json;

use super::families::TINY_MODELS;
use super::request;
use crate::mock::{Ending, Mock, Reply};
use crate::process::run;

#[tokio::test]
#[ignore = "the process that other tests start, with its own environment"]
async fn load_and_score() {
    match Local::load(std::env::var("MODEL").unwrap()).await {
        Ok(model) => println!("<<{:?}>>", model.score(&request("", "Hello"), "Hi").await.unwrap()),
        Err(error) => println!("<<{error}>>"),
    }
}

/// What a new process, with this cache and this Hub, makes of a model: its scores, or its error.
async fn outcome(model: impl AsRef<Path>, cache: &Path, hub: &Mock) -> String {
    let mut command = Command::new(std::env::current_exe().unwrap());
    command.args(["--ignored", "--exact", "local::files::load_and_score", "--nocapture"]);
    let variables = vec![
        ("MODEL", model.as_ref().display().to_string()),
        ("XDG_CACHE_HOME", cache.display().to_string()),
        ("HF_ENDPOINT", hub.url().trim_end_matches("/v1").into()),
    ];
    run(command, variables).await.split_once("<<").unwrap().1.rsplit_once(">>").unwrap().0.into()
}

fn files_in(folder: &Path, extension: &str) -> Vec<PathBuf> {
    let paths = folder.read_dir().unwrap().map(|entry| entry.unwrap().path());
    paths.filter(|path| path.extension().is_some_and(|own| own == extension)).collect()
}

#[tokio::test]
async fn safetensors_are_quantised_once_whatever_becomes_of_the_copy() {
    let (cache, hub) = (tempfile::tempdir().unwrap(), Mock::start([Reply::status(500, "")]).await);
    let load = || outcome(TINY_MODELS.join("qwen2"), cache.path(), &hub);
    let (first, second) = tokio::join!(load(), load());
    assert!(first == second && first.contains("probability"), "{first}\n{second}");
    let [copy] = &files_in(&cache.path().join("saidex/quantised"), "gguf")[..] else { panic!("not one copy") };
    let written = || copy.metadata().unwrap().modified().unwrap();
    let before = written();
    assert_eq!((load().await, written()), (first.clone(), before));

    let bytes = fs::read(copy).unwrap();
    fs::write(copy, &bytes[..bytes.len() / 2]).unwrap();
    fs::write(copy.with_extension("partial"), "what a crash has left").unwrap();
    assert_eq!((load().await, fs::read(copy).unwrap() == bytes), (first.clone(), true));

    // No folder can be made inside a file.
    assert_eq!(outcome(TINY_MODELS.join("qwen2"), copy, &hub).await, first);
}

#[tokio::test]
async fn a_gguf_file_is_chosen_and_downloaded_once_though_the_connection_drops() {
    let (path, cache) = (TINY_MODELS.join("qwen3.gguf"), tempfile::tempdir().unwrap());
    let bytes = fs::read(&path).unwrap();
    let names = ["config.json", "m-Q8_0.gguf", "m-Q4_K_M.gguf", "mmproj-Q4_K_M.gguf", "../../m-Q4_K_M.gguf"];
    let listing = json!({"sha": "abc", "siblings": names.map(|name| json!({"rfilename": name}))});
    let hub = Mock::answering(move |_, request| {
        let from =
            request.head.split_once("bytes=").map(|(_, range)| range.split('-').next().unwrap().parse().unwrap());
        let body = |status, bytes: &[u8]| Reply { chunks: vec![bytes.into()], ..Reply::status(status, "") };
        match (request.head.split(' ').nth(1).unwrap(), from) {
            ("/api/models/org/m/revision/main", _) => Reply::status(200, &listing),
            ("/org/m/resolve/abc/m-Q4_K_M.gguf", None) => body(200, &bytes[..5000]).ending(Ending::Drop),
            ("/org/m/resolve/abc/m-Q4_K_M.gguf", Some::<usize>(from)) => body(206, &bytes[from..]),
            _ => Reply::status(404, ""),
        }
    })
    .await;
    let load = |name| outcome(name, cache.path(), &hub);
    let scores = outcome(&path, cache.path(), &hub).await;
    for name in ["org/m", "org/m:q4_k_m", "org/m/m-Q4_K_M.gguf"] {
        assert_eq!((load(name).await, hub.received().len()), (scores.clone(), 3), "{name}");
    }
    assert!(load("org/m:Q6_K").await.ends_with("m-Q4_K_M.gguf, m-Q8_0.gguf"));
    assert!(load("org/gone").await.contains("404"));
    assert!(load("models/gone.gguf").await.contains("neither a file"));
}

#[tokio::test]
async fn what_cannot_run_is_refused_with_its_cause() {
    let folder = tempfile::tempdir().unwrap();
    let refusal = async |name: &str, bytes: &[u8], model: &str| {
        fs::write(folder.path().join(name), bytes).unwrap();
        let error = Local::load(folder.path().join(model)).await.unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Config);
        error.to_string()
    };
    let other = refusal("config.json", br#"{"model_type": "gpt2"}"#, "").await;
    assert!(["gpt2", "Qwen3", "llama-server"].iter().all(|word| other.contains(word)), "{other}");

    let good = fs::read(TINY_MODELS.join("qwen2.gguf")).unwrap();
    let changed = |from: &[u8], to: &[u8]| {
        let mut bytes = good.clone();
        while let Some(at) = bytes.windows(from.len()).position(|window| window == from) {
            bytes[at..at + to.len()].copy_from_slice(to);
        }
        bytes
    };
    let cases = [
        (good[..good.len() - 100].to_vec(), "cut short"),
        (good[..300].to_vec(), "cut short"),
        (b"<html>".to_vec(), "not a GGUF file"),
        (changed(b"qwen2", b"mamba"), "\"mamba\" is not supported"),
        // As a Llama, it has biases that would be left out.
        (changed(b"qwen2", b"llama"), "attn_k.bias is not supported"),
        (changed(b"gpt-2", b"other"), "\"other\" is not supported"),
        (changed(b"chat_template", b"name"), "no chat template"),
    ];
    for (bytes, cause) in cases {
        let error = refusal("m.gguf", &bytes, "m.gguf").await;
        assert!(error.contains(cause), "{error}");
    }
}
