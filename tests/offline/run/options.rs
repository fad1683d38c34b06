//! Each option of the extractor, where it meets another feature.

use std::convert::Infallible;

use rust_decimal::Decimal;
use saidex::provider::{Output, Profile, Request, Response, Turn};
use saidex::testing::Scripted;
use saidex::{Date, Error, ErrorKind, Extract, Locale, Reask, Strategy, Tool};

use crate::support::types::{ANN, Person};

const BAD_AGE: &str = r#"{"name": "Ann", "age": -1}"#;

fn unsupported() -> Error {
    Error::new(ErrorKind::Unsupported, "no")
}

#[tokio::test]
async fn a_strategy_that_is_not_offered_is_not_tried() {
    let model = Scripted::new([ANN]).with_profile(Profile::new("plain", "m"));
    let chosen = Person::extractor(&model).strategy(Strategy::Native).extract("text").await;
    assert_eq!(chosen.unwrap_err().kind(), ErrorKind::Unsupported);
    assert_eq!(Person::extractor(&model).run("text").await.stats.strategy, Strategy::Json);
}

#[tokio::test]
async fn auto_steps_down_as_far_as_json_and_no_further() {
    let model = (0..5).fold(Scripted::default(), |model, _| model.then_fail(unsupported()));
    assert_eq!(Person::extract(&model, "text").await.unwrap_err().kind(), ErrorKind::Unsupported);
    assert_eq!(model.requests().len(), 3);
}

#[tokio::test]
async fn a_patch_s_schema_is_left_out_only_if_it_was_refused() {
    for (error, is_mended) in [(unsupported(), true), (Error::new(ErrorKind::Server, "down"), false)] {
        let model = Scripted::new([BAD_AGE]).then_fail(error).then(Response::text(r#"{"age": 30}"#));
        assert_eq!(Person::extractor(&model).reask(Reask::Patch).extract("text").await.is_ok(), is_mended);
        assert_eq!(matches!(model.requests().pop().unwrap().output, Output::Text), is_mended);
    }
}

#[tokio::test]
async fn xml_is_never_patched_and_its_good_items_can_be_kept() {
    let model = Scripted::new(["<items><item>1</item><item>x</item></items>"; 2]);
    let extractor = Vec::<u8>::extractor(&model).strategy(Strategy::Xml).reask(Reask::Patch).keep_good_items();
    assert_eq!(extractor.extract("text").await.unwrap(), [1]);
    assert!(model.requests()[1].turns[2].text().contains("whole answer"));
}

#[tokio::test]
async fn instructions_add_up_line_by_line() {
    let model = Scripted::new([ANN]);
    Person::extractor(&model).instructions("One.").instructions("Two.").max_tokens(1).extract("text").await.unwrap();
    assert!(model.requests()[0].system.contains(".\nOne.\nTwo.\n"));
}

#[tokio::test]
async fn no_attempts_no_tokens_and_a_tool_named_as_the_answer_are_mistakes() {
    let extractor = Person::extractor(&Scripted::new([ANN]));
    let namesake = Tool::blocking("Person", "Does nothing.", |(): ()| Ok::<_, Infallible>(()));
    for mistaken in
        [extractor.clone().max_tokens(0), extractor.clone().fallback(&Scripted::default(), 0), extractor.tool(namesake)]
    {
        assert_eq!(mistaken.extract("text").await.unwrap_err().kind(), ErrorKind::Config);
    }
}

#[tokio::test]
async fn a_clone_keeps_its_hooks_when_it_gets_another() {
    let first = Person::extractor(&Scripted::new([ANN; 2])).review(|person, _| person.age += 1);
    let second = first.clone().review(|person, _| person.age *= 2);
    assert_eq!(second.extract("text").await.unwrap().age, 62);
    assert_eq!(first.extract("text").await.unwrap().age, 31);
}

#[tokio::test]
async fn a_tool_s_arguments_follow_the_locale_and_its_name_starts_as_providers_demand() {
    let tool = |name| Tool::blocking(name, "Gives the month.", |day: Date| Ok::<_, Infallible>(day.month()));
    let model = Scripted::default().then_call([("_month", r#"{"value": "03/04/2026"}"#)]).then(Response::text(ANN));
    let run = Person::extractor(&model).locale(Locale::new().day_first()).tool(tool("_month")).run("text").await;
    assert_eq!(run.stats.tool_calls[0].result.as_deref(), Ok("4"));
    let error = Person::extractor(&model).tool(tool("1month")).extract("text").await.unwrap_err();
    assert!(error.to_string().contains("must match"), "{error}");
}

#[tokio::test]
async fn a_reply_with_two_attempts_is_never_patched() {
    let model = Scripted::new([&format!("{BAD_AGE} or {ANN}"), ANN]);
    Person::extractor(&model).reask(Reask::Patch).extract("text").await.unwrap();
    assert!(model.requests()[1].turns[2].text().contains("whole answer"));
}

#[tokio::test]
async fn an_example_under_the_tool_strategy_is_a_call_with_its_result() {
    let model = Scripted::new([ANN]);
    Person::extractor(&model).strategy(Strategy::Tool).example_json("Ann, 30", ANN).extract("text").await.unwrap();
    let Request { turns, example_turns, .. } = &model.requests()[0];
    assert_eq!(*example_turns, 3);
    assert!(matches!(&turns[1..3], [Turn::Assistant(example), Turn::ToolResult { .. }] if example.calls.len() == 1));
}

#[tokio::test]
async fn an_example_s_decimal_is_not_taken_for_a_grouped_number() {
    let model = Scripted::new(["1"]);
    Decimal::extractor(&model).example_json("1.299", r#""1.299""#).extract("text").await.unwrap();
    assert_eq!(model.requests()[0].turns[1].text(), r#"{"value":1.299}"#);
}
