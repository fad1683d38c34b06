//! Request bodies against the providers' own specifications.

use saidex::{Extract, Input, Media, Provider, Strategy};
use serde_json::Value;

use crate::formats::{Format, Said};
use crate::mock::Mock;

/// Counts words.
#[saidex::tool]
fn count(words: Vec<String>) -> usize {
    words.len()
}

#[derive(Debug, Extract)]
struct Note {
    #[extract(len = 1..)]
    title: String,
    replies: Vec<Option<u8>>,
}

#[derive(Debug, Extract)]
struct Thread {
    replies: Vec<Thread>,
}

/// Makes a first call and a re-ask with every option set, whole and streamed, under each strategy.
async fn exercise(client: impl Provider + Clone) {
    for strategy in [Strategy::Native, Strategy::Tool, Strategy::Json, Strategy::Xml, Strategy::Raw] {
        let extractor =
            Note::extractor(&client).strategy(strategy).example_json("Hi", r#"{"title": "Hi", "replies": []}"#);
        let extractor = extractor.temperature(0.2).top_p(0.9).max_tokens(99).seed(1).effort("low");
        assert_eq!(extractor.run("text").await.stats.attempts, 2);
        let mut stream = extractor.stream("text");
        while stream.next().await.is_some() {}
    }
    assert_eq!(Thread::extractor(&client).run("text").await.stats.attempts, 2);
    let media = [&b"\x89PNG\r\n\x1a\n"[..], b"%PDF-1.7\n"].map(|bytes| Media::from_bytes(bytes).unwrap());
    let run =
        Note::extractor(&client).tool(count_tool()).run(media.into_iter().fold(Input::from("text"), Input::with)).await;
    assert!(!run.stats.tool_calls.is_empty());
}

fn assert_valid(mock: &Mock, spec: &str) {
    let spec: Value = crate::shared(&format!("specs/{spec}.schema.json")).parse().unwrap();
    let validator = jsonschema::validator_for(&spec).unwrap();
    assert!(mock.received().len() >= 20);
    for request in mock.received() {
        validator.validate(&request.body).unwrap_or_else(|error| panic!("{error} in {}", request.text));
        // The specifications allow unknown keys, so a misspelt one would pass.
        for key in request.body.as_object().unwrap().keys() {
            assert!(spec.to_string().contains(&format!("\"{key}\":{{")), "{key}");
        }
    }
}

async fn check(format: Format, spec: &str) {
    let mock = Mock::answering(move |number, request| {
        let said = match request.body.get("tools") {
            Some(tools) if tools.to_string().contains("count") && number % 2 == 0 => {
                Said::Call("count", r#"{"words": ["a"]}"#)
            }
            Some(tools) if tools.to_string().contains("Note") => Said::Call("Note", "{}"),
            _ => Said::Text("{}"),
        };
        if request.body["stream"] == true || request.head.contains("stream") {
            format.streamed(said)
        } else {
            format.whole(said)
        }
    })
    .await;
    exercise(format.client(&mock)).await;
    assert_valid(&mock, spec);
}

#[tokio::test]
async fn chat_completions() {
    check(Format::Chat, "openai/chat-completion-request").await;
}

#[tokio::test]
async fn responses() {
    check(Format::Responses, "openai/responses-request").await;
}

#[tokio::test]
async fn gemini() {
    check(Format::Gemini, "gemini/generate-content-request").await;
}
