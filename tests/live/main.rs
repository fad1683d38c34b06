//! The tests that need a model server or the shared data. `.ci/run` sets both up, and runs them.

#[path = "../common/batch_server.rs"]
mod batch_server;
#[path = "../common/formats.rs"]
#[expect(dead_code, reason = "the offline tests use the rest")]
mod formats;
mod grounding;
mod json_suite;
mod llama;
#[cfg(feature = "local")]
mod local;
#[path = "../common/mock.rs"]
#[expect(dead_code, reason = "the offline tests use the rest")]
mod mock;
mod ollama;
mod process;
mod sdks;
mod specs;

/// A file of the data that is kept beside the repository.
fn shared(path: &str) -> String {
    let path = format!("{}/../shared/{path}", env!("CARGO_MANIFEST_DIR"));
    std::fs::read_to_string(&path).unwrap_or_else(|error| panic!("{path}: {error}"))
}
