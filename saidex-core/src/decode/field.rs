//! The calls that derived code makes for each field.

use std::fmt::Display;

use serde::de::DeserializeOwned;
use serde_json::Deserializer;
use serde_json::de::StrRead;

use super::{Decode, Decoded, Decoder, Miss};
use crate::check::{Mark, Textual};
use crate::draft::{Edit, Form};
use crate::issue::{Issue, IssueKind, RepairKind};
use crate::shape::{Field, Grounding, Matching, Shape, Variant};
use crate::syntax::{Kind, Node};

/// A field that is being decoded.
#[derive(Clone, Copy, Debug)]
pub struct Slot<'n> {
    variant: &'static Variant,
    position: usize,
    node: Node<'n>,
    mark: Mark,
    edits: usize,
    outer_grounding: Grounding,
}

impl Slot<'_> {
    fn field(&self) -> &'static Field {
        &self.variant.fields[self.position]
    }
}

impl Decoder<'_> {
    /// Begins a field.
    #[inline]
    pub fn enter<'n>(&mut self, variant: &'static Variant, position: usize, node: Node<'n>) -> Slot<'n> {
        let (mark, edits, outer_grounding) = (self.findings.mark(), self.on_tape.edits.len(), self.grounding);
        let field = &variant.fields[position];
        if field.grounding.is_some() || !matches!(outer_grounding.matching, Matching::Off) {
            self.enter_grounded(variant, field);
        }
        Slot { variant, position, node, mark, edits, outer_grounding }
    }

    /// Ends a field, placing what was found in it.
    #[inline]
    pub fn leave(&mut self, slot: &Slot<'_>) {
        self.grounding = slot.outer_grounding;
        if self.findings.has_notes_since(slot.mark) {
            self.fill_received(slot.mark, slot.node);
            self.findings.within_field(slot.mark, slot.variant, slot.position);
        }
    }

    #[inline]
    pub(super) fn node_of<'n>(&mut self, slot: &Slot<'n>) -> Decoded<Node<'n>> {
        if slot.node.is_absent() || self.omits_nulls {
            self.admit_absence(slot)?;
        }
        if slot.node.kind() == Kind::Null || !matches!(self.grounding.matching, Matching::Off) {
            self.require_stated(slot.field(), slot.node)?;
        }
        Ok(slot.node)
    }

    #[cold]
    fn admit_absence(&mut self, slot: &Slot<'_>) -> Decoded<()> {
        let shape = (slot.field().shape)();
        self.note_omission(slot);
        if slot.node.is_absent() && !shape.is_optional() {
            self.findings.report(|| Issue::expecting(IssueKind::Missing, shape.expectation()));
            return Err(Miss::Reported);
        }
        let is_null_field = slot.node.kind() == Kind::Null && !slot.field().name.is_empty();
        if let Some(key) = slot.node.key().filter(|_| is_null_field && shape.is_optional() && !slot.field().has_default)
        {
            self.edit(key, Edit::Omit);
        }
        Ok(())
    }

    fn note_omission(&mut self, slot: &Slot<'_>) {
        self.findings.has_omissions = true;
        // A field that `Serialize` left out may have held anything.
        if self.is_serialised && slot.node.is_absent() {
            self.findings.skip("serialised");
        }
    }

    /// Whether the reply leaves a field to its default.
    pub fn takes_default(&mut self, slot: &Slot<'_>) -> bool {
        let (node, shape) = (slot.node, (slot.field().shape)());
        if node.is_absent() {
            self.note_omission(slot);
            return true;
        }
        let says_nothing = match node.kind() {
            Kind::Null => !matches!(shape.bare(), Shape::Any | Shape::Null),
            Kind::Markup => self.is_null_markup(node) && !(node.is_empty() && shape.takes_list()),
            _ => false,
        };
        let takes_default = says_nothing && !shape.is_optional();
        if takes_default {
            self.findings.has_omissions = true;
            self.convert(node, RepairKind::Default, Edit::Value(Form::Null));
            if let Some(key) = node.key().filter(|_| !slot.field().name.is_empty()) {
                self.edit(key, Edit::Omit);
            }
        }
        takes_default
    }

    pub(super) fn is_null_markup(&self, node: Node<'_>) -> bool {
        node.kind() == Kind::Markup
            && matches!(node.text(), "" | "null")
            && !self.on_tape.gathered.contains_key(&node.index)
    }

    /// Checks a field's default, as every value is checked.
    pub fn defaulted<T: Decode>(&mut self, value: T) -> Decoded<T> {
        value.check_value(&mut self.findings);
        Ok(value)
    }

    /// Applies `trim`.
    pub fn trim<T: Textual>(&mut self, value: &mut T, slot: &Slot<'_>) {
        let Some(text) = value.as_text().filter(|text| text.trim().len() < text.len()) else { return };
        if let Some(leaf) = slot.node.descendants().last().filter(|leaf| !leaf.is_absent()) {
            self.convert(leaf, RepairKind::Trimmed, Edit::text(text.trim()));
        }
        *value = T::from_text(text.trim());
    }

    /// Whether `sanitize` hooks are to run.
    #[inline]
    pub fn sanitizes(&self) -> bool {
        !self.is_serialised
    }

    /// Takes what a `sanitize` hook returned. True if that changed the value.
    pub fn sanitized<T: PartialEq>(&mut self, clean: T, value: &mut T, slot: &Slot<'_>) -> bool {
        let changed = clean != *value;
        if changed {
            *value = clean;
            self.repair(slot.node, RepairKind::Sanitized);
            self.findings.reordered();
        }
        changed
    }

    /// Runs the checks inside a changed value again, in place of those on the old one.
    pub fn recheck<T: Decode>(&mut self, value: &T, slot: &Slot<'_>) {
        self.findings.withdraw_checks(slot.mark);
        value.check_value(&mut self.findings);
    }

    /// Converts what the field decoded to, once that has passed its checks.
    pub fn converted<W, T, E: Display>(
        &mut self,
        wire: Decoded<W>,
        slot: &Slot<'_>,
        convert: impl FnOnce(W) -> Result<T, E>,
    ) -> Decoded<T> {
        let wire = wire.ok().filter(|_| !self.findings.has_faults_since(slot.mark)).ok_or(Miss::Reported)?;
        if slot.node.kind().is_container() {
            self.findings.reordered();
        }
        convert(wire).map_err(|error| self.refused(slot.node, &error))
    }

    /// Hands the field's JSON to a serde function, once it has decoded as its `wire` type.
    pub fn deserialized_with<W, T>(
        &mut self,
        wire: Decoded<W>,
        slot: &Slot<'_>,
        deserialize: impl FnOnce(&mut Deserializer<StrRead<'_>>) -> serde_json::Result<T>,
    ) -> Decoded<T> {
        let json = self.draft_of(slot.node, slot.edits).to_string();
        self.converted(wire, slot, |_| deserialize(&mut Deserializer::from_str(&json)).map_err(without_position))
    }

    /// The same, with the type's own `Deserialize`.
    pub fn deserialized<W, T: DeserializeOwned>(&mut self, wire: Decoded<W>, slot: &Slot<'_>) -> Decoded<T> {
        self.deserialized_with(wire, slot, |deserializer| T::deserialize(deserializer))
    }

    #[cold]
    fn refused(&mut self, node: Node<'_>, error: &dyn Display) -> Miss {
        // Other crates' errors quote the value, which an issue's message must not.
        let (message, received) = (error.to_string(), node.text());
        self.fail(node, || Issue::new(if received.len() > 3 { message.replace(received, "…") } else { message }))
    }
}

/// The position is in JSON that only we have seen.
fn without_position(error: serde_json::Error) -> String {
    let message = error.to_string();
    message.rsplit_once(" at line ").map_or(&*message, |(cause, _)| cause).to_owned()
}
