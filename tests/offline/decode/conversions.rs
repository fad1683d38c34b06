//! The rarer ways from a node to a value.

use std::collections::{BTreeMap, BTreeSet};

use saidex::{Date, Extract, IssueKind, Locale, RepairKind, Strategy};
use serde_json::json;

use crate::support::types::{ANN, Person};
use crate::support::verdict::{answer, reads, rejection, rejects, repairs, value};

#[test]
fn keys_that_differ_only_at_one_end_are_told_apart() {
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
    for (key, unknown) in [("line_a", "fine_a"), ("line_a", "line_ne_a"), ("address_line_1", "sellers_line_1")] {
        rejects::<Lines>(
            IssueKind::UnknownKey,
            &[&r#"{"line_a": 1, "line_b": 2, "address_line_1": 3, "address_line_2": 4}"#.replace(key, unknown)],
        );
    }
}

#[test]
fn a_repeated_key_may_say_the_same_in_another_spelling() {
    assert_eq!(value::<Person>(r#"{"name": "A", "age": 3, "age": "3"}"#).age, 3);
    assert_eq!(value::<Person>(r#"{"name": "A", "age": 3, "age": 3.0}"#).age, 3);
    rejects::<Person>(IssueKind::Ambiguous, &[r#"{"name": 1.0, "name": 1.00, "age": 3}"#]);
}

#[test]
fn json_in_a_string_is_read_twice_over_and_only_where_a_container_belongs() {
    let encoded = |layers| (0..layers).fold(json!([1]), |inner, _| json!([inner.to_string()]));
    assert_eq!(value::<Vec<Vec<Vec<u8>>>>(&encoded(2).to_string()), [[[1]]]);
    rejects::<Vec<Vec<Vec<Vec<u8>>>>>(IssueKind::Type, &[&encoded(3).to_string()]);
    rejects::<Person>(IssueKind::Type, &[r#"{"name": "A", "age": "[3]"}"#]);
    reads(vec![vec![1_u8]; 3], &[r#"["[1]", "[1]", "[1]"]"#]);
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
    assert_eq!(answer::<Note>(r#"{"stars": null}"#, |extractor| extractor), Some(json!({})));
    rejects::<Note>(IssueKind::Ambiguous, &[r#"{"stars": 1, "text": null} or {"stars": 1}"#]);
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
    let in_locale = |locale| answer::<Item>(reply, |extractor| extractor.strategy(Strategy::Xml).locale(locale));
    let clean = json!({"count": 2, "price": 1.299, "is_sold": true, "extra": {}, "note": null});
    assert_eq!(in_locale(Locale::new()), Some(clean));
    assert_eq!(in_locale(Locale::new().decimal_comma()), None);
}

#[test]
fn numbers_at_the_edge() {
    assert_eq!(value::<Vec<u32>>("[1e3]"), [1000]);
    assert_eq!(value::<Vec<f64>>("[9007199254740993.5, 9.007199254740993e15]").len(), 2);
    assert_eq!(value::<Vec<f64>>("[1, USD 12, 15 EUR]"), [1.0, 12.0, 15.0]);
    reads(vec![1.299, 100.0, 0.0, -0.0, 0.0], &["[+1.299, $100, 0.00, -0, 0e5]"]);
    reads(1e23, &["100000000000000000000000", "99999999999999991611392"]);
    rejects::<Vec<f64>>(IssueKind::Ambiguous, &[r#"["+1.299"]"#]);
    rejects::<Vec<f64>>(IssueKind::Range, &["[1e-400]", "[-0.01e-400]"]);
    rejects::<Vec<f64>>(IssueKind::Syntax, &["[1,250 EUR]"]);
    rejects::<Vec<String>>(IssueKind::Syntax, &["[1,000, 2,000]"]);
    for grouped in ["1,23,4,567", "1,2x3,456", "1.23.456", "123,45,678", "1234,567,890", "x,234"] {
        rejects::<[u32; 1]>(IssueKind::Type, &[&json!([grouped]).to_string()]);
    }
}

#[test]
fn dates_at_the_edge() {
    reads([Date::constant(2026, 3, 1)], &["[20260301]"]);
    for date in ["-2026-03-01", "01032026", "10230412", "2026031", "2026-003-01", "2026-+3-01"] {
        rejects::<[Date; 1]>(IssueKind::Type, &[&json!([date]).to_string()]);
    }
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

#[test]
fn a_lone_value_is_a_list_of_one_unless_it_may_be_several() {
    #[derive(Clone, Debug, Extract)]
    struct Has<T> {
        list: Vec<T>,
    }
    reads(Has { list: vec![5_u32] }, &[r#"{"list": 5}"#, r#"{"list": "5"}"#]);
    rejects::<Has<u32>>(IssueKind::Type, &[r#"{"list": [[5]]}"#, r#"{"list": [[5, 6]]}"#]);
    reads(Has { list: vec!["a b".to_owned()] }, &[r#"{"list": "a b"}"#]);
    rejects::<Has<u32>>(IssueKind::Type, &[r#"{"list": "1 234"}"#]);
    let (wrapped, encoded) = (format!(r#"{{"result": {ANN}}}"#), json!(ANN));
    reads(Has { list: vec![Person::new("Ann", 30)] }, &[&format!(r#"{{"list": {encoded}}}"#)]);
    rejects::<Has<Person>>(IssueKind::Type, &[&format!(r#"{{"list": {wrapped}}}"#)]);
    rejects::<Vec<Vec<Person>>>(IssueKind::Type, &[&format!("[[{ANN}], {wrapped}]"), &format!("[[{ANN}], {encoded}]")]);
    rejects::<(u8,)>(IssueKind::Type, &["```\n5\n```"]);
    rejects::<Has<(u8,)>>(IssueKind::Type, &[r#"{"list": [5]}"#]);
}

#[test]
fn strict_reading_converts_no_scalar() {
    fn is_read<T: Extract>(value: &str) -> [bool; 2] {
        let reply = format!(r#"{{"value": {value}}}"#);
        [false, true].map(|is_strict| answer::<T>(&reply, |extractor| extractor.strict(is_strict)).is_some())
    }
    assert_eq!(
        [is_read::<String>("5"), is_read::<Date>(r#""1 March 2026""#), is_read::<u8>("\"5\""), is_read::<bool>("1")],
        [[true, false]; 4]
    );
}

#[test]
fn the_record_says_what_was_changed_and_no_more() {
    assert_eq!(answer::<BTreeSet<u8>>(r#"{"items": [2, 1, 2]}"#, |extractor| extractor), Some(json!([2, 1])));
    let wrapped = json!({"result": Person::new(&"a".repeat(1000), 1)}).to_string();
    assert!(saidex::parse::<Person>(&wrapped).unwrap().repairs[0].original.len() < 200);

    #[derive(Debug, Extract)]
    struct Code {
        #[extract(trim, len = 2..)]
        code: String,
    }
    assert_eq!(repairs::<Code>(r#"{"code": "ab"}"#), []);
    assert_eq!(rejection::<Code>(r#"{"code": "a"}"#).issues()[0].received(), Some("a"));
}

#[test]
fn a_foreign_error_keeps_its_cause_but_not_its_place_in_our_json() {
    #[derive(Debug, Extract)]
    struct Host(#[extract(wire = String)] std::net::Ipv4Addr);
    let rejection = rejection::<Host>(r#""1.2.3""#);
    assert_eq!(rejection.issues()[0].to_string(), "invalid IPv4 address syntax");
}
