//! Patches, validators, fallbacks, budgets and salvage.

#[path = "../../benches/contract.rs"]
mod contract;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};

use contract::Contract;
use saidex::provider::{Output, Response};
use saidex::testing::Scripted;
use saidex::{Error, ErrorKind, Extract, Issue, Outcome, Reask, RepairKind, Strategy, Usage};
use serde_json::{Value, json};

use crate::extractor::ANN;
use crate::types::Person;

const RIGHT: &str = include_str!("../../benches/data/contract-20.json");
const ONE_FAULT: &str = include_str!("../../benches/data/contract-20-one-fault.json");
const THREE_FAULTS: &str = include_str!("../../benches/data/contract-20-three-faults.json");

fn asked_keys(output: &Output) -> Vec<String> {
    let (Output::Native(schema) | Output::Tool(schema)) = output else { panic!("no schema") };
    schema.json.get().parse::<Value>().unwrap()["properties"].as_object().unwrap().keys().cloned().collect()
}

/// What a model that knows the right answer says to the patch that `faulty` leads to.
async fn right_patch(faulty: &str) -> String {
    let model = Scripted::new([faulty]);
    assert!(Contract::extract(&model, "DOC").await.is_err());
    let right: Value = RIGHT.parse().unwrap();
    let at =
        |path: &str| right.pointer(&format!("/{}", path.replace(['[', '.'], "/").replace(']', ""))).unwrap().clone();
    asked_keys(&model.requests()[1].output).iter().map(|path| (path.clone(), at(path))).collect::<Value>().to_string()
}

#[tokio::test]
async fn a_few_faults_are_mended_by_one_short_patch() {
    for (faulty, places) in [(ONE_FAULT, 1), (THREE_FAULTS, 3)] {
        let patch = right_patch(faulty).await;
        let model = Scripted::new([faulty, &patch]);
        let run = Contract::extractor(&model).run("DOC").await;
        assert_eq!(run.result.unwrap(), serde_json::from_str(RIGHT).unwrap());
        assert_eq!(run.stats.repairs.iter().filter(|repair| repair.kind == RepairKind::Patched).count(), places);
        assert!(patch.len() <= 45 * places, "{patch}");
        let [first, second] = &model.requests()[..] else { panic!("two calls") };
        assert_eq!((&first.system, second.turns[1].text()), (&second.system, faulty));
    }
}

