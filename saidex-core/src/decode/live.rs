//! A reply that is still arriving. What it shows is provisional: only the whole reply is judged.

use super::preview::Previewer;
use super::{Decode, Reading, wrapper};
use crate::reply::{Body, Kind, MAX_REPLY_BYTES, Node, Scan, Syntax, View};
use crate::schema::XML_ITEM;
use crate::shape::Shape;

/// An undecided token longer than this is read again only when it has grown by a quarter.
const SHORT_TOKEN_BYTES: usize = 64;

/// How far into a value to look for a sign that it is the answer.
const MAX_CELLS_SEARCHED: usize = 32;

#[derive(Debug)]
pub(crate) struct Live {
    text: String,
    scan: Scan,
    previewer: Previewer,
    /// The value taken for the answer so far, or 0, and the piece that holds it.
    root: u32,
    outer: u32,
    /// How long the text must be before the next read.
    read_again_at: usize,
    /// The cell of the next item to hand out, or None once one has failed or the root has changed.
    next_item: Option<u32>,
}

impl Live {
    pub fn new(reading: &Reading<'_>) -> Self {
        Self {
            text: String::new(),
            scan: Scan::new(reading.syntax, reading.wrapper.unwrap_or_default(), 0),
            previewer: Previewer::new(reading.strict, reading.locale),
            root: 0,
            outer: 0,
            read_again_at: 0,
            next_item: Some(0),
        }
    }

    /// Reads a further piece of the reply. False if nothing can have changed.
    pub fn push(&mut self, delta: &str) -> bool {
        if self.text.len() + delta.len() > MAX_REPLY_BYTES {
            return false;
        }
        self.text.push_str(delta);
        if self.text.len() < self.read_again_at {
            return false;
        }
        let is_readable = self.scan.advance(&self.text, false).is_ok();
        let undecided = self.text.len() - self.scan.settled();
        self.read_again_at = match undecided {
            _ if !is_readable => usize::MAX,
            0..=SHORT_TOKEN_BYTES => 0,
            _ => self.text.len() + undecided / 4,
        };
        is_readable
    }

    /// Finds the answer so far. True if it is another value than before.
    fn follow_root(&mut self, shape: &'static Shape, reading: &Reading<'_>) -> bool {
        let last_value = self
            .scan
            .pieces
            .last()
            .and_then(|piece| if let Body::Value(root) = piece.body { Some(root) } else { None });
        if self.scan.take_dropped_from().is_some_and(|dropped| dropped <= self.outer) {
            (self.root, self.outer, self.next_item) = (0, 0, self.next_item.filter(|&next| next == 0));
        }
        let Some(outer) = self.scan.open_value().or(last_value).filter(|&outer| outer != self.outer) else {
            return false;
        };
        let view = View::new(&self.text, &self.scan.tape);
        let Some(root) = unwrapped(view.node(outer), shape, reading) else { return false };
        self.next_item = self.next_item.filter(|_| {
            self.root == 0
                && self
                    .scan
                    .pieces
                    .iter()
                    .all(|piece| piece.body == Body::Reasoning || piece.body == Body::Value(outer))
        });
        (self.root, self.outer) = (root.index, outer);
        true
    }

    /// Brings `partial` up to date with what has been pushed.
    pub fn preview<T: Decode>(&mut self, partial: &mut Option<T::Partial>, reading: &Reading<'_>) {
        if self.follow_root(T::SHAPE, reading) || self.root == 0 {
            *partial = None;
            self.previewer = Previewer::new(reading.strict, reading.locale);
        }
        let view = View::new(&self.text, &self.scan.tape);
        // Once the value has closed and been shown, there is nothing more to show.
        if self.root != 0 && !std::mem::replace(&mut self.previewer.is_over, view.node(self.root).is_complete()) {
            self.previewer.update::<T>(partial, view.node(self.root));
        }
    }

    /// The next complete item of the list in the reply's first value, with its JSON, if it passes
    /// every check. After one that does not, there are no more.
    pub fn next_item<T: Decode>(&mut self, reading: &Reading<'_>) -> Option<(T, String)> {
        self.follow_root(<Vec<T>>::SHAPE, reading);
        let view = View::new(&self.text, &self.scan.tape);
        let list = Some(view.node(self.root)).filter(|list| matches!(list.kind(), Kind::List | Kind::Element))?;
        let cell = self.next_item?.max(list.index + 1) + u32::from(list.kind() == Kind::Element);
        let item = (cell < list.end()).then(|| list.at(cell)).filter(|item| item.is_complete())?;
        let is_item =
            list.kind() == Kind::List || item.key().is_some_and(|key| key.text() == XML_ITEM && !item.is_empty());
        let mut decoder = reading.decoder().only_for(item);
        decoder.on_tape.not_lone = item.index;
        let value = decoder.value::<T>(item).ok().filter(|_| is_item);
        let json = decoder.json(item);
        let passed = value.filter(|_| decoder.findings.into_record().rejection.is_none());
        self.next_item = passed.is_some().then(|| item.end());
        passed.map(|value| (value, json))
    }
}

/// The answer within a value, once enough of the value has arrived to tell.
fn unwrapped<'n>(mut node: Node<'n>, shape: &'static Shape, reading: &Reading<'_>) -> Option<Node<'n>> {
    let core = shape.core();
    if reading.syntax == Syntax::Xml && node.key().map(Node::text) == reading.wrapper {
        return Some(node);
    }
    while node.kind() == Kind::Object && (reading.wrapper.is_some() || !shape.takes_any_key()) {
        let first = node.entries().next()?;
        if Some(first.key.text()) == reading.wrapper {
            return Some(first.value);
        }
        if core.declares(first.key.text()) || !first.value.kind().is_container() {
            break;
        }
        node = Some(first.value).filter(|_| core.is_keyed() && !wrapper::is_not_an_answer(first.key.text()))?;
    }
    let mut near = node.descendants().take(MAX_CELLS_SEARCHED);
    let is_answer = if core.is_keyed() {
        near.any(|inner| inner.kind() == Kind::Key && core.declares(inner.text()))
    } else {
        // A bare `[1]` may be a footnote, which only the whole reply can tell.
        node.kind() != Kind::List || near.any(|inner| matches!(inner.kind(), Kind::Text | Kind::Growing))
    };
    is_answer.then_some(node)
}
