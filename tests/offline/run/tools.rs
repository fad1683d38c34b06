//! Tools in the loop.

use std::convert::Infallible;
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};
use std::time::Duration;

use saidex::provider::{Output, Response, Turn};
use saidex::testing::Scripted;
use saidex::{Citation, Error, ErrorKind, Event, Extract, Input, Strategy, Tool};
use serde_json::{Value, json};
use tokio::sync::Barrier;

use crate::support::tools::{divide, divide_tool};

/// Looks up a word.
#[saidex::tool]
async fn look_up(word: &str) -> String {
    match word {
        "slow" => std::future::pending().await,
        "crash" => panic!("as asked"),
        "long" => "x".repeat(100),
        _ => format!("{word} means 42 things"),
    }
}

#[derive(Debug, PartialEq, Extract)]
struct Sum {
    #[extract(grounded)]
    total: i32,
}

fn answer(text: &str) -> Response {
    Response::text(text)
}

#[tokio::test]
async fn a_function_s_docs_and_parameters_are_its_schema() {
    let model =
        Scripted::default().then_call([("divide", r#"{"dividend": "84", "by": 2}"#)]).then(answer(r#"{"total": 42}"#));
    let run = Sum::extractor(&model).tool(divide_tool()).attempts(1).run("Halve 84.").await;
    assert_eq!((run.result.unwrap(), run.stats.attempts), (Sum { total: 42 }, 1));
    assert_eq!(run.stats.spans[0].source.as_deref(), Some("divide"));
    let tool = model.requests()[0].tools[0].clone();
    assert_eq!((&*tool.name, &*tool.description), ("divide", "Divides one number\nby another."));
    let parameters: Value = tool.json.get().parse().unwrap();
    assert_eq!(
        parameters["properties"]["dividend"],
        json!({"type": "integer", "minimum": 0, "description": "What is divided."})
    );
    assert_eq!(divide(4, None), Ok(4));
}

#[tokio::test]
async fn whatever_goes_wrong_goes_back_to_the_model() {
    let calls = [
        (("divide", r#"{"dividend": -1}"#), "dividend: expected a number >= 0"),
        (("divide", r#"{"dividend": 1, "by": 0}"#), "cannot divide by zero"),
        (("multiply", "{}"), "the tools are divide, look_up"),
        (("look_up", r#"{"word": "slow"}"#), "did not finish"),
        (("look_up", r#"{"word": "crash"}"#), "crashed"),
        (("look_up", r#"{"word": "long"}"#), "ask for less"),
    ];
    let model = Scripted::default()
        .then_call(calls.map(|(call, _)| call))
        .then(answer("<think>Hm.</think> It cannot be done. "));
    let extractor = String::extractor(&model).tool(divide_tool()).tool(look_up_tool());
    let run = extractor.tool_timeout(Duration::from_millis(500)).tool_result_bytes(50).run("text").await;
    assert_eq!((run.result.unwrap(), run.stats.tool_calls.len()), ("It cannot be done.".into(), 6));
    let request = model.requests().remove(1);
    assert!(matches!(request.output, Output::Text) && !request.system.contains("JSON"));
    for (turn, (_, cause)) in request.turns[2..].iter().zip(calls) {
        assert!(
            matches!(turn, Turn::ToolResult { is_error: true, content, .. } if content.contains(cause)),
            "{turn:?}"
        );
    }
}

#[tokio::test]
async fn the_calls_of_a_turn_run_together() {
    let barrier = Arc::new(Barrier::new(2));
    let meet = Tool::new("meet", "Waits for the other call.", move |number: u8| {
        let barrier = barrier.clone();
        async move { Ok::<_, Infallible>((barrier.wait().await, number).1) }
    });
    let model = Scripted::default()
        .then_call([("meet", r#"{"value": 1}"#), ("meet", r#"{"value": 2}"#)])
        .then(answer(r#"{"total": 2}"#));
    let stats = Sum::extractor(&model).strategy(Strategy::Tool).tool(meet).run("text").await.stats;
    assert_eq!(stats.tool_calls.into_iter().map(|call| call.result.unwrap()).collect::<Vec<_>>(), ["1", "2"]);
    assert!(stats.answer.is_some());
}

#[tokio::test]
async fn running_out_of_turns_is_an_error_of_its_own() {
    let model = (0..3).fold(Scripted::default(), |model, _| model.then_call([("divide", r#"{"dividend": 1}"#)]));
    let error = Sum::extractor(&model).tool(divide_tool()).tool_turns(2).extract("text").await.unwrap_err();
    assert_eq!((error.kind(), error.stats().unwrap().tool_calls.len()), (ErrorKind::OutOfTurns, 2));
    let twice = Sum::extractor(&model).tool(divide_tool()).tool(divide_tool()).extract("text").await;
    assert!(twice.unwrap_err().to_string().contains("is taken"));
}

#[tokio::test]
async fn a_fallback_never_runs_a_finished_call_again() {
    let runs = Arc::new(AtomicU32::new(0));
    let counter = runs.clone();
    let charge = Tool::blocking("charge", "Charges a card.", move |_: u8| {
        Ok::<_, Infallible>(77 + counter.fetch_add(1, Ordering::Relaxed))
    });
    let first =
        Scripted::default().then_call([("charge", r#"{"value": 5}"#)]).then_fail(Error::new(ErrorKind::Server, "down"));
    let second = Scripted::default().then_call([("charge", r#"{ "value": "5" }"#)]).then(answer(r#"{"total": 77}"#));
    assert_eq!(Sum::extractor(&first).tool(charge).fallback(&second, 1).extract("text").await.unwrap().total, 77);
    assert_eq!(runs.load(Ordering::Relaxed), 1);
    assert!(second.requests()[0].turns[0].text().contains("id=\"charge\" arguments=\"5\">\n77"));
}

#[tokio::test]
async fn a_tool_s_result_can_be_cited_and_a_plain_answer_streams() {
    let script = |reply| Scripted::default().then_call([("look_up", r#"{"word": "set"}"#)]).then(answer(reply));
    let question = || Input::default().question("What is a set?");
    let cited = Citation::extractor(&script(r#"{"source": "look_up", "quote": "42 things"}"#)).tool(look_up_tool());
    assert!(cited.extract(question()).await.is_ok());

    let mut stream = String::extractor(&script("Many things.")).tool(look_up_tool()).stream(question());
    let mut shown = Vec::new();
    while let Some(Event::Partial(text)) = stream.next().await {
        shown.push(text.clone());
    }
    assert_eq!(shown, ["Many", "Many thi", "Many things."]);
}

#[tokio::test]
async fn a_fallback_s_call_with_other_arguments_is_run() {
    let first = Scripted::default().then_call([("divide", r#"{"dividend": 1}"#)]);
    let second = Scripted::default().then_call([("divide", r#"{"dividend": 2}"#)]).then(answer(r#"{"total": 2}"#));
    assert_eq!(Sum::extractor(&first).tool(divide_tool()).fallback(&second, 1).extract("text").await.unwrap().total, 2);
}

#[tokio::test]
async fn a_turn_runs_64_calls_and_a_result_may_be_as_long_as_the_limit() {
    let model = Scripted::default().then_call([("divide", r#"{"dividend": 10}"#); 65]);
    let stats = Sum::extractor(&model).tool(divide_tool()).tool_result_bytes(2).run("text").await.stats;
    assert_eq!(stats.tool_calls.iter().position(|call| call.result.is_err()), Some(64));
}

#[tokio::test]
async fn grounded_arguments_must_be_in_the_input() {
    let echo = Tool::blocking("echo", "Repeats a total.", |sum: Sum| Ok::<_, Infallible>(sum.total));
    let model = Scripted::default().then_call([("echo", r#"{"total": 5}"#), ("echo", r#"{"total": 6}"#)]);
    let stats = Sum::extractor(&model).tool(echo).run("It is 5.").await.stats;
    assert_eq!(Vec::from_iter(stats.tool_calls.iter().map(|call| call.result.is_ok())), [true, false]);
}
