//! The rarer slips of syntax, and the rarer surroundings of an answer.

use saidex::{IssueKind, RepairKind};
use serde_json::{Value, json};

use crate::extractor::ANN;
use crate::types::{Person, Sentiment};
use crate::verdict::{asked, rejection, rejects, repairs, value};

#[test]
fn slips_with_one_meaning() {
    for (reply, meaning) in [
        ("｛\"a\"：False｝", json!({"a": false})),
        (r#"[{{"a": 1}}, {"b": 2}]"#, json!([{"a": 1}, {"b": 2}])),
        ("{'a': 'the boys' room'}", json!({"a": "the boys' room"})),
        (r#"{"a": ""Cap" Ruiz"}"#, json!({"a": "\"Cap\" Ruiz"})),
        (r#"{"a": "a pipe of 5"", "b": 1}"#, json!({"a": "a pipe of 5\"", "b": 1})),
        ("{\"a\": 1, // additional charge\n\"b\": 2}", json!({"a": 1, "b": 2})),
        ("{a: O'Neil}", json!({"a": "O'Neil"})),
    ] {
        assert_eq!(value::<Value>(reply), meaning, "{reply}");
    }
}

#[test]
fn slips_with_none_or_two() {
    rejects::<Value>(&[
        "[1, // others omitted\n2]",
        "{'a': 'the boy' room'}",
        r#"{"a": "say "b": now"}"#,
        r#"{{{"a": 1}}"#,
        r#"{"a": 1, {"b": 2}}}"#,
        "{a: u'b'}",
        "{a: b), c: 1}",
        "[a, ⋯]",
        "[a, b…]",
        "{a: 1st}",
    ]);
}

#[test]
fn a_repair_has_the_text_that_was_dropped() {
    let repairs = saidex::parse::<Vec<u8>>("[1,,, 2,]").unwrap().repairs;
    assert_eq!(Vec::from_iter(repairs.iter().map(|repair| (repair.offset, &*repair.original))), [(3, ",,"), (7, ",")]);
}

#[test]
fn an_escaped_quote_does_not_end_a_string_on_its_own_line() {
    assert_eq!(value::<String>(r#""a \" b \\""#), r#"a " b \"#);
}

#[test]
fn closing_tags_match_in_any_case() {
    let person = saidex::parse_xml::<Person>("<Person><name>Ann</NAME><age>30</age></person>").unwrap().value;
    assert_eq!(person, Person::new("Ann", 30));
}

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
    rejects::<Person>(&[&format!("{ANN}\nage: 31"), &format!("{ANN}\n{{\"name\": <string>, ...}}")]);
    rejects::<Vec<String>>(&["[\"a\"]\nOr rather\n[\"a\", \"b\" + \"c\"]"]);
    assert_eq!(rejection::<Vec<u8>>("[1],\n{x}").issues()[0].kind(), IssueKind::Syntax);
}

#[test]
fn a_string_alone_is_an_answer_even_in_a_fence() {
    assert_eq!(value::<String>("```\n\"Ann\"\n```"), "Ann");
    assert_eq!(repairs::<String>("\"Ann\""), [] as [RepairKind; 0]);
}

#[test]
fn a_scalar_under_the_key_that_was_asked_for() {
    assert_eq!(asked::<Option<u32>>("```json\n{\"value\": 5}\n```\nAt 10:30\nNotes: None"), Some(Some(5)));
    assert_eq!(asked::<bool>("```json\n{\"value\": true}\n```"), Some(true));
    for reply in ["{\"value\": 5}\nCorrection: 6", "{\"value\": 5}\n更正：6"] {
        assert_eq!(asked::<u32>(reply), None, "{reply}");
    }
}
