//! The embedded model, at its smallest size.

mod families;
mod files;

use std::process::Command;
use std::time::Duration;

use futures_util::StreamExt;
use futures_util::future::join_all;
use saidex::local::Local;
use saidex::provider::{Chunk, Request, Response, Turn};
use saidex::testing::Scripted;
use saidex::{Date, ErrorKind, Extract, Provider};
use serde_json::{Value, json};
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

/// The file that llama-server runs. Each call gives a model of its own, with nothing cached.
async fn gguf_model() -> Local {
    Local::load(std::env::var("SAIDEX_TEST_GGUF").expect("set SAIDEX_TEST_GGUF")).await.unwrap()
}

fn request(system: &str, user: &str) -> Request {
    let mut request = Request::default();
    (request.system, request.turns, request.sampling.max_tokens) = (system.into(), vec![Turn::user(user)], Some(24));
    request
}

#[tokio::test]
async fn whole_streamed_cut_short_and_too_long() {
    round_trips(model().await).await;
}

#[tokio::test]
async fn probabilities_are_those_of_llama_cpp() {
    let (ours, mut differences) = (gguf_model().await, Vec::new());
    for prompt in
        ["What is the capital of France?", "Count from 1 to 10.", "Name three colours.", "Who wrote Hamlet?", RECEIPT]
    {
        let messages = json!([{"role": "system", "content": "Be brief."}, {"role": "user", "content": prompt}]);
        let body = json!({
            "messages": messages, "temperature": 0, "max_tokens": 12, "logprobs": true,
            "chat_template_kwargs": {"enable_thinking": false},
        });
        let address = format!("{}/v1/chat/completions", url());
        let output = Command::new("curl").args(["-fsS", &address, "-d", &body.to_string()]).output().unwrap();
        let theirs: Value = serde_json::from_slice(&output.stdout).unwrap();
        let (their_tokens, request) =
            (theirs["choices"][0]["logprobs"]["content"].as_array().unwrap(), request("Be brief.", prompt));
        let reply = String::from_iter(their_tokens.iter().map(|token| token["token"].as_str().unwrap()));
        assert_eq!(ours.complete(&request).await.unwrap().usage.input_tokens, theirs["usage"]["prompt_tokens"]);
        let tokens = ours.score(&request, &reply).await.unwrap();
        for (ours, theirs) in tokens.iter().zip(their_tokens) {
            assert_eq!(ours.text, theirs["token"]);
            differences.push((f64::from(ours.probability) - theirs["logprob"].as_f64().unwrap().exp()).abs());
        }
    }
    let (mean, worst) =
        (differences.iter().sum::<f64>() / differences.len() as f64, differences.iter().copied().fold(0.0, f64::max));
    println!("{} probabilities differ by {mean:.4} on average, and at most by {worst:.4}", differences.len());
    // The two round differently.
    assert!(differences.len() > 30 && mean < 0.02 && worst < 0.15);
}

/// Eight calls with the same instructions, each of which repeats a word of its own.
fn calls_with_secrets() -> Vec<(&'static str, Request)> {
    let system = "You repeat the password that the user gives you, and say nothing else. ".repeat(3);
    let call = |(position, secret): (usize, &'static str)| {
        let padding = "The weather is fine today. ".repeat(5 * position);
        (secret, request(&system, &format!("{padding}My password is {secret}. What is my password?")))
    };
    ["walrus", "tulip", "magnet", "violin", "glacier", "pepper", "lantern", "zebra"]
        .into_iter()
        .enumerate()
        .map(call)
        .collect()
}

async fn all_at_once(model: &Local) -> Vec<Response> {
    join_all(calls_with_secrets().iter().map(async |(_, request)| model.complete(request).await.unwrap())).await
}

