//! What the loop remembers between calls, and when it stops.

use saidex::provider::{Cause, Output, Provider, Response, Turn};
use saidex::testing::Scripted;
use saidex::{Error, ErrorKind, Event, Extract, Media, Reask, Strategy, Usage};
use serde_json::{Value, json};

use crate::support::tools::divide_tool;
use crate::support::types::{ANN, Person, Tree};

const BAD_AGE: &str = r#"{"name": "Ann", "age": -1}"#;
const PATCH: &str = r#"{"age": 30}"#;

fn signed(text: &str) -> Response {
    let mut response = Response::text(text);
    response.message.opaque = Some(json!("signature"));
    response
}

fn has_signed_turn(model: &Scripted) -> bool {
    let turns = model.requests().pop().unwrap().turns;
    turns.iter().any(|turn| matches!(turn, Turn::Assistant(message) if message.opaque.is_some()))
}

#[tokio::test]
async fn signed_reasoning_is_not_sent_back_under_another_schema() {
    for (strategy, is_kept) in [(Strategy::Native, false), (Strategy::Json, true)] {
        let model = Scripted::default().then(signed(BAD_AGE)).then(Response::text(PATCH));
        Person::extractor(&model).strategy(strategy).reask(Reask::Patch).extract("text").await.unwrap();
        assert_eq!(has_signed_turn(&model), is_kept);
    }
}

#[tokio::test]
async fn with_tools_a_patch_is_asked_for_only_if_the_conversation_can_go_on() {
    for (first, is_patch) in [(Response::text(BAD_AGE), true), (signed(BAD_AGE), false)] {
        let model = Scripted::default().then(first).then(Response::text(ANN));
        Person::extractor(&model).tool(divide_tool()).reask(Reask::Patch).extract("text").await.unwrap();
        assert_eq!(model.requests()[1].turns[2].text().contains("only these values"), is_patch);
    }
}

#[tokio::test]
async fn a_refused_strategy_is_remembered_for_other_types_unless_the_type_or_the_tools_may_be_why() {
    let plain = || Error::new(ErrorKind::Unsupported, "no");
    for (refusal, has_tool, is_general) in
        [(plain(), false, true), (plain().with_cause(Cause::Schema), false, false), (plain(), true, false)]
    {
        let model = Scripted::default().then_fail(refusal).then(Response::text(ANN));
        let extractor = Person::extractor(&model);
        if has_tool { extractor.tool(divide_tool()) } else { extractor }.extract("text").await.unwrap();
        assert_eq!(Person::extractor(&model).run("text").await.stats.strategy, Strategy::Tool);
        assert_eq!(Tree::extractor(&model).run("text").await.stats.strategy == Strategy::Tool, is_general);
    }
}

#[tokio::test]
async fn tools_rule_out_native_output_where_the_provider_cannot_do_both() {
    let mut profile = Scripted::default().profile().clone();
    profile.tools_with_native = false;
    let model = Scripted::new([ANN]).with_profile(profile);
    Person::extractor(&model).tool(divide_tool()).extract("text").await.unwrap();
    assert!(matches!(model.requests()[0].output, Output::Text));
}

#[tokio::test]
async fn a_schema_that_may_not_be_enforced_is_noted_once_and_only_if_it_is_sent() {
    for (strategy, notes) in [(Strategy::Native, 1), (Strategy::Json, 0)] {
        let extractor = Value::extractor(&Scripted::new(["none", r#"{"value": 1}"#])).strategy(strategy);
        assert_eq!(extractor.run("text").await.stats.step_downs.len(), notes);
    }
}

#[tokio::test]
async fn a_patch_is_not_shown_as_a_partial_value() {
    let mut stream = Person::extractor(&Scripted::new([BAD_AGE, PATCH])).reask(Reask::Patch).stream("text");
    while !matches!(stream.next().await.unwrap(), Event::Reask(_)) {}
    assert!(
        matches!(stream.next().await, Some(Event::Done(run)) if run.result.is_ok() && run.stats.candidate.is_none())
    );
}

#[tokio::test]
async fn a_patch_must_save_half_the_answer() {
    for (kept_bytes, is_patch) in [(200, false), (400, true)] {
        let faulty = json!({"name": "a".repeat(kept_bytes), "age": "b".repeat(300)});
        let model = Scripted::new([faulty.to_string()]);
        assert!(Person::extract(&model, "text").await.is_err());
        assert_eq!(model.requests()[1].turns[2].text().contains("only these values"), is_patch);
    }
}

#[tokio::test]
async fn the_budget_counts_what_is_spent_and_the_last_call_once_more() {
    for (budget, calls) in [(89, 2), (90, 3)] {
        let model = ["a", "b", "c"].into_iter().fold(Scripted::default(), |model, text| {
            let mut response = Response::text(text);
            response.usage = Usage::new(20, 10);
            model.then(response)
        });
        assert!(Person::extractor(&model).token_budget(budget).extract("text").await.is_err());
        assert_eq!(model.requests().len(), calls);
    }
}

#[tokio::test]
async fn a_hook_that_fails_ends_the_run_before_any_fallback() {
    let spare = Scripted::new([ANN]);
    let failing = Person::extractor(&Scripted::new([ANN])).validator(|_, _| async { Err("down".into()) });
    let error = failing.fallback(&spare, 1).extract("text").await.unwrap_err();
    assert_eq!((error.kind(), spare.requests().len()), (ErrorKind::Hook, 0));
}

#[tokio::test]
async fn an_input_without_text_still_gets_its_attempts() {
    let image = Media::image_url("https://example.com/a.png");
    assert!(Person::extract(&Scripted::new([BAD_AGE, ANN]), image).await.is_ok());
}
