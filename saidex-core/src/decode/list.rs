//! Lists and tuples, and what else may stand for one.

use super::scalar::is_written;
use super::{Decode, Decoded, Decoder, Miss, is_encoded, mentions};
use crate::draft::Edit;
use crate::issue::{Issue, IssueKind, RepairKind};
use crate::schema::XML_ITEM;
use crate::shape::Shape;
use crate::spelling::name::{is_one_of, is_plural};
use crate::spelling::number::is_digits;
use crate::spelling::numerals::first_digits;
use crate::syntax::{Kind, Node};

/// So that a long list of small nodes cannot reserve much for items that will not decode.
const MAX_RESERVED_ITEMS: usize = 4096;

/// Alone in place of a list, these mean "no items", not one.
const NOTHING: &[&str] = &["", "n/a", "na", "none", "null", "nil", "unknown", "empty", "not specified", "not provided"];

/// Names for the XML element of any list's item.
const ITEM_WORDS: &[&str] = &[XML_ITEM, "element", "entry", "li", "name", "value"];

/// XML elements of these names are about the list, unless its items are called so.
const REMARKS: &[&str] = &[
    "error",
    "exception",
    "warning",
    "example",
    "sample",
    "template",
    "draft",
    "rejected",
    "excluded",
    "invalid",
    "thinking",
    "thought",
    "reasoning",
];

/// The items of a list: a node's own, or ones picked from around it.
#[derive(Clone)]
pub(super) enum Members<I> {
    Own(I),
    Picked(std::vec::IntoIter<u32>),
}

impl<I: Iterator<Item = u32>> Iterator for Members<I> {
    type Item = u32;

    #[inline]
    fn next(&mut self) -> Option<u32> {
        match self {
            Self::Own(items) => items.next(),
            Self::Picked(items) => items.next(),
        }
    }
}

impl Decoder<'_> {
    pub(super) fn list<T: Decode>(&mut self, node: Node<'_>, shape: &'static Shape) -> Decoded<Vec<T>> {
        let members = self.members(node, shape)?;
        // With only its bad item reported, a salvage would move a surplus one into that place.
        if let Shape::Array(_, len) = *shape
            && members.clone().count() != len
        {
            return Err(self.wrong_length(node, len));
        }
        if matches!(T::SHAPE, Shape::Integer(..) | Shape::Number) && may_group_digits(node) {
            let message = "its commas may be inside numbers: write each number without grouping";
            return Err(self.fail(node, || Issue::of(IssueKind::Ambiguous, message)));
        }
        let mut items = Vec::with_capacity(members.clone().take(MAX_RESERVED_ITEMS).count());
        self.each_item(node, members, |item, _| items.push(item))?;
        Ok(items)
    }

    /// Decodes every member, even after one has failed.
    #[inline]
    pub(super) fn each_item<T: Decode>(
        &mut self,
        node: Node<'_>,
        members: impl Iterator<Item = u32>,
        mut keep: impl FnMut(T, u32),
    ) -> Decoded<()> {
        let mut outcome = Ok(());
        for (position, member) in members.enumerate() {
            let mark = self.findings.mark();
            // For a list of lists, `[1, 2]` could be one row or two.
            self.on_tape.no_list_coercion_at = member;
            match self.value(node.at(member)) {
                Ok(item) => keep(item, member),
                Err(miss) => outcome = Err(miss),
            }
            self.findings.within(mark, || position.into());
        }
        self.on_tape.no_list_coercion_at = 0;
        outcome
    }

    #[inline]
    pub(super) fn members<'n>(
        &mut self,
        node: Node<'n>,
        shape: &'static Shape,
    ) -> Decoded<Members<impl Iterator<Item = u32> + Clone + use<'n>>> {
        if node.kind() == Kind::List && self.on_tape.gathered.is_empty() {
            return Ok(Members::Own(node.items().map(|item| item.index)));
        }
        let members = self.pick_members(node, shape)?;
        self.edit(node, Edit::List(members.clone()));
        Ok(Members::Picked(members.into_iter()))
    }

    #[inline(never)]
    fn pick_members(&mut self, node: Node<'_>, shape: &'static Shape) -> Decoded<Vec<u32>> {
        let item = shape.item().unwrap_or(&Shape::Any);
        if let Some(repeats) = self.on_tape.gathered.remove(&node.index) {
            let blank = repeats.iter().map(|&member| node.at(member)).find(|&member| is_blank_text(member, item));
            return blank
                .map_or(Ok(repeats), |blank| Err(self.mismatch(blank, || "no empty element among the items".into())));
        }
        if node.kind() == Kind::Markup && node.is_empty() {
            return Ok(Vec::new());
        }
        if let Some(children) = child_elements(node, item) {
            return Ok(children);
        }
        if !self.strict && is_encoded(node, shape) {
            return Err(Miss::Form);
        }
        if node.kind() == Kind::List {
            return Ok(node.items().map(|item| item.index).collect());
        }
        if self.strict || self.on_tape.no_list_coercion_at == node.index || !can_stand_alone(node, item) {
            let in_items = || {
                Issue::expecting(IssueKind::Type, format!("a list of <{XML_ITEM}> elements"))
                    .with_code(shape.mismatch_code())
            };
            return Err(if node.kind() == Kind::Element { self.fail(node, in_items) } else { Miss::Form });
        }
        self.repair(node, RepairKind::Listed);
        Ok(vec![node.index])
    }

    /// Puts each item's node in `nodes`, which starts out absent. The first `required` must be there.
    pub fn tuple<'n>(&mut self, node: Node<'n>, required: usize, nodes: &mut [Node<'n>]) -> Decoded<()> {
        if !matches!(node.kind(), Kind::List | Kind::Element) && !node.is_empty() {
            return Err(Miss::Form);
        }
        let members: Vec<u32> = self.members(node, &Shape::Tuple(&[]))?.collect();
        if !(required..=nodes.len()).contains(&members.len()) {
            return Err(self.wrong_length(node, nodes.len()));
        }
        nodes.iter_mut().zip(members).for_each(|(slot, member)| *slot = node.at(member));
        Ok(())
    }

    pub(super) fn wrong_length(&mut self, node: Node<'_>, len: usize) -> Miss {
        self.fail(node, || Issue::expecting(IssueKind::Type, format!("a list of {len} items")))
    }

    /// Keeps one of each member of a set. `distinct` are those that were new.
    pub(super) fn drop_repeats(&mut self, node: Node<'_>, distinct: Vec<u32>, repeats: &[u32]) -> Decoded<()> {
        let Some(&first) = repeats.first() else { return Ok(()) };
        if self.strict {
            return Err(self.mismatch(node.at(first), || "no item more than once".into()));
        }
        repeats.iter().for_each(|&repeat| self.repair(node.at(repeat), RepairKind::Repeat));
        if node.kind() == Kind::List {
            self.edit(node, Edit::Distinct(distinct));
        }
        Ok(())
    }
}

