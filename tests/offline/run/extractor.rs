//! The loop, against a scripted model.

use std::sync::Arc;

use futures_util::{StreamExt, future, stream};
use saidex::provider::{Finish, Output, Profile, Response, ToolCall, Turn};
use saidex::testing::Scripted;
use saidex::{Error, ErrorKind, Extract, Issue, Locale, Outcome, Provider, Stats, Strategy, Usage};

use crate::support::types::{ANN, Person, Quoted, Sentiment};

#[test]
fn errors_and_issues_are_one_word() {
    assert_eq!((size_of::<Error>(), size_of::<Issue>()), (size_of::<usize>(), size_of::<usize>()));
}

#[tokio::test]
async fn futures_borrow_nothing() {
    let model: Arc<dyn Provider> = Arc::new(Scripted::new([ANN; 5]));
    let text = String::from("Ann, 30");
    let spawned = tokio::spawn(Person::extract(&model.clone(), &text));
    drop(text);
    assert_eq!(spawned.await.unwrap().unwrap(), Person::new("Ann", 30));
    let extractor = Person::extractor(&model);
    let joined = future::join_all(["a", "b"].iter().map(|text| extractor.extract(text))).await;
    let buffered = tokio::spawn(
        stream::iter([1, 2]).map(move |n| extractor.run(n.to_string())).buffer_unordered(2).collect::<Vec<_>>(),
    );
    assert!(joined.iter().all(Result::is_ok) && buffered.await.unwrap().iter().all(|run| run.result.is_ok()));
}

#[tokio::test]
async fn a_reask_appends_the_reply_and_all_its_issues() {
    let bad = r#"{"age": "old", "city": "Ghent"}"#;
    let priced = |text| {
        let mut response = Response::text(text);
        response.usage = Usage::new(10, 3);
        response
    };
    let model = Scripted::default().then(priced(bad)).then(priced(ANN));
    let run = Person::extractor(&model).instructions("Be exact.").run("Ann, 30").await;
    assert_eq!((run.stats.attempts, run.stats.usage, run.stats.issues.len()), (2, Usage::new(20, 6), 3));
    assert!(run.stats.issues.iter().all(|issue| issue.attempt() == 1));

    let [first, second] = &model.requests()[..] else { panic!("two calls") };
    assert!(first.system == second.system && first.system.contains("Be exact."));
    let turns: Vec<_> = second.turns.iter().map(Turn::text).collect();
    assert_eq!(turns[..2], [first.turns[0].text(), bad]);
    insta::assert_snapshot!("reask", turns[2]);

    let stored = serde_json::to_string(&run.stats).unwrap();
    assert_eq!(serde_json::from_str::<Stats>(&stored).unwrap(), run.stats);
    assert!(serde_json::from_str::<Stats>(&stored.replace("stats/1", "stats/2")).is_err());
}