#[tokio::test]
async fn a_patch_may_be_answered_whole_and_a_failed_one_is_followed_by_a_whole_reask() {
    assert!(Contract::extract(&Scripted::new([ONE_FAULT, RIGHT]), "DOC").await.is_ok());
    let model = Scripted::new([THREE_FAULTS, r#"{"currency": "EUR"}"#, RIGHT]);
    assert_eq!(Contract::extractor(&model).run("DOC").await.stats.attempts, 3);
    assert_eq!(asked_keys(&model.requests()[2].output).len(), 8);
}

#[tokio::test]
async fn a_patch_that_changes_the_tools_opens_a_new_conversation() {
    let model = Scripted::new([ONE_FAULT, &right_patch(ONE_FAULT).await]);
    Contract::extractor(&model).strategy(Strategy::Tool).extract("DOC").await.unwrap();
    assert!(!format!("{:?}", model.requests()[1].turns).contains("call_1"));
}

#[tokio::test]
async fn the_merged_value_is_checked_whole_and_keeps_its_earlier_repairs() {
    let early = RIGHT.replace("\"2028-01-14\"", "5").replace("\"EUR\"", "\"eur\"");
    let model = Scripted::new([
        &early.replace(":5,", ":true,"),
        r#"{"expiration_date": "2020-01-01"}"#,
        r#"{"expiration_date": null}"#,
    ]);
    let run = Contract::extractor(&model).run("DOC").await;
    assert_eq!((run.result.unwrap().expiration_date, run.stats.issues[1].kind()), (None, saidex::IssueKind::Invariant));
    assert_eq!(run.stats.repairs[0].original, "eur");
}

#[tokio::test]
async fn a_short_answer_or_an_unknown_key_is_asked_for_whole() {
    for (reask, reply, keys) in
        [(Reask::Auto, "{\"name\": \"A\"}", 4), (Reask::Patch, "{\"name\": \"A\"}", 1), (Reask::Patch, "{\"x\": 1}", 4)]
    {
        let model = Scripted::new([reply, ANN]);
        Person::extractor(&model).reask(reask).extract("text").await.unwrap();
        assert_eq!(asked_keys(&model.requests()[1].output).len(), keys);
    }
}

#[tokio::test]
async fn async_validators_reject_flag_or_fail() {
    let extractor = |replies: &[&str]| {
        Person::extractor(&Scripted::new(replies.iter().copied())).context(vec!["Ann"]).validator(|person, context| {
            let (is_known, age) = (context.get::<Vec<&str>>().unwrap().contains(&&*person.name), person.age);
            async move {
                tokio::task::yield_now().await;
                match (is_known, age) {
                    (_, 0) => Err("the database is down".into()),
                    (true, _) => Ok(vec![Issue::new("unusual").at("age").flag()]),
                    (false, _) => Ok(vec![Issue::new("not a customer").at("name")]),
                }
            }
        })
    };
    let run = extractor(&[r#"{"name": "Bo", "age": 1}"#, ANN]).run("text").await;
    let issues: Vec<_> = run.stats.issues.iter().map(|issue| (issue.to_string(), issue.is_flag())).collect();
    assert_eq!(issues, [("name: not a customer".into(), false), ("age: unusual".into(), true)]);
    assert_eq!(
        extractor(&[r#"{"name": "Bo", "age": 0}"#, ANN]).extract("text").await.unwrap_err().kind(),
        ErrorKind::Hook
    );
}

#[tokio::test]
async fn each_fallback_has_its_own_attempts_and_effort_rises() {
    let down = Scripted::default().then_fail(Error::new(ErrorKind::Server, "down"));
    let (weak, strong) = (Scripted::new(["a", "b", "c"]), Scripted::new([ANN]));
    let completed = Arc::new(AtomicU32::new(0));
    let counter = completed.clone();
    let extractor = Person::extractor(&down).fallback(&weak, 3).fallback(&strong, 1).efforts(["low", "high"]);
    let run =
        extractor.on_complete(move |stats| _ = counter.fetch_add(stats.attempts, Ordering::Relaxed)).run("text").await;
    assert_eq!(
        run.stats.fallbacks.iter().map(|fallback| fallback.kind).collect::<Vec<_>>(),
        [ErrorKind::Server, ErrorKind::Rejected]
    );
    let efforts = |model: &Scripted| {
        model.requests().into_iter().map(|request| request.sampling.effort.unwrap()).collect::<Vec<_>>()
    };
    assert_eq!([efforts(&weak), efforts(&strong)].concat(), ["low", "high", "high", "low"]);
    assert_eq!((run.result.is_ok(), completed.load(Ordering::Relaxed)), (true, 4));
}

#[tokio::test]
async fn a_call_that_would_pass_the_budget_is_not_made() {
    let mut costly = Response::text(r#"{"name": "A"}"#);
    costly.usage = Usage::new(50, 10);
    let model = Scripted::default().then(costly).then(Response::text(ANN));
    let error = Person::extractor(&model).token_budget(100).fallback(&model, 1).extract("text").await.unwrap_err();
    assert_eq!(
        (error.kind(), error.candidate(), model.requests().len()),
        (ErrorKind::Budget, Some(r#"{"name": "A"}"#), 1)
    );
}

#[tokio::test]
async fn a_list_s_good_items_can_be_kept() {
    let reply = format!(r#"[{{"name": 1}}, {ANN}, {{"name": "B", "age": 2, "tags": ["x", false]}}, {{}}, {{}}]"#);
    let run = Vec::<Person>::extractor(&Scripted::new([reply])).attempts(1).keep_good_items().run("text").await;
    assert_eq!(run.result.unwrap(), [Person::new("Ann", 30), Person { tags: vec!["x".into()], ..Person::new("B", 2) }]);
    let dropped = run.stats.repairs.iter().filter(|repair| repair.kind == RepairKind::DroppedItem);
    assert_eq!(dropped.map(|repair| repair.path.to_string()).collect::<Vec<_>>(), ["[0]", "[2].tags[1]", "[3]", "[4]"]);
    assert_eq!(run.stats.outcome, Outcome::Salvaged);
    assert!(Person::extractor(&Scripted::new(["{}"])).attempts(1).keep_good_items().extract("text").await.is_err());
}

#[tokio::test]
async fn a_salvaged_or_reviewed_value_must_pass_the_checks() {
    #[derive(Debug, Extract, serde::Serialize)]
    struct Score {
        #[extract(range = ..=10)]
        points: u8,
    }
    let salvage = |points| {
        let extractor = Score::extractor(&Scripted::new([r#"{"points": 11}"#])).attempts(1);
        extractor
            .on_exhausted(move |candidate| {
                candidate.value.filter(|_| candidate.issues.len() == 1).map(|_| Score { points })
            })
            .run("text")
    };
    let run = salvage(10).await;
    assert_eq!((run.stats.outcome, run.stats.answer.unwrap()), (Outcome::Salvaged, r#"{"points":10}"#.into()));
    assert_eq!((&run.stats.amendments[0].before, &run.stats.amendments[0].after), (&json!(11), &json!(10)));
    assert_eq!(salvage(12).await.result.unwrap_err().kind(), ErrorKind::Hook);
    let spoilt =
        Score::extractor(&Scripted::new([r#"{"points": 1}"#])).review(|score, _| score.points = 99).extract("text");
    assert!(spoilt.await.unwrap_err().to_string().contains("points: expected a number <= 10"));
}

#[tokio::test]
async fn a_patch_in_another_shape_does_not_empty_the_other_fields() {
    #[derive(Debug, Extract)]
    struct Sale {
        seller: Option<Person>,
        note: Option<String>,
    }
    let whole = format!(r#"{{"seller": {ANN}, "note": "paid"}}"#);
    let model = Scripted::new([whole.replace("30", "-1"), format!(r#"{{"seller": {ANN}}}"#), whole]);
    let sale = Sale::extractor(&model).reask(Reask::Patch).extract("text").await.unwrap();
    assert_eq!((sale.seller.unwrap().age, sale.note.as_deref()), (30, Some("paid")));
}

#[tokio::test]
async fn a_repeated_answer_still_gets_the_higher_effort() {
    assert!(
        Person::extractor(&Scripted::new(["{}", "{}", ANN]))
            .efforts(["low", "medium", "high"])
            .extract("text")
            .await
            .is_ok()
    );
}

#[tokio::test]
async fn a_wrong_date_is_answered_with_the_documents_dates() {
    #[derive(Debug, Extract)]
    struct Day(#[extract(grounded)] saidex::Date);
    let model = Scripted::new(["1705-05-17", "2018-05-17"]);
    assert_eq!(Day::extract(&model, "on 17/05/18").await.unwrap().0.year(), 2018);
    assert!(model.requests()[1].turns[2].text().contains("whose dates are: 2018-05-17"));
}

#[tokio::test]
async fn a_repeat_in_a_set_does_not_move_a_patch_or_a_drop() {
    #[derive(Debug, Extract)]
    struct Tags {
        #[extract(grounded)]
        tags: BTreeSet<String>,
    }
    let tags = json!(["a", "a", "bad", "c"]);
    for reply in [json!({"tags": tags}), json!({"tags": tags.to_string()})] {
        let model = || Scripted::new([&reply.to_string(), r#"{"tags[2]": "b"}"#]);
        let patched = Tags::extractor(&model()).reask(Reask::Patch).extract("a b c").await.unwrap();
        assert_eq!(Vec::from_iter(patched.tags), ["a", "b", "c"]);
        let kept = Tags::extractor(&model()).attempts(1).keep_good_items().extract("a b c").await.unwrap();
        assert_eq!(Vec::from_iter(kept.tags), ["a", "c"]);
    }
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
async fn the_repairs_to_a_patch_are_on_record() {
    let model = Scripted::new([r#"{"name": "Ann", "age": -1}"#, "Sure: {'age': 30}"]);
    let stats = Person::extractor(&model).reask(Reask::Patch).run("text").await.stats;
    let kinds: Vec<_> = stats.repairs.iter().map(|repair| repair.kind).collect();
    assert_eq!(kinds, [RepairKind::Patched, RepairKind::Quotes, RepairKind::Surroundings]);
}

#[tokio::test]
async fn a_validator_s_own_error_is_the_source() {
    let failing = Person::extractor(&Scripted::new([ANN])).validator(|_, _| async { Err(std::fmt::Error.into()) });
    let error = failing.extract("text").await.unwrap_err();
    assert!(std::error::Error::source(&error).unwrap().is::<std::fmt::Error>());
}

#[tokio::test]
async fn an_amended_item_loses_its_span_and_its_neighbours_keep_theirs() {
    #[derive(Debug, Extract, serde::Serialize)]
    struct Names(#[extract(grounded)] Vec<String>);
    let extractor = Names::extractor(&Scripted::new([r#"["a", "b"]"#])).review(|names, _| names.0[1] = "c".into());
    let stats = extractor.run("a b").await.stats;
    assert_eq!(Vec::from_iter(stats.amendments.iter().map(|amendment| amendment.path.to_string())), ["[1]"]);
    assert_eq!(Vec::from_iter(stats.spans.iter().map(|span| span.path.to_string())), ["[0]"]);
    let unchanged = u8::extractor(&Scripted::new(["5"])).review(|_, _| {}).run("text").await;
    assert_eq!(unchanged.stats.amendments, []);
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
async fn a_salvage_cannot_keep_what_the_model_made_up() {
    #[derive(Debug, PartialEq, Extract, serde::Serialize)]
    struct Names(#[extract(grounded)] Vec<String>);
    let salvaged = async |names: &'static [&str]| {
        let extractor = Names::extractor(&Scripted::new([r#"["Ann", "Zed"]"#])).attempts(1);
        let salvage = move |_| Some(Names(names.iter().map(|&name| name.into()).collect()));
        extractor.on_exhausted(salvage).extract("Ann").await.map(|names| names.0).map_err(|error| error.kind())
    };
    assert_eq!(salvaged(&["Zed"]).await, Err(ErrorKind::Hook));
    assert_eq!(salvaged(&["Ann", "unknown"]).await, Err(ErrorKind::Hook));
    assert_eq!(salvaged(&["Ann"]).await.unwrap(), ["Ann"]);

    #[derive(Debug, Extract, serde::Serialize)]
    #[extract(grounded)]
    struct Guest {
        name: Option<String>,
        #[serde(skip_serializing)]
        alias: Option<String>,
        #[serde(default)]
        tip: u8,
        #[serde(skip_deserializing)]
        id: u8,
    }
    let cleared = async |reply| {
        let extractor = Guest::extractor(&Scripted::new([reply])).attempts(1);
        let extractor = extractor.on_exhausted(|candidate| Some(Guest { name: None, ..candidate.value? }));
        extractor.extract("Ann").await.map(|guest| guest.name).map_err(|error| error.kind())
    };
    assert_eq!(cleared(r#"{"name": "Zed"}"#).await, Ok(None));
    assert_eq!(cleared(r#"{"name": "Zed", "alias": "Zed"}"#).await, Err(ErrorKind::Hook));
    assert_eq!(cleared(r#"{"name": "Zed", "tip": 5}"#).await, Err(ErrorKind::Hook));
}

#[tokio::test]
async fn nor_move_it_to_another_field() {
    #[derive(Debug, Extract, serde::Serialize)]
    #[extract(grounded)]
    struct Guest {
        name: Option<String>,
        alias: Option<String>,
        #[serde(rename(serialize = "place"))]
        city: Option<String>,
    }
    let salvaged = async |name: Option<&'static str>, city: Option<&'static str>| {
        let guest = move |_| Some(Guest { name: name.map(Into::into), alias: None, city: city.map(Into::into) });
        let extractor = Guest::extractor(&Scripted::new([r#"{"alias": "Zed"}"#])).attempts(1);
        extractor.on_exhausted(guest).extract("Ann, Rome").await.is_ok()
    };
    assert!(salvaged(Some("Ann"), Some("Rome")).await);
    assert!(!salvaged(Some("Zed"), None).await && !salvaged(Some("Bo"), None).await);
    assert!(!salvaged(None, Some("Zed")).await);
}

#[tokio::test]
async fn nor_what_was_past_the_limit_of_issues() {
    #[derive(Debug, Extract, serde::Serialize)]
    struct Party {
        #[extract(grounded)]
        guests: Vec<String>,
        #[extract(grounded)]
        host: Option<String>,
    }
    let salvaged = async |host: &str, kept| {
        let reply = serde_json::json!({"guests": vec!["Zed"; 150], "host": host}).to_string();
        let extractor = Party::extractor(&Scripted::new([reply])).attempts(1).on_exhausted(move |candidate| {
            let mut party = candidate.value?;
            party.guests.truncate(kept);
            Some(party)
        });
        extractor.extract("Ann").await.is_ok()
    };
    assert_eq!([salvaged("Ann", 0).await, salvaged("Bo", 0).await, salvaged("Ann", 120).await], [true, false, false]);
}

#[tokio::test]
async fn a_salvage_is_grounded_only_if_the_model_made_something_up() {
    #[derive(Clone, Debug, Extract, serde::Serialize)]
    struct Guest {
        #[extract(grounded, len = 2..)]
        name: String,
        #[serde(skip_deserializing)]
        id: u8,
    }
    let salvaged = async |name: &str, count| {
        let model = Scripted::new([format!(r#"[{{"name": "{name}"}}]"#)]);
        let placeholders = move |_| Some(vec![Guest { name: "unknown".into(), id: 0 }; count]);
        Vec::<Guest>::extractor(&model).attempts(1).on_exhausted(placeholders).extract("A").await.is_ok()
    };
    assert_eq!([salvaged("A", 1).await, salvaged("Zed", 1).await, salvaged("Zed", 150).await], [true, false, false]);
}

#[tokio::test]
async fn a_stored_answer_is_restored_as_strictly_as_it_was_read() {
    let extractor = u8::extractor(&Scripted::new(["1"]));
    let mut stats = extractor.run("text").await.stats;
    stats.answer = Some(r#""2""#.into());
    assert_eq!(extractor.restore(&stats, None).unwrap().unwrap(), 2);
    assert!(extractor.strict(true).restore(&stats, None).is_none());
}