/// The children of an XML element that holds a list, and is not itself the list's one item.
fn child_elements(node: Node<'_>, item: &'static Shape) -> Option<Vec<u32>> {
    let first = node.entries().next().filter(|_| node.kind() == Kind::Element)?;
    let name = first.key.text();
    let is_field_of_item = item.declares(name) && !(first.value.kind() == Kind::Element && mentions(first.value, item));
    let names_item = || {
        is_one_of(name, ITEM_WORDS)
            || item.is_named_by(name)
            || node.key().is_some_and(|list| is_plural(list.text(), name))
    };
    // `<count>0</count>` or `<message>None found</message>`.
    let is_lone_text = node.sole_entry().is_some() && first.value.kind() != Kind::Element;
    let is_remark = (is_lone_text || is_one_of(name, REMARKS)) && !names_item();
    let is_list = node
        .entries()
        .all(|entry| entry.key.text() == name && !entry.key.is_attribute() && !is_blank_text(entry.value, item));
    (is_list && !is_field_of_item && !is_remark).then(|| node.entries().map(|entry| entry.value.index).collect())
}

/// An empty element in a list of texts is how a model often says "none".
fn is_blank_text(member: Node<'_>, item: &'static Shape) -> bool {
    member.is_empty() && !item.is_optional() && matches!(item.bare(), Shape::Text(_))
}

/// Whether a value in place of a list can only mean a list of itself.
fn can_stand_alone(node: Node<'_>, item: &'static Shape) -> bool {
    match node.kind() {
        Kind::Object | Kind::Element => node.entries().any(|entry| item.declares(entry.key.text())),
        Kind::Number => true,
        _ if matches!(item.bare(), Shape::Integer(..) | Shape::Number) && node.text().trim().contains(' ') => false,
        _ => {
            is_written(node) && !node.text().contains([',', ';', '\n', '，', '、']) && !is_one_of(node.text(), NOTHING)
        }
    }
}

/// Whether a list spaces some commas and not others, and those others could group digits: `[1,200, 2,500]`.
fn may_group_digits(list: Node<'_>) -> bool {
    let (mut has_spaced, mut has_tight) = (false, false);
    for (first, second) in list.items().zip(list.items().skip(1)).filter(|_| list.kind() == Kind::List) {
        if second.offset() > first.offset() + first.source().len() + 1 {
            has_spaced = true;
        } else if is_digits(first.source().trim_start_matches('-')) && first_digits(second.source()).len() == 3 {
            has_tight = true;
        } else {
            return false;
        }
    }
    has_spaced && has_tight
}