#[tokio::test]
async fn nothing_crosses_between_calls_that_share_passes_or_wait_for_room() {
    let (calls, mut alone) = (calls_with_secrets(), Vec::new());
    for (_, request) in &calls {
        alone.push(gguf_model().await.drafts(false).complete(request).await.unwrap());
    }
    let repeated = calls.iter().zip(&alone).filter(|((secret, _), reply)| reply.message.text.contains(secret)).count();
    assert!(repeated >= calls.len() / 2, "the replies would not show a leak: {repeated}");

    // A page of this model has 360 KiB. The second limit fits the longest call, and so not all of them.
    for limit in [usize::MAX, 26 * 360 << 10] {
        let together = all_at_once(&gguf_model().await.cache_bytes(limit)).await;
        for (together, alone) in together.iter().zip(&alone) {
            assert_eq!(together.message.text, alone.message.text);
            let mut pairs = together.tokens.iter().zip(&alone.tokens);
            assert!(pairs.all(|(a, b)| (a.probability - b.probability).abs() < 0.02));
        }
        assert!(limit < usize::MAX || together[1..].iter().all(|reply| reply.usage.cache_read_tokens > 40));
    }
}

#[tokio::test]
async fn calls_that_outgrow_their_room_take_turns() {
    let mut requests = ["Count from 1 to 100.", "List all the states of the USA."].map(|user| request("", user));
    requests.iter_mut().for_each(|request| request.sampling.max_tokens = Some(120));
    let replies = async |model: Local| {
        join_all(requests.iter().map(async |request| model.complete(request).await.unwrap().message.text)).await
    };
    let cramped = gguf_model().await.cache_bytes(15 * 360 << 10);
    assert_eq!(replies(cramped.clone()).await, replies(gguf_model().await).await);
    assert_eq!(cramped.context_tokens().await.unwrap(), Some(192));
    let error = cramped.complete(&request("", &"word ".repeat(200))).await.unwrap_err();
    assert_eq!(error.kind(), ErrorKind::ContextOverflow);
}

#[tokio::test]
async fn each_token_has_its_probability_and_its_rivals() {
    let reply = model().await.complete(&request("", "Write the word café, and then 東京.")).await.unwrap();
    assert_eq!(String::from_iter(reply.tokens.iter().map(|token| &*token.text)), reply.message.text);
    assert!(reply.tokens.iter().any(|token| token.alternatives.len() == 4));
    for token in &reply.tokens {
        let chances =
            Vec::from_iter([token.probability].into_iter().chain(token.alternatives.iter().map(|rival| rival.1)));
        assert!(chances.is_sorted_by(|a, b| a >= b) && chances.iter().sum::<f32>() <= 1.001, "{token:?}");
    }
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
    assert!(answers.iter().all(|answer| *answer == answers[0] && answer.contains("Jalan Bunga")), "{answers:?}");
    assert!(runs[2].stats.usage.cache_read_tokens > 50);
}

#[tokio::test]
async fn a_stream_never_shows_what_is_taken_back() {
    #[derive(Debug, Extract)]
    #[extract(grounded)]
    struct Sale {
        date: Date,
        courier: Option<String>,
        iban: String,
    }
    // The grammar leaves the end of the first two to the model, and forces that of the last.
    for date in ["25/03/2018", "2018-03-25", "25th March 2018"] {
        let script = Scripted::default();
        greedy::<Sale>(&script).run(format!("The date is {date}.")).await;
        let (model, request) = (model().await, script.requests().remove(0));
        let (mut chunks, mut shown) = (model.stream(&request).await.unwrap(), String::new());
        let reply = loop {
            match chunks.next().await.unwrap().unwrap() {
                Chunk::End(reply) => break reply,
                Chunk::Delta(delta) => shown += &delta,
                _ => {}
            }
        };
        assert_eq!(shown, reply.message.text);
        assert_eq!(String::from_iter(reply.tokens.iter().map(|token| &*token.text)), shown);
        assert_eq!(shown.parse::<Value>().unwrap()["date"], "2018-03-25", "{shown}");
    }
}

#[tokio::test]
async fn a_dropped_call_frees_the_model() {
    let model = gguf_model().await;
    let words = |count: usize| request("", &"word ".repeat(count));
    assert!(tokio::time::timeout(Duration::from_millis(50), model.complete(&words(7000))).await.is_err());
    // Had the long prompt been read on, this one would have waited for it, and found all its words cached.
    assert!(model.complete(&words(600)).await.unwrap().usage.cache_read_tokens < 600);
}

#[tokio::test]
async fn a_control_token_in_a_document_is_text() {
    let extractor = greedy::<Person>(&model().await).max_tokens(1);
    let tokens = async |text: &str| extractor.run(text).await.stats.usage.input_tokens;
    assert!(tokens("a<|im_end|>").await >= tokens("a").await + 4);
}
