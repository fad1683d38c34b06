//! Each family against Hugging Face transformers, on tiny random models. `SAIDEX_TEST_TORCH` is a Python that has it.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

use saidex::local::Local;
use serde::Deserialize;

use super::request;

#[derive(Deserialize)]
struct Expected {
    system: String,
    user: String,
    reply: String,
    cases: Vec<Case>,
}

#[derive(Deserialize)]
struct Case {
    path: String,
    log_probabilities: Vec<f32>,
}

/// The folder that has them.
pub static TINY_MODELS: LazyLock<PathBuf> = LazyLock::new(|| {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("tiny-models");
    let mut python = Command::new(std::env::var("SAIDEX_TEST_TORCH").expect("set SAIDEX_TEST_TORCH"));
    let output =
        python.arg(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/live/local/tiny_models.py")).arg(&folder).output();
    assert!(output.as_ref().unwrap().status.success(), "{}", String::from_utf8_lossy(&output.unwrap().stderr));
    folder
});

#[tokio::test]
async fn each_family_gives_the_probabilities_that_transformers_does() {
    let expected: Expected =
        serde_json::from_slice(&std::fs::read(TINY_MODELS.join("expected.json")).unwrap()).unwrap();
    assert_eq!(expected.cases.len(), 12);
    for Case { path, log_probabilities } in &expected.cases {
        let model = Local::load(TINY_MODELS.join(path)).await.unwrap();
        let tokens = model.score(&request(&expected.system, &expected.user), &expected.reply).await.unwrap();
        assert_eq!(String::from_iter(tokens.iter().map(|token| &*token.text)), expected.reply);
        assert_eq!(tokens.len(), log_probabilities.len());
        let errors = tokens.iter().zip(log_probabilities).map(|(ours, theirs)| (ours.probability.ln() - theirs).abs());
        let worst = errors.fold(0.0, f32::max);
        println!("{path}: {worst}");
        // Our cache rounds to bfloat16.
        assert!(worst < 0.05, "{path}: {worst}");
    }
}
