//! The embedded model, at its smallest size.

use std::time::Duration;

use futures_util::future::join_all;
use saidex::local::Local;
use saidex::openai::OpenAi;
use saidex::provider::{Request, Turn};
use saidex::{Date, ErrorKind, Extract, Provider};
use tokio::sync::OnceCell;

use crate::llama::{Person, greedy, round_trips, url};

const RECEIPT: &str = "KEDAI RUNCIT MAJU\n12 Jalan Bunga, Ipoh\n25/03/2018\nRice 12.50\nTOTAL 12.50";

#[derive(Debug, PartialEq, Extract)]
#[extract(grounded)]
struct Receipt {
    shop: String,
    address: String,
    date: Date,
}

async fn model() -> Local {
    static MODEL: OnceCell<Local> = OnceCell::const_new();
    MODEL.get_or_init(async || Local::load("HuggingFaceTB/SmolLM2-135M-Instruct").await.unwrap()).await.clone()
}

#[tokio::test]
async fn whole_streamed_cut_short_and_too_long() {
    round_trips(model().await).await;
}

#[tokio::test]
async fn the_next_token_is_the_one_that_llama_cpp_chooses() {
    let (ours, theirs) = (model().await, OpenAi::compatible(format!("{}/v1", url()), "default").unwrap());
    let prompts = [
        "What is the capital of France?",
        "Count from 1 to 10.",
        "Name three colours.",
        "Write a Python function that adds two numbers.",
        "Who wrote Hamlet?",
        RECEIPT,
    ];
    let mut agreed = 0;
    for prompt in prompts {
        let mut request = Request::default();
        (request.system, request.turns) = ("Be brief.".into(), vec![Turn::user(prompt)]);
        (request.sampling.temperature, request.sampling.max_tokens) = (Some(0.0), Some(8));
        let (ours, theirs) = (ours.complete(&request).await.unwrap(), theirs.complete(&request).await.unwrap());
        assert_eq!(ours.usage.input_tokens, theirs.usage.input_tokens);
        println!("{:?} {:?}", ours.message.text, theirs.message.text);
        agreed += usize::from(ours.message.text == theirs.message.text);
    }
    // The two round differently, so a near tie can part them.
    assert!(agreed >= prompts.len() - 1, "{agreed}");
}

#[tokio::test]
async fn drafts_and_other_callers_do_not_change_the_answer() {
    let model = model().await;
    let runs = join_all(
        [false, true, true].map(|drafts| greedy::<Receipt>(&model.clone().drafts(drafts)).attempts(1).run(RECEIPT)),
    )
    .await;
    let answers: Vec<_> =
        runs.iter().map(|run| run.stats.answer.as_ref().or(run.stats.candidate.as_ref()).unwrap()).collect();
    assert!(answers.iter().all(|answer| *answer == answers[0] && answer.contains("2018-03-25")), "{answers:?}");
    assert!(runs[2].stats.usage.cache_read_tokens > 50);
}

#[tokio::test]
async fn a_dropped_call_frees_the_model() {
    let model = model().await;
    let request = |words: usize| {
        let mut request = Request::default();
        (request.turns, request.sampling.max_tokens) = (vec![Turn::user("word ".repeat(words))], Some(1));
        request
    };
    assert!(tokio::time::timeout(Duration::from_millis(1), model.complete(&request(7000))).await.is_err());
    // Had the long prompt been read to its end, all of this one would be cached.
    assert!(model.complete(&request(600)).await.unwrap().usage.cache_read_tokens < 600);
}

#[tokio::test]
async fn a_control_token_in_a_document_is_text() {
    let extractor = greedy::<Person>(&model().await).max_tokens(1);
    let tokens = async |text: &str| extractor.run(text).await.stats.usage.input_tokens;
    assert!(tokens("a<|im_end|>").await >= tokens("a").await + 4);
}

#[tokio::test]
async fn another_architecture_is_refused() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("config.json"), r#"{"model_type": "gpt2"}"#).unwrap();
    let error = Local::load(folder.path()).await.unwrap_err();
    assert!(error.kind() == ErrorKind::Config && error.to_string().contains("gpt2"), "{error}");
}
