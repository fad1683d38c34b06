//! The types and serde attributes that the derive supports.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::net::IpAddr;
use std::num::NonZero;
use std::sync::Arc;

use saidex::{Extract, IssueKind, RepairKind};
use serde::{Deserialize, Deserializer};
use serde_json::{Value, json};

use crate::support::verdict::{assert_issues, rejects, repairs, value};

#[derive(Debug, PartialEq, Extract)]
struct Page<T> {
    items: Vec<T>,
    next: Option<Box<Self>>,
}

#[test]
fn generic_and_recursive_types_have_a_schema_for_each_argument() {
    let page: Page<u8> = value(r#"{"items": [1], "next": {"items": [2, 3]}}"#);
    assert_eq!(page.next.unwrap().items, [2, 3]);
    assert!(saidex::prompt_schema::<Page<u8>>().contains("[integer]"));
    assert!(saidex::prompt_schema::<Page<bool>>().contains("[boolean]"));
    let both = saidex::json_schema::<(Page<u8>, Page<bool>)>();
    assert_eq!(both["$defs"].as_object().unwrap().keys().collect::<Vec<_>>(), ["Page", "Page2"]);
}

#[test]
fn standard_types() {
    assert_eq!(value::<(u8, Arc<str>, char)>(r#"[1, "a", "é"]"#), (1, "a".into(), 'é'));
    assert_eq!(value::<[i8; 2]>("[-128, 127]"), [-128, 127]);
    assert_eq!(value::<u128>(&u128::MAX.to_string()), u128::MAX);
    assert_eq!(value::<BTreeMap<u8, bool>>(r#"{"1": true}"#), [(1, true)].into());
    assert_eq!(value::<Option<u8>>("null"), None);
    assert_eq!(value::<Value>(r#"{"a": [1, null]}"#), json!({"a": [1, null]}));
    rejects::<[i8; 2]>(IssueKind::Type, &["[1]", "[1, 2, 3]"]);
    rejects::<[i8; 2]>(IssueKind::Range, &["[1, 128]"]);
    rejects::<(u8, u8)>(IssueKind::Type, &["[1]", "[1, 2, 3]", "{}"]);
    rejects::<BTreeMap<u8, bool>>(IssueKind::Type, &[r#"{"01": true}"#]);
    rejects::<BTreeMap<u8, bool>>(IssueKind::Ambiguous, &[r#"{"1": true, "1": false}"#]);
    rejects::<NonZero<u8>>(IssueKind::Range, &["0"]);
    rejects::<char>(IssueKind::Type, &[r#""ab""#]);
}

#[test]
fn a_set_keeps_one_of_equal_members_on_record() {
    assert_eq!(value::<BTreeSet<u8>>("[2, 1, 2]"), [1, 2].into());
    assert_eq!(repairs::<BTreeSet<u8>>("[2, 1, 2]"), [RepairKind::Repeat]);
}

#[test]
fn times_are_never_cut_down_to_fit() {
    use jiff::civil::{DateTime, Time, date, time};
    assert_eq!(value::<Time>(r#""09:30""#), time(9, 30, 0, 0));
    assert_eq!(value::<DateTime>(r#""2026-03-04T09:30:00""#), date(2026, 3, 4).at(9, 30, 0, 0));
    assert_eq!(value::<jiff::Timestamp>(r#""1970-01-01T01:00:00+01:00""#).as_second(), 0);
    assert_eq!(value::<jiff::Span>(r#""P2M""#).get_months(), 2);
    assert_eq!(value::<jiff::SignedDuration>(r#""PT90M""#).as_secs(), 5400);
    assert_eq!(value::<jiff::ZonedDateTime>(r#""2026-01-01T00:00:00+00:00[UTC]""#).year(), 2026);
    rejects::<Time>(
        IssueKind::Type,
        &[r#""2026-03-04T09:30:00""#, r#""09:30:00+02:00""#, r#""23:59:60""#, r#""0930""#],
    );
    rejects::<DateTime>(
        IssueKind::Type,
        &[r#""2026-03-04""#, r#""2026-03-04T09:30:00+02:00""#, r#""2026-03-04T09:30:00Z""#],
    );
    rejects::<jiff::Timestamp>(IssueKind::Type, &[r#""2026-03-04T09:30:00""#]);
    rejects::<jiff::Span>(IssueKind::Type, &[r#""3m""#]);
    rejects::<saidex::Date>(IssueKind::Type, &[r#""2026-03-04T09:30:00Z""#]);
}

#[derive(Debug, PartialEq, Extract)]
#[serde(default, rename_all = "camelCase")]
struct Settings {
    #[serde(alias = "retries")]
    max_tries: u8,
    #[serde(default = "seven")]
    level: u8,
    #[serde(skip)]
    cache: u8,
}

impl Default for Settings {
    fn default() -> Self {
        Self { max_tries: 3, level: 1, cache: 9 }
    }
}

fn seven() -> u8 {
    7
}

#[test]
fn defaults_aliases_and_skips() {
    assert_eq!(value::<Settings>("{}"), Settings { max_tries: 3, level: 7, cache: 9 });
    assert_eq!(value::<Settings>(r#"{"retries": 5}"#).max_tries, 5);
    assert_eq!(repairs::<Settings>(r#"{"retries": 5, "level": null}"#), [RepairKind::Alias, RepairKind::Default]);
    assert_issues::<Settings>(r#"{"cache": 1}"#, &[("cache", IssueKind::UnknownKey)]);
    assert_issues::<Settings>(r#"{"retries": 5, "maxTries": 6}"#, &[("maxTries", IssueKind::Ambiguous)]);
}

#[derive(Debug, PartialEq, Extract)]
struct Place {
    city: String,
    zip: u32,
}

#[derive(Debug, PartialEq, Extract)]
struct Shop {
    name: String,
    #[serde(flatten)]
    place: Option<Place>,
}

#[derive(Debug, PartialEq, Extract)]
struct Open {
    #[serde(flatten)]
    rest: HashMap<String, u32>,
    #[serde(flatten)]
    place: Place,
}

#[test]
fn flattened_fields_share_their_parent_s_object() {
    assert_eq!(value::<Shop>(r#"{"name": "A", "city": null, "zip": null}"#).place, None);
    assert_issues::<Shop>(
        r#"{"name": "A", "city": "B", "x": 1}"#,
        &[("zip", IssueKind::Missing), ("x", IssueKind::UnknownKey)],
    );
    let open: Open = value(r#"{"floors": 2, "city": "B", "zip": 1}"#);
    assert_eq!(open.rest, [("floors".to_owned(), 2)].into());
}

#[derive(Debug, PartialEq, Extract)]
#[serde(tag = "kind", rename_all = "snake_case", rename_all_fields = "UPPERCASE")]
enum Sign {
    Named {
        text: String,
    },
    #[serde(other)]
    Unknown,
}

#[test]
fn the_other_variant_takes_unlisted_names_on_record() {
    assert_eq!(value::<Sign>(r#"{"kind": "Named", "TEXT": "a"}"#), Sign::Named { text: "a".into() });
    assert_eq!(value::<Sign>(r#"{"kind": "drawn", "lines": 3}"#), Sign::Unknown);
    assert_eq!(repairs::<Sign>(r#"{"kind": "drawn", "lines": 3}"#), [RepairKind::OtherVariant, RepairKind::DroppedKey]);
    assert_issues::<Sign>(r#"{"kind": "Named.", "TEXT": "a"}"#, &[("kind", IssueKind::Enum)]);
    assert_issues::<Sign>(r#"{"TEXT": "a"}"#, &[("kind", IssueKind::Missing)]);
}

#[derive(Debug, PartialEq, Extract)]
#[serde(try_from = "String")]
struct Even(u32);

impl TryFrom<String> for Even {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        text.parse().ok().filter(|number| number % 2 == 0).map(Self).ok_or(format!("{text} is not even"))
    }
}

#[derive(Debug, PartialEq, Extract)]
#[serde(from = "u8")]
struct Wide(u64);

impl From<u8> for Wide {
    fn from(small: u8) -> Self {
        Self(small.into())
    }
}

mod cents {
    use super::{Deserialize, Deserializer};

    pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<u64, D::Error> {
        f64::deserialize(deserializer).map(|amount| (amount * 100.0).round() as u64)
    }
}

#[derive(Debug, PartialEq, Extract)]
struct Converted {
    even: Even,
    wide: Wide,
    #[serde(with = "cents")]
    #[extract(wire = f64, gt = 0)]
    price: u64,
    #[extract(wire = Option<String>, trim)]
    host: Option<IpAddr>,
}

#[test]
fn conversions_get_the_checked_and_converted_wire_value() {
    let converted: Converted = value(r#"{"even": "4", "wide": 2, "price": "$12.50", "host": " ::1 "}"#);
    assert_eq!(converted, Converted { even: Even(4), wide: Wide(2), price: 1250, host: "::1".parse().ok() });
    assert_eq!(value::<Converted>(r#"{"even": "4", "wide": 2, "price": 1}"#).host, None);
    assert_issues::<Converted>(
        r#"{"even": "3", "wide": 256, "price": 0, "host": "nowhere"}"#,
        &[
            ("even", IssueKind::Invalid),
            ("wide", IssueKind::Range),
            ("price", IssueKind::Range),
            ("host", IssueKind::Invalid),
        ],
    );
}

#[test]
fn a_conversion_s_message_does_not_quote_the_value() {
    let rejection = saidex::parse::<Even>(r#""private""#).unwrap_err();
    assert_eq!((rejection.issues()[0].message(), rejection.issues()[0].received()), ("… is not even", Some("private")));
}

#[derive(Debug, PartialEq, Extract)]
#[extract(allow_unknown)]
struct Lenient {
    name: Option<String>,
}

#[test]
fn allow_unknown_drops_keys_on_record_but_never_all_of_them() {
    let parsed = saidex::parse::<Lenient>(r#"{"name": "A", "extra": [1]}"#).unwrap();
    let repair = &parsed.repairs[0];
    assert_eq!((repair.kind, &*repair.path.to_string(), &*repair.original), (RepairKind::DroppedKey, "extra", "[1]"));
    assert_eq!(value::<Lenient>(r#"{"result": {"name": "A"}}"#).name.unwrap(), "A");
    rejects::<Lenient>(IssueKind::UnknownKey, &[r#"{"error": "no input"}"#]);
}
