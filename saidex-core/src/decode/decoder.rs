use std::collections::BTreeMap;

use super::shared::KeyClaims;
use super::{Decode, is_encoded};
use crate::check::{CheckReport, Findings, Mark, Note};
use crate::draft::{Draft, Edit, LazyDraft, Origins};
use crate::issue::{Issue, IssueKind, Repair, RepairKind, excerpt};
use crate::shape::{Grounding, Matching, Shape};
use crate::source::Context;
use crate::spelling::Locale;
use crate::syntax::{Kind, Node, Syntax, with_root};

/// JSON in a string in a string is read; a third layer is not.
const MAX_ENCODINGS: u8 = 2;

/// A container that was only rearranged is quoted this far, or nested ones would be copied at each level.
const MAX_REARRANGED_CHARS: usize = 120;

/// A value, or why there is none.
pub type Decoded<T> = Result<T, Miss>;

/// Why a node gave no value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Miss {
    /// The node is not of the type's form. Nothing is reported yet: it may be JSON in a string.
    Form,
    /// The issue is on record.
    Reported,
}

/// How an answer is to be read.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct ReadOptions<'a> {
    pub syntax: Syntax,
    /// The key or root element that the request asked the answer to be put in.
    pub wrapper: Option<&'a str>,
    pub strict: bool,
    pub locale: Locale,
    pub context: Option<&'a Context>,
    /// The attempt that gave the reply. If it is set, a draft is kept.
    pub attempt: Option<u32>,
    pub keeps_all_issues: bool,
    /// Whether nulls that say no more than absence are left out of the draft, so that answers can be compared.
    pub omits_nulls: bool,
    /// Whether the JSON was written by the value's `Serialize`, and so is sanitized already.
    pub is_serialised: bool,
}

impl ReadOptions<'_> {
    /// The same options, with the two that are borrowed replaced.
    pub fn with<'b>(self, wrapper: Option<&'b str>, context: Option<&'b Context>) -> ReadOptions<'b> {
        let Self { syntax, strict, locale, attempt, keeps_all_issues, omits_nulls, is_serialised, .. } = self;
        ReadOptions { syntax, wrapper, strict, locale, context, attempt, keeps_all_issues, omits_nulls, is_serialised }
    }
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
    /// The sample values, as JSON, of the grounded field being decoded.
    pub(super) examples: &'static [&'static str],
    pub(super) omits_nulls: bool,
    pub(super) is_serialised: bool,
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
    pub claims: KeyClaims,
    /// The items of a list that are not simply the children of its node: XML elements with one
    /// name, under the first of them, or items that have been taken out of wrappers.
    pub gathered: BTreeMap<u32, Vec<u32>>,
    /// A node that may not be taken for a list of one.
    pub no_list_coercion_at: u32,
    /// Whether the next object's first key is a tag that has been read, and all its others are exact.
    pub after_tag: bool,
}

impl<'c> Decoder<'c> {
    pub(crate) fn new(options: &ReadOptions<'c>) -> Self {
        Self {
            findings: Findings::new(options.context, options.keeps_all_issues),
            strict: options.strict,
            locale: options.locale,
            grounding: Grounding::OFF,
            examples: &[],
            omits_nulls: options.omits_nulls,
            is_serialised: options.is_serialised,
            on_tape: TapeState::default(),
            trials: 0,
            open_trials: 0,
            encodings: 0,
        }
    }

    /// For a decoder that reads only this node of a long tape.
    pub(crate) fn only_for(mut self, node: Node<'_>) -> Self {
        self.on_tape.claims.first = node.index;
        self
    }

