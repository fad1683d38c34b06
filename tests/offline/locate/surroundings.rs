//! What stands around an answer, and whether it leaves the answer in doubt.

use std::collections::BTreeMap;

use saidex::{IssueKind, RepairKind};
use serde_json::json;

use crate::support::types::{ANN, Invoice, Person, Sentiment};
use crate::support::verdict::{answer, asked, reads, rejection, rejects, repairs, value};

#[test]
fn prose_around_the_answer_that_takes_nothing_from_it() {
    for reply in [
        format!("Well, {ANN} is what I found."),
        format!("{ANN}\nconfidence: 0.9"),
        format!("{ANN}\nThe form was {{\"name\": <string>, \"age\": <int>}}"),
    ] {
        assert_eq!(value::<Person>(&reply).age, 30, "{reply}");
    }
    assert_eq!(value::<Vec<String>>("Here they are,\n[\"a\"]\n"), ["a"]);
    assert_eq!(value::<Sentiment>("```\npositive\nIt praises the food.\n```"), Sentiment::Positive);
}

#[test]
fn prose_around_the_answer_that_may() {
    rejects::<Person>(
        IssueKind::Incomplete,
        &[&format!("{ANN}\nage: 31"), &format!("{ANN}\n{{\"name\": <string>, ...}}")],
    );
    rejects::<Vec<String>>(IssueKind::Syntax, &["[\"a\"]\nOr rather\n[\"a\", \"b\" + \"c\"]"]);
    assert_eq!(rejection::<Vec<u8>>("[1],\n{x}").issues()[0].kind(), IssueKind::Syntax);
}

#[test]
fn a_string_alone_is_an_answer_even_in_a_fence() {
    assert_eq!(value::<String>("```\n\"Ann\"\n```"), "Ann");
    assert_eq!(repairs::<String>("\"Ann\""), [] as [RepairKind; 0]);
    reads(json!("12"), &["```json\n\"12\"\n```", "'12'"]);
    reads(Some("null".to_owned()), &["```json\n\"null\"\n```"]);
    reads(12_u8, &["```json\n\"12\"\n```", "'12'"]);
}

#[test]
fn a_scalar_under_the_key_that_was_asked_for() {
    assert_eq!(asked::<Option<u32>>("```json\n{\"value\": 5}\n```\nAt 10:30\nNotes: None"), Some(Some(5)));
    assert_eq!(asked::<bool>("```json\n{\"value\": true}\n```"), Some(true));
    for reply in [r#"Here is the answer: {"value": 5}"#, r#"Answer: `{"value": 5}`."#, "So:\n{\"value\": 5} is all"] {
        assert_eq!(asked::<u32>(reply), Some(5), "{reply}");
    }
}

#[test]
fn a_wrapped_scalar_that_its_own_line_or_a_later_one_may_take_back() {
    for reply in [
        "{\"value\": 5}\nCorrection: 6",
        "{\"value\": 5}\n更正：6",
        "Sure.\n{\"value\": 5}, no wait, 6.",
        r#"{"value": 5} is wrong, it is 6 {unit: kg}"#,
        r#"{"value": 5} is wrong: {unit: kg}"#,
        r#"It is 6, and not this: {"value": 5}"#,
        r#"I cannot tell. The format would be {"value": 0}"#,
    ] {
        assert_eq!(asked::<u32>(reply), None, "{reply}");
    }
}

#[test]
fn broken_pieces_that_are_not_about_the_answer() {
    for before in [
        "Note [a (b",
        r#"{"note": "a \" } b" + 1}"#,
        r#"{"x": a + b </think>"#,
        r#"{"x": a + b, "y": "</think>"}"#,
        "I write {name: value} pairs.",
        r#"{"name": "string", "age": "integer"}"#,
        r#"{"name": ..., "age": ...}"#,
        r#"{"name": <full name>, "age": young | old}"#,
    ] {
        reads(Person::new("Ann", 30), &[&format!("{before}\n{ANN}")]);
    }
    reads(vec![3_u8, 4], &["x[a, (b]\n[3, 4]", "[a (b)]\n[3, 4]", "[a: b]\n[3, 4]", "{a b}\n[3, 4]"]);
}

#[test]
fn broken_pieces_that_may_be() {
    for before in [r#"[see "x (b"#, "[[a (b", r#"{"name": "Bo" + x}"#, "{name: Bo + x}", "{\nname Bo\n}"] {
        rejects::<Person>(IssueKind::Syntax, &[&format!("{before}\n{ANN}")]);
    }
    rejects::<Person>(IssueKind::Type, &[&format!("{{\"name\": null, \"age\": null}}\n{ANN}")]);
    rejects::<Vec<u8>>(IssueKind::Incomplete, &["[...]\n[3, 4]"]);
    rejects::<Vec<u8>>(IssueKind::Syntax, &["{a: b + c}\n[3, 4]"]);
}

#[test]
fn our_own_schema_may_follow_the_answer() {
    let invoice =
        r#"{"number": "1", "issued": "2026-01-02", "currency": "USD", "total": 1, "paid": true, "lines": []}"#;
    let echo = "{\n  number string\n  unit_price float\n}";
    assert!(value::<Invoice>(&format!("{invoice}\n{echo}")).paid);
}

