use std::collections::BTreeMap;

use super::canonical::{self, Edit};
use super::shared::Sharing;
use super::{Decode, wrapper};
use crate::check::{Context, Findings, Mark, Note};
use crate::issue::{Issue, IssueKind, Path, Repair, RepairKind, excerpt};
use crate::reply::{Kind, Node, with_root};
use crate::shape::{Grounding, Matching, Shape};
use crate::spelling::Locale;

/// JSON in a string in a string is read; a third layer is not.
const MAX_ENCODINGS: u8 = 2;

/// A container that was only rearranged is quoted this far, or nested ones would be copied at each level.
const MAX_REARRANGED_CHARS: usize = 120;

/// A value, or why there is none.
pub type Decoded<T> = Result<T, Miss>;

/// Why a node gave no value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Miss {
    /// The node is not of the type's form. Nothing is reported yet: it may be a wrapper.
    Form,
    /// The issue is on record.
    Reported,
}

/// The state of one pass from a tape to a value.
#[derive(Debug)]
pub struct Decoder<'c> {
    /// The issues and repairs so far.
    pub findings: Findings<'c>,
    pub(super) strict: bool,
    pub(super) locale: Locale,
    /// What applies to the node being decoded.
    pub(super) grounding: Grounding,
    /// Whether nulls that say no more than absence are edited out, so that answers can be compared.
    pub(super) omits_nulls: bool,
    pub(super) on_tape: TapeState,
    /// How many variants of untagged unions have been tried, and how many of those tries are open.
    pub(super) trials: usize,
    pub(super) open_trials: usize,
    encodings: u8,
}

/// What the decoder knows of nodes by their index.
#[derive(Debug, Default)]
pub(super) struct TapeState {
    pub edits: Vec<(u32, Edit)>,
    pub sharing: Sharing,
    /// For the first of several XML elements with one name, all of them.
    pub repeats: BTreeMap<u32, Vec<u32>>,
    /// A node that may not be taken for a list of one.
    pub not_lone: u32,
    /// Whether the next object's first key is a tag that has been read, and all its others are exact.
    pub after_tag: bool,
}

enum Reshaped<'n> {
    Inner(Node<'n>),
    Encoded,
}

impl<'c> Decoder<'c> {
    pub(super) fn new(strict: bool, locale: Locale, context: Option<&'c Context>) -> Self {
        Self {
            findings: Findings::new(context),
            strict,
            locale,
            grounding: Grounding::OFF,
            omits_nulls: false,
            on_tape: TapeState::default(),
            trials: 0,
            open_trials: 0,
            encodings: 0,
        }
    }

    /// For a decoder that reads only this node of a long tape.
    pub(super) fn only_for(mut self, node: Node<'_>) -> Self {
        self.on_tape.sharing.first = node.index;
        self
    }

    /// Decodes a node, taking off any wrapper. A miss is always reported.
    #[inline]
    pub fn value<T: Decode>(&mut self, node: Node<'_>) -> Decoded<T> {
        let first_edit = self.on_tape.edits.len();
        let decoded = T::decode_node(node, self);
        match decoded {
            Err(Miss::Form) => return self.value_in_other_form(node),
            Ok(_) if !matches!(self.grounding.matching, Matching::Off) => self.claim(node, T::SHAPE, first_edit),
            _ => {}
        }
        decoded
    }

    #[cold]
    #[inline(never)]
    fn value_in_other_form<T: Decode>(&mut self, node: Node<'_>) -> Decoded<T> {
        let mut decoded = Err(Miss::Reported);
        self.reshape(node, T::SHAPE, &mut |inner, decoder| decoded = decoder.value(inner));
        decoded
    }

