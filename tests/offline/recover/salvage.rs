//! Keeping good items, and keeping a flagged value.

use std::collections::BTreeMap;

use saidex::testing::Scripted;
use saidex::{ErrorKind, Extract, Issue, IssueKind, Outcome, RepairKind};
use serde_json::json;

use crate::support::orders::{Order, order, with};
use crate::support::types::{ANN, Person};

#[tokio::test]
async fn a_list_s_good_items_can_be_kept() {
    let reply = format!(r#"[{{"name": 1}}, {ANN}, {{"name": "B", "age": 2, "tags": ["x", false]}}, {{}}, {{}}]"#);
    let run = Vec::<Person>::extractor(&Scripted::new([reply])).attempts(1).keep_good_items().run("text").await;
    assert_eq!(run.result.unwrap(), [Person::new("Ann", 30), Person { tags: vec!["x".into()], ..Person::new("B", 2) }]);
    let dropped = run.stats.repairs.iter().filter(|repair| repair.kind == RepairKind::DroppedItem);
    assert_eq!(dropped.map(|repair| repair.path.to_string()).collect::<Vec<_>>(), ["[4]", "[3]", "[2].tags[1]", "[0]"]);
    assert_eq!(run.stats.outcome, Outcome::Salvaged);
    assert!(Person::extractor(&Scripted::new(["{}"])).attempts(1).keep_good_items().extract("text").await.is_err());
}

#[tokio::test]
async fn only_the_item_of_a_list_is_dropped() {
    #[derive(Debug, PartialEq, Extract)]
    struct Pair(u32, #[serde(default)] u32);
    #[derive(Debug, PartialEq, Extract)]
    enum Group {
        Pairs(BTreeMap<String, Vec<Pair>>),
    }
    let model = Scripted::new([r#"{"Pairs": {"a": [["x", 5], [1, 2]]}}"#]);
    let kept = Group::extractor(&model).attempts(1).keep_good_items().extract("text").await.unwrap();
    assert_eq!(kept, Group::Pairs([("a".into(), vec![Pair(1, 2)])].into()));
}

#[tokio::test]
async fn kept_items_have_each_repair_once() {
    #[derive(Debug, Extract)]
    struct Count(#[extract(sanitize = at_most_five)] u8);
    fn at_most_five(count: &u8) -> u8 {
        (*count).min(5)
    }
    let model = Scripted::new([r#"{"items": ["9", -1]}"#]);
    let repairs = Vec::<Count>::extractor(&model).attempts(1).keep_good_items().run("text").await.stats.repairs;
    let kinds = Vec::from_iter(repairs.iter().map(|repair| repair.kind));
    assert_eq!(kinds, [RepairKind::Number, RepairKind::DroppedItem, RepairKind::Sanitized]);
}

#[tokio::test]
async fn a_type_s_own_key_is_not_taken_for_the_wrapper_once_it_is_off() {
    #[derive(Debug, PartialEq, Extract)]
    #[serde(untagged)]
    enum Numbers {
        Keyed { value: Vec<u8> },
        Bare(Vec<u8>),
    }
    let model = Scripted::new([r#"{"value": {"value": [1, -1]}}"#]);
    let kept = Numbers::extractor(&model).attempts(1).keep_good_items().extract("text").await.unwrap();
    assert_eq!(kept, Numbers::Keyed { value: vec![1] });
}

#[tokio::test]
async fn thousands_of_bad_items_are_dropped_and_a_hundred_issues_are_listed() {
    let model = Scripted::new([format!("[{}7]", "-1, 1,".repeat(5000))]);
    let run = Vec::<u8>::extractor(&model).attempts(1).keep_good_items().run("text").await;
    assert_eq!((run.result.unwrap().len(), run.stats.repairs.len(), run.stats.issues.len()), (5001, 5000, 100));
}

#[tokio::test]
async fn a_value_that_only_fails_checks_is_asked_for_again_and_then_flagged() {
    let (text, right) = order(2);
    let wrong = with(&right, "total", 4);
    let extractor = || Order::<true>::extractor(&Scripted::new(vec![wrong.to_string(); 2]));
    let failed = extractor().run(&text).await;
    assert_eq!((failed.result.unwrap_err().kind(), failed.stats.spans.len()), (ErrorKind::Rejected, 3));

    let unusual = |_: &_, _: &_| async { Ok(vec![Issue::new("is not a supplier").at("vendor")]) };
    let run = extractor().keep_flagged().validator(unusual).review(|order, _| order.summary.clear()).run(&text).await;
    assert_eq!(json!(run.result.unwrap()), with(&wrong, "summary", ""));
    assert_eq!((run.stats.outcome, run.stats.attempts, &run.stats.spans), (Outcome::Flagged, 2, &failed.stats.spans));
    let flags = run.stats.flags().map(|flag| (flag.path().to_string(), flag.kind()));
    assert_eq!(Vec::from_iter(flags), [("total".into(), IssueKind::Invariant), ("vendor".into(), IssueKind::Invalid)]);
}

#[tokio::test]
async fn a_value_that_was_not_read_as_written_is_never_flagged() {
    for reply in [
        r#"{"name": "A", "age": 1, "age": 2}"#,
        r#"{"name": "A", "age": 1, "mail": "a@b"}"#,
        r#"{"name": NaN, "age": 1}"#,
        r#"{"name": "A", "age": -1}"#,
    ] {
        let result = Person::extractor(&Scripted::new([reply])).attempts(1).keep_flagged().extract("text").await;
        assert_eq!(result.unwrap_err().kind(), ErrorKind::Rejected, "{reply}");
    }
}
