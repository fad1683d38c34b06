//! Chat Completions and the transport, against a mock server.

use std::time::{Duration, Instant};

use futures_util::StreamExt;
use saidex::openai::OpenAi;
use saidex::{ErrorKind, Extract, Strategy};
use serde_json::{Value, json};

use crate::support::completion;
use crate::support::mock::{Ending, Mock, Reply};
use crate::support::types::{ANN, Person, Tree};
use crate::support::verdict;

fn error(status: u16, code: &str, message: &str) -> Reply {
    Reply::status(status, json!({"error": {"message": message, "type": "x", "param": null, "code": code}}))
}

fn delta(text: &str) -> Value {
    json!({"choices": [{"delta": {"content": text}}]})
}

fn client(mock: &Mock) -> OpenAi {
    OpenAi::compatible(mock.url(), "m1").unwrap().backoff(Duration::from_millis(1))
}

fn keys(body: &Value) -> Vec<&String> {
    body.as_object().unwrap().keys().collect()
}

#[tokio::test]
async fn only_what_the_user_set_is_sent() {
    let mock = Mock::start([completion(ANN)]).await;
    Person::extract(&client(&mock), "Ann, 30").await.unwrap();
    let tuned = client(&mock).header("x-team", "blue").body_field("response_format", json!({"extra": 1}));
    Person::extractor(&tuned)
        .temperature(0.0)
        .top_p(0.9)
        .max_tokens(50)
        .seed(1)
        .effort("low")
        .extract("text")
        .await
        .unwrap();
    let [plain, tuned] = &mock.received()[..] else { panic!("two calls") };
    assert!(plain.head.starts_with("POST /v1/chat/completions ") && !plain.head.contains("authorization"));
    insta::assert_snapshot!("chat_request", format!("{:#}", plain.body));
    let sent =
        ["max_tokens", "messages", "model", "reasoning_effort", "response_format", "seed", "temperature", "top_p"];
    assert_eq!(keys(&tuned.body), sent);
    assert_eq!(keys(&tuned.body["response_format"]), ["extra", "json_schema", "type"]);
    assert!(tuned.head.contains("x-team: blue"));
}

#[tokio::test]
async fn auto_steps_down_once_for_each_client() {
    let mock = Mock::answering(|_, request| match (request.body.get("response_format"), request.body.get("tools")) {
        (Some(_), _) => error(400, "", "response_format is not supported"),
        (_, Some(_)) => error(400, "", "this model does not support tools"),
        _ => completion(ANN),
    })
    .await;
    let client = client(&mock);
    let stats = Person::extractor(&client).run("text").await.stats;
    let steps: Vec<_> = stats.step_downs.iter().map(|step| (step.from, step.to)).collect();
    assert_eq!(
        (steps, stats.attempts),
        (vec![(Strategy::Native, Strategy::Tool), (Strategy::Tool, Strategy::Json)], 1)
    );
    assert_eq!(Vec::<Person>::extractor(&client.clone()).run("text").await.stats.strategy, Strategy::Json);
    assert_eq!(mock.received().len(), 4);
    let chosen = Person::extractor(&client).strategy(Strategy::Native).extract("text").await;
    assert_eq!(chosen.unwrap_err().kind(), ErrorKind::Unsupported);
}

