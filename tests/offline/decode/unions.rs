//! Enums with content, and objects that several types share.

use std::collections::BTreeMap;

use saidex::{Extract, IssueKind, RepairKind};

use crate::support::types::{Moderation, Person};
use crate::support::verdict::{answer, assert_issues, reads, rejects, repairs, value};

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
    rejects::<Signal>(IssueKind::Enum, &["{kind: <kind>}", r#"{"kind": true}"#]);
    rejects::<Signal>(IssueKind::Type, &[r#"{"kind": "Other", "data": 5}"#]);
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
    rejects::<Moderation>(IssueKind::UnknownKey, &[r#"{"status": "approved", "summary": "a", "reason": "b"}"#]);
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

#[derive(Clone, Debug, Extract)]
struct Note {
    text: Option<String>,
}

#[derive(Clone, Debug, Extract)]
#[serde(tag = "kind")]
enum Event {
    Close,
    Click {
        x: u8,
        y: Option<u8>,
    },
    Note(Note),
    Visit {
        #[serde(flatten)]
        note: Note,
    },
    Meet {
        guest: Person,
    },
}

#[test]
fn a_tag_means_the_same_wherever_it_stands() {
    let guest = r#""guest": {"Name": "Ann", "age": 30}"#;
    for (kind, rest, event) in [
        ("Click", r#""x": 1"#, Event::Click { x: 1, y: None }),
        ("Click", r#""x": 1, "y": 2"#, Event::Click { x: 1, y: Some(2) }),
        ("Click", r#""y": 2, "x": 1"#, Event::Click { x: 1, y: Some(2) }),
        ("Click", r#""x": 1, "x": 1"#, Event::Click { x: 1, y: None }),
        ("Note", r#""text": "a""#, Event::Note(Note { text: Some("a".into()) })),
        ("Meet", guest, Event::Meet { guest: Person::new("Ann", 30) }),
    ] {
        let tag = format!(r#""kind": "{kind}""#);
        let (first, last) = (format!("{{{tag}, {rest}}}"), format!("{{{rest}, {tag}}}"));
        assert_eq!(repairs::<Event>(&first), repairs::<Event>(&last));
        reads(event, &[&first, &last]);
    }
    for reply in [r#"{"kind": "Click", "y": -1}"#, r#"{"y": -1, "kind": "Click"}"#] {
        assert_issues::<Event>(reply, &[("x", IssueKind::Missing), ("y", IssueKind::Range)]);
    }
}

#[test]
fn a_tag_may_be_the_only_key_and_excuses_no_other() {
    reads(Event::Close, &[r#"{"kind": "Close"}"#]);
    reads(Event::Note(Note { text: None }), &[r#"{"kind": "Note"}"#]);
    reads(Event::Visit { note: Note { text: None } }, &[r#"{"kind": "Visit"}"#]);
    rejects::<Event>(IssueKind::Type, &[r#""Close""#]);
    rejects::<Event>(IssueKind::UnknownKey, &[r#"{"kind": "Close", "x": 1}"#]);
    rejects::<Event>(
        IssueKind::Ambiguous,
        &[r#"{"kind": "Close", "kind": "Note"}"#, r#"{"kind": "Click", "x": 1, "x": 2}"#],
    );
}

#[test]
fn a_flattened_union_or_option_leaves_the_other_keys_alone() {
    #[derive(Clone, Debug, Extract)]
    struct Logged {
        #[serde(flatten)]
        guest: Option<Person>,
        #[serde(flatten)]
        event: Event,
    }
    reads(Logged { guest: None, event: Event::Click { x: 1, y: None } }, &[r#"{"kind": "Click", "x": 1}"#]);

    #[derive(Debug, Extract)]
    struct Guest {
        #[serde(flatten)]
        person: Person,
        #[serde(flatten)]
        others: BTreeMap<String, u8>,
    }
    #[derive(Debug, Extract)]
    struct Seat {
        id: u8,
        #[serde(flatten)]
        guest: Option<Guest>,
    }
    assert!(value::<Seat>(r#"{"id": 1}"#).guest.is_none());
}

#[test]
fn a_flattened_untagged_variant_must_take_all_the_keys_of_its_union() {
    #[derive(Clone, Debug, Extract)]
    #[serde(untagged)]
    enum Size {
        Line { width: u8 },
        Area { width: u8, height: u8 },
    }
    #[derive(Clone, Debug, Extract)]
    struct Rug {
        #[serde(flatten)]
        size: Size,
    }
    reads(Rug { size: Size::Area { width: 1, height: 2 } }, &[r#"{"width": 1, "height": 2}"#]);
}

#[test]
fn a_variant_allows_unknown_keys_only_in_its_own_object() {
    #[derive(Clone, Debug, Extract)]
    enum Outer {
        #[extract(allow_unknown)]
        Open {
            id: u8,
        },
        Maybe(Option<u8>),
    }
    reads(Outer::Open { id: 1 }, &[r#"{"Open": {"id": 1, "x": 2}}"#]);
    rejects::<Outer>(IssueKind::UnknownKey, &[r#"{"Open": {"id": 1}, "x": 2}"#]);
    assert_eq!(repairs::<Outer>(r#"{"Maybe": null}"#), []);
}

#[test]
fn an_untagged_variant_has_no_name() {
    #[derive(Debug, Extract)]
    enum Bare {
        Named,
        #[serde(untagged)]
        Nothing,
    }
    #[derive(Debug, Extract)]
    #[serde(tag = "kind")]
    enum Keyed {
        Named,
        #[serde(untagged)]
        Point {
            x: u8,
        },
    }
    rejects::<Vec<Bare>>(IssueKind::Type, &[r#"["Nothing"]"#]);
    rejects::<Keyed>(IssueKind::Enum, &[r#"{"kind": "Point", "x": 1}"#]);
}

#[test]
fn untagged_variants_convert_only_when_allowed_and_report_the_nearest() {
    #[derive(Clone, Debug, Extract)]
    #[serde(untagged)]
    enum Who {
        Id(u8),
        Badge { name: String, age: u32, badge: u8 },
        Person(Person),
    }
    let many = format!("[{}]", "\"5\",".repeat(300));
    reads(vec![Who::Id(5); 300], &[&many]);
    assert_eq!(answer::<Who>(r#"{"value": "5"}"#, |extractor| extractor.strict(true)), None);
    let (name, age) = (("name", IssueKind::Type), ("age", IssueKind::Type));
    assert_issues::<Who>(r#"{"name": true, "age": true}"#, &[name, age]);

    #[derive(Debug, Extract)]
    #[serde(untagged)]
    enum Point {
        Flat { x: u8, y: u8 },
        Marked { x: bool },
    }
    assert_issues::<Point>(r#"{"x": true, "y": true}"#, &[("x", IssueKind::Type), ("y", IssueKind::Type)]);
}
