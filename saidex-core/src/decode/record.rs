//! Matching an object's keys to a variant's fields.

use super::mention::may_hold_answer;
use super::{Decoded, Decoder, Miss};
use crate::draft::{Draft, Edit, Form};
use crate::issue::{Issue, IssueKind, RepairKind, Segment};
use crate::shape::{Field, Shape, Variant};
use crate::spelling::name::same_key;
use crate::syntax::{Entry, Kind, Node};

impl Decoder<'_> {
    /// Puts each field's node in `nodes`, which starts out absent.
    #[inline]
    pub fn record<'n>(
        &mut self,
        node: Node<'n>,
        shape: &'static Shape,
        variant: &'static Variant,
        nodes: &mut [Node<'n>],
    ) -> Decoded<()> {
        if (node.kind() == Kind::Object || (node.kind() == Kind::Element && self.on_tape.gathered.is_empty()))
            && !self.on_tape.claims.is_shared(node)
            && assign_exact(node, std::mem::take(&mut self.on_tape.after_tag), variant.fields, nodes)
        {
            return Ok(());
        }
        self.irregular_record(node, shape, variant, nodes)
    }

    #[inline(never)]
    fn irregular_record<'n>(
        &mut self,
        node: Node<'n>,
        shape: &'static Shape,
        variant: &'static Variant,
        nodes: &mut [Node<'n>],
    ) -> Decoded<()> {
        nodes.fill(node.absent());
        let scope = self.share(node, shape, Some(variant))?;
        self.assign(node, variant.fields, nodes);
        self.unshare(scope, node, variant.allow_unknown);
        Ok(())
    }

    pub(super) fn expect_object(&mut self, node: Node<'_>) -> Decoded<()> {
        if node.kind() == Kind::Markup && node.is_empty() {
            self.edit(node, Edit::Value(Form::Object(Vec::new())));
        } else if !node.kind().has_keys() {
            return Err(Miss::Form);
        }
        Ok(())
    }

    /// Claims the keys of a shared object that belong to `fields`.
    pub(super) fn assign<'n>(&mut self, node: Node<'n>, fields: &[Field], nodes: &mut [Node<'n>]) {
        for entry in node.entries() {
            if self.on_tape.claims.is_claimed(entry.key) {
                continue;
            }
            let Some((position, repair)) = self.find_field(entry.key.text(), fields) else { continue };
            let (field, mark) = (&fields[position], self.findings.mark());
            self.on_tape.claims.claim(entry.key);
            if let Some(repair) = repair {
                self.convert(entry.key, repair, Edit::text(field.name));
            }
            let first = nodes[position];
            if first.is_absent() {
                nodes[position] = entry.value;
                self.on_tape.gathered.remove(&entry.value.index);
            } else {
                self.repeated(node, first, entry, (field.shape)());
            }
            self.findings.within(mark, || field.name.into());
        }
    }

    fn find_field(&self, key: &str, fields: &[Field]) -> Option<(usize, Option<RepairKind>)> {
        let keyed = || fields.iter().enumerate().filter(|(_, field)| !field.flatten);
        let is_named = |field: &Field| {
            field.name == key
                || field.aliases.contains(&key)
                || (self.is_serialised && field.serialised_name == Some(key))
        };
        if let Some((position, field)) = keyed().find(|(_, field)| is_named(field)) {
            return Some((position, (field.name != key).then_some(RepairKind::Alias)));
        }
        if self.strict {
            return None;
        }
        let (position, field) = keyed().find(|(_, field)| field.names().any(|name| same_key(name, key)))?;
        let mut is_rival = |name| same_key(name, key) && !field.names().any(|own| own == name);
        (!self.on_tape.claims.any_declared(&mut is_rival)).then_some((position, Some(RepairKind::Key)))
    }

    /// Settles a key that an object has more than once.
    pub(super) fn repeated(&mut self, object: Node<'_>, first: Node<'_>, again: Entry<'_>, shape: &'static Shape) {
        let is_numeric = matches!(shape.innermost_item(), Shape::Integer(..) | Shape::Number | Shape::Any);
        let is_quoted_twin = matches!(shape.bare(), Shape::Integer(..)) && first.text() == again.value.text();
        if object.kind() == Kind::Element && shape.item().is_some() {
            self.on_tape.gathered.entry(first.index).or_insert_with(|| vec![first.index]).push(again.value.index);
        } else if is_quoted_twin || is_repeat(first, again.value, is_numeric) {
            self.repair(again.value, RepairKind::Repeat);
        } else {
            self.fail(again.value, || Issue::of(IssueKind::Ambiguous, "given more than once, with different values"));
        }
        self.edit(again.key, Edit::Omit);
    }

    pub(super) fn unknown_key(&mut self, entry: Entry<'_>, allow_unknown: bool) {
        let (key, mark) = (entry.key.text(), self.findings.mark());
        let claims = &self.on_tape.claims;
        let is_declared = |key: &str| claims.any_declared(&mut |name| same_key(name, key));
        // A key that could be either of two fields holds data that one of them wants, and so does a wrapper.
        let is_unclear = || {
            claims.any_declared(&mut |name| name != key && same_key(name, key))
                || claims.shape().is_some_and(|shape| may_hold_answer(entry, shape, is_declared))
        };
        if allow_unknown && (self.strict || !is_unclear()) {
            self.repair(entry.value, RepairKind::DroppedKey);
            self.edit(entry.key, Edit::Omit);
        } else {
            self.fail(entry.value, || Issue::of(IssueKind::UnknownKey, "unknown key"));
        }
        self.findings.within(mark, || Segment::written(key));
    }
}

/// Unless `is_numeric`, the two must also be spelt alike, since `1.0` and `1.00` may be read as texts.
fn is_repeat(first: Node<'_>, again: Node<'_>, is_numeric: bool) -> bool {
    // Otherwise each of many short repeats would cost as much as a long first value.
    first.source().len() <= 16 * again.source().len() + 256 && {
        let (first, again) = (Draft::of(first), Draft::of(again));
        first == again && (is_numeric || first.to_string() == again.to_string())
    }
}

/// The usual case: each key is exactly a field's name, once.
#[inline]
fn assign_exact<'n>(node: Node<'n>, after_tag: bool, fields: &[Field], nodes: &mut [Node<'n>]) -> bool {
    let (mut position, mut entries) = (0, node.entries());
    if after_tag {
        entries.next();
    }
    for entry in entries {
        let key = entry.key.bytes();
        if fields.get(position).is_none_or(|field| !is_same(field.name.as_bytes(), key)) {
            let Some(found) = fields.iter().position(|field| field.name.as_bytes() == key) else { return false };
            position = found;
        }
        if !std::mem::replace(&mut nodes[position], entry.value).is_absent() {
            return false;
        }
        position += 1;
    }
    true
}

/// Keys are short, and two overlapping words compare most of them faster than a call to `memcmp`.
#[inline]
fn is_same(a: &[u8], b: &[u8]) -> bool {
    match a.len() {
        len if len != b.len() => false,
        4..8 => a.first_chunk::<4>() == b.first_chunk() && a.last_chunk::<4>() == b.last_chunk(),
        8..=16 => a.first_chunk::<8>() == b.first_chunk() && a.last_chunk::<8>() == b.last_chunk(),
        _ => a == b,
    }
}
