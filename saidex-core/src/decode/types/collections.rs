use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet, VecDeque};
use std::fmt;
use std::hash::{BuildHasher, Hash};
use std::sync::Arc;

use crate::check::Findings;
use crate::decode::{DebugPartial, Decode, Decoded, Decoder, Keyed, Previewer};
use crate::issue::Segment;
use crate::shape::Shape;
use crate::syntax::Node;

macro_rules! sequence {
    ([$($generics:tt)*] $ty:ty, $shape:expr, |$node:ident, $decoder:ident| $decode:expr) => {
        #[diagnostic::do_not_recommend]
        impl<$($generics)*> Decode for $ty {
            type Partial = Vec<T::Partial>;
            const SHAPE: &'static Shape = &$shape;

            fn decode_node($node: Node<'_>, $decoder: &mut Decoder<'_>) -> Decoded<Self> {
                $decode
            }

            fn check_value(&self, findings: &mut Findings<'_>) {
                for (position, item) in self.iter().enumerate() {
                    let mark = findings.mark();
                    item.check_value(findings);
                    findings.within(mark, || position.into());
                }
            }

            fn preview_node(slot: &mut Option<Self::Partial>, node: Node<'_>, previewer: &mut Previewer) {
                previewer.list::<T>(slot, node);
            }

            fn show_partial(partial: &Self::Partial, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.debug_list().entries(partial.iter().map(|item| DebugPartial(Some(item), T::show_partial))).finish()
            }
        }
    };
}

sequence!([T: Decode] Vec<T>, Shape::List(T::wire_shape), |node, decoder| decoder.list(node, Self::SHAPE));
sequence!([T: Decode] VecDeque<T>, *<Vec<T>>::SHAPE, |node, decoder| Vec::decode_node(node, decoder).map(Self::from));
sequence!([T: Decode] Box<[T]>, *<Vec<T>>::SHAPE, |node, decoder| Vec::decode_node(node, decoder).map(Self::from));
sequence!([T: Decode] Arc<[T]>, *<Vec<T>>::SHAPE, |node, decoder| Vec::decode_node(node, decoder).map(Self::from));
sequence!([T: Decode, const N: usize] [T; N], Shape::Array(T::wire_shape, N), |node, decoder| {
    decoder.list(node, Self::SHAPE)?.try_into().map_err(|_| decoder.wrong_length(node, N))
});
sequence!([T: Decode + Ord] BTreeSet<T>, Shape::Set(T::wire_shape), |node, decoder| decoder.set(node, Self::insert));
sequence!(
    [T: Decode + Eq + Hash, S: BuildHasher + Default + Send + Sync + 'static] HashSet<T, S>,
    Shape::Set(T::wire_shape),
    |node, decoder| decoder.set(node, Self::insert)
);

impl Decoder<'_> {
    fn set<S: Decode + Default, T: Decode>(&mut self, node: Node<'_>, insert: fn(&mut S, T) -> bool) -> Decoded<S> {
        let (mut set, mut distinct, mut repeats) = (S::default(), Vec::new(), Vec::new());
        let members = self.members(node, S::SHAPE)?;
        self.each_item(node, members, |item, member| {
            if insert(&mut set, item) { &mut distinct } else { &mut repeats }.push(member)
        })?;
        if distinct.len() + repeats.len() > 1 {
            self.findings.reordered();
        }
        self.drop_repeats(node, distinct, &repeats)?;
        Ok(set)
    }
}

macro_rules! map {
    ([$($generics:tt)*] $ty:ty) => {
        #[diagnostic::do_not_recommend]
        impl<$($generics)*> Decode for $ty {
            type Partial = Vec<(String, V::Partial)>;
            const SHAPE: &'static Shape = &Shape::Map(K::wire_shape, V::wire_shape);

            fn decode_node(node: Node<'_>, decoder: &mut Decoder<'_>) -> Decoded<Self> {
                let mut map = Self::default();
                decoder.each_entry(node, |key, value| map.insert(key, value).is_none())?;
                Ok(map)
            }

            fn check_value(&self, findings: &mut Findings<'_>) {
                for (position, (key, value)) in self.iter().enumerate() {
                    let mark = findings.mark();
                    key.check_value(findings);
                    value.check_value(findings);
                    findings.within(mark, || key.as_key().map_or(position.into(), |key| Segment::written(&key)));
                }
            }

            fn preview_node(slot: &mut Option<Self::Partial>, node: Node<'_>, previewer: &mut Previewer) {
                previewer.map::<V>(slot, node);
            }

            fn show_partial(partial: &Self::Partial, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.debug_map().entries(partial.iter().map(|(key, value)| (key, DebugPartial(Some(value), V::show_partial)))).finish()
            }
        }

        #[diagnostic::do_not_recommend]
        impl<$($generics)*> Keyed for $ty {}
    };
}

map!([K: Decode + Ord, V: Decode] BTreeMap<K, V>);
map!([K: Decode + Eq + Hash, V: Decode, S: BuildHasher + Default + Send + Sync + 'static] HashMap<K, V, S>);
