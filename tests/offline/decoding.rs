//! The rarer ways from a node to a value.

use std::collections::BTreeMap;

use futures_util::FutureExt;
use saidex::testing::Scripted;
use saidex::{Extract, IssueKind, Locale, RepairKind, Strategy};
use serde_json::{Value, json};

use crate::extractor::ANN;
use crate::types::{Moderation, Person};
use crate::verdict::{assert_issues, rejects, repairs, value};

/// The accepted answer's clean JSON.
fn answer<T: Extract>(reply: &str, strategy: Strategy, locale: Locale) -> Option<Value> {
    let extractor = T::extractor(&Scripted::new([reply])).attempts(1).strategy(strategy).locale(locale);
    extractor.run("text").now_or_never().unwrap().stats.answer.map(|json| json.parse().unwrap())
}

#[test]
fn keys_that_differ_only_at_their_end_are_told_apart() {
    #[derive(Debug, PartialEq, Extract)]
    struct Lines {
        line_a: u8,
        line_b: u8,
        address_line_1: u8,
        address_line_2: u8,
    }
    let lines = value::<Lines>(r#"{"line_b": 2, "line_a": 1, "address_line_2": 4, "address_line_1": 3}"#);
    assert_eq!(lines, Lines { line_a: 1, line_b: 2, address_line_1: 3, address_line_2: 4 });
    assert_eq!(value::<Lines>(r#"{"line_a": 1, "line_b": 2, "address_line_2": 4, "address_line_1": 3}"#), lines);
}

#[test]
fn a_repeated_key_may_say_the_same_in_another_spelling() {
    assert_eq!(value::<Person>(r#"{"name": "A", "age": 3, "age": "3"}"#).age, 3);
    assert_eq!(value::<Person>(r#"{"name": "A", "age": 3, "age": 3.0}"#).age, 3);
    rejects::<Person>(&[r#"{"name": 1.0, "name": 1.00, "age": 3}"#]);
}

#[test]
fn json_in_a_string_is_read_twice_over_and_only_where_a_container_belongs() {
    let encoded = |layers| (0..layers).fold(json!([1]), |inner, _| json!([inner.to_string()]));
    assert_eq!(value::<Vec<Vec<Vec<u8>>>>(&encoded(2).to_string()), [[[1]]]);
    rejects::<Vec<Vec<Vec<Vec<u8>>>>>(&[&encoded(3).to_string()]);
    rejects::<Person>(&[r#"{"name": "A", "age": "[3]"}"#]);
}

#[test]
fn a_null_that_means_the_default_is_the_same_as_no_key() {
    #[derive(Debug, Extract)]
    struct Note {
        #[serde(default = "some_text")]
        text: Option<String>,
        #[serde(default)]
        stars: u8,
    }
    fn some_text() -> Option<String> {
        Some("none given".into())
    }
    assert_eq!(answer::<Note>(r#"{"stars": null}"#, Strategy::Json, Locale::new()), Some(json!({})));
    rejects::<Note>(&[r#"{"stars": 1, "text": null} or {"stars": 1}"#]);
}

#[test]
fn xml_gives_clean_json_and_its_scalars_need_no_repair() {
    #[derive(Debug, Extract)]
    struct Empty {}
    #[derive(Debug, Extract)]
    struct Item {
        count: u8,
        price: f64,
        is_sold: bool,
        extra: Empty,
        note: Option<String>,
    }
    let reply = "<item><count>2</count><price>1.299</price><is_sold>true</is_sold><extra/><note/></item>";
    let repairs = saidex::parse_xml::<Item>(reply).unwrap().repairs;
    assert_eq!(Vec::from_iter(repairs.iter().map(|repair| repair.kind)), [RepairKind::Null]);
    let clean = json!({"count": 2, "price": 1.299, "is_sold": true, "extra": {}, "note": null});
    assert_eq!(answer::<Item>(reply, Strategy::Xml, Locale::new()), Some(clean));
    assert_eq!(answer::<Item>(reply, Strategy::Xml, Locale::new().decimal_comma()), None);
}

#[test]
fn numbers_at_the_edge() {
    assert_eq!(value::<Vec<u32>>("[1e3]"), [1000]);
    assert_eq!(value::<Vec<f64>>("[9007199254740993.5, 9.007199254740993e15]").len(), 2);
    assert_eq!(value::<Vec<f64>>("[1, USD 12, 15 EUR]"), [1.0, 12.0, 15.0]);
}

#[test]
fn tags_that_are_numbers_and_tags_that_are_not_listed() {
    #[derive(Debug, PartialEq, Extract)]
    #[serde(tag = "kind", content = "data")]
    enum Signal {
        #[serde(rename = "1")]
        One(u8),
        #[serde(other)]
        Other,
    }
    assert_eq!(value::<Signal>(r#"{"kind": 1, "data": 5}"#), Signal::One(5));
    assert_eq!(value::<Signal>(r#"{kind: Beep, data: 5}"#), Signal::Other);
    rejects::<Signal>(&["{kind: <kind>}", r#"{"kind": true}"#]);
    assert_eq!(repairs::<Signal>(r#"{"kind": "Other"}"#), []);
    assert_eq!(repairs::<Signal>(r#"{"kind": "Other", "data": null}"#), [RepairKind::DroppedKey]);
}

#[test]
fn a_variant_s_keys_are_its_own() {
    #[derive(Debug, PartialEq, Extract)]
    #[serde(tag = "kind")]
    enum Loose {
        #[extract(allow_unknown)]
        A {
            user_id: u8,
        },
        B {
            userid: u8,
        },
    }
    assert_eq!(value::<Loose>(r#"{"kind": "A", "UserId": 1, "more": 2}"#), Loose::A { user_id: 1 });
    rejects::<Moderation>(&[r#"{"status": "approved", "summary": "a", "reason": "b"}"#]);
}

#[test]
fn a_union_with_tagged_and_untagged_variants() {
    #[derive(Debug, PartialEq, Extract)]
    enum Size {
        Small,
        #[serde(untagged)]
        Exact {
            width: u8,
            height: u8,
        },
        #[serde(untagged)]
        Square {
            side: u8,
        },
    }
    assert_eq!(value::<Vec<Size>>(r#"["Small", {"side": 2}]"#), [Size::Small, Size::Square { side: 2 }]);
    assert_issues::<Vec<Size>>(r#"[{"width": 1}]"#, &[("[0].height", IssueKind::Missing)]);
    assert_eq!(value::<Size>(r#"{"result": {"side": 2}}"#), Size::Square { side: 2 });
}

#[test]
fn an_envelope_comes_off_only_if_nothing_is_lost() {
    let call = |others: &str| format!(r#"{{{others}, "arguments": {ANN}}}"#);
    let all = r#""name": "Person", "type": "function", "id": "1", "tool": "t", "tool_name": "t", "function": "f", "call_id": "1""#;
    assert_eq!(value::<Person>(&call(all)).age, 30);
    rejects::<Person>(&[&call(r#""remark": "she may be 31""#)]);
}

#[test]
fn a_wrapper_around_the_one_that_was_asked_for_is_a_conversion() {
    let run = |reply: &str, is_strict| {
        let extractor = Vec::<Person>::extractor(&Scripted::new([reply])).attempts(1);
        extractor.strict(is_strict).extract("text").now_or_never().unwrap().is_ok()
    };
    let reply = format!(r#"{{"result": {{"items": [{ANN}]}}}}"#);
    assert_eq!([run(&reply, false), run(&reply, true)], [true, false]);
}

#[test]
fn a_key_with_no_spelling_of_its_own_is_placed_by_its_position() {
    #[derive(Debug, PartialEq, Eq, PartialOrd, Ord, Extract)]
    struct Code(String);
    #[derive(Debug, Extract)]
    struct Count(#[extract(gt = 0)] u8);
    let rejection = saidex::validate(&BTreeMap::from([(Code("a".into()), Count(0))])).unwrap_err();
    assert_eq!(rejection.issues()[0].path().to_string(), "[0]");
}
