//! A patch or a salvage must never cost a list one of its good items.

use std::collections::{BTreeMap, BTreeSet};

use saidex::testing::Scripted;
use saidex::{Extract, Issue, IssueKind, Reask, Strategy};
use serde_json::json;

use crate::types::Person;
use crate::verdict::{answer, assert_issues, rejection};

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Extract)]
struct Code(#[extract(len = 1)] String);

fn short<'a>(tags: impl IntoIterator<Item = &'a String>) -> Result<(), Issue> {
    tags.into_iter().position(|tag| tag.len() > 1).map_or(Ok(()), |at| Err(Issue::new("too long").at(at)))
}

async fn patched<T: Extract>(replies: &[&str]) -> Option<T> {
    T::extractor(&Scripted::new(replies.to_vec()))
        .attempts(replies.len() as u32)
        .reask(Reask::Patch)
        .extract("text")
        .await
        .ok()
}

#[tokio::test]
async fn a_position_in_a_set_is_not_taken_for_one_in_the_reply() {
    #[derive(Debug, Extract)]
    struct Tags {
        #[extract(validate = short)]
        set: BTreeSet<String>,
        #[extract(validate = short)]
        list: Vec<String>,
    }
    let issues = [("set", IssueKind::Invalid), ("list[0]", IssueKind::Invalid)];
    assert_issues::<Tags>(r#"{"set": ["zz", "a"], "list": ["zz", "a"]}"#, &issues);
    assert_issues::<Tags>(r#"{"set": ["zz"], "list": []}"#, &[("set[0]", IssueKind::Invalid)]);
    assert_issues::<Tags>(r#"{"set": ["zz", "a", "a"], "list": []}"#, &[("set", IssueKind::Invalid)]);
    assert_issues::<BTreeSet<Code>>(r#"["zz", "a"]"#, &[("[0]", IssueKind::Length)]);
    let tags = patched::<Tags>(&[r#"{"set": ["zz", "a"], "list": ["b"]}"#, r#"{"set": ["z", "a"]}"#]).await.unwrap();
    assert_eq!(Vec::from_iter(tags.set), ["a", "z"]);

    let salvaged = answer::<BTreeSet<String>>(r#"["zz", "a"]"#, |extractor| {
        extractor.keep_good_items().validator(|tags, _| std::future::ready(Ok(Vec::from_iter(short(tags).err()))))
    });
    assert_eq!(salvaged, None);
}

#[tokio::test]
async fn a_position_in_a_sanitized_or_converted_value_is_not_either() {
    #[derive(Clone, Debug, PartialEq, Extract)]
    struct Shelf {
        codes: Vec<Code>,
    }
    #[derive(Debug, Extract)]
    struct Store {
        #[extract(sanitize = sorted)]
        shelf: Shelf,
    }
    fn sorted(shelf: &Shelf) -> Shelf {
        Shelf { codes: Vec::from_iter(BTreeSet::from_iter(shelf.codes.clone())) }
    }
    let reply = r#"{"shelf": {"codes": ["zz", "a"]}}"#;
    assert_issues::<Store>(reply, &[("shelf.codes", IssueKind::Length)]);
    assert!(rejection::<Store>(reply).to_string().starts_with("shelf.codes: in one of its items: expected"));
    assert_eq!(answer::<Store>(reply, |extractor| extractor.keep_good_items()), None);
    let mended = async |patch| patched::<Store>(&[reply, patch]).await.map(|store| store.shelf.codes.len());
    assert_eq!(mended(r#"{"shelf.codes": ["z"]}"#).await, None);
    assert_eq!(mended(r#"{"shelf.codes": "z"}"#).await, None);
    assert_eq!(mended(r#"{"shelf": {"codes": ["z"]}}"#).await, None);
    assert_eq!(mended(r#"{"shelf": {"codes": ["z", "a"]}}"#).await, Some(2));
    assert_eq!(mended(r#"{"shelf.codes": ["a"]}"#).await, Some(1));
    assert_eq!(mended(r#"{"shelf.codes": ["z", "b"]}"#).await, Some(2));
    let longer = r#"{"shelf": {"codes": ["zz", "a", "b", "c"]}}"#;
    assert!(patched::<Store>(&[longer, r#"{"shelf.codes": ["z", "a"]}"#]).await.is_none());
    assert!(patched::<Store>(&[longer, r#"{"shelf.codes": ["c", "b", "a"]}"#]).await.is_some());
    assert_issues::<Store>(r#"{"shelf": {"codes": ["a", "zz"]}}"#, &[("shelf.codes[1]", IssueKind::Length)]);

    #[derive(Debug, Extract)]
    struct Stall {
        name: String,
        #[extract(sanitize = sorted_if_any)]
        shelf: Option<Shelf>,
    }
    fn sorted_if_any(shelf: &Option<Shelf>) -> Option<Shelf> {
        shelf.as_ref().map(sorted)
    }
    let emptied = [r#"{"name": "S", "shelf": {"codes": ["zz", "a"]}}"#, r#"{"name": "S", "shelf": null}"#];
    assert!(patched::<Stall>(&emptied).await.is_none());

    #[derive(Debug, Extract)]
    struct Sorted {
        #[extract(wire = Vec<String>, validate = short)]
        tags: BTreeSet<String>,
    }
    assert_issues::<Sorted>(r#"{"tags": ["zz", "a"]}"#, &[("tags", IssueKind::Invalid)]);
}

#[tokio::test]
async fn a_mended_item_alone_is_not_the_whole_list() {
    let codes = |texts: &[&str]| Some(Vec::from_iter(texts.iter().map(|&text| Code(text.into()))));
    for (second, meaning) in [
        (r#"["z"]"#, None),
        (r#"["a"]"#, codes(&["a"])),
        (r#"["y", "z"]"#, None),
        (r#"["a", "y", "z"]"#, codes(&["a", "y", "z"])),
        ("[]", None),
    ] {
        assert_eq!(patched::<Vec<Code>>(&[r#"["a", "zz"]"#, second]).await, meaning, "{second}");
    }
    let people = [r#"[{"name": "A", "age": 1}, "B, 2"]"#, r#"{"name": "B", "age": 2}"#];
    assert_eq!(patched::<Vec<Person>>(&people).await, None);
    assert_eq!(patched::<Vec<Person>>(&[people[0], people[1], people[1]]).await, None);
    assert_eq!(patched::<Vec<Code>>(&[r#"["a", "zz"]"#, "Sorry.", r#"{"[1]": "z"}"#]).await, codes(&["a", "z"]));
    assert_eq!(patched::<Vec<Code>>(&[r#"["zz", "a", "yy"]"#, r#"["a"]"#]).await, codes(&["a"]));
    assert_eq!(patched::<Vec<Code>>(&[r#"["zz", "a", "yy"]"#, r#"["a", "y"]"#]).await, codes(&["a", "y"]));
    let alike = [
        r#"[{"name": "A", "age": 1}, {"name": "A", "age": -1, "email": "a@b"}]"#,
        r#"{"name": "A", "age": 1, "email": "a@b"}"#,
    ];
    assert_eq!(patched::<Vec<Person>>(&alike).await, None);
    let without_empty = [r#"{"name": "A", "age": -1, "tags": []}"#, r#"{"name": "A", "age": 1}"#];
    assert_eq!(patched::<Person>(&without_empty).await, Some(Person::new("A", 1)));
    let changed = [r#"{"name": "A", "age": -1, "email": null}"#, r#"{"name": "B", "age": 1}"#];
    assert_eq!(patched::<Person>(&changed).await, Some(Person::new("B", 1)));
    let withdrawn =
        [r#"[{"name": "B", "age": 2, "tags": [false]}, {"name": "A", "age": 1}]"#, r#"[{"name": "A", "age": 1}]"#];
    assert_eq!(patched::<Vec<Person>>(&withdrawn).await, Some(vec![Person::new("A", 1)]));

    #[derive(Debug, Extract)]
    struct Summary {
        #[extract(len = 1)]
        points: Vec<String>,
    }
    assert!(patched::<Summary>(&[r#"{"points": ["a", "b"]}"#, r#"{"points": ["a and b"]}"#]).await.is_some());

    #[derive(Debug, PartialEq, Extract)]
    struct Parcel {
        weight: u8,
        damage: Option<Vec<String>>,
    }
    assert_eq!(patched::<Parcel>(&[r#"{"weight": -1, "damage": []}"#, r#"{"Weight": 1}"#]).await, None);
}

#[tokio::test]
async fn a_whole_reply_may_change_values_or_withdraw_items_but_not_both() {
    #[derive(Debug, Extract)]
    struct Part {
        #[extract(gt = 0)]
        cost: f64,
        name: String,
        parts: Option<Vec<Part>>,
    }
    let part = |name: &str, cost: f64, parts: &[&str]| {
        format!(r#"{{"name": "{name}", "cost": {cost:?}, "parts": [{}]}}"#, parts.join(","))
    };
    let (good, bad, mended) = (&*part("good", 1., &[]), &*part("bad", 0., &[]), &*part("bad", 2., &[]));
    let whole = |parts: &[&str]| part("whole", 3., parts);
    for (first, second, is_taken) in [
        (whole(&[bad]), whole(&[]), true),
        (whole(&[bad]), part("whole", 4., &[mended]), true),
        (whole(&[bad]), whole(&[good, good]), true),
        (whole(&[good, bad]), whole(&[good]).replace(".0", ""), true),
        (whole(&[good, bad]), whole(&[good]).replace("1.0", "1.5"), false),
        (whole(&[good, bad]), whole(&[mended, good, mended]), true),
        (part("whole", 0., &[good]), whole(&[mended]), true),
        (part("whole", 0., &[good, good]), whole(&[good]), false),
        (whole(&[bad]), mended.into(), false),
        (whole(&[bad]), r#"{"name": "bad", "cost": 2}"#.into(), false),
        (whole(&[bad]), r#"{"name": "whole", "cost": 3}"#.into(), false),
        (whole(&[bad, good, bad]), whole(&[good, mended]), true),
        (whole(&[good, &whole(&[good, bad]), bad]), whole(&[good, &whole(&[mended])]), false),
        (whole(&[bad]), whole(&[]).replace("[]", "null"), true),
        (whole(&[good, bad]), whole(&[]).replace("[]", "null"), false),
        (whole(&[bad, bad]), whole(&[mended]), true),
        (whole(&[good, bad]), whole(&[mended, mended]), false),
        (whole(&[&whole(&[good, bad])]), whole(&[&whole(&[mended])]), false),
        (whole(&[&whole(&[good, bad])]), whole(&[&whole(&[mended]), mended]), false),
    ] {
        assert_eq!(patched::<Part>(&[&first, &second]).await.is_some(), is_taken, "{first}\n{second}");
    }
    assert!(patched::<Vec<Part>>(&[&format!("[{bad}, {bad}]"), mended]).await.is_none());

    #[derive(Debug, Extract)]
    struct Parts {
        all: Vec<Part>,
    }
    let [first, second] = [&format!("{bad}, {bad}"), mended].map(|parts| format!(r#"{{"all": [{parts}]}}"#));
    assert!(patched::<Parts>(&[&first, &second]).await.is_none());
}

#[tokio::test]
async fn a_sanitized_list_may_lose_only_as_many_items_as_are_faulty() {
    #[derive(Clone, Debug, PartialEq, Extract)]
    struct Size {
        #[extract(gt = 0)]
        x: f64,
        #[extract(gt = 0)]
        y: f64,
        note: Option<String>,
    }
    #[derive(Debug, Extract)]
    struct Order {
        #[extract(sanitize = reversed)]
        sizes: Vec<Size>,
    }
    fn reversed(sizes: &[Size]) -> Vec<Size> {
        sizes.iter().rev().cloned().collect()
    }
    let (good, bad, mended) = (r#"{"x": 1.0, "y": 2, "note": null}"#, r#"{"x": 0, "y": 0}"#, r#"{"x": 3, "y": 3}"#);
    let cases: [(&[_], &[_], _); 7] = [
        (&[good, bad], &[], false),
        (&[good, good, bad], &[good, mended], false),
        (&[good, good, bad], &[good], false),
        (&[mended, bad, bad], &[good], false),
        (&[bad, r#"{"x": 0, "y": 1}"#], &[], true),
        (&[good, bad, bad], &[good, mended], true),
        (&[good, bad], &[r#"{"y": 2, "x": 1}"#], true),
    ];
    for (first, second, is_taken) in cases {
        let [first, second] = [first, second].map(|sizes| format!(r#"{{"sizes": [{}]}}"#, sizes.join(",")));
        assert_eq!(patched::<Order>(&[&first, &second]).await.is_some(), is_taken, "{first}\n{second}");
    }
}

#[test]
fn a_salvage_neither_shifts_an_array_nor_drops_what_may_be_a_wrapper() {
    assert_eq!(answer::<[u8; 3]>("[1, 300, 3, 4]", |extractor| extractor.keep_good_items()), None);
    let lists = answer::<BTreeMap<String, Vec<u8>>>(r#"{"a": 1, "b": [-1]}"#, |extractor| extractor.keep_good_items());
    assert_eq!(lists, Some(json!({"a": [1], "b": []})));

    #[derive(Debug, Extract)]
    struct Line {
        item: String,
    }
    let kept = |reply| answer::<Vec<Line>>(reply, |extractor| extractor.strategy(Strategy::Xml).keep_good_items());
    assert_eq!(kept(r#"<items count="1"><item><item>pen</item></item></items>"#), None);
    let kept = |reply| answer::<Vec<Line>>(reply, |extractor| extractor.keep_good_items());
    assert_eq!(kept(r#"[{"item": []}]"#), Some(json!([])));
    assert_eq!(kept("{\"item\": []}\n{\"item\": \"pen\"}"), Some(json!([{"item": "pen"}])));
}

#[tokio::test]
async fn a_span_in_a_set_names_no_position() {
    #[derive(Debug, Extract)]
    #[extract(grounded)]
    struct Names {
        set: BTreeSet<String>,
        list: Vec<String>,
    }
    let model = Scripted::new([r#"{"set": ["Cy", "Ann"], "list": ["Cy"]}"#]);
    let spans = Names::extractor(&model).run("Ann, Cy").await.stats.spans;
    assert_eq!(Vec::from_iter(spans.iter().map(|span| span.path.to_string())), ["set", "set", "list[0]"]);
}

#[test]
fn a_sanitize_hook_can_mend_more_items_than_there_are_issues_kept() {
    #[derive(Debug, Extract)]
    struct Codes(#[extract(sanitize = shortened)] Vec<Entry>);
    #[derive(Debug, PartialEq, Extract)]
    struct Entry {
        code: Code,
    }
    fn shortened(entries: &[Entry]) -> Vec<Entry> {
        entries.iter().map(|entry| Entry { code: Code(entry.code.0[..1].into()) }).collect()
    }
    let reply = |last: &str| format!("[{}{last}]", r#"{"code": "zz"},"#.repeat(150));
    assert_eq!(saidex::parse::<Codes>(&reply(r#"{"code": "a"}"#)).unwrap().value.0.len(), 151);
    let at_the_limit = format!(r#"[{}{{"code": "a", "other": 1}}]"#, r#"{"code": "zz"},"#.repeat(99));
    assert_issues::<Codes>(&at_the_limit, &[("[99].other", IssueKind::UnknownKey)]);
    assert!(!rejection::<Codes>(&reply(r#"{"code": "a", "other": 1}"#)).issues().is_empty());
}
