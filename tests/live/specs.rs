//! Request bodies against the providers' own specifications.

use saidex::openai::OpenAi;
use saidex::{Extract, Provider, Strategy};
use serde_json::{Value, json};

use crate::mock::{Mock, Reply};

#[derive(Debug, Extract)]
struct Note {
    #[extract(len = 1..)]
    title: String,
    replies: Vec<Note>,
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

#[tokio::test]
async fn chat_completions() {
    let call = json!({"id": "c", "type": "function", "function": {"name": "Note", "arguments": "{}"}});
    let mock = Mock::answering(move |_, request| {
        let message =
            if request.body.get("tools").is_some() { json!({"tool_calls": [call]}) } else { json!({"content": "{}"}) };
        Reply::status(200, json!({"choices": [{"message": message, "finish_reason": "stop"}]}))
    })
    .await;
    exercise(OpenAi::compatible(mock.url(), "m").unwrap()).await;
    assert_valid(&mock, "openai/chat-completion-request");
}
