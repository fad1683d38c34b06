//! A reply that is still arriving. What it shows is provisional: only the whole reply is judged.

use super::wrapper;
use crate::decode::{Decode, Decoder, Previewer, ReadOptions};
use crate::draft::Draft;
use crate::schema::XML_ITEM;
use crate::shape::Shape;
use crate::syntax::{Body, Kind, MAX_REPLY_BYTES, Node, Scan, Syntax, View};

/// An undecided token longer than this is read again only when it has grown by a quarter.
const SHORT_TOKEN_BYTES: usize = 64;

/// How far into a value to look for a sign that it is the answer.
const MAX_CELLS_SEARCHED: usize = 32;

#[derive(Debug)]
pub(crate) struct IncrementalReader {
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

impl IncrementalReader {
    pub fn new(options: &ReadOptions<'_>) -> Self {
        Self {
            text: String::new(),
            scan: Scan::new(options.syntax, options.wrapper.unwrap_or_default(), 0),
            previewer: Previewer::new(options.strict, options.locale),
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
    fn follow_root(&mut self, shape: &'static Shape, options: &ReadOptions<'_>) -> bool {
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
        let Some(root) = unwrapped(view.node(outer), shape, options) else { return false };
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
    pub fn preview<T: Decode>(&mut self, partial: &mut Option<T::Partial>, options: &ReadOptions<'_>) {
        if self.follow_root(T::SHAPE, options) || self.root == 0 {
            *partial = None;
            self.previewer = Previewer::new(options.strict, options.locale);
        }
        let view = View::new(&self.text, &self.scan.tape);
        // Once the value has closed and been shown, there is nothing more to show.
        if self.root != 0 && !std::mem::replace(&mut self.previewer.is_over, view.node(self.root).is_complete()) {
            self.previewer.update::<T>(partial, view.node(self.root));
        }
    }

    /// The next complete item of the list in the reply's first value, with its draft, if it passes
    /// every check. After one that does not, there are no more.
    pub fn next_item<T: Decode>(&mut self, options: &ReadOptions<'_>) -> Option<(T, Draft)> {
        self.follow_root(<Vec<T>>::SHAPE, options);
        let view = View::new(&self.text, &self.scan.tape);
        let list = Some(view.node(self.root)).filter(|list| matches!(list.kind(), Kind::List | Kind::Element))?;
        let cell = self.next_item?.max(list.index + 1) + u32::from(list.kind() == Kind::Element);
        let item = (cell < list.end()).then(|| list.at(cell)).filter(|item| item.is_complete())?;
        let is_item =
            list.kind() == Kind::List || item.key().is_some_and(|key| key.text() == XML_ITEM && !item.is_empty());
        let mut decoder = Decoder::new(options).only_for(item);
        decoder.forbid_list_coercion(item);
        let value =
            decoder.value::<T>(item).ok().filter(|_| is_item && matches!(wrapper::peel(item, T::SHAPE), Ok(None)));
        let draft = decoder.draft_of(item, 0);
        let passed = value.filter(|_| decoder.findings.into_report().rejection.is_none());
        self.next_item = passed.is_some().then(|| item.end());
        passed.map(|value| (value, draft))
    }
}

/// The answer within a value, once enough of the value has arrived to tell.
fn unwrapped<'n>(mut node: Node<'n>, shape: &'static Shape, options: &ReadOptions<'_>) -> Option<Node<'n>> {
    let innermost = shape.innermost_item();
    if options.syntax == Syntax::Xml && node.key().map(Node::text) == options.wrapper {
        return Some(node);
    }
    while node.kind() == Kind::Object && (options.wrapper.is_some() || !shape.takes_any_key()) {
        let first = node.entries().next()?;
        if Some(first.key.text()) == options.wrapper {
            return Some(first.value);
        }
        if innermost.declares(first.key.text()) || !first.value.kind().is_container() {
            break;
        }
        node = (innermost.is_keyed() && wrapper::is_listed(first.key.text(), shape)).then_some(first.value)?;
    }
    let mut near = node.descendants().take(MAX_CELLS_SEARCHED);
    let is_answer = if innermost.is_keyed() {
        near.any(|inner| inner.kind() == Kind::Key && innermost.declares(inner.text()))
    } else {
        // A bare `[1]` may be a footnote, which only the whole reply can tell.
        node.kind() != Kind::List || near.any(|inner| matches!(inner.kind(), Kind::Text | Kind::Growing))
    };
    is_answer.then_some(node)
}
