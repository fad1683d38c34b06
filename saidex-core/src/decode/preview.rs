//! Keeping a partial value up to date with a growing tape. Each update visits only what is new.

use std::fmt;

use super::tagged::find_variant;
use super::{Decode, Decoder, ReadOptions};
use crate::shape::{Shape, Style, Tagging, Variant};
use crate::spelling::Locale;
use crate::spelling::name::same_key;
use crate::syntax::{Kind, Node};

/// A tag is looked for on every update, so only among this many keys.
const MAX_KEYS_BEFORE_TAG: usize = 256;

/// Where the last update of a partial value stopped.
#[derive(Debug)]
pub struct Previewer {
    strict: bool,
    locale: Locale,
    /// One for each container that was open at the last update, and the same for this one.
    stopped: Vec<Place>,
    stopping: Vec<Place>,
    /// The string that was last seen growing.
    growing: u32,
    /// The object that a tag or a parent's fields are also read from.
    shared: u32,
    /// Whether the last update saw the whole value.
    pub(crate) is_over: bool,
}

#[derive(Clone, Copy, Debug)]
struct Place {
    container: u32,
    /// The first member that was not complete: its cell, and its position.
    next: u32,
    position: usize,
    /// Whether that member has a partial value already.
    is_begun: bool,
}

/// A member of a container that is new or has grown.
pub(super) struct Member<'n> {
    pub key: Option<Node<'n>>,
    pub value: Node<'n>,
    pub position: usize,
    pub is_begun: bool,
}

impl Previewer {
    pub(crate) fn new(strict: bool, locale: Locale) -> Self {
        Self { strict, locale, stopped: Vec::new(), stopping: Vec::new(), growing: 0, shared: 0, is_over: false }
    }

    pub(crate) fn update<T: Decode>(&mut self, slot: &mut Option<T::Partial>, node: Node<'_>) {
        std::mem::swap(&mut self.stopped, &mut self.stopping);
        self.stopping.clear();
        T::preview_node(slot, node, self);
    }

    /// Previews a type that is withheld until it is complete.
    pub fn whole<T: Decode>(&mut self, slot: &mut Option<T>, node: Node<'_>) {
        if node.is_complete() && node.index != self.shared {
            let options = ReadOptions { strict: self.strict, locale: self.locale, ..ReadOptions::default() };
            *slot = Decoder::new(&options).only_for(node).value(node).ok();
        }
    }

    pub(super) fn text(&mut self, slot: &mut Option<String>, node: Node<'_>) {
        if node.kind() != Kind::Growing {
            return self.whole(slot, node);
        }
        let is_same = std::mem::replace(&mut self.growing, node.index) == node.index;
        match slot {
            Some(shown) if is_same => shown.push_str(node.text().get(shown.len()..).unwrap_or_default()),
            _ => *slot = Some(node.text().to_owned()).filter(|text| !text.is_empty()),
        }
    }

    /// Visits the members that changed. `visit` returns whether the member has a partial value.
    pub(super) fn walk<'n>(
        &mut self,
        node: Node<'n>,
        is_started: bool,
        visit: &mut dyn FnMut(Member<'n>, &mut Self) -> bool,
    ) {
        let start = Place { container: node.index, next: node.index + 1, position: 0, is_begun: false };
        let stopped = || self.stopped.iter().copied().find(|place| place.container == node.index);
        let Some(mut place) = (if is_started { stopped() } else { Some(start) }) else { return };
        let key_cells = u32::from(node.kind().has_keys());
        while place.next + key_cells < node.end() {
            let value = node.at(place.next + key_cells);
            let key = (key_cells > 0).then(|| node.at(place.next));
            place.is_begun = visit(Member { key, value, position: place.position, is_begun: place.is_begun }, self);
            if !value.is_complete() {
                break;
            }
            place = Place { next: value.end(), position: place.position + 1, is_begun: false, ..place };
        }
        if !node.is_complete() {
            self.stopping.push(place);
        }
    }

