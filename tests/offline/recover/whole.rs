//! A whole answer that follows a rejected one.

use saidex::testing::Scripted;
use saidex::{ErrorKind, Extract, IssueKind, Outcome, Reask, RepairKind, Run};
use serde_json::{Value, json};

use crate::support::orders::{Order, asked_for, order, with};
use crate::support::types::{Person, Tree};

#[derive(Debug, PartialEq)]
enum Fate {
    Taken,
    AskedAfresh,
}

/// What becomes of the second reply.
async fn fate<T: Extract>(text: &str, reask: Reask, first: impl ToString, second: impl ToString) -> Fate {
    let model = Scripted::new([first.to_string(), second.to_string()]);
    match (T::extractor(&model).reask(reask).extract(text).await, &model.requests()[..]) {
        (Ok(_), [_, _]) => Fate::Taken,
        (Err(_), [_, _, third]) if third.turns.len() == 1 => Fate::AskedAfresh,
        (result, requests) => panic!("{:?} after {} calls: {}", result.err(), requests.len(), second.to_string()),
    }
}

async fn run<const SUMS: bool>(text: &str, replies: &[&Value]) -> (Run<Order<SUMS>>, Scripted) {
    let model = Scripted::new(replies.iter().map(|reply| reply.to_string()));
    (Order::extractor(&model).run(text).await, model)
}

fn only_lines(answer: &Value, keep: impl Fn(usize) -> bool) -> Value {
    let lines = answer["lines"].as_array().unwrap().iter().enumerate().filter(|(at, _)| keep(*at));
    with(answer, "lines", Value::from_iter(lines.map(|(_, line)| line.clone())))
}

#[tokio::test]
async fn the_mended_lines_alone_are_not_the_whole_list() {
    for (lines, every) in [(60, 4), (60, 2), (3, 3), (2, 2)] {
        let (text, right) = order(lines);
        let faulty =
            (0..lines).step_by(every).fold(right.clone(), |all, at| with(&all, &format!("lines[{at}].qty"), 0));
        for part in [only_lines(&right, |at| at % every == 0), only_lines(&right, |_| false)] {
            for reask in [Reask::Auto, Reask::Patch, Reask::Whole] {
                assert_eq!(fate::<Order>(&text, reask, &faulty, &part).await, Fate::AskedAfresh, "{lines} {reask:?}");
            }
            let (run, _) = run::<false>(&text, &[&faulty, &part, &right]).await;
            assert_eq!((json!(run.result.as_ref().unwrap()), run.stats.flags().count()), (right.clone(), 0));
        }
    }
}

#[tokio::test]
async fn a_new_conversation_shows_the_issues_but_no_answer_and_no_position() {
    let (text, right) = order(3);
    let (_, model) = run::<false>(&text, &[&with(&right, "lines[1].qty", 0), &only_lines(&right, |_| false)]).await;
    let (first, third) = (&model.requests()[0], &model.requests()[2]);
    let note = third.turns[0].text().strip_prefix(first.turns[0].text()).unwrap().to_owned();
    assert!(
        note.contains("- lines[].qty: expected a number >= 1 (got \"0\")\n") && !note.contains("workshop"),
        "{note}"
    );
    assert_eq!((&third.system, asked_for(third)), (&first.system, asked_for(first)));
}

#[tokio::test]
async fn a_reply_in_doubt_is_never_returned_salvaged_or_patched() {
    let (text, right) = order(3);
    let (faulty, part) = (with(&right, "lines[1].qty", 0), only_lines(&right, |at| at == 1));
    let extractor =
        |second: &Value| Order::<false>::extractor(&Scripted::new([&faulty, second].map(Value::to_string))).attempts(2);
    let error = extractor(&part).extract(&text).await.unwrap_err();
    assert_eq!((error.kind(), error.issues()[0].kind()), (ErrorKind::Rejected, IssueKind::Incomplete));
    assert_eq!(error.candidate(), Some(&*faulty.to_string()));
    assert_eq!(extractor(&part).keep_good_items().extract(&text).await.unwrap().lines.len(), 2);
    assert_eq!(fate::<Order>(&text, Reask::Patch, &faulty, with(&part, "total", "?")).await, Fate::AskedAfresh);
}