    /// Decodes a node. A miss is always reported.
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
        self.encoded(node, T::SHAPE, &mut |inner, decoder| decoded = decoder.value(inner));
        decoded
    }

    /// Calls `decode` on the JSON that a string holds. Any other node is reported as not of the shape.
    pub(crate) fn encoded(
        &mut self,
        node: Node<'_>,
        shape: &'static Shape,
        decode: &mut dyn FnMut(Node<'_>, &mut Self),
    ) {
        let may_be_encoded = !self.strict && self.encodings < MAX_ENCODINGS && is_encoded(node, shape);
        if !may_be_encoded || with_root(node.text().trim(), |root| self.decode_inner(node, root, decode)).is_none() {
            self.fail(node, || Issue::expecting(IssueKind::Type, shape.expectation()).with_code(shape.mismatch_code()));
        }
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
        self.on_tape.no_list_coercion_at = if outer.no_list_coercion_at == node.index { root.index } else { 0 };
        self.encodings += 1;
        decode(root, self);
        self.encodings -= 1;
        let mut inner = std::mem::replace(&mut self.on_tape, outer);
        for note in &mut self.findings.notes[mark.notes..] {
            if let Note::Repair(repair) = note {
                repair.offset = node.offset();
            }
        }
        keep_repeats(&mut inner.edits);
        let draft = Draft::build(root, &mut inner.edits, &Origins::Unknown);
        self.convert(node, RepairKind::Encoded, Edit::Value(draft.form));
        Some(())
    }

    /// Reports that a node is not what the type asks for.
    pub(super) fn mismatch(&mut self, node: Node<'_>, expected: impl FnOnce() -> String) -> Miss {
        self.fail(node, || Issue::expecting(IssueKind::Type, expected()))
    }

    pub(crate) fn fail(&mut self, node: Node<'_>, issue: impl FnOnce() -> Issue) -> Miss {
        self.findings.report(|| issue().receiving(node.text()));
        Miss::Reported
    }

    /// Puts a change on record, and in the answer's draft.
    pub(super) fn convert(&mut self, node: Node<'_>, kind: RepairKind, edit: Edit) {
        self.repair(node, kind);
        self.edit(node, edit);
    }

    pub(crate) fn repair(&mut self, node: Node<'_>, kind: RepairKind) {
        let original = match kind {
            RepairKind::Unwrapped | RepairKind::Listed => excerpt(node.source(), MAX_REARRANGED_CHARS),
            _ => node.source().to_owned(),
        };
        self.findings.notes.push(Note::Repair(Repair::of_text(kind, node.offset(), original)));
    }

    pub(super) fn edit(&mut self, node: Node<'_>, edit: Edit) {
        self.on_tape.edits.push((node.index, edit));
    }

    /// Has `list` read as these nodes, in place of its own items.
    pub(crate) fn gather(&mut self, list: Node<'_>, items: Vec<u32>) {
        self.on_tape.gathered.insert(list.index, items);
    }

    /// Has the draft of `outer` be that of `inner`, which has been decoded in its place.
    pub(crate) fn stand_for(&mut self, outer: Node<'_>, inner: Node<'_>) {
        if outer.index != inner.index {
            keep_repeats(&mut self.on_tape.edits);
            let draft = self.draft_of(inner, 0);
            self.edit(outer, Edit::Value(draft.form));
        }
    }

    /// Keeps the node from being read as a list of one.
    pub(crate) fn forbid_list_coercion(&mut self, node: Node<'_>) {
        self.on_tape.no_list_coercion_at = node.index;
    }

    /// The node as it was decoded. Its conversions are the edits from `first_edit` on.
    pub(crate) fn draft_of(&mut self, node: Node<'_>, first_edit: usize) -> Draft {
        Draft::build(node, &mut self.on_tape.edits[first_edit..], &Origins::Unknown)
    }

    /// Ends the pass. Given the text's origins, it makes a draft of `root`, unless the text is one as it stands.
    #[inline]
    pub(crate) fn finish(self, root: Node<'_>, origins: Option<&Origins>) -> (CheckReport, Option<LazyDraft>) {
        let (report, mut edits) = (self.findings.into_report(), self.on_tape.edits);
        let Some(origins) = origins.filter(|_| !edits.is_empty() || !root.is_verbatim()) else { return (report, None) };
        if report.rejection.is_some() {
            keep_repeats(&mut edits);
        }
        (report, Some(Draft::build(root, &mut edits, origins).to_lazy()))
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

/// For a draft that may have issues, since their paths count a set's items as they were written.
fn keep_repeats(edits: &mut Vec<(u32, Edit)>) {
    edits.retain(|(_, edit)| !matches!(edit, Edit::Distinct(_)));
}
