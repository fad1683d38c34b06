//! Asking again for some values only.

#[path = "../../../benches/contract.rs"]
mod contract;

use std::collections::BTreeSet;

use contract::Contract;
use saidex::provider::Request;
use saidex::testing::Scripted;
use saidex::{Extract, Issue, IssueKind, Reask, RepairKind, Strategy};
use serde_json::{Value, json};

use crate::support::orders::{Order, asked_for, order, pointer, with};
use crate::support::types::{ANN, Person};

const RIGHT: &str = include_str!("../../../benches/data/contract-20.json");
const ONE_FAULT: &str = include_str!("../../../benches/data/contract-20-one-fault.json");
const THREE_FAULTS: &str = include_str!("../../../benches/data/contract-20-three-faults.json");

fn asked_keys(request: &Request) -> Vec<String> {
    asked_for(request).keys().cloned().collect()
}

/// What a model that knows the right answer says to the patch that `faulty` leads to.
async fn right_patch(faulty: &str) -> String {
    let model = Scripted::new([faulty]);
    assert!(Contract::extract(&model, "DOC").await.is_err());
    let right: Value = RIGHT.parse().unwrap();
    let at = |path: &str| right.pointer(&pointer(path)).unwrap().clone();
    asked_keys(&model.requests()[1]).iter().map(|path| (path.clone(), at(path))).collect::<Value>().to_string()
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
    assert_eq!(asked_keys(&model.requests()[2]).len(), 8);
}

#[tokio::test]
async fn a_patch_that_changes_the_tools_opens_a_new_conversation() {
    let model = Scripted::new([ONE_FAULT, &right_patch(ONE_FAULT).await]);
    Contract::extractor(&model).strategy(Strategy::Tool).extract("DOC").await.unwrap();
    assert!(!format!("{:?}", model.requests()[1].turns).contains("call_1"));
}

#[tokio::test]
async fn a_short_answer_or_an_unknown_key_is_asked_for_whole() {
    for (reask, reply, keys) in [
        (Reask::Auto, "{\"name\": \"Ann\"}", 4),
        (Reask::Patch, "{\"name\": \"Ann\"}", 1),
        (Reask::Patch, "{\"x\": 1}", 4),
    ] {
        let model = Scripted::new([reply, ANN]);
        Person::extractor(&model).reask(reask).extract("text").await.unwrap();
        assert_eq!(asked_keys(&model.requests()[1]).len(), keys);
    }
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
async fn a_garbled_date_is_answered_with_the_one_that_was_meant() {
    #[derive(Debug, Extract)]
    struct Day(#[extract(grounded)] saidex::Date);
    let model = Scripted::new(["1705-05-17", "2018-05-17"]);
    assert_eq!(Day::extract(&model, "on 17/05/18").await.unwrap().0.year(), 2018);
    assert!(model.requests()[1].turns[2].text().contains("which has: 2018-05-17"));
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
async fn the_repairs_to_a_patch_are_on_record() {
    let model = Scripted::new([r#"{"name": "Ann", "age": -1}"#, "Sure: {'age': 30}"]);
    let stats = Person::extractor(&model).reask(Reask::Patch).run("text").await.stats;
    let kinds: Vec<_> = stats.repairs.iter().map(|repair| repair.kind).collect();
    assert_eq!(kinds, [RepairKind::Patched, RepairKind::Quotes, RepairKind::Surroundings]);
}

#[tokio::test]
async fn the_patched_answer_is_checked_whole_and_keeps_its_earlier_repairs() {
    let first = RIGHT.replace("\"2028-01-14\"", "true").replace("\"EUR\"", "\"eur\"");
    let patched = async |patch| Contract::extractor(&Scripted::new([&*first, patch])).attempts(2).run("DOC").await;
    let early = patched(r#"{"expiration_date": "2020-01-01"}"#).await;
    assert_eq!(early.result.unwrap_err().issues()[0].kind(), IssueKind::Invariant);
    let run = patched(r#"{"expiration_date": null}"#).await;
    assert_eq!((run.result.unwrap().expiration_date, &*run.stats.repairs[0].original), (None, "eur"));
}

#[tokio::test]
async fn a_patch_can_withdraw_an_item_or_empty_an_option() {
    let (text, right) = order(3);
    let mut first = with(&right, "po", "PO-99");
    first["lines"].as_array_mut().unwrap().insert(1, json!({"name": "Pen", "qty": 5}));
    let model = Scripted::new([first.to_string(), r#"{"po": null, "lines[1]": null}"#.into()]);
    let run = Order::<false>::extractor(&model).run(text).await;
    assert_eq!(
        (json!(run.result.unwrap()), asked_keys(&model.requests()[1])),
        (with(&right, "po", Value::Null), vec!["po".into(), "lines[1]".into()])
    );
    assert_eq!(
        Vec::from_iter(run.stats.repairs.iter().map(|repair| &*repair.original)),
        [r#"{"name":"Pen","qty":5}"#, r#""PO-99""#]
    );
}

#[tokio::test]
async fn null_for_a_required_value_withdraws_nothing_until_its_item_is_asked_for() {
    let (text, right) = order(3);
    let first = with(&right, "lines[1].qty", 0).to_string();
    for (last, lines) in [(json!({"lines[1]": null}), 2), (json!({"lines[1]": right["lines"][1]}), 3)] {
        let model = Scripted::new([&first, r#"{"lines[1].qty": null}"#, &last.to_string()]);
        assert_eq!(Order::<false>::extract(&model, &text).await.unwrap().lines.len(), lines);
        assert_eq!([1, 2].map(|call| asked_keys(&model.requests()[call])), [["lines[1].qty"], ["lines[1]"]]);
    }
}

#[tokio::test]
async fn an_invariant_on_an_item_opens_that_item() {
    #[derive(Debug, Extract)]
    #[extract(invariant(multiplies, on(amount)))]
    struct Row {
        qty: u32,
        price: u32,
        amount: u32,
    }
    fn multiplies(row: &Row) -> Result<(), Issue> {
        if row.qty * row.price == row.amount { Ok(()) } else { Err(Issue::new("is not the product")) }
    }
    let model = Scripted::new([
        r#"[{"qty": 1, "price": 5, "amount": 10}]"#,
        r#"{"[0]": {"qty": 2, "price": 5, "amount": 10}}"#,
    ]);
    assert_eq!(Vec::<Row>::extractor(&model).reask(Reask::Patch).extract("text").await.unwrap()[0].qty, 2);
    assert_eq!(asked_keys(&model.requests()[1]), ["[0]"]);
}

#[tokio::test]
async fn a_patch_may_still_be_answered_after_an_unreadable_reply() {
    let model = Scripted::new(["[1, -1]", "Sorry.", r#"{"[1]": 2}"#]);
    assert_eq!(Vec::<u8>::extractor(&model).reask(Reask::Patch).extract("text").await.unwrap(), [1, 2]);
}

#[tokio::test]
async fn a_patch_that_leaves_a_fault_open_or_has_no_clear_value_is_not_taken() {
    for patch in [r#"{"age": 1}"#, r#"{"age": 1, "name": NaN}"#, r#"{"age": 1, "age": 2, "name": "A"}"#] {
        let extractor = Person::extractor(&Scripted::new([r#"{"name": NaN, "age": -1}"#, patch])).reask(Reask::Patch);
        assert!(extractor.attempts(2).extract("text").await.is_err(), "{patch}");
    }
}