#[tokio::test]
async fn an_unknown_key_explains_no_other_loss() {
    let (text, right) = order(3);
    let mut first = right.clone();
    first["remark"] = "paid".into();
    for (second, expected) in [
        (right.clone(), Fate::Taken),
        (only_lines(&right, |at| at == 0), Fate::AskedAfresh),
        (with(&right, "po", Value::Null), Fate::AskedAfresh),
        (with(&right, "summary", " "), Fate::AskedAfresh),
    ] {
        assert_eq!(fate::<Order>(&text, Reask::Auto, &first, &second).await, expected, "{second}");
    }
    assert_eq!(fate::<Order>(&text, Reask::Auto, json!({"purchase": right}), &right).await, Fate::Taken);
    let less = only_lines(&right, |at| at == 0);
    assert_eq!(fate::<Order>(&text, Reask::Auto, json!({"purchase": right}), less).await, Fate::AskedAfresh);
}

#[tokio::test]
async fn a_reply_to_a_patch_must_keep_every_good_value_and_one_to_a_whole_reask_may_change_them() {
    let (text, right) = order(3);
    let faulty = with(&right, "lines[1].qty", 0);
    let reversed = with(&right, "lines", Value::from_iter(right["lines"].as_array().unwrap().iter().rev().cloned()));
    for second in [with(&right, "summary", "Parts."), with(&right, "lines[0].qty", 3), reversed] {
        assert_eq!(fate::<Order>(&text, Reask::Patch, &faulty, &second).await, Fate::AskedAfresh, "{second}");
        assert_eq!(fate::<Order>(&text, Reask::Whole, &faulty, &second).await, Fate::Taken, "{second}");
    }
    for second in [right.clone(), only_lines(&right, |at| at != 1)] {
        assert_eq!(fate::<Order>(&text, Reask::Patch, &faulty, &second).await, Fate::Taken, "{second}");
    }
}

#[tokio::test]
async fn a_right_answer_that_withdraws_and_changes_is_accepted_once_it_is_confirmed() {
    let (text, right) = order(3);
    let mut invented = with(&with(&right, "total", 11), "summary", "Parts and a pen");
    invented["lines"].as_array_mut().unwrap().insert(1, json!({"name": "Pen", "qty": 5}));
    let (run, _) = run::<false>(&text, &[&invented, &right, &right]).await;
    assert_eq!((json!(run.result.unwrap()), run.stats.outcome), (right, Outcome::Accepted));
    // Only the model's word says that the pen was made up.
    assert_eq!(Vec::from_iter(run.stats.flags().map(|flag| flag.code())), ["steered"]);
    let revised =
        run.stats.repairs.iter().map(|repair| (repair.kind, repair.path.to_string(), repair.replacement.is_some()));
    let expected = [("summary", true), ("lines[1]", false), ("total", true)];
    assert_eq!(Vec::from_iter(revised), expected.map(|(path, is_set)| (RepairKind::Revised, path.to_owned(), is_set)));
}

#[tokio::test]
async fn all_that_an_invariant_reads_can_be_corrected() {
    let (text, right) = order(30);
    let (run_1, model) = run::<true>(&text, &[&only_lines(&right, |at| at != 7), &right]).await;
    assert_eq!((json!(run_1.result.unwrap()), asked_for(&model.requests()[1]).len()), (right.clone(), 5));

    let mut subtotal = right.clone();
    subtotal["lines"].as_array_mut().unwrap().push(json!({"name": "Subtotal", "qty": 465}));
    let (run_2, _) = run::<true>(&text, &[&subtotal, &json!({"total": 930}), &right]).await;
    assert_eq!(json!(run_2.result.unwrap()), right);
    assert_eq!(Vec::from_iter(run_2.stats.flags().map(|flag| flag.code())), ["left_out"]);
}

