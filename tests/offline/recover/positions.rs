//! Sets and sanitized lists, whose items may not stand where they did in the reply.

use std::collections::{BTreeMap, BTreeSet};

use saidex::testing::Scripted;
use saidex::{Extract, Issue, IssueKind, Reask, Strategy};
use serde_json::json;

use crate::support::verdict::{answer, assert_issues, rejection};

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
    assert_eq!(mended(r#"{"shelf.codes": ["a"]}"#).await, None);
    assert_eq!(mended(r#"{"shelf.codes": ["z", "b"]}"#).await, Some(2));
    let longer = r#"{"shelf": {"codes": ["zz", "a", "b", "c"]}}"#;
    assert!(patched::<Store>(&[longer, r#"{"shelf.codes": ["z", "a"]}"#]).await.is_none());
    assert!(patched::<Store>(&[longer, r#"{"shelf.codes": ["c", "b", "a", "z"]}"#]).await.is_some());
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
