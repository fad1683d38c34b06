//! Changing an answer's JSON by path. All else stays as written, so no number passes through a float.

use std::ops::Range;

use serde_json::Value;

use super::{Decode, Decoded, Decoder, Miss, Previewer};
use crate::issue::{Path, Repair, RepairKind, Segment};
use crate::reply::{Kind, Node, with_root};
use crate::shape::Shape;

/// Any object, with each value as it was written.
#[derive(Debug)]
pub(crate) struct RawEntries(pub Vec<(String, String)>);

impl Decode for RawEntries {
    type Partial = ();
    const SHAPE: &'static Shape = &Shape::Map(String::wire_shape, Value::wire_shape);

    fn decode_node(node: Node<'_>, _: &mut Decoder<'_>) -> Decoded<Self> {
        let written = |value: Node<'_>| {
            if value.kind() == Kind::Text { Value::from(value.text()).to_string() } else { value.source().into() }
        };
        let entries = node.entries().map(|entry| (entry.key.text().to_owned(), written(entry.value)));
        if node.kind() == Kind::Object { Ok(Self(entries.collect())) } else { Err(Miss::Form) }
    }

    fn preview_node(_: &mut Option<()>, _: Node<'_>, _: &mut Previewer) {}

    fn show_partial((): &(), _: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        Ok(())
    }
}

fn child<'n>(node: Node<'n>, segment: &Segment) -> Option<Node<'n>> {
    match segment {
        Segment::Key(key) => node.get(key),
        Segment::Index(index) => node.items().nth(*index).filter(|_| node.kind() == Kind::List),
    }
}

/// With its quotes, if it is a string.
fn span(node: Node<'_>) -> Range<usize> {
    let quote = usize::from(node.kind() == Kind::Text);
    node.offset() - quote..node.offset() + node.source().len() + quote
}

/// The places of some values in clean JSON, each of which may be an absent key of an object.
#[derive(Debug)]
pub(crate) struct Places {
    json: String,
    /// What to replace, and the key to write before the new value.
    places: Vec<(Range<usize>, String)>,
}

impl Places {
    pub fn find(json: &str, paths: &[Path]) -> Option<Self> {
        let place = |root: Node<'_>, path: &Path| {
            let (last, parents) = path.segments().split_last()?;
            let parent = parents.iter().try_fold(root, child)?;
            match (child(parent, last), last) {
                (Some(node), _) => Some((span(node), String::new())),
                (None, Segment::Key(key)) if parent.kind() == Kind::Object => {
                    let end = span(parent).end - 1;
                    Some((end..end, format!("{}:", Value::from(&**key))))
                }
                (None, _) => None,
            }
        };
        let places = with_root(json, |root| paths.iter().map(|path| place(root, path)).collect())?;
        Some(Self { json: json.into(), places })
    }

    /// What stands at each place.
    pub fn old_values(&self) -> impl Iterator<Item = &str> {
        self.places.iter().map(|(span, _)| &self.json[span.clone()])
    }

    /// The JSON with a new value at each place.
    pub fn fill(&self, values: &[&str]) -> String {
        let mut changes: Vec<_> = self.places.iter().zip(values).collect();
        changes.sort_by_key(|((span, _), _)| span.start);
        let (mut json, mut copied) = (String::with_capacity(self.json.len()), 0);
        for ((span, key), value) in changes {
            json.push_str(&self.json[copied..span.start]);
            let comma = if key.is_empty() || json.ends_with('{') { "" } else { "," };
            json.extend([comma, key, value]);
            copied = span.end;
        }
        json + &self.json[copied..]
    }
}

/// The JSON without the list items at these paths, and their paths and texts. `repairs` are the JSON's own.
pub(crate) fn without_items(json: &str, paths: Vec<Path>, repairs: &[Repair]) -> Option<(String, Vec<(Path, String)>)> {
    with_root(json, |root| {
        let mut items = Vec::new();
        for item in paths {
            let (position, parents) = item.segments().split_last()?;
            let list = parents.iter().try_fold(root, child)?;
            let is_listed = |repair: &Repair| repair.kind == RepairKind::Listed && repair.path.segments() == parents;
            // A bad value in place of a list may be no item at all, but a wrapper around good ones.
            if list.sole_item().is_some() && repairs.iter().any(is_listed) {
                return None;
            }
            items.push((span(child(list, position)?), item));
        }
        items.sort_by_key(|(span, _)| span.start);
        let (mut kept, mut copied, mut dropped) = (String::new(), 0, Vec::new());
        for (span, path) in items {
            if span.start < copied {
                continue;
            }
            kept.push_str(&json[copied..span.start]);
            let after = json[span.end..].trim_start();
            copied = json.len() - after.strip_prefix(',').unwrap_or(after).len();
            if !after.starts_with(',') {
                kept.truncate(kept.trim_end().trim_end_matches(',').len());
            }
            dropped.push((path, json[span].to_owned()));
        }
        Some((kept + &json[copied..], dropped))
    })
}
