//! Walking a tape.

use super::tape::{Cell, Kind, Tape};

/// A tape beside the text that it points into.
#[derive(Clone, Copy, Debug)]
pub(crate) struct View<'a> {
    pub text: &'a str,
    pub tape: &'a Tape,
    /// The tape's, one step nearer.
    cells: &'a [Cell],
}

/// One value in a reply.
#[derive(Clone, Copy, Debug)]
pub struct Node<'a> {
    view: &'a View<'a>,
    pub(crate) index: u32,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Entry<'a> {
    pub key: Node<'a>,
    pub value: Node<'a>,
}

impl<'a> View<'a> {
    pub fn new(text: &'a str, tape: &'a Tape) -> Self {
        Self { text, tape, cells: &tape.cells }
    }

    pub fn node(&'a self, index: u32) -> Node<'a> {
        Node { view: self, index }
    }
}

impl<'a> Node<'a> {
    #[inline]
    fn cell(self) -> &'a Cell {
        &self.view.cells[self.index as usize]
    }

    /// Another node of the same tape.
    #[inline]
    pub(crate) fn at(self, index: u32) -> Self {
        Self { index, ..self }
    }

    /// The null that stands for a field which is not there.
    #[inline]
    pub fn absent(self) -> Self {
        self.at(0)
    }

    #[inline]
    pub(crate) fn is_absent(self) -> bool {
        self.index == 0
    }

    #[inline]
    pub(crate) fn kind(self) -> Kind {
        self.cell().kind
    }

    /// What a leaf says, with its escapes decoded.
    #[inline(always)]
    pub(crate) fn text(self) -> &'a str {
        if self.cell().extra == 0 { self.source() } else { self.rewritten_text() }
    }

    /// Whether a leaf says something other than its source, as one with escapes does.
    #[inline]
    pub(crate) fn is_rewritten(self) -> bool {
        self.cell().extra != 0
    }

    #[inline(never)]
    fn rewritten_text(self) -> &'a str {
        let cell = self.cell();
        if cell.kind.is_container() {
            return self.source();
        }
        let range = &self.view.tape.rewrites[cell.extra as usize - 1];
        &self.view.tape.rewritten[range.start as usize..range.end as usize]
    }

    /// The same as bytes, which spares the checks for character boundaries.
    #[inline]
    pub(crate) fn bytes(self) -> &'a [u8] {
        match self.cell() {
            Cell { extra: 0, start, end, .. } => {
                self.view.text.as_bytes().get(*start as usize..*end as usize).unwrap_or_default()
            }
            _ => self.rewritten_text().as_bytes(),
        }
    }

    /// The node as it was written.
    #[inline(always)]
    pub(crate) fn source(self) -> &'a str {
        let cell = self.cell();
        self.view.text.get(cell.start as usize..cell.end as usize).unwrap_or_default()
    }

    pub(crate) fn offset(self) -> usize {
        self.cell().start as usize
    }

    /// False for a container or string whose end has not arrived.
    pub(crate) fn is_complete(self) -> bool {
        let cell = self.cell();
        if cell.kind.is_container() { cell.extra > 0 } else { cell.kind != Kind::Growing }
    }

    /// The index after the node's last cell.
    #[inline]
    pub(crate) fn end(self) -> u32 {
        match self.cell() {
            cell if !cell.kind.is_container() => self.index + 1,
            Cell { extra: 0, .. } => self.view.tape.len(),
            cell => self.index + cell.extra,
        }
    }

    /// Whether this is `[]`, `{}` or an XML element with nothing in it.
    pub(crate) fn is_empty(self) -> bool {
        match self.kind() {
            Kind::Markup => self.text().is_empty(),
            kind => kind.is_container() && self.end() == self.index + 1,
        }
    }

    /// The items of a list.
    #[inline]
    pub(crate) fn items(self) -> impl Iterator<Item = Self> + Clone {
        let (mut next, end) = (self.index + 1, self.end());
        std::iter::from_fn(move || {
            let item = (next < end).then(|| self.at(next))?;
            next = item.end();
            Some(item)
        })
    }

    /// The entries of an object or element. A key whose value has not arrived is left out.
    #[inline]
    pub(crate) fn entries(self) -> impl Iterator<Item = Entry<'a>> + Clone {
        let (mut next, end) = (self.index + 1, self.end());
        std::iter::from_fn(move || {
            let entry = (next + 1 < end).then(|| Entry { key: self.at(next), value: self.at(next + 1) })?;
            next = entry.value.end();
            Some(entry)
        })
    }

    pub(crate) fn sole_item(self) -> Option<Self> {
        self.items().next().filter(|item| self.kind() == Kind::List && item.end() == self.end())
    }

    pub(crate) fn sole_entry(self) -> Option<Entry<'a>> {
        self.entries().next().filter(|entry| self.kind().has_keys() && entry.value.end() == self.end())
    }

    /// The value of the first entry with exactly this key.
    pub(crate) fn get(self, key: &str) -> Option<Self> {
        let found = self.kind().has_keys().then(|| self.entries().find(|entry| entry.key.text() == key))?;
        found.map(|entry| entry.value)
    }

    /// This node and all below it, keys included.
    pub(crate) fn descendants(self) -> impl Iterator<Item = Self> {
        (self.index..self.end()).map(move |index| self.at(index))
    }

    /// The key that this node is the value of.
    pub(crate) fn key(self) -> Option<Self> {
        Some(self.at(self.index.checked_sub(1)?)).filter(|key| key.kind() == Kind::Key)
    }

    /// Whether this key is the name of an XML attribute.
    pub(crate) fn is_attribute(self) -> bool {
        self.view.text[..self.offset()].ends_with(char::is_whitespace)
    }

    /// Whether the node is a list or an object that is written exactly as JSON.
    pub(crate) fn is_verbatim(self) -> bool {
        matches!(self.kind(), Kind::List | Kind::Object) && self.view.tape.is_verbatim()
    }

    /// How many cells the whole tape has.
    pub(crate) fn tape_len(self) -> u32 {
        self.view.tape.len()
    }
}