    pub(super) fn list<T: Decode>(&mut self, slot: &mut Option<Vec<T::Partial>>, node: Node<'_>) {
        if matches!(node.kind(), Kind::List | Kind::Element) {
            self.collect::<T, _>(slot, node, |_, item| item, |item| item);
        }
    }

    pub(super) fn map<T: Decode>(&mut self, slot: &mut Option<Vec<(String, T::Partial)>>, node: Node<'_>) {
        if node.kind().has_keys() && node.index != self.shared {
            self.collect::<T, _>(slot, node, |key, value| (key.to_owned(), value), |(_, value)| value);
        }
    }

    fn collect<T: Decode, M>(
        &mut self,
        slot: &mut Option<Vec<M>>,
        node: Node<'_>,
        join: fn(&str, T::Partial) -> M,
        split: fn(M) -> T::Partial,
    ) {
        let is_started = slot.is_some();
        let members = slot.get_or_insert_default();
        self.walk(node, is_started, &mut |member, previewer| {
            let mut partial = members.pop_if(|_| member.is_begun).map(split);
            T::preview_node(&mut partial, member.value, previewer);
            let is_begun = partial.is_some();
            members.extend(partial.map(|partial| join(member.key.map_or("", Node::text), partial)));
            is_begun
        });
    }

    /// The variant that the node holds and its content, once both are known.
    pub fn variant<'n>(&mut self, node: Node<'n>, shape: &'static Shape) -> Option<(usize, Node<'n>)> {
        let named = shape.named();
        if let Some(body) = named.body() {
            return (node.kind().is_container() || body.style == Style::Newtype).then_some((0, node));
        }
        let entries = || node.entries().take(MAX_KEYS_BEFORE_TAG);
        let get = |key| Some(entries().find(|entry| same_key(entry.key.text(), key))?.value);
        let find = |name: Node<'_>| Some(find_variant(name.is_complete().then(|| name.text())?, named, self.strict)?.0);
        let is_unit = |&index: &usize| named.variants[index].style == Style::Unit;
        match named.tagging {
            Tagging::External if !node.kind().has_keys() => Some((find(node).filter(is_unit)?, node)),
            Tagging::External => entries().find_map(|entry| Some((find(entry.key)?, entry.value))),
            Tagging::Internal(tag) => {
                let index = find(get(tag)?)?;
                self.shared = node.index;
                Some((index, node))
            }
            Tagging::Adjacent(tag, content) => {
                let index = find(get(tag)?)?;
                Some((index, if is_unit(&index) { node } else { get(content)? }))
            }
        }
    }

    /// Calls `visit` with the position and node of each field that changed.
    pub fn fields<'n>(
        &mut self,
        node: Node<'n>,
        variant: &Variant,
        is_started: bool,
        visit: &mut dyn FnMut(usize, Node<'n>, &mut Self),
    ) {
        if variant.style == Style::Newtype {
            return visit(0, node, self);
        }
        let is_started = is_started && self.stopped.iter().any(|place| place.container == node.index);
        let fields = variant.fields;
        self.walk(node, is_started, &mut |member, previewer| {
            let position = match member.key.map(Node::text) {
                _ if variant.style == Style::Tuple => Some(member.position),
                Some(key) => fields.iter().position(|field| field.name == key && !field.flatten).or_else(|| {
                    fields.iter().position(|field| !field.flatten && field.names().any(|name| same_key(name, key)))
                }),
                None => None,
            };
            position.inspect(|&position| visit(position, member.value, previewer)).is_some()
        });
        for (position, _) in fields.iter().enumerate().filter(|(_, field)| field.flatten) {
            self.shared = node.index;
            visit(position, node, self);
        }
    }
}

/// `Debug` for a partial value, by its type's `show_partial`.
pub struct DebugPartial<'a, P>(pub Option<&'a P>, pub fn(&P, &mut fmt::Formatter<'_>) -> fmt::Result);

impl<P> fmt::Debug for DebugPartial<'_, P> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.0 {
            Some(partial) => self.1(partial, f),
            None => f.write_str("_"),
        }
    }
}