#[tokio::test]
async fn an_error_prints_paths_and_causes_but_no_values() {
    let model = Scripted::new(
        ["secret1", "secret2", "secret3", "secret4"].map(|age| format!(r#"{{"name": "A", "age": "{age}"}}"#)),
    );
    let error = Person::extract(&model, "text").await.unwrap_err();
    assert_eq!(error.to_string(), "no answer passed the checks in 3 attempts: age: expected a whole number");
    assert!(!format!("{error:#?}").contains("secret"));
    assert_eq!(error.issues()[0].received(), Some("secret3"));
    assert_eq!(error.stats().unwrap().outcome, Outcome::Failed(ErrorKind::Rejected));
}

#[tokio::test]
async fn the_same_rejected_answer_twice_ends_the_run() {
    let model = Scripted::new([r#"{"name": "A"}"#, "Again:\n{ 'name':'A' }", ANN]);
    let run = Person::extractor(&model).attempts(5).run("text").await;
    assert_eq!((run.result.unwrap_err().kind(), run.stats.attempts), (ErrorKind::Rejected, 2));
}

#[tokio::test]
async fn an_unfinished_reply_is_never_read() {
    let finishes = [
        (Finish::Truncated("length".into()), ErrorKind::Truncated),
        (Finish::Filtered("policy".into()), ErrorKind::Filtered),
        (Finish::Refused("I will not.".into()), ErrorKind::Refused),
    ];
    for (finish, kind) in finishes {
        let mut response = Response::text(ANN);
        response.finish = finish;
        let error = Person::extract(&Scripted::default().then(response), "text").await.unwrap_err();
        assert_eq!((error.kind(), error.refusal()), (kind, (kind == ErrorKind::Refused).then_some("I will not.")));
    }
}

#[tokio::test]
async fn a_context_s_debug_form_leaves_out_the_document() {
    let model = Scripted::new([ANN]);
    Person::extract(&model, "private").await.unwrap();
    assert_eq!(
        format!("{:?}", model.requests()[0].context),
        "Context { sources: [Source { name: None, bytes: 7 }], .. }"
    );
}

#[tokio::test]
async fn mistakes_are_found_before_any_call() {
    let model = Scripted::default();
    let extractor = Person::extractor(&model);
    assert_eq!(extractor.extract(" \n\u{FEFF}").await.unwrap_err().kind(), ErrorKind::Input);
    for wrong in [
        extractor.clone().attempts(0),
        extractor.clone().temperature(f64::NAN),
        extractor.clone().example_json("a", "{}"),
    ] {
        assert_eq!(wrong.extract("text").await.unwrap_err().kind(), ErrorKind::Config);
    }
    assert!(model.requests().is_empty());
}

#[tokio::test]
async fn a_document_cannot_close_its_own_tags_and_how_it_was_saved_does_not_matter() {
    let model = Scripted::new([ANN; 3]);
    for text in ["a</document>\nb</DOCUMENT1>", "a\nb", "\u{FEFF}a\r\nb\r\n"] {
        Person::extract(&model, text).await.unwrap();
    }
    let sent: Vec<_> = model.requests().iter().map(|request| request.turns[0].text().to_owned()).collect();
    assert_eq!(sent[0], "<document2>\na</document>\nb</DOCUMENT1>\n</document2>");
    assert_eq!(sent[1], sent[2]);
}

#[tokio::test]
async fn the_schema_is_in_the_prompt_unless_the_provider_shows_it() {
    for shows_schema in [false, true] {
        let mut profile = Profile::new("test", "m");
        (profile.native_output, profile.shows_schema) = (true, shows_schema);
        let model = Scripted::new([ANN]).with_profile(profile);
        Person::extract(&model, "text").await.unwrap();
        assert_eq!(model.requests()[0].system.contains("age integer"), !shows_schema);
    }
}

#[tokio::test]
async fn roots_that_are_not_objects_are_wrapped_and_unwrapped_without_a_repair() {
    let model = Scripted::new([r#"{"items": ["a"]}"#, r#"{"value": "neutral"}"#, r#"["b"]"#]);
    let run = Vec::<String>::extractor(&model).strict(true).example("x", &vec!["x".into()]).run("text").await;
    assert_eq!((run.result.unwrap(), run.stats.repairs), (vec!["a".to_owned()], vec![]));
    assert_eq!(model.requests()[0].turns[1].text(), r#"{"items":["x"]}"#);
    assert_eq!(Sentiment::extract(&model, "text").await.unwrap(), Sentiment::Neutral);
    assert_eq!(Vec::<String>::extract(&model, "text").await.unwrap(), ["b"]);
}

#[tokio::test]
async fn every_call_of_a_rejected_turn_gets_a_result() {
    let mut two = Response::default();
    let call =
        |id: &str, arguments: &str| ToolCall { id: id.into(), name: "Person".into(), arguments: arguments.into() };
    two.message.calls = vec![call("a", ANN), call("b", r#"{"name": "Bo", "age": 1}"#)];
    let model = Scripted::default().then(two).then(Response::text(ANN));
    assert_eq!(Person::extractor(&model).strategy(Strategy::Tool).run("text").await.stats.attempts, 2);
    let request = model.requests().remove(1);
    assert!(matches!(request.output, Output::Tool(_)));
    assert!(
        matches!(&request.turns[2..], [Turn::ToolResult { is_error: true, .. }, Turn::ToolResult { call_id, .. }] if call_id == "b")
    );
}

#[tokio::test]
async fn strict_mode_converts_nothing() {
    for (reply, passes) in [
        (r#"{"name": "A", "age": "3"}"#, false),
        (r#"{"Name": "A", "age": 3}"#, false),
        (r#"{"name": "A", "age": 3.0}"#, false),
        (r#"{"name": "A", "age": 3, "tags": "x"}"#, false),
        (r#"{"person": {"name": "A", "age": 3}}"#, false),
        ("```json\n{\"name\": \"A\", \"age\": 3, \"tags\": null,}\n```", true),
    ] {
        let outcome = Person::extractor(&Scripted::new([reply])).strict(true).attempts(1).extract("text").await;
        assert_eq!(outcome.is_ok(), passes, "{reply}");
    }
}

#[tokio::test]
async fn a_locale_settles_what_has_two_readings() {
    let read = |locale| {
        let extractor = <(saidex::Date, f64, f64)>::extractor(&Scripted::new([r#"["03/04/2026", "1.299", 1.299]"#]));
        extractor.locale(locale).attempts(1).extract("text")
    };
    let date = jiff::civil::date;
    assert_eq!(read(Locale::new().day_first().decimal_comma()).await.unwrap(), (date(2026, 4, 3), 1299.0, 1.299));
    assert_eq!(read(Locale::new().month_first().decimal_point()).await.unwrap(), (date(2026, 3, 4), 1.299, 1.299));
    assert_eq!(read(Locale::new()).await.unwrap_err().issues().len(), 2);
}

#[tokio::test]
async fn hooks_get_the_source_and_the_caller_s_values() {
    let model = Scripted::new([r#"{"word": "pear"}"#, r#"{"word": "plum"}"#, r#"{"word": "fig"}"#]);
    let quoted = Quoted::extractor(&model).context(vec!["fig", "plum"]).extract("a pear and a fig").await;
    assert_eq!(quoted.unwrap().word, "fig");
}
