//! The values of a reply in document order, as offsets into its text.

use std::borrow::Cow;
use std::ops::Range;

use crate::issue::{Repair, RepairKind};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    Null,
    True,
    False,
    /// Spelt as JSON spells numbers.
    Number,
    /// A quoted string, or CDATA.
    Text,
    /// Any other unquoted value.
    Word,
    /// The text of an XML element or attribute, to which only the type gives a meaning.
    Markup,
    /// A string whose end has not arrived.
    Growing,
    /// Stands before each value of an object or element.
    Key,
    List,
    Object,
    /// An XML element with children or attributes. Its keys may repeat.
    Element,
}

impl Kind {
    #[inline]
    pub(crate) fn is_container(self) -> bool {
        matches!(self, Self::List | Self::Object | Self::Element)
    }

    pub(crate) fn has_keys(self) -> bool {
        matches!(self, Self::Object | Self::Element)
    }
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Cell {
    pub kind: Kind,
    /// For a string, the span leaves out the quotes.
    pub start: u32,
    /// While a container is open, the index of its parent.
    pub end: u32,
    /// For a container, the cells that it spans, itself included, or 0 while it is open.
    /// For a text, 0 if it reads as written, or else its place in `Tape::rewrites` plus 1.
    pub extra: u32,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct SyntaxRepair {
    kind: RepairKind,
    start: u32,
    end: u32,
}

#[derive(Debug)]
pub(crate) struct Tape {
    /// The first is a null that stands for whatever is absent.
    pub(super) cells: Vec<Cell>,
    /// The texts that had escapes or entities, decoded.
    pub(super) rewritten: String,
    pub(super) rewrites: Vec<Range<u32>>,
    pub(super) repairs: Vec<SyntaxRepair>,
    /// Whether it has a list that the text does not have.
    has_gathered: bool,
}

impl Tape {
    pub(super) fn for_reply_of(bytes: usize) -> Self {
        let mut cells = Vec::with_capacity((bytes / 13).max(32));
        cells.push(Cell { kind: Kind::Null, start: 0, end: 0, extra: 0 });
        Self { cells, rewritten: String::new(), rewrites: Vec::new(), repairs: Vec::new(), has_gathered: false }
    }

    #[inline]
    pub(crate) fn len(&self) -> u32 {
        self.cells.len() as u32
    }

    /// Adds a leaf that reads as written, and returns its index.
    #[inline]
    pub(crate) fn push(&mut self, kind: Kind, span: Range<usize>) -> u32 {
        self.cells.push(Cell { kind, start: span.start as u32, end: span.end as u32, extra: 0 });
        self.len() - 1
    }

    /// Spares a short reply the many small steps in which empty buffers grow.
    pub(super) fn expect_rewrites(&mut self) {
        if self.rewrites.capacity() == 0 {
            self.rewrites.reserve(32);
            self.rewritten.reserve(1000);
        }
    }

    /// A leaf whose text is `decoded`, a range of `rewritten`.
    pub(super) fn rewritten_cell(&mut self, kind: Kind, span: Range<usize>, decoded: Range<usize>) -> Cell {
        self.rewrites.push(decoded.start as u32..decoded.end as u32);
        Cell { kind, start: span.start as u32, end: span.end as u32, extra: self.rewrites.len() as u32 }
    }

    /// Opens a container inside `parent`, and returns its index.
    #[inline]
    pub(super) fn open(&mut self, kind: Kind, at: usize, parent: u32) -> u32 {
        self.push(kind, at..parent as usize)
    }

    /// Closes a container, and returns its parent.
    #[inline]
    pub(super) fn close(&mut self, index: u32, end: usize) -> u32 {
        let size = self.len() - index;
        let cell = &mut self.cells[index as usize];
        cell.extra = size;
        std::mem::replace(&mut cell.end, end as u32)
    }

    /// Adds a list of copies of the closed values at `members`, and returns its index.
    pub(crate) fn gather(&mut self, members: impl Iterator<Item = u32>, span: Range<usize>) -> u32 {
        let list = self.open(Kind::List, span.start, 0);
        for member in members {
            let cell = self.cells[member as usize];
            let size = if cell.kind.is_container() { cell.extra } else { 1 };
            self.cells.extend_from_within(member as usize..(member + size) as usize);
        }
        self.close(list, span.end);
        self.has_gathered = true;
        list
    }

    pub(super) fn repair(&mut self, kind: RepairKind, span: Range<usize>) {
        match self.repairs.last_mut() {
            Some(last) if last.kind == kind && last.end as usize == span.start => last.end = span.end as u32,
            _ => self.repairs.push(SyntaxRepair { kind, start: span.start as u32, end: span.end as u32 }),
        }
    }

    pub(super) fn forget_repairs_from(&mut self, at: usize) {
        while self.repairs.pop_if(|repair| repair.start as usize >= at).is_some() {}
    }

    /// How many texts have been rewritten, and how long they are together.
    pub(super) fn rewrite_mark(&self) -> (usize, usize) {
        (self.rewrites.len(), self.rewritten.len())
    }

    pub(super) fn forget_rewrites_from(&mut self, (count, bytes): (usize, usize)) {
        self.rewrites.truncate(count);
        self.rewritten.truncate(bytes);
    }

    /// Whether all that was read is exactly JSON.
    pub(super) fn is_verbatim(&self) -> bool {
        self.repairs.is_empty() && !self.has_gathered
    }

    /// The repairs of syntax made within `span`.
    pub(crate) fn repairs_in(&self, text: &str, span: Range<usize>) -> impl ExactSizeIterator<Item = Repair> {
        let before = |at: usize| self.repairs.partition_point(|repair| (repair.start as usize) < at);
        // Repairs are in order from one piece to the next, which is all that the search needs.
        self.repairs[before(span.start)..before(span.end).max(before(span.start))].iter().map(move |repair| {
            let original = match &text[repair.start as usize..repair.end as usize] {
                "," => Cow::Borrowed(","),
                other => Cow::Owned(other.to_owned()),
            };
            Repair::of_text(repair.kind, repair.start as usize, original)
        })
    }
}