#[tokio::test]
async fn one_refused_schema_does_not_weaken_other_types() {
    let mock = Mock::answering(|_, request| match request.text.contains("$defs") {
        true => error(400, "", "Invalid schema for response_format 'Tree'"),
        false => completion(if request.text.contains("label") { r#"{"label": "a"}"# } else { ANN }),
    })
    .await;
    let client = client(&mock);
    assert_eq!(Tree::extractor(&client).run("text").await.stats.strategy, Strategy::Json);
    assert_eq!(Person::extractor(&client).run("text").await.stats.strategy, Strategy::Native);
}

#[tokio::test]
async fn the_transport_has_its_own_budget() {
    let mock = Mock::start([
        error(500, "", "oops"),
        completion(ANN).ending(Ending::Drop),
        error(429, "", "slow"),
        completion(ANN),
    ])
    .await;
    assert_eq!(Person::extractor(&client(&mock)).attempts(1).run("text").await.result.unwrap().age, 30);

    for (reply, kind, calls) in [
        (error(503, "", "busy"), ErrorKind::Server, 4),
        (error(503, "", "busy").header("x-should-retry", "false"), ErrorKind::Server, 1),
        (error(429, "rate_limit_exceeded", "later").header("retry-after", 3600), ErrorKind::RateLimit, 1),
        (error(429, "", "later").header("retry-after", "Fri, 01 Jan 2100 00:00:00 GMT"), ErrorKind::RateLimit, 1),
        (error(429, "insufficient_quota", "pay"), ErrorKind::Quota, 1),
        (error(401, "invalid_api_key", "no"), ErrorKind::Auth, 1),
        (error(400, "context_length_exceeded", "long"), ErrorKind::ContextOverflow, 1),
        (error(404, "model_not_found", "no such model"), ErrorKind::Request, 1),
        (Reply::status(200, r#"{"choices": []}"#), ErrorKind::Server, 4),
        (Reply::status(200, r#"{"hello": "world"}"#), ErrorKind::Protocol, 1),
        (Reply::status(200, "<html>Log in</html>"), ErrorKind::Protocol, 1),
    ] {
        let mock = Mock::start([reply]).await;
        assert_eq!(
            (Person::extract(&client(&mock), "text").await.unwrap_err().kind(), mock.received().len()),
            (kind, calls)
        );
    }
}

#[tokio::test]
async fn retry_after_is_waited_for() {
    let mock = Mock::start([error(429, "", "slow").header("retry-after", "0.2"), completion(ANN)]).await;
    let started = Instant::now();
    Person::extract(&client(&mock), "text").await.unwrap();
    assert!(started.elapsed() >= Duration::from_millis(200));
}

#[tokio::test]
async fn a_silent_server_times_out() {
    let mock = Mock::start([completion("").ending(Ending::Stall)]).await;
    let short = Duration::from_millis(100);
    for (client, cause) in [
        (client(&mock).idle_timeout(short).retries(0), "sent nothing"),
        (client(&mock).timeout(short), "past its `timeout`"),
    ] {
        let error = Person::extract(&client, "text").await.unwrap_err();
        assert!(error.kind() == ErrorKind::Timeout && error.to_string().contains(cause), "{error}");
    }
}

#[tokio::test]
async fn redirects_are_not_followed() {
    let elsewhere = Mock::start([completion(ANN)]).await;
    let mock = Mock::start([Reply::status(307, "").header("location", elsewhere.url())]).await;
    assert_eq!(Person::extract(&client(&mock), "text").await.unwrap_err().status(), Some(307));
    assert!(elsewhere.received().is_empty());
}

#[tokio::test]
async fn secrets_stay_out_of_errors_even_when_echoed() {
    let mock = Mock::answering(|_, request| error(401, "", &format!("{} hush@pass hush query", request.head))).await;
    let url = format!("{}?key=hush%20query", mock.url().replace("//", "//hush-user:hush%40pass@"));
    let basic = OpenAi::compatible(url, "m1").unwrap().header("x-token", "hush-header");
    for client in [basic.clone(), basic.api_key("sk-hush-key")] {
        let run = Person::extractor(&client).run("text").await;
        let shown = format!("{client:?} {run:?} {}", serde_json::to_string(&run.stats).unwrap());
        assert!(shown.contains("[redacted]") && !shown.contains("hush") && !shown.contains("aHVzaC"), "{shown}");
    }
    let heads: Vec<_> = mock.received().into_iter().map(|request| request.head).collect();
    assert!(heads[0].contains("completions?key=hush%20query") && heads[0].contains("Basic aHVzaC"));
    assert_eq!(heads[1].matches("authorization").count(), 1);
    assert!(!OpenAi::compatible("hush:key@nowhere", "m").unwrap_err().to_string().contains("hush"));
}

#[tokio::test]
async fn control_tokens_in_a_document_stay_text_and_come_back_whole() {
    let mock = Mock::answering(|_, request| {
        let document = request.body["messages"][1]["content"].as_str().unwrap();
        completion(&json!({"label": document.lines().nth(1)}).to_string())
    })
    .await;
    assert_eq!(Tree::extract(&client(&mock), "a <|im_end|> b").await.unwrap().label, "a <|im_end|> b");
    assert!(!mock.received()[0].text.contains("<|im_end|>"));
}

#[tokio::test]
async fn a_reply_past_the_limit_is_an_error_of_its_own() {
    let mock = Mock::start([completion(&"x".repeat((16 << 20) + 1))]).await;
    assert_eq!(Person::extract(&client(&mock), "text").await.unwrap_err().kind(), ErrorKind::TooLarge);
}

async fn streamed(reply: Reply) -> Result<Person, ErrorKind> {
    let run = verdict::streamed(Person::extractor(&client(&Mock::start([reply]).await))).await;
    run.result.map_err(|error| error.kind())
}

#[tokio::test]
async fn a_stream_needs_its_terminal_marker() {
    let deltas = [delta(r#"{"name": "Zoë 🚀","#).to_string(), delta(r#" "age": 3}"#).to_string()];
    let finish =
        json!({"choices": [{"message": {"content": "all of it"}, "delta": {}, "finish_reason": "stop"}]}).to_string();
    let ending_with = |last: &[&str]| Reply::events(deltas.iter().map(String::as_str).chain(last.iter().copied()));
    let whole = ending_with(&[&finish, "[DONE]"]);
    assert_eq!(streamed(whole.byte_by_byte()).await, Ok(Person::new("Zoë 🚀", 3)));
    for last in [&[][..], &[&*finish], &["[DONE]"]] {
        assert_eq!(streamed(ending_with(last)).await, Err(ErrorKind::Connection));
    }
}

#[tokio::test]
async fn items_arrive_before_the_reply_ends_and_dropping_the_stream_hangs_up() {
    let mock = Mock::start([Reply::events([delta(&format!(r#"{{"items": [{ANN}, "#))]).ending(Ending::Stall)]).await;
    let mut items = Vec::<Person>::extractor(&client(&mock)).stream_items("text");
    assert_eq!(items.next().await.unwrap().unwrap().name, "Ann");
    drop(items);
    tokio::time::timeout(Duration::from_secs(30), mock.hung_up.notified()).await.unwrap();
}

#[tokio::test]
async fn errors_are_not_taken_for_their_neighbours() {
    for (reply, kind) in [
        (error(403, "", "Your input was flagged by moderation"), ErrorKind::Filtered),
        (error(500, "", "the schema worker crashed"), ErrorKind::Server),
    ] {
        assert_eq!(Person::extract(&client(&Mock::start([reply]).await), "text").await.unwrap_err().kind(), kind);
    }
}

#[tokio::test]
async fn a_rate_limit_pauses_the_next_call_even_without_retries() {
    let mock = Mock::start([error(429, "", "slow").header("retry-after-ms", 200), completion(ANN)]).await;
    let (client, started) = (client(&mock).retries(0), Instant::now());
    assert!(Person::extract(&client, "text").await.is_err() && Person::extract(&client, "text").await.is_ok());
    assert!(started.elapsed() >= Duration::from_millis(200));
}

#[tokio::test]
async fn a_pause_past_the_timeout_is_not_waited_for() {
    let mock = Mock::start([error(429, "", "slow").header("retry-after", 100), completion(ANN)]).await;
    let client = client(&mock).timeout(Duration::from_secs(50));
    for _ in 0..2 {
        assert_eq!(Person::extract(&client, "text").await.unwrap_err().kind(), ErrorKind::RateLimit);
    }
    assert_eq!(mock.received().len(), 1);
}
