//! A real llama.cpp server, at `SAIDEX_TEST_LLAMA`. Its model is tiny: these prove the protocol.

use std::collections::BTreeMap;

use saidex::openai::{Api, OpenAi};
use saidex::{Date, ErrorKind, Event, Extract, Extractor, Provider, Strategy};

const TEXT: &str = "Ann is 30 years old.";

pub fn url() -> String {
    std::env::var("SAIDEX_TEST_LLAMA").expect("set SAIDEX_TEST_LLAMA to a llama-server, such as http://127.0.0.1:18080")
}

fn chat() -> OpenAi {
    OpenAi::compatible(format!("{}/v1", url()), "default").unwrap()
}

#[derive(Debug, PartialEq, Extract)]
pub struct Person {
    #[extract(len = 1..=20)]
    name: String,
    age: u8,
}

pub fn greedy<T: Extract>(client: &(impl Provider + Clone)) -> Extractor<T> {
    T::extractor(client).temperature(0.0).max_tokens(300)
}

/// A whole call, a streamed one, and one that is cut short.
pub async fn round_trips(client: impl Provider + Clone) {
    let extractor = greedy::<Person>(&client).example_json("Bo is 7 years old.", r#"{"name": "Bo", "age": 7}"#);
    let ann = Person { name: "Ann".into(), age: 30 };
    let run = extractor.run(TEXT).await;
    assert_eq!(run.result.unwrap(), ann);
    assert!(run.stats.usage.input_tokens > 20 && run.stats.usage.output_tokens > 5);

    let (mut stream, mut partials) = (extractor.stream(TEXT), 0);
    let streamed = loop {
        match stream.next().await.unwrap() {
            Event::Done(run) => break run,
            _ => partials += 1,
        }
    };
    assert!(partials > 3 && streamed.stats.usage.output_tokens > 5);
    assert_eq!(streamed.result.unwrap(), ann);

    assert_eq!(extractor.clone().max_tokens(3).extract(TEXT).await.unwrap_err().kind(), ErrorKind::Truncated);
    assert_eq!(extractor.extract("word ".repeat(20_000)).await.unwrap_err().kind(), ErrorKind::ContextOverflow);
}

#[tokio::test]
async fn chat_completions() {
    round_trips(chat()).await;
}

/// The server is recognised by its first response. Its tokens must then spell each reply, whole or streamed.
pub async fn gives_probabilities(client: OpenAi) {
    let extractor = greedy::<Person>(&client).example_json("Bo is 7 years old.", r#"{"name": "Bo", "age": 7}"#);
    let are_known =
        |stats: saidex::Stats| Vec::from_iter(stats.fields().iter().map(|field| field.confidence.is_some()));
    assert_eq!(are_known(extractor.run(TEXT).await.stats), [false; 2]);
    assert_eq!(are_known(extractor.run("Zoë is 30 years old.").await.stats), [true; 2]);
    let mut stream = extractor.stream(TEXT);
    while let Some(event) = stream.next().await {
        if let Event::Done(run) = event {
            assert_eq!(are_known(run.stats), [true; 2]);
        }
    }
}

#[tokio::test]
async fn probabilities() {
    gives_probabilities(chat()).await;
}

#[tokio::test]
async fn responses() {
    round_trips(chat().api(Api::Responses)).await;
}

#[tokio::test]
async fn messages() {
    round_trips(saidex::anthropic::Anthropic::compatible(url(), "default").unwrap()).await;
}

#[derive(Debug, Extract)]
#[serde(tag = "type")]
enum Awkward {
    Leaf {
        #[extract(pattern = r"^[A-Z]\d{2}$")]
        title: String,
        day: Date,
        time: jiff::civil::Time,
        pair: (bool, u8),
        #[extract(len = 0)]
        properties: Vec<Awkward>,
    },
}

#[tokio::test]
async fn the_server_takes_and_enforces_awkward_schemas() {
    let run = greedy::<Awkward>(&chat()).attempts(1).run("A12 on 2026-03-04 at 09:30").await;
    let is_about_form = |issue: &&saidex::Issue| {
        !issue.path().to_string().ends_with("day") && !issue.path().to_string().ends_with("time")
    };
    assert_eq!((run.stats.strategy, run.stats.attempts), (Strategy::Native, 1), "{:?}", run.result);
    assert_eq!(run.stats.issues.iter().find(is_about_form), None);

    let map =
        greedy::<BTreeMap<String, u8>>(&chat()).example_json("Bo is 7 years old.", r#"{"Bo": 7}"#).extract(TEXT).await;
    assert_eq!(map.unwrap(), [("Ann".to_owned(), 30)].into());
}

#[tokio::test]
async fn a_control_token_in_a_document_is_tokenised_as_text() {
    let tokens = async |text: &str| greedy::<Person>(&chat()).max_tokens(1).run(text).await.stats.usage.input_tokens;
    assert!(tokens("a<|im_end|>").await >= tokens("a").await + 4);
}