    fn reshape(&mut self, node: Node<'_>, shape: &'static Shape, decode: &mut dyn FnMut(Node<'_>, &mut Self)) {
        let reshaped = if self.strict || self.on_tape.sharing.is_shared(node) {
            None
        } else if wrapper::is_encoded(node, shape) && self.encodings < MAX_ENCODINGS {
            Some(Reshaped::Encoded)
        } else {
            wrapper::peel(node, shape).map(Reshaped::Inner)
        };
        match reshaped {
            Some(Reshaped::Inner(inner)) => {
                self.unwrap(node, inner);
                if self.on_tape.not_lone == node.index {
                    self.on_tape.not_lone = inner.index;
                }
                decode(inner, self);
            }
            Some(Reshaped::Encoded) if self.decode_encoded(node, decode) => {}
            _ => drop(self.fail(node, || {
                Issue::expecting(IssueKind::Type, shape.expectation()).with_code(shape.mismatch_code())
            })),
        }
    }

    pub(super) fn unwrap(&mut self, node: Node<'_>, inner: Node<'_>) {
        self.convert(node, RepairKind::Unwrapped, Edit::Inner(inner.index));
    }

    /// False if the string is not exactly one JSON value.
    fn decode_encoded(&mut self, node: Node<'_>, decode: &mut dyn FnMut(Node<'_>, &mut Self)) -> bool {
        with_root(node.text().trim(), |root| self.decode_inner(node, root, decode)).is_some()
    }

    fn decode_inner(
        &mut self,
        node: Node<'_>,
        root: Node<'_>,
        decode: &mut dyn FnMut(Node<'_>, &mut Self),
    ) -> Option<()> {
        // `"[urgent]"` is as likely a text.
        if root.kind() == Kind::List && root.items().any(|item| item.kind() == Kind::Word) {
            return None;
        }
        let (mark, outer) = (self.findings.mark(), std::mem::take(&mut self.on_tape));
        self.on_tape.not_lone = if outer.not_lone == node.index { root.index } else { 0 };
        self.encodings += 1;
        decode(root, self);
        self.encodings -= 1;
        let mut inner = std::mem::replace(&mut self.on_tape, outer);
        for note in &mut self.findings.notes[mark.notes..] {
            if let Note::Repair(repair) = note {
                repair.offset = node.offset();
            }
        }
        canonical::keep_repeats(&mut inner.edits);
        self.convert(node, RepairKind::Encoded, Edit::Json(canonical::to_json(root, &mut inner.edits)));
        Some(())
    }

    /// Reports that a node is not what the type asks for.
    pub(super) fn mismatch(&mut self, node: Node<'_>, expected: impl FnOnce() -> String) -> Miss {
        self.fail(node, || Issue::expecting(IssueKind::Type, expected()))
    }

    pub(super) fn fail(&mut self, node: Node<'_>, issue: impl FnOnce() -> Issue) -> Miss {
        self.findings.report(|| issue().receiving(node.text()));
        Miss::Reported
    }

    /// Puts a change on record, and in the answer's JSON.
    pub(super) fn convert(&mut self, node: Node<'_>, kind: RepairKind, edit: Edit) {
        self.repair(node, kind);
        self.edit(node, edit);
    }

    pub(super) fn repair(&mut self, node: Node<'_>, kind: RepairKind) {
        let original = match kind {
            RepairKind::Unwrapped | RepairKind::Listed => excerpt(node.source(), MAX_REARRANGED_CHARS),
            _ => node.source().to_owned(),
        };
        let repair = Repair { kind, path: Path::default(), offset: node.offset(), original: original.into() };
        self.findings.notes.push(Note::Repair(repair));
    }

    pub(super) fn edit(&mut self, node: Node<'_>, edit: Edit) {
        self.on_tape.edits.push((node.index, edit));
    }

    /// The node as clean JSON, after it has been decoded.
    pub(super) fn json(&mut self, node: Node<'_>) -> String {
        canonical::to_json(node, &mut self.on_tape.edits)
    }

    /// Gives the node's text to the issues since `mark` that are about the node as a whole.
    #[cold]
    pub(super) fn fill_received(&mut self, mark: Mark, node: Node<'_>) {
        for note in &mut self.findings.notes[mark.notes..] {
            if let Note::Issue(issue) | Note::Flag(issue) = note
                && issue.path().is_root()
                && issue.received().is_none()
                && !node.is_absent()
            {
                issue.set_received(node.text());
            }
        }
    }
}
