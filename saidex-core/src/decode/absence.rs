//! A model's word that the document does not have a value.

use super::{Decoded, Decoder};
use crate::draft::{Draft, Edit, Form};
use crate::issue::{Issue, IssueKind, RepairKind};
use crate::shape::{Field, Matching, Shape};
use crate::spelling::name::means_no_value;
use crate::syntax::{Kind, Node};

impl Decoder<'_> {
    /// Reports a required value that the document must state, if the model says that it does not.
    #[cold]
    pub(super) fn require_stated(&mut self, field: &Field, node: Node<'_>) -> Decoded<()> {
        let is_absent = self.findings.context().is_some()
            && !node.is_absent()
            && (node.kind() == Kind::Null
                || self.is_null_markup(node)
                || (self.is_word_for_null(node) && self.is_models_own(node)))
            && field.is_required()
            && field.must_be_stated(self.grounding);
        if is_absent {
            return Err(self.fail(node, || Issue::of(IssueKind::Absent, "the document does not state it")));
        }
        Ok(())
    }

    /// Reads an optional text as null, if that is what the model means by it.
    #[inline(never)]
    pub(super) fn says_nothing(&mut self, node: Node<'_>, shape: &'static Shape) -> bool {
        let is_absent = !self.strict
            && (self.is_word_for_null(node) || self.is_example(node))
            && matches!(shape.bare(), Shape::Text(_))
            && self.is_models_own(node);
        if is_absent {
            self.convert(node, RepairKind::Null, Edit::Value(Form::Null));
        }
        is_absent
    }

    fn is_word_for_null(&self, node: Node<'_>) -> bool {
        let is_empty_quotation =
            node.kind() == Kind::Text && node.text().is_empty() && self.grounding.matching != Matching::Off;
        matches!(node.kind(), Kind::Text | Kind::Word | Kind::Markup)
            && (is_empty_quotation || means_no_value(node.text()))
    }

    /// A small model that has no value for a grounded field gives the one that the schema shows.
    fn is_example(&self, node: Node<'_>) -> bool {
        let is_same =
            |example: &&str| example.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')) == Some(node.text());
        self.grounding.matching != Matching::Off && self.examples.iter().any(is_same)
    }

    /// Whether a text is no word of the document.
    fn is_models_own(&self, node: Node<'_>) -> bool {
        let context = self.findings.context().filter(|_| !self.is_serialised);
        context.is_some_and(|context| context.has_text() && !context.states(&Draft::of(node)))
    }
}
