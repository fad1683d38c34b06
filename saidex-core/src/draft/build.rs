//! From a tape to a draft, with the decoder's conversions applied. Decoding that draft needs no conversion.

use super::{Draft, Form, Origins};
use crate::issue::Path;
use crate::syntax::{Kind, Node};

/// How a node differs from what is on the tape.
#[derive(Debug)]
pub(crate) enum Edit {
    /// It is this value.
    Value(Form),
    /// It is the number that its text spells, as in XML, which has only text.
    Number,
    /// It is a list of these nodes, which may include itself.
    List(Vec<u32>),
    /// It is a set of these of its items.
    Distinct(Vec<u32>),
    /// This key and its value are left out.
    Omit,
}

impl Edit {
    pub fn text(text: &str) -> Self {
        Self::Value(Form::Text(text.into()))
    }
}

impl Draft {
    /// Each edit comes with the index of its node.
    pub fn build(node: Node<'_>, edits: &mut [(u32, Edit)], origins: &Origins) -> Self {
        // The sort is stable: several edits of one node apply in the order made.
        edits.sort_by_key(|(index, _)| *index);
        Builder { edits, origins }.node(node)
    }

    /// The node as it stands, with no origins.
    pub fn of(node: Node<'_>) -> Self {
        Self::build(node, &mut [], &Origins::default())
    }
}

struct Builder<'a> {
    edits: &'a [(u32, Edit)],
    origins: &'a Origins,
}

impl Builder<'_> {
    fn edits_of(&self, node: Node<'_>) -> &[(u32, Edit)] {
        let from = &self.edits[self.edits.partition_point(|(index, _)| *index < node.index)..];
        &from[..from.partition_point(|(index, _)| *index == node.index)]
    }

    fn node(&self, node: Node<'_>) -> Draft {
        self.edited(node, self.edits_of(node))
    }

    fn edited(&self, node: Node<'_>, edits: &[(u32, Edit)]) -> Draft {
        match edits {
            [] | [(_, Edit::Omit), ..] => self.unedited(node),
            [(_, Edit::Value(form))] => {
                let (mut draft, origin) = (Draft::from(form.clone()), self.origins.of(node));
                draft.each_leaf(&Path::default(), &mut |_, leaf| leaf.origin.clone_from(&origin));
                draft
            }
            [(_, Edit::Number)] => Draft { form: Form::Number(node.text().into()), origin: self.origins.of(node) },
            [(_, Edit::Value(_) | Edit::Number), ..] | [_, (_, Edit::List(_) | Edit::Distinct(_)), ..] => {
                self.edited(node, &edits[1..])
            }
            [(_, Edit::List(members) | Edit::Distinct(members)), later @ ..] => {
                let item =
                    |&member| if member == node.index { self.edited(node, later) } else { self.node(node.at(member)) };
                Form::List(members.iter().map(item).collect()).into()
            }
        }
    }

    fn unedited(&self, node: Node<'_>) -> Draft {
        let form = match node.kind() {
            Kind::List => Form::List(node.items().map(|item| self.node(item)).collect()),
            Kind::Object | Kind::Element => {
                let entries = node.entries().filter_map(|entry| Some((self.key(entry.key)?, self.node(entry.value))));
                Form::Object(entries.collect())
            }
            Kind::Null => Form::Null,
            Kind::True => Form::Bool(true),
            Kind::False => Form::Bool(false),
            Kind::Number => Form::Number(node.text().into()),
            _ => Form::Text(node.text().into()),
        };
        Draft { form, origin: self.origins.of(node) }
    }

    /// None if the key is left out.
    fn key(&self, key: Node<'_>) -> Option<String> {
        let name = self.edits_of(key).iter().try_fold(key.text(), |name, (_, edit)| match edit {
            Edit::Omit => None,
            Edit::Value(Form::Text(name)) => Some(&**name),
            _ => Some(name),
        });
        name.map(str::to_owned)
    }
}
