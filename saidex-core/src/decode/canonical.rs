//! An answer as clean JSON, with the decoder's conversions applied.
//!
//! Decoding that JSON needs no conversion and gives the same value.

use serde_json::Value;

use crate::reply::{Kind, Node};

/// How a node differs from what is on the tape.
#[derive(Debug)]
pub(super) enum Edit {
    /// It is this JSON.
    Json(String),
    /// It is its own text, without quotes.
    Unquoted,
    /// It is this node, from inside it.
    Inner(u32),
    /// It is a list of these nodes, which may include itself.
    List(Vec<u32>),
    /// It is a set of these of its items.
    Distinct(Vec<u32>),
    /// This key and its value are left out.
    Omit,
}

impl Edit {
    pub fn text(text: &str) -> Self {
        Self::Json(Value::from(text).to_string())
    }
}

/// For JSON that may have issues, whose paths count a set's items as they were written.
pub(super) fn keep_repeats(edits: &mut Vec<(u32, Edit)>) {
    edits.retain(|(_, edit)| !matches!(edit, Edit::Distinct(_)));
}

pub(super) fn to_json(node: Node<'_>, edits: &mut [(u32, Edit)]) -> String {
    // The sort is stable: several edits of one node apply in the order made.
    edits.sort_by_key(|(index, _)| *index);
    let mut writer = Writer { edits, out: Vec::with_capacity(node.source().len() + 2) };
    writer.node(node);
    String::from_utf8(writer.out).unwrap_or_default()
}

struct Writer<'a> {
    edits: &'a [(u32, Edit)],
    out: Vec<u8>,
}

impl<'a> Writer<'a> {
    fn edits_of(&self, node: Node<'_>) -> &'a [(u32, Edit)] {
        let from = &self.edits[self.edits.partition_point(|(index, _)| *index < node.index)..];
        &from[..from.partition_point(|(index, _)| *index == node.index)]
    }

    fn node(&mut self, node: Node<'_>) {
        self.edited(node, self.edits_of(node));
    }

    fn edited(&mut self, node: Node<'_>, edits: &[(u32, Edit)]) {
        match edits {
            [] | [(_, Edit::Omit), ..] => self.unedited(node),
            [(_, Edit::Json(json))] => self.out.extend(json.as_bytes()),
            [(_, Edit::Unquoted)] => self.out.extend(node.bytes()),
            [(_, Edit::Json(_) | Edit::Unquoted), later @ ..] => self.edited(node, later),
            [(_, Edit::Inner(inner)), ..] => self.node(node.at(*inner)),
            [(_, Edit::List(_) | Edit::Distinct(_)), later @ ..]
                if matches!(later, [(_, Edit::List(_) | Edit::Distinct(_)), ..]) =>
            {
                self.edited(node, later)
            }
            [(_, Edit::List(members) | Edit::Distinct(members)), later @ ..] => {
                self.sequence(*b"[]", members, |writer, &member| {
                    if member == node.index { writer.edited(node, later) } else { writer.node(node.at(member)) }
                })
            }
        }
    }

    fn unedited(&mut self, node: Node<'_>) {
        match node.kind() {
            Kind::Null => self.out.extend(b"null"),
            Kind::True => self.out.extend(b"true"),
            Kind::False => self.out.extend(b"false"),
            Kind::Number => self.out.extend(node.text().as_bytes()),
            Kind::List => self.sequence(*b"[]", node.items(), Self::node),
            Kind::Object | Kind::Element => {
                let is_omitted = |key| self.edits_of(key).iter().any(|(_, edit)| matches!(edit, Edit::Omit));
                let kept: Vec<_> = node.entries().filter(|entry| !is_omitted(entry.key)).collect();
                self.sequence(*b"{}", kept, |writer, entry| {
                    writer.node(entry.key);
                    writer.out.push(b':');
                    writer.node(entry.value);
                });
            }
            // Writing a string to a vector cannot fail.
            _ => drop(serde_json::to_writer(&mut self.out, node.text())),
        }
    }

    fn sequence<T>(&mut self, brackets: [u8; 2], members: impl IntoIterator<Item = T>, write: impl Fn(&mut Self, T)) {
        self.out.push(brackets[0]);
        for (position, member) in members.into_iter().enumerate() {
            self.out.extend((position > 0).then_some(b','));
            write(self, member);
        }
        self.out.push(brackets[1]);
    }
}
