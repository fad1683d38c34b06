//! The wrappers that come off an answer. Only those listed here do, and only at the root or around
//! the items of a root list. Any other key may carry meaning: `{"spouse": {...}}` is not a person.

use super::envelope;
use crate::decode::{Decoder, ReadOptions, is_encoded, mentions};
use crate::issue::{Issue, IssueKind, RepairKind};
use crate::schema::XML_ITEM;
use crate::shape::Shape;
use crate::spelling::name::{ANSWER_WORDS, is_one_of};
use crate::syntax::{Entry, Kind, Node};

/// Whether a wrapper may have this key: the type's name, or a plain word for an answer.
pub(super) fn is_listed(key: &str, shape: &'static Shape) -> bool {
    let is_plain_word = is_one_of(key, ANSWER_WORDS) || (key == "items" && shape.item().is_some());
    (is_plain_word || shape.is_named_by(key)) && !shape.innermost_item().declares(key)
}

/// A plain word says little, so what stands under it must have a key of the type.
pub(super) fn is_wrapper(Entry { key, value }: Entry<'_>, shape: &'static Shape) -> bool {
    is_listed(key.text(), shape) && (shape.is_named_by(key.text()) || mentions(value, shape))
}

/// Takes off the wrappers, and calls `decode` on what they hold. Returns that node, and what `decode` said.
#[inline]
pub(super) fn decode_within<'n>(
    outer: Node<'n>,
    shape: &'static Shape,
    options: &ReadOptions<'_>,
    decoder: &mut Decoder<'_>,
    decode: &mut dyn FnMut(Node<'_>, &mut Decoder<'_>) -> bool,
) -> Result<(Node<'n>, bool), Issue> {
    let root = unwrap(outer, shape, options, decoder)?;
    if root.kind() == Kind::Markup {
        // `<items>None found</items>` is not a list of one.
        decoder.forbid_list_coercion(root);
    }
    if options.strict {
        return Ok((root, decode(root, decoder)));
    }
    if root.kind() == Kind::Text && (shape.is_keyed() || shape.item().is_some()) && is_encoded(root, shape) {
        // The wrappers may be inside the string too, as in a tool call's arguments.
        let mut is_decoded = Ok(false);
        decoder.encoded(root, shape, &mut |outer, decoder| {
            is_decoded = decode_within(outer, shape, options, decoder, decode).map(|(inner, is_decoded)| {
                decoder.stand_for(outer, inner);
                is_decoded
            });
        });
        return Ok((root, is_decoded?));
    }
    shape.item().map_or(Ok(()), |item| unwrap_items(root, item, decoder))?;
    Ok((root, decode(root, decoder)))
}

fn unwrap<'n>(
    mut node: Node<'n>,
    shape: &'static Shape,
    options: &ReadOptions<'_>,
    decoder: &mut Decoder<'_>,
) -> Result<Node<'n>, Issue> {
    let mut asked = options.wrapper;
    loop {
        let sole = node.sole_entry().filter(|_| node.kind() == Kind::Object);
        // Taking off the wrapper that was asked for is no repair.
        if let Some(entry) = sole.filter(|entry| Some(entry.key.text()) == asked) {
            (node, asked) = (entry.value, None);
        } else if !options.strict
            && let Some(inner) = peel(node, shape)?
        {
            decoder.repair(node, RepairKind::Unwrapped);
            node = inner;
        } else {
            return Ok(node);
        }
    }
}

fn unwrap_items(list: Node<'_>, shape: &'static Shape, decoder: &mut Decoder<'_>) -> Result<(), Issue> {
    let items = || list.items().filter(|item| item.kind() != Kind::Key);
    let Some(first) = items().next().filter(|first| first.kind().is_container()) else { return Ok(()) };
    // A model wraps all the items or none. A stray wrapper is an unknown key, unless a flattened map would take it.
    let is_list = || {
        list.kind() == Kind::List
            || (list.kind() == Kind::Element && list.entries().all(|entry| entry.key.text() == XML_ITEM))
    };
    if (matches!(peel(first, shape), Ok(None)) && !shape.keeps_other_keys()) || !is_list() {
        return Ok(());
    }
    let unwrapped = items().enumerate().map(|(position, item)| {
        let mark = decoder.findings.mark();
        let inner = unwrap(item, shape, &ReadOptions::default(), decoder).map_err(|issue| issue.at(position))?;
        decoder.findings.within(mark, || position.into());
        Ok(inner.index)
    });
    let unwrapped = unwrapped.collect::<Result<_, _>>()?;
    decoder.gather(list, unwrapped);
    Ok(())
}

/// What one layer of wrapping holds, if the node is a wrapper. It fails if the node may also be
/// the value itself, with these keys in a flattened map.
pub(super) fn peel<'n>(node: Node<'n>, shape: &'static Shape) -> Result<Option<Node<'n>>, Issue> {
    if let Some(item) = node.sole_item() {
        let is_list_in_list = item.kind() == Kind::List && shape.item().is_some_and(|inner| !inner.takes_list());
        return Ok((is_list_in_list || !shape.takes_list()).then_some(item));
    }
    let sole = node.sole_entry();
    if !node.kind().has_keys() || (sole.is_none() && !envelope::may_be_one(node)) || shape.takes_any_key() {
        return Ok(None);
    }
    let (inner, is_unclear) = match sole.filter(|&entry| is_wrapper(entry, shape)) {
        Some(Entry { key, value }) => {
            let may_be_data = shape.keeps_other_keys() && shape.is_all_optional();
            let is_xml_item =
                node.kind() == Kind::Element && shape.item().is_some_and(|item| item.is_named_by(key.text()));
            if is_xml_item || (may_be_data && !value.kind().has_keys() && !mentions(value, shape)) {
                return Ok(None);
            }
            (Some(value), may_be_data && !(shape.is_named_by(key.text()) && mentions(value, shape)))
        }
        None => {
            let keeps_other_keys = shape.innermost_item().keeps_other_keys();
            match envelope::payload(node, shape) {
                Some(payload) => (
                    Some(payload),
                    !envelope::has_usual_key(payload) || (keeps_other_keys && !envelope::is_named(node, shape)),
                ),
                None => (None, keeps_other_keys && envelope::is_own_call(node, shape)),
            }
        }
    };
    if is_unclear {
        let message = "may be the value or a wrapper around it: give the fields without a wrapper";
        return Err(Issue::of(IssueKind::Ambiguous, message).receiving(node.text()));
    }
    Ok(inner)
}