#[test]
fn each_model_s_reasoning_is_skipped_up_to_its_own_closing_mark() {
    for (opening, closing) in [
        ("[THINK]", "[/THINK]"),
        ("◁think▷", "◁/think▷"),
        ("<|begin_of_thought|>", "<|end_of_thought|>"),
        ("<seed:think>", "</seed:think>"),
    ] {
        reads(Person::new("Ann", 30), &[&format!(r#"{opening}{{"name": "Bo"}}{closing}{ANN}"#)]);
    }
    rejects::<Person>(
        IssueKind::Incomplete,
        &[&format!("<think>Hm.</reasoning>{ANN}"), &format!("<think>Hm.<think>{ANN}")],
    );
}

#[test]
fn a_piece_that_stands_alone_gives_the_issues_although_it_is_no_answer() {
    let first_kind = |reply| rejection::<Person>(reply).issues()[0].kind();
    assert_eq!(first_kind("[1 + 2]"), IssueKind::Syntax);
    assert_eq!(first_kind("```json\n{\"colour\": 1}\n```"), IssueKind::UnknownKey);
}

#[test]
fn a_list_or_map_is_told_from_code_links_and_footnotes() {
    let among = ["row[1, 2] gives\n[3, 4]", "f(x)[1, 2] gives\n[3, 4]", "See [1, 2](link)\n[3, 4]"];
    reads(vec![3_u8, 4], &among);
    reads(vec![3_u8, 4], &["Here it is\n\"[3, 4]\"\nThat is all"]);
    reads(vec![Sentiment::Positive], &["[positive]"]);
    reads(BTreeMap::from([('a', 'b')]), &["It is {\"a\": \"b\"} here", "Here it is\n{a: b}\nThat is all"]);
    rejects::<Vec<u8>>(IssueKind::NoAnswer, &["See [1] and then [1] too", "5"]);
    rejects::<Vec<String>>(IssueKind::NoAnswer, &["It says\n\"hello\"\nand no more"]);
    rejects::<u8>(IssueKind::NoAnswer, &["Here it is\n[5]\nThat is all", "5\nIt is five."]);
}

#[test]
fn a_bare_value_may_have_an_end_token_or_an_explanation() {
    reads(5_u8, &["5</s>", "5<|im_end|>", "5<end_of_turn>"]);
    rejects::<u8>(IssueKind::Type, &["5 <|x", "5 <x|>"]);
    reads(
        Sentiment::Positive,
        &["positive\nSee [1].", "positive\nNegatives are absent.", "positive\nIt is nonnegative, with no negatives."],
    );
    reads("Ann".to_owned(), &[" \"Ann\" ", "`\"Ann\"`"]);
}

#[test]
fn objects_side_by_side_are_a_list_unless_some_are_left_out() {
    let ann = Person::new("Ann", 30);
    reads(vec![ann.clone(); 2], &[&format!("{ANN} // first\n{ANN}"), &format!("{ANN}, /* and */ {ANN}")]);
    let schema = saidex::json_schema::<Person>();
    reads(
        vec![ann],
        &[&format!("{{\"x\": 1}} and {ANN}"), &format!("{schema}\n{ANN}"), &format!("{{\"items\": [{ANN}]}}\n{ANN}")],
    );
    rejects::<Vec<Person>>(IssueKind::UnknownKey, &[&format!("{{\"full_name\": \"Al\"}}\n{ANN}")]);
    let bo = r#"{"name": "Bo", "age": 1}"#;
    rejects::<Vec<Person>>(IssueKind::Ambiguous, &[&format!("{ANN} // 3 more\n{bo}")]);
    rejects::<Vec<Person>>(IssueKind::Incomplete, &[&format!("[{ANN}] // 3 more"), &format!("{ANN},")]);
    assert_eq!(answer::<Vec<Person>>(&format!("{ANN}\n{bo}"), |extractor| extractor.strict(true)), None);
}

#[test]
fn what_follows_an_answer_may_show_that_it_is_only_a_part() {
    for after in ["]", ",", ", which is all", "\nemail: none was given", "\nher age: 30"] {
        reads(Person::new("Ann", 30), &[&format!("{ANN}{after}")]);
    }
    for (before, after) in [("\"x\": ", "}"), ("'x': ", "}"), ("a, ", "}"), ("", ", \"x\""), ("", ", x: y")] {
        rejects::<Person>(IssueKind::Incomplete, &[&format!("{before}{ANN}{after}")]);
    }
}

#[test]
fn two_answers_that_differ_in_an_optional_field_do_not_agree() {
    let with = |email: &str| format!(r#"{{"name": "Ann", "age": 30, "email": {email}}}"#);
    rejects::<Person>(
        IssueKind::Ambiguous,
        &[&format!("{} or {}", with("\"a\""), with("\"b\"")), &format!("{} or {ANN}", with("\"a\""))],
    );
    reads(Person::new("Ann", 30), &[&format!("{} or {ANN}", with("null"))]);
}