#[tokio::test]
async fn an_inner_part_does_not_pass_for_the_whole() {
    let (first, child) = (r#"{"label": "root", "children": [{"label": []}]}"#, r#"{"label": "child"}"#);
    assert_eq!(fate::<Tree>("text", Reask::Whole, first, child).await, Fate::AskedAfresh);
    let alike = r#"[{"name": "A", "age": 1}, {"name": "A", "age": -1, "email": "a@b"}]"#;
    for mended in [r#"{"name": "A", "age": 1, "email": "a@b"}"#, "[]"] {
        assert_eq!(fate::<Vec<Person>>("text", Reask::Whole, alike, mended).await, Fate::AskedAfresh, "{mended}");
    }
}

#[tokio::test]
async fn a_null_an_empty_list_and_an_omitted_key_are_no_loss() {
    let (first, second) = (r#"{"name": "A", "age": -1, "email": null, "tags": []}"#, r#"{"age": 1.0, "name": "A"}"#);
    assert_eq!(fate::<Person>("text", Reask::Patch, first, second).await, Fate::Taken);
}

#[tokio::test]
async fn a_placeholder_for_what_the_document_says_is_a_loss() {
    let (text, right) = order(3);
    let faulty = with(&right, "lines[1].qty", 0);
    for second in [with(&right, "vendor", "unchanged"), with(&right, "total", 0)] {
        assert_eq!(fate::<Order>(&text, Reask::Whole, &faulty, &second).await, Fate::AskedAfresh, "{second}");
        let model = Scripted::new([faulty.to_string(), "Sorry, which one?".into(), second.to_string()]);
        assert_eq!(Order::<false>::extract(&model, &text).await.unwrap_err().kind(), ErrorKind::Rejected);
    }
}

#[tokio::test]
async fn a_part_does_not_replace_an_answer_that_did_not_parse() {
    let people = ["Ann", "Bo", "Cy"].map(|name| format!(r#"{{"name": "{name}", "age": 30}}"#));
    let whole = format!("[{}]", people.join(", "));
    let broken = whole.replacen("30}", "30", 1);
    for part in [format!("[{}]", people[0]), format!("[{}]", people[..2].join(",")), "[]".into()] {
        assert_eq!(fate::<Vec<Person>>("text", Reask::Auto, &broken, &part).await, Fate::AskedAfresh, "{part}");
    }
    assert_eq!(fate::<Vec<Person>>("text", Reask::Auto, &broken, &whole).await, Fate::Taken);
}

#[tokio::test]
async fn one_faulty_entry_does_not_excuse_the_loss_of_its_map_or_option() {
    #[derive(Debug, Extract)]
    struct Shop {
        name: String,
        stock: Option<std::collections::BTreeMap<String, u8>>,
        owner: Option<Person>,
    }
    for first in [
        json!({"name": "A", "stock": {"pen": 4, "ink": -1, "pad": 9}}),
        json!({"name": "A", "owner": {"name": "Ann", "age": -1}}),
        json!({"shop": {"name": "A", "owner": {"name": "Ann", "age": 30}}, "note": "x"}),
    ] {
        assert_eq!(fate::<Shop>("text", Reask::Whole, &first, json!({"name": "A"})).await, Fate::AskedAfresh);
    }
}

#[tokio::test]
async fn repeated_elements_under_a_wrong_tag_are_not_lost() {
    #[derive(Debug, Extract)]
    struct Basket {
        goods: Vec<String>,
    }
    let first = "<Basket><row>Pen</row><row>Ink</row></Basket>";
    let model = Scripted::new([first, "<Basket><goods></goods></Basket>"]);
    let extractor = Basket::extractor(&model).strategy(saidex::Strategy::Xml).attempts(2);
    assert_eq!(extractor.extract("text").await.unwrap_err().issues()[0].kind(), IssueKind::Incomplete);
}

#[tokio::test]
async fn a_confirmed_loss_is_flagged_however_the_run_ends() {
    let (text, right) = order(3);
    let part = only_lines(&right, |at| at == 1);
    let replies = [with(&right, "lines[1].qty", 0), part.clone(), with(&part, "lines[0].qty", 0), part];
    let extractor = || Order::<false>::extractor(&Scripted::new(replies.iter().map(Value::to_string)));
    for extractor in [extractor().keep_good_items(), extractor().keep_flagged(), extractor().attempts(4)] {
        let run = extractor.run(&text).await;
        assert!(run.result.is_ok() && run.stats.flags().any(|flag| flag.code() == "left_out"), "{:?}", run.stats);
    }
}
