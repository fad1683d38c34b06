//! Several readings, merged by field.

use std::collections::{BTreeMap, HashSet};

use futures_util::TryStreamExt;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use saidex::testing::Scripted;
use saidex::{Doubt, Error, ErrorKind, Extract, Issue, RepairKind, Run};
use serde::Serialize;
use serde_json::{Value, json};

use crate::support::tokens::{doubtful, field};
use crate::support::types::{ANN, Line, Moderation, Person};

async fn voted<T: Extract>(readings: impl IntoIterator<Item = impl ToString>) -> Run<T> {
    let readings = Vec::from_iter(readings.into_iter().map(|reading| reading.to_string()));
    T::extractor(&Scripted::new(&readings)).attempts(1).votes(3).run("Ann, Bo and Cy").await
}

fn line(description: &str, quantity: u32) -> Value {
    json!({"description": description, "quantity": quantity, "unit_price": description.len()})
}

#[tokio::test]
async fn two_readings_that_agree_save_the_third() {
    let run = voted::<Person>([ANN, r#"{"age": 30.0, "name": "ANN.", "email": null}"#]).await;
    assert_eq!((run.result.unwrap(), run.stats.calls.len()), (Person::new("Ann", 30), 2));
    assert!(run.stats.fields().len() == 4 && doubtful(&run.stats).is_empty());
}

#[tokio::test]
async fn each_field_takes_its_own_majority() {
    let readings = [
        json!({"name": "Bo", "age": 30, "email": "a"}),
        json!({"name": "Ann", "age": 3, "email": "b"}),
        json!({"name": "Ann", "age": 30, "email": "c"}),
    ];
    let run = voted::<Person>(readings).await;
    assert_eq!(run.result.unwrap(), Person { email: Some("a".into()), ..Person::new("Ann", 30) });
    assert_eq!(doubtful(&run.stats), ["name", "age", "email"]);
    assert!(field(&run.stats, "email").confidence < field(&run.stats, "name").confidence);
    assert_eq!(field(&run.stats, "name").reasons, [Doubt::Disputed]);
    let [change] = &run.stats.repairs[..] else { panic!("{:?}", run.stats.repairs) };
    assert_eq!(
        (change.kind, &*change.original, change.replacement.as_deref()),
        (RepairKind::Outvoted, r#""Bo""#, Some(r#""Ann""#))
    );
}

#[tokio::test]
async fn the_readings_are_asked_differently_after_the_same_beginning() {
    let model = Scripted::new(["1", "2", "3", "4", "5"].map(|age| ANN.replace("30", age)));
    Person::extractor(&model).strategy(saidex::Strategy::Json).votes(5).extract("text").await.unwrap();
    let requests = model.requests();
    assert_eq!(HashSet::<_>::from_iter(requests.iter().map(|request| request.turns[0].text())).len(), 5);
    assert_eq!(HashSet::<_>::from_iter(requests.iter().map(|request| request.key().to_string())).len(), 5);
    for request in &requests {
        assert!(
            request.system == requests[0].system && request.turns[0].text().starts_with(requests[0].turns[0].text())
        );
        assert_eq!((request.turns.len(), &request.sampling), (1, &requests[0].sampling));
    }
}

#[tokio::test]
async fn lists_are_aligned_by_item() {
    let run = voted::<Vec<Line>>([
        json!([line("Desk lamp", 2), line("Made up", 1), line("Cable tray, black", 3)]),
        json!([line("Monitor arm", 1), line("Cable tray, black", 8), line("Desk lamp", 2), line("Ink", 9)]),
        json!([line("Desk lamp", 2), line("Monitor arm", 1), line("Cable tray, black", 3)]),
    ])
    .await;
    let lines = Vec::from_iter(run.result.unwrap().into_iter().map(|line| (line.description, line.quantity)));
    assert_eq!(lines, [("Desk lamp".into(), 2), ("Monitor arm".into(), 1), ("Cable tray, black".into(), 3)]);
    assert!(!field(&run.stats, "[0].quantity").needs_review && field(&run.stats, "[2].quantity").needs_review);
    assert!(field(&run.stats, "(root)").needs_review);
}

#[tokio::test]
async fn an_item_that_every_reading_gives_differently_stays_and_is_disputed() {
    let run = voted::<Vec<u8>>([json!([1, 2, 3]), json!([1, 5, 3]), json!([1, 7, 3])]).await;
    assert_eq!((run.result.unwrap(), doubtful(&run.stats)), (vec![1, 2, 3], vec!["[1]".into()]));
}

#[tokio::test]
async fn the_fields_of_two_variants_are_never_mixed() {
    let flagged = |reason, severity| json!({"status": "flagged", "reason": reason, "severity": severity});
    let run = voted::<Moderation>([
        json!({"status": "approved", "summary": "Fine"}),
        flagged("Spam", "low"),
        flagged("Spam", "high"),
    ])
    .await;
    assert_eq!(serde_json::to_value(run.result.unwrap()).unwrap(), flagged("Spam", "low"));

    let run =
        voted::<BTreeMap<String, u8>>([json!({"a": 1, "x": 9}), json!({"a": 2, "b": 2}), json!({"b": 2, "a": 1})])
            .await;
    assert_eq!(json!(run.result.unwrap()), json!({"a": 1, "b": 2}));
}

#[tokio::test]
async fn a_majority_that_breaks_an_invariant_gives_way_to_a_whole_reading() {
    #[derive(Debug, Extract, Serialize)]
    #[extract(invariant = adds_up)]
    struct Sum {
        net: u8,
        tax: u8,
        total: u8,
    }
    fn adds_up(sum: &Sum) -> Result<(), Issue> {
        if sum.net + sum.tax == sum.total { Ok(()) } else { Err(Issue::new("does not add up")) }
    }
    let readings = [(1, 2), (1, 3), (2, 2)].map(|(net, tax)| json!({"net": net, "tax": tax, "total": net + tax}));
    let run = voted::<Sum>(readings.clone()).await;
    assert_eq!(json!(run.result.unwrap()), readings[0]);
    assert_eq!(doubtful(&run.stats), ["net", "tax", "total"]);
}

#[tokio::test]
async fn a_majority_can_say_that_a_value_is_absent() {
    #[derive(Debug, Extract)]
    struct Name {
        #[extract(grounded)]
        name: String,
    }
    let [ann, null, unknown] = [json!("Ann"), json!(null), json!("N/A")].map(|name| json!({"name": name}));
    assert_eq!(voted::<Name>([&ann, &null, &unknown]).await.result.unwrap_err().kind(), ErrorKind::Absent);
    let agreed = voted::<Name>([&null, &unknown]).await;
    assert_eq!((agreed.result.unwrap_err().kind(), agreed.stats.calls.len()), (ErrorKind::Absent, 2));
    let outvoted = voted::<Name>([&null, &ann, &ann]).await;
    assert_eq!((&*outvoted.result.unwrap().name, doubtful(&outvoted.stats)), ("Ann", vec!["name".into()]));
}

#[tokio::test]
async fn a_reading_that_fails_counts_against_the_others_and_a_wrong_key_ends_the_run() {
    let model = Scripted::new([ANN])
        .then_fail(Error::new(ErrorKind::Server, "down"))
        .then(saidex::provider::Response::text("no"));
    let run = Person::extractor(&model).attempts(1).votes(3).run("text").await;
    assert_eq!((run.result.unwrap().age, run.stats.fallbacks.len(), doubtful(&run.stats).len()), (30, 2, 4));

    let locked = Scripted::default().then_fail(Error::new(ErrorKind::Auth, "wrong key"));
    assert_eq!(
        Person::extractor(&Scripted::new([ANN])).voter(&locked).extract("text").await.unwrap_err().kind(),
        ErrorKind::Auth
    );
    assert_eq!(voted::<Person>(["no"; 3]).await.result.unwrap_err().kind(), ErrorKind::Rejected);
    assert_eq!(Person::extractor(&model).votes(0).extract("text").await.unwrap_err().kind(), ErrorKind::Config);
}

#[tokio::test]
async fn several_models_take_turns_and_hooks_see_only_the_result() {
    let models = [("Bo", 1), ("Ann", 1), ("Ann", 2)]
        .map(|(name, age)| Scripted::new([json!({"name": name, "age": age}).to_string()]));
    let extractor =
        Person::extractor(&models[0]).voter(&models[1]).voter(&models[2]).review(|person, _| person.age *= 10);
    assert_eq!(extractor.extract("text").await.unwrap(), Person::new("Ann", 10));
    assert_ne!(extractor.fingerprint(), Person::extractor(&models[0]).fingerprint());
}

#[tokio::test]
async fn no_item_is_delivered_before_the_vote() {
    let model = Scripted::new([r#"["Al", "Bo"]"#, r#"["Bo"]"#, r#"["Bo"]"#]);
    let names: Vec<String> =
        Vec::<String>::extractor(&model).votes(3).stream_items("text").try_collect().await.unwrap();
    assert_eq!(names, ["Bo"]);
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 200, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    /// Each row is spoilt in at most one reading: dropped, miscounted, or followed by one that is made up.
    #[test]
    fn faults_that_no_two_readings_share_are_outvoted(faults in prop::collection::vec((0..4usize, 0..3u8), 0..12)) {
        let truth = Vec::from_iter((0..faults.len()).map(|row| json!({"description": format!("part {row} of kit{row}"), "quantity": row, "unit_price": row as f64 + 0.5})));
        let reading = |number: usize| {
            let rows = truth.iter().zip(&faults).flat_map(|(row, &(spoilt, fault))| {
                let mut miscounted = row.clone();
                miscounted["quantity"] = json!(99);
                match fault {
                    _ if spoilt != number => vec![row.clone()],
                    0 => vec![],
                    1 => vec![miscounted],
                    _ => vec![row.clone(), json!({"description": format!("ghost{number}"), "quantity": 50 + number, "unit_price": 77 + number})],
                }
            });
            Value::from_iter(rows)
        };
        let run = futures_util::FutureExt::now_or_never(voted::<Vec<Line>>([0, 1, 2].map(reading))).unwrap();
        prop_assert_eq!(json!(run.result.unwrap()), json!(truth));
    }
}
