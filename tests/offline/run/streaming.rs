//! Partial values and finished items.

use std::collections::BTreeMap;

use futures_util::{StreamExt, TryStreamExt};
use saidex::provider::{Finish, Response};
use saidex::testing::Scripted;
use saidex::{ErrorKind, Event, Extract, Extractor, Partial, Strategy};

use crate::support::replies::{Case, cases, with_type};
use crate::support::types::{ANN, Invoice, Moderation, Person, Sentiment, Severity, Tree};

/// Each different event before the last, one character at a time.
async fn shown<T: Extract + std::fmt::Debug>(replies: &[&str], strategy: Strategy) -> Vec<String> {
    let mut stream =
        T::extractor(&Scripted::new(replies.iter().copied()).delta_chars(1)).strategy(strategy).stream("text");
    let mut events = Vec::new();
    while let Some(event) = stream.next().await {
        match event {
            Event::Partial(_) => events.push(format!("{event:?}").replace("Partial", "")),
            Event::Reask(issues) => events.push(format!("reask {}", issues[0])),
            Event::Done(run) => drop(run.result.unwrap()),
            other => panic!("{other:?}"),
        }
    }
    events.dedup();
    events
}

#[tokio::test]
async fn strings_and_lists_grow_and_numbers_wait() {
    let events = shown::<Person>(
        &[r#"{"name": "A\u00e9"}"#, r#"So [1]: {"age": 42, "tags": ["xy"], "name": "B"}"#],
        Strategy::Json,
    )
    .await;
    insta::assert_snapshot!("partials", events.join("\n"));
}

#[tokio::test]
async fn xml_streams_too() {
    let events = shown::<Person>(
        &["<person><name>A&amp;</name><age>42</age><tags><item>x</item></tags></person>"],
        Strategy::Xml,
    )
    .await;
    assert!(events.iter().any(|event| event.contains(r#"name: "A", age: _"#)) && !events.concat().contains("age: 4,"));
    assert_eq!(events.last().unwrap(), r#"(Person { name: "A&", age: 42, email: _, tags: ["x"] })"#);
}

#[derive(Debug, Extract)]
struct Envelope<T> {
    body: T,
    #[serde(flatten)]
    tree: Tree,
    counts: BTreeMap<String, (u8, String)>,
}

#[tokio::test]
async fn partial_values_are_typed_through_generics_recursion_and_late_tags() {
    let reply = r#"{"body": {"reason": "spam", "status": "flagged", "severity": "high"}, "label": "r",
        "children": [{"label": "a", "children": [{"label": "deep"}]}], "counts": {"k": [1, "one"]}}"#;
    let mut stream = Envelope::<Moderation>::extractor(&Scripted::new([reply]).delta_chars(1)).stream("text");
    let (mut verdicts, mut labels, mut counts) = (Vec::new(), Vec::new(), Vec::new());
    while let Some(Event::Partial(envelope)) = stream.next().await {
        if let Some(Partial::<Moderation>::Flagged { reason, severity }) = &envelope.body {
            verdicts.push((reason.clone().unwrap(), *severity));
        }
        let child = envelope.tree.as_ref().and_then(|tree| tree.children.as_ref()?.first());
        labels.extend(child.and_then(|child| child.children.as_ref()?.first()?.label.clone()));
        counts = envelope.counts.clone().unwrap_or_default();
    }
    verdicts.dedup();
    labels.dedup();
    assert_eq!(verdicts, [("spam".to_owned(), None), ("spam".to_owned(), Some(Severity::High))]);
    assert_eq!(labels, ["d", "de", "dee", "deep"]);
    assert_eq!(counts, [("k".to_owned(), (Some(1), Some("one".to_owned())))]);
}

async fn streams_as_it_runs<T: Extract + PartialEq + std::fmt::Debug>(case: &Case) {
    let strategy = if case.format == "xml" { Strategy::Xml } else { Strategy::Json };
    let extractor = T::extractor(&Scripted::new([&case.reply; 2]).delta_chars(1)).strategy(strategy).attempts(1);
    let (ran, mut stream) = (extractor.run("text").await, extractor.stream("text"));
    let mut streamed = loop {
        if let Event::Done(run) = stream.next().await.unwrap() {
            break run;
        }
    };
    assert!(stream.next().await.is_none());
    streamed.stats.elapsed = ran.stats.elapsed;
    assert_eq!(ran.result.is_ok(), case.expect.is_some(), "{}", case.id);
    assert_eq!((streamed.result.ok(), streamed.stats), (ran.result.ok(), ran.stats), "{}", case.id);
}

#[tokio::test]
async fn the_last_event_is_what_run_gives() {
    for case in &cases() {
        with_type!(case, streams_as_it_runs(case).await);
    }
}

/// Each item's name, or the error's kind. In the replies, `<..>` stands for the wrapper and the age is left out.
async fn items(replies: &[&str]) -> Vec<Result<String, ErrorKind>> {
    let model = Scripted::new(
        replies.iter().map(|reply| reply.replace('}', ", 'age': 1}").replace('<', "{'items':").replace('>', "}")),
    );
    let items = Vec::<Person>::extractor(&model).attempts(2).stream_items("text");
    items.map(|item| item.map(|person| person.name).map_err(|error| error.kind())).collect().await
}

#[tokio::test]
async fn items_come_once_and_an_error_comes_last() {
    let ok = |name: &str| Ok(name.to_owned());
    let faulty = "<[{name: A}, {}, {name: X}]>";
    assert_eq!(items(&[faulty, "<[{name: A}, {name: B}, {name: C}]>"]).await, [ok("A"), ok("B"), ok("C")]);
    assert_eq!(items(&[faulty, "<[{name: Z}, {name: B}, {name: X}]>"]).await, [ok("A"), Err(ErrorKind::Retracted)]);
    assert_eq!(items(&[faulty, "<[]>"]).await, [ok("A"), Err(ErrorKind::Rejected)]);
    assert_eq!(items(&[faulty, "<[{name: A}, {name: B}"]).await, [ok("A"), ok("B"), Err(ErrorKind::Rejected)]);
    assert_eq!(items(&["nothing", "{name: A}\n{name: B}"]).await, [ok("A"), ok("B")]);
}

/// An extractor whose reply is cut short, so that only items that came early are delivered.
fn cut_short<T: Extract>(text: &str, delta_chars: usize) -> Extractor<Vec<T>> {
    let mut response = Response::text(text);
    response.finish = Finish::Truncated("length".into());
    Vec::extractor(&Scripted::default().then(response).delta_chars(delta_chars))
}

async fn early<T: Extract>(extractor: Extractor<Vec<T>>) -> Vec<T> {
    extractor.stream_items("text").filter_map(async |item| item.ok()).collect().await
}

#[tokio::test]
async fn items_arrive_early_only_from_the_first_value_and_with_no_check_to_come() {
    let (xml, json) = ("<items><item>a</item><item>b</item><item/><item>c</item>", r#"<think>Hm.</think>["a", "b", "#);
    assert_eq!(early::<char>(cut_short(xml, 4).strategy(Strategy::Xml)).await, ['a', 'b']);
    assert_eq!(early::<char>(cut_short(json, 4)).await, ['a', 'b']);
    assert_eq!(early::<char>(cut_short(r#"["a", "b"]"#, 100)).await, ['a', 'b']);
    assert_eq!(early::<char>(cut_short(r#"Hm.</think>["a", "b", "#, 1)).await, ['a', 'b']);
    assert_eq!(early::<char>(cut_short(r#"See [1]. ["a", "b", "#, 100)).await.len(), 0);
    assert_eq!(early::<char>(cut_short(json, 4).validator(|_, _| async { Ok(Vec::new()) })).await.len(), 0);
    let loose = format!(r#"{{"items": [{}"#, r#"{"Name": "Ann", "age": 30},"#.repeat(20));
    assert_eq!(early::<Person>(cut_short(&loose, 4)).await.len(), 20);
}

#[tokio::test]
async fn a_stream_of_items_has_the_run_s_stats_at_its_end() {
    let mut items = Vec::<u8>::extractor(&Scripted::new(["[1, 2]"])).stream_items("text");
    assert!(items.stats().is_none());
    assert_eq!((&mut items).try_collect::<Vec<_>>().await.unwrap(), [1, 2]);
    assert_eq!(items.stats().unwrap().attempts, 1);
}

async fn last_shown<T: Extract + std::fmt::Debug>(reply: &str) -> String {
    shown::<T>(&[reply], Strategy::Json).await.pop().unwrap()
}

#[tokio::test]
async fn each_kind_of_type_has_a_partial_value() {
    #[derive(Debug, Extract)]
    enum Size {
        Small,
        Exact(u8),
    }
    #[derive(Debug, Extract)]
    struct Name(String);
    #[derive(Debug, Extract)]
    struct Pair(Name, Option<u8>, Option<String>);
    assert_eq!(last_shown::<Vec<Size>>(r#"["Small", {"Exact": 2}]"#).await, "([Small, Exact(2)])");
    assert_eq!(last_shown::<Pair>(r#"["Ann", 30, null]"#).await, r#"(Pair(Name("Ann"), 30, _))"#);
    let xml = shown::<Vec<Option<u8>>>(&["<items><item>1</item><item/></items>"], Strategy::Xml).await;
    assert_eq!(xml.last().unwrap(), "([1])");
}

#[tokio::test]
async fn only_what_may_be_the_answer_is_shown() {
    assert!(last_shown::<Person>(&format!(r#"{{"result": {ANN}}}"#)).await.contains("Ann"));
    for reply in [&format!(r#"{{"example": {ANN}}}"#), r#"{"x": "name"}"#] {
        assert!(shown::<Person>(&[reply, ANN], Strategy::Json).await[0].starts_with("reask"));
    }
    let footnoted = shown::<Vec<u8>>(&["As in [7], here:\n{\"items\": [1]}", "[1]"], Strategy::Json).await;
    assert_eq!(footnoted[..2], ["([])", "([1])"]);
}

#[tokio::test]
async fn a_repeated_key_starts_its_text_afresh() {
    let events = shown::<Person>(&[r#"{"name": "Ann", "name": "Bett"#, ANN], Strategy::Json).await;
    assert!(events.concat().contains(r#"name: "Bett""#));
}

#[tokio::test]
async fn a_flattened_map_shows_none_of_its_parent_s_keys() {
    #[derive(Debug, Extract)]
    struct Named {
        name: String,
        #[serde(flatten)]
        others: BTreeMap<String, String>,
    }
    assert_eq!(last_shown::<Named>(r#"{"name": "A", "b": "c"}"#).await, r#"(Named { name: "A", others: _ })"#);
}

#[tokio::test]
async fn a_null_for_an_omitted_key_retracts_nothing() {
    let (with_null, without) = (r#"{"name": "A", "age": 1, "email": null}"#, r#"{"name": "A", "age": 1}"#);
    for (first, second) in [(with_null, without), (without, with_null)] {
        let model = Scripted::new([format!("[{first}, {{}}]"), format!("[{second}, {second}]")]).delta_chars(4);
        let items: Vec<_> =
            Vec::<Person>::extractor(&model).reask(saidex::Reask::Whole).stream_items("text").collect().await;
        assert_eq!(Vec::from_iter(items.into_iter().map(Result::unwrap)), [Person::new("A", 1), Person::new("A", 1)]);
    }
}

#[tokio::test]
async fn a_null_that_chooses_another_variant_retracts_the_item() {
    #[derive(Debug, PartialEq, Extract)]
    #[serde(untagged)]
    enum Size {
        Plain { width: u8 },
        Full { width: u8, height: Option<u8> },
    }
    let model = Scripted::new([r#"[{"width": 1}, {}]"#, r#"[{"width": 1, "height": null}]"#]).delta_chars(4);
    let items = Vec::<Size>::extractor(&model).reask(saidex::Reask::Whole).stream_items("text");
    let items: Vec<_> = items.map(|item| item.map_err(|error| error.kind())).collect().await;
    assert_eq!(items, [Ok(Size::Plain { width: 1 }), Err(ErrorKind::Retracted)]);
}

#[tokio::test]
async fn a_null_that_leaves_the_variant_as_it_is_retracts_nothing() {
    #[derive(Debug, PartialEq, Extract)]
    #[serde(untagged)]
    enum Party {
        Firm { company: String },
        Named { name: String },
        Person { name: String, age: u8, email: Option<String> },
    }
    let replies = [r#"[{"name": "A", "age": 1}, {}]"#, r#"[{"name": "A", "age": 1, "email": null}]"#];
    let items = Vec::<Party>::extractor(&Scripted::new(replies).delta_chars(4)).reask(saidex::Reask::Whole);
    let items: Vec<_> = items.stream_items("text").map(|item| item.map_err(|error| error.kind())).collect().await;
    assert_eq!(items, [Ok(Party::Person { name: "A".into(), age: 1, email: None })]);
}

#[test]
fn a_null_that_chooses_another_variant_makes_another_answer() {
    #[derive(Debug, Extract)]
    #[serde(untagged)]
    enum Size {
        Counts(std::collections::BTreeMap<String, u8>),
        Full { width: u8, height: Option<u8> },
    }
    for width in ["1", "\"1\""] {
        let reply = format!("{{\"width\": {width}}}\nFinal: {{\"width\": {width}, \"height\": null}}");
        assert_eq!(saidex::parse::<Size>(&reply).unwrap_err().issues()[0].kind(), saidex::IssueKind::Ambiguous);
    }
}
