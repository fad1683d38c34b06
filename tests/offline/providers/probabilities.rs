//! Log-probabilities from servers that speak OpenAI's API.

use saidex::openai::{Api, OpenAi, Server};
use saidex::{Extract, Strategy};
use serde_json::{Value, json};

use crate::support::completion;
use crate::support::formats::{Format, Said};
use crate::support::mock::{Mock, Reply};
use crate::support::tokens::doubtful;
use crate::support::types::{ANN, Person};
use crate::support::verdict::streamed;

const REPLY: &str = r#"{"name": "Zoé", "age": 30, "email": null, "tags": []}"#;

/// An entry for each byte, so that one character has two. Only the age is unlikely.
fn entries() -> Vec<Value> {
    let entry = |byte: u8| {
        let (token, logprob) = (String::from_utf8_lossy(&[byte]).into_owned(), if byte == b'3' { -3.0 } else { 0.0 });
        json!({"token": token, "bytes": [byte], "logprob": logprob, "top_logprobs": [{"token": token, "logprob": logprob}]})
    };
    REPLY.bytes().map(entry).collect()
}

fn client(mock: &Mock) -> OpenAi {
    OpenAi::compatible(mock.url(), "m").unwrap()
}

fn asked(mock: &Mock) -> Vec<bool> {
    mock.received().iter().map(|request| request.body["logprobs"] == true).collect()
}

#[tokio::test]
async fn only_a_server_that_cannot_refuse_is_asked() {
    let mock = Mock::answering(|_, _| completion(ANN)).await;
    let servers = [
        Server::LlamaCpp,
        Server::Vllm,
        Server::OpenAi,
        Server::OpenRouter,
        Server::Groq,
        Server::LiteLlm,
        Server::Unknown,
    ];
    for server in servers {
        Person::extract(&client(&mock).server(server), "text").await.unwrap();
    }
    assert_eq!(asked(&mock), servers.map(|server| matches!(server, Server::LlamaCpp | Server::Vllm)));

    let mock = Mock::answering(|_, _| completion(ANN)).await;
    let llama = client(&mock).server(Server::LlamaCpp);
    Person::extractor(&llama).strategy(Strategy::Tool).extract("text").await.unwrap();
    Person::extract(&llama.log_probabilities(false), "text").await.unwrap();
    Person::extract(&client(&mock).log_probabilities(true).server(Server::OpenRouter), "text").await.unwrap();
    assert_eq!(asked(&mock), [false, false, true]);
}

#[tokio::test]
async fn llama_cpp_is_known_by_its_first_response() {
    let mut body = Format::Chat.body(Said::Text(ANN));
    body["timings"] = json!({"prompt_n": 5});
    let mock = Mock::answering(move |_, _| Reply::status(200, &body)).await;
    let client = client(&mock);
    for _ in 0..2 {
        Person::extract(&client, "text").await.unwrap();
    }
    assert_eq!(asked(&mock), [false, true]);
}

#[tokio::test]
async fn a_refusal_costs_one_call_and_never_the_answer() {
    let refusal = json!({"error": {"message": "Requested sample logprobs of 4, which is greater than max allowed: 0"}});
    let mock = Mock::start([Reply::status(400, refusal), completion(ANN), completion(ANN)]).await;
    let vllm = client(&mock).server(Server::Vllm);
    for _ in 0..2 {
        assert_eq!(Person::extractor(&vllm).run("text").await.stats.strategy, Strategy::Native);
    }
    assert_eq!(asked(&mock), [true, false, false]);
}

#[tokio::test]
async fn they_are_read_whole_streamed_and_from_responses() {
    let mut whole = Format::Chat.body(Said::Text(REPLY));
    whole["choices"][0]["logprobs"] = json!({"content": entries()});
    let chunk = |(at, c): (usize, char)| {
        json!({"choices": [{"delta": {"content": c}, "logprobs": {"content": entries()[at..at + c.len_utf8()]}}]})
            .to_string()
    };
    let end = [json!({"choices": [{"delta": {}, "finish_reason": "stop"}]}).to_string(), "[DONE]".into()];
    let part = json!({"type": "output_text", "text": REPLY, "logprobs": entries()});
    let response = json!({"status": "completed", "output": [{"type": "message", "content": [part]}]});
    let replies = [
        Reply::status(200, whole),
        Reply::events(REPLY.char_indices().map(chunk).chain(end)),
        Reply::status(200, response),
    ];
    let mock = Mock::start(replies).await;
    let client = client(&mock).log_probabilities(true);

    assert_eq!(doubtful(&Person::extractor(&client).run("text").await.stats), ["age"]);
    assert_eq!(doubtful(&streamed(Person::extractor(&client)).await.stats), ["age"]);
    assert_eq!(doubtful(&Person::extractor(&client.api(Api::Responses)).run("text").await.stats), ["age"]);
    assert_eq!(mock.received()[2].body["include"], json!(["message.output_text.logprobs"]));
}

#[tokio::test]
async fn odd_ones_cost_only_the_confidence() {
    for logprobs in
        [json!("none"), json!({"content": [{"token": 1}]}), json!({"content": [{"token": "x", "logprob": 9e9}]})]
    {
        let mut body = Format::Chat.body(Said::Text(ANN));
        body["choices"][0]["logprobs"] = logprobs;
        let run = Person::extractor(&client(&Mock::start([Reply::status(200, body)]).await)).run("text").await;
        assert!(run.result.is_ok() && run.stats.fields().iter().all(|field| field.confidence.is_none()));
    }
}
