//! A real Ollama, at `SAIDEX_TEST_OLLAMA`, with a model `tiny` and a context of 512 tokens.

use saidex::ErrorKind;
use saidex::openai::OpenAi;

use crate::llama::{Person, gives_probabilities, greedy, round_trips};

fn client() -> OpenAi {
    let url = std::env::var("SAIDEX_TEST_OLLAMA").expect("set SAIDEX_TEST_OLLAMA to an Ollama server");
    OpenAi::compatible(format!("{url}/v1"), "tiny").unwrap()
}

#[tokio::test]
async fn chat_completions() {
    round_trips(client()).await;
}

#[tokio::test]
async fn probabilities() {
    gives_probabilities(client()).await;
}

#[tokio::test]
async fn an_input_that_ollama_cuts_is_an_error() {
    let error = greedy::<Person>(&client()).extract(format!("{} Ann is 30.", "word ".repeat(700))).await.unwrap_err();
    assert_eq!(error.kind(), ErrorKind::ContextOverflow, "{error}");
}
