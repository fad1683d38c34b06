//! Limits, hooks and invariants, on replies and on values built in code.

use std::collections::BTreeMap;

use saidex::IssueKind::{Enum, Invalid, Invariant, Length, Missing, Pattern, Range, Type, UnknownKey};
use saidex::{Extract, Issue, IssueKind, RepairKind};

use crate::support::types::Quoted;
use crate::support::verdict::{assert_issues, places, rejection, rejects, repairs, value};

const MAX_NIGHTS: u8 = 30;

#[derive(Debug, Extract)]
#[extract(invariant(in_order, on(first, last)), invariant = has_adult)]
struct Stay {
    #[extract(trim, len = 3..=6, pattern = r"^[A-Z]\d+$")]
    code: String,
    #[extract(range = 1..=MAX_NIGHTS)]
    first: u8,
    #[serde(rename = "end")]
    last: u8,
    #[extract(gt = 0, lt = 0.5)]
    discount: Option<f32>,
    #[extract(len = 1..3)]
    guests: Vec<Guest>,
}

#[derive(Debug, Extract)]
struct Guest {
    #[extract(sanitize = str::to_uppercase, validate = not_test, len = 1..)]
    name: String,
    age: u8,
}

fn in_order(stay: &Stay) -> Result<(), Issue> {
    if stay.first <= stay.last { Ok(()) } else { Err(Issue::new("ends before it starts")) }
}

fn has_adult(stay: &Stay) -> Result<(), Issue> {
    if stay.guests.iter().any(|guest| guest.age >= 18) { Ok(()) } else { Err(Issue::new("no adult").at("guests")) }
}

fn not_test(name: &str) -> Result<(), Issue> {
    if name == "TEST" { Err(Issue::new("not a real name")) } else { Ok(()) }
}

#[test]
fn one_pass_reports_every_failed_check() {
    let reply = r#"{"code": "x", "first": 31, "end": 2, "discount": 0.5, "guests": [{"name": "test", "age": 9}]}"#;
    let expected = [
        ("code", Length),
        ("code", Pattern),
        ("first", Range),
        ("discount", Range),
        ("guests[0].name", Invalid),
        ("first", Invariant),
        ("end", Invariant),
        ("guests", Invariant),
    ];
    assert_issues::<Stay>(reply, &expected);

    let guests = vec![Guest { name: "TEST".into(), age: 9 }];
    let built = Stay { code: "x".into(), first: 31, last: 2, discount: Some(0.5), guests };
    assert_eq!(places(&saidex::validate(&built).unwrap_err()), places(&rejection::<Stay>(reply)));
}

#[test]
fn invariants_wait_for_every_field_and_a_failed_field_is_not_also_missing() {
    let reply = r#"{"code": 1.5, "first": "soon", "guests": [{"name": "A", "age": 9, "a b": 1}]}"#;
    let expected = [("code", Pattern), ("first", Type), ("end", Missing), (r#"guests[0]["a b"]"#, UnknownKey)];
    assert_issues::<Stay>(reply, &expected);
    assert_issues::<crate::support::types::Moderation>(
        r#"{"status": "flagged", "severity": "x"}"#,
        &[("reason", Missing), ("severity", Enum)],
    );
}

#[test]
fn trim_and_sanitize_run_first_and_on_record() {
    let reply = r#"{"code": "  A12   ", "first": 1, "end": 1, "guests": [{"name": "ann", "age": 18}]}"#;
    let stay: Stay = value(reply);
    assert_eq!((&*stay.code, &*stay.guests[0].name), ("A12", "ANN"));
    assert_eq!(repairs::<Stay>(reply), [RepairKind::Trimmed, RepairKind::Sanitized]);
    assert!(saidex::validate(&stay).is_ok());
    rejects::<Stay>(IssueKind::Pattern, &[&reply.replace("A12", "A١٢")]);
}

#[derive(Debug, PartialEq, Clone, Extract)]
struct Tag(#[extract(len = 1..)] String);

#[derive(Debug, Extract)]
struct Post {
    #[extract(sanitize = without_blanks)]
    tags: Vec<Tag>,
    #[serde(default)]
    #[extract(range = 1..)]
    score: u8,
}

fn without_blanks(tags: &[Tag]) -> Vec<Tag> {
    tags.iter().filter(|tag| !tag.0.is_empty()).cloned().collect()
}

#[test]
fn nested_checks_see_the_sanitized_value_and_defaults_are_checked_too() {
    let post: Post = value(r#"{"tags": ["", "a"], "score": 1}"#);
    assert_eq!((post.tags.len(), post.score), (1, 1));
    assert_issues::<Post>(r#"{"tags": []}"#, &[("score", Range)]);
}

#[test]
fn validate_finds_its_way_through_maps_and_variants() {
    #[derive(Extract)]
    enum Holder {
        Some(BTreeMap<String, Option<Tag>>),
    }
    let holder = Holder::Some([("k".to_owned(), Some(Tag(String::new())))].into());
    assert_eq!(places(&saidex::validate(&holder).unwrap_err()), [("Some.k".to_owned(), Length)]);
}

#[test]
fn a_path_has_the_steps_that_the_reply_has() {
    #[derive(Debug, Extract)]
    #[serde(tag = "kind", content = "data")]
    enum Adjacent {
        Pair(u8, Tag),
        #[serde(untagged)]
        Bare(Tag),
    }
    #[derive(Debug, Extract)]
    enum External {
        Unit,
        #[serde(untagged)]
        Bare(Tag),
    }
    let empty = || Tag(String::new());
    let rejection = saidex::validate(&(Adjacent::Pair(1, empty()), Adjacent::Bare(empty()), External::Bare(empty())));
    assert_eq!(places(&rejection.unwrap_err()), ["[0].data[1]", "[1]", "[2]"].map(|path| (path.to_owned(), Length)));
}

#[test]
fn an_optional_text_is_trimmed_and_measured() {
    #[derive(Debug, Extract)]
    struct Code(#[extract(trim, len = 2..=3)] Option<String>);
    assert_eq!(value::<Code>(r#"" ab ""#).0.as_deref(), Some("ab"));
    let code = |reply| rejection::<Code>(reply).issues()[0].code().to_owned();
    assert_eq!([code(r#""a""#), code(r#""abcd""#)], ["too_short", "too_long"]);
}

#[test]
fn nan_is_in_no_range() {
    #[derive(Extract)]
    struct Share(#[extract(range = ..=0.1)] f32);
    assert!(saidex::validate(&Share(0.1)).is_ok());
    assert!(saidex::validate(&Share(f32::NAN)).is_err());
}

#[test]
fn a_hook_that_needs_the_context_is_listed_as_skipped() {
    let skipped = saidex::parse::<Quoted>(r#"{"word": "a"}"#).unwrap().skipped;
    assert_eq!((&*skipped[0].path.to_string(), &*skipped[0].check), ("word", "is_allowed"));
}
