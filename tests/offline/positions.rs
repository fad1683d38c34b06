//! A patch or a salvage must never cost a list one of its good items.

use std::collections::BTreeSet;

use saidex::testing::Scripted;
use saidex::{Extract, Issue, IssueKind, Reask, Strategy};
use serde_json::json;

use crate::types::Person;
use crate::verdict::{answer, assert_issues};

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Extract)]
struct Code(#[extract(len = 1)] String);

fn short<'a>(tags: impl IntoIterator<Item = &'a String>) -> Result<(), Issue> {
    tags.into_iter().position(|tag| tag.len() > 1).map_or(Ok(()), |at| Err(Issue::new("too long").at(at)))
}

async fn patched<T: Extract>(replies: [&str; 2]) -> Option<T> {
    T::extractor(&Scripted::new(replies)).attempts(2).reask(Reask::Patch).extract("text").await.ok()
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
    assert_issues::<BTreeSet<Code>>(r#"["zz", "a"]"#, &[("[0]", IssueKind::Length)]);
    let tags = patched::<Tags>([r#"{"set": ["zz", "a"], "list": ["b"]}"#, r#"{"set": ["z", "a"]}"#]).await.unwrap();
    assert_eq!(Vec::from_iter(tags.set), ["a", "z"]);

    let salvaged = answer::<BTreeSet<String>>(r#"["zz", "a"]"#, |extractor| {
        extractor.keep_good_items().validator(|tags, _| std::future::ready(Ok(Vec::from_iter(short(tags).err()))))
    });
    assert_eq!(salvaged, None);
}

#[test]
fn a_position_in_a_sanitized_or_converted_value_is_not_either() {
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
    assert_eq!(answer::<Store>(reply, |extractor| extractor.keep_good_items()), None);
    assert_issues::<Store>(r#"{"shelf": {"codes": ["a", "zz"]}}"#, &[("shelf.codes[1]", IssueKind::Length)]);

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
    for (second, meaning) in
        [(r#"["z"]"#, None), (r#"["a"]"#, codes(&["a"])), (r#"["b", "z"]"#, codes(&["b", "z"])), ("[]", None)]
    {
        assert_eq!(patched::<Vec<Code>>([r#"["a", "zz"]"#, second]).await, meaning, "{second}");
    }
    let people = [r#"[{"name": "A", "age": 1}, "B, 2"]"#, r#"{"name": "B", "age": 2}"#];
    assert_eq!(patched::<Vec<Person>>(people).await, None);

    #[derive(Debug, PartialEq, Extract)]
    struct Parcel {
        weight: u8,
        damage: Option<Vec<String>>,
    }
    assert_eq!(patched::<Parcel>([r#"{"weight": -1, "damage": []}"#, r#"{"Weight": 1}"#]).await, None);
}

#[test]
fn a_salvage_neither_shifts_an_array_nor_drops_what_may_be_a_wrapper() {
    assert_eq!(answer::<[u8; 3]>("[1, 300, 3, 4]", |extractor| extractor.keep_good_items()), None);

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
