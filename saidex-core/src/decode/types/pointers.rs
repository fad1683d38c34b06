//! `Option`, `Box` and `Arc`.

use std::fmt;
use std::sync::Arc;

use crate::check::Findings;
use crate::decode::{Decode, Decoded, Decoder, Keyed, Previewer};
use crate::draft::{Edit, Form};
use crate::issue::RepairKind;
use crate::shape::Shape;
use crate::syntax::{Kind, Node};

#[diagnostic::do_not_recommend]
impl<T: Decode> Decode for Option<T> {
    type Partial = T::Partial;
    const SHAPE: &'static Shape = &Shape::Option(T::wire_shape);

    #[inline]
    fn decode_node(node: Node<'_>, decoder: &mut Decoder<'_>) -> Decoded<Self> {
        match node.kind() {
            Kind::Null => Ok(None),
            Kind::Markup | Kind::Object | Kind::Element if decoder.holds_nothing(node, T::SHAPE) => Ok(None),
            Kind::Text | Kind::Word | Kind::Markup
                if decoder.findings.context().is_some() && decoder.says_nothing(node, T::SHAPE) =>
            {
                Ok(None)
            }
            _ => T::decode_node(node, decoder).map(Some),
        }
    }

    fn check_value(&self, findings: &mut Findings<'_>) {
        self.iter().for_each(|value| value.check_value(findings));
    }

    fn preview_node(slot: &mut Option<T::Partial>, node: Node<'_>, previewer: &mut Previewer) {
        if node.kind() != Kind::Null && !(node.kind() == Kind::Markup && node.is_empty()) {
            T::preview_node(slot, node, previewer);
        }
    }

    fn show_partial(partial: &T::Partial, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        T::show_partial(partial, f)
    }
}

#[diagnostic::do_not_recommend]
impl<T: Keyed> Keyed for Option<T> {}

impl Decoder<'_> {
    /// Whether the node is an empty XML element, or a shared object with nothing for `shape`.
    fn holds_nothing(&mut self, node: Node<'_>, shape: &'static Shape) -> bool {
        if self.is_null_markup(node) && !self.on_tape.claims.is_shared(node) {
            self.convert(node, RepairKind::Null, Edit::Value(Form::Null));
            return true;
        }
        if !self.on_tape.claims.is_shared(node) || shape.takes_any_key() {
            return false;
        }
        // Unlike serde, a flattened option that is partly there is an error, not None.
        let keys = self.unclaimed_keys(node, shape);
        let is_all_null = keys.iter().all(|key| key.at(key.index + 1).kind() == Kind::Null);
        if is_all_null {
            keys.into_iter().for_each(|key| self.on_tape.claims.claim(key));
        }
        is_all_null
    }
}

macro_rules! pointers {
    ($($pointer:ident),*) => {$(
        #[diagnostic::do_not_recommend]
        impl<T: Decode> Decode for $pointer<T> {
            type Partial = Box<T::Partial>;
            const SHAPE: &'static Shape = T::SHAPE;

            fn decode_node(node: Node<'_>, decoder: &mut Decoder<'_>) -> Decoded<Self> {
                T::decode_node(node, decoder).map(Self::new)
            }

            fn check_value(&self, findings: &mut Findings<'_>) {
                T::check_value(self, findings);
            }

            fn preview_node(slot: &mut Option<Self::Partial>, node: Node<'_>, previewer: &mut Previewer) {
                let mut inner = slot.take().map(|boxed| *boxed);
                T::preview_node(&mut inner, node, previewer);
                *slot = inner.map(Box::new);
            }

            fn show_partial(partial: &Self::Partial, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                T::show_partial(partial, f)
            }
        }

        #[diagnostic::do_not_recommend]
        impl<T: Keyed> Keyed for $pointer<T> {}
    )*};
}
pointers!(Box, Arc);
