//! One XML element. On the tape it is a key, its name, and a value: text, or further keys and values.

mod entity;
mod tag;

use std::ops::Range;

use entity::entity_at;
use tag::Tag;
pub(super) use tag::{Form, is_mention, tag_at};

use super::source::{FaultKind, Source, Stop};
use super::{Kind, MAX_DEPTH, Tape, is_elision};
use crate::issue::RepairKind;

/// The key of text that stands beside child elements or attributes. No field has this name.
pub(crate) const MIXED_TEXT: &str = "#text";

#[derive(Debug)]
pub(super) struct Reader {
    pub at: usize,
    open: Vec<OpenElement>,
    text: Text,
    /// Whether the innermost element's cell shows its text so far.
    is_shown: bool,
}

#[derive(Debug)]
struct OpenElement {
    cell: u32,
    name: Range<usize>,
    start: usize,
    is_nil: bool,
}

/// The text since the last tag, which is being decoded into the tape's buffer.
#[derive(Debug, Default)]
struct Text {
    /// In the reply and in the buffer, without the white space at either end.
    written: Option<Range<usize>>,
    decoded: Range<usize>,
    is_cdata: bool,
}

impl Text {
    /// Adds text that is kept even if it is blank.
    fn push_literal(&mut self, tape: &mut Tape, text: &str, written: Range<usize>) {
        if self.written.is_none() {
            self.decoded.start = tape.rewritten.len();
        }
        self.written.get_or_insert(written.clone()).end = written.end;
        tape.rewritten.push_str(text);
        self.decoded.end = tape.rewritten.len();
    }

    fn push_plain(&mut self, tape: &mut Tape, source: Source<'_>, span: Range<usize>) {
        let all = &source.text[span.clone()];
        let from_first = if self.written.is_none() { all.trim_start() } else { all };
        let (start, solid) = (span.end - from_first.len(), from_first.trim_end());
        if !solid.is_empty() {
            self.push_literal(tape, solid, start..start + solid.len());
        }
        tape.rewritten.push_str(&from_first[solid.len()..]);
    }

    /// Adds the text from `at` to the next `<` or to `limit`, moving `at` as it goes.
    fn push_to_tag(&mut self, tape: &mut Tape, source: Source<'_>, at: &mut usize, limit: usize) -> Result<(), Stop> {
        loop {
            let end = memchr::memchr2(b'<', b'&', &source.bytes()[*at..limit]).map_or(limit, |offset| *at + offset);
            self.push_plain(tape, source, *at..end);
            *at = end;
            if end == limit || source.bytes()[end] == b'<' {
                return Ok(());
            }
            let (c, after) = entity_at(source, end)?.unwrap_or_else(|| {
                tape.repair(RepairKind::Unescaped, end..end + 1);
                ('&', end + 1)
            });
            self.push_literal(tape, c.encode_utf8(&mut [0; 4]), end..after);
            *at = after;
        }
    }

    fn cell(&self, tape: &mut Tape, kind: Kind, at: usize) -> super::tape::Cell {
        tape.rewritten_cell(kind, self.written.clone().unwrap_or(at..at), self.decoded.clone())
    }

    fn kind(&self) -> Kind {
        if self.is_cdata { Kind::Text } else { Kind::Markup }
    }
}

impl Reader {
    pub fn new(at: usize) -> Self {
        Self { at, open: Vec::new(), text: Text::default(), is_shown: false }
    }

    /// Reads to the end of the element. After `NeedsMore`, call it again with the longer text.
    pub fn read(&mut self, tape: &mut Tape, source: Source<'_>) -> Result<(), Stop> {
        if let Some(element) = self.open.last().filter(|_| std::mem::take(&mut self.is_shown)) {
            tape.rewrites.pop();
            tape.cells.pop();
            tape.open(Kind::Element, element.start, 0);
        }
        let result = self.read_tags(tape, source);
        if let (Err(Stop::NeedsMore), Some(element)) = (result, self.open.last())
            && tape.len() == element.cell + 1
        {
            tape.cells[element.cell as usize] = self.text.cell(tape, Kind::Growing, self.at);
            self.is_shown = true;
        }
        result
    }

    fn read_tags(&mut self, tape: &mut Tape, source: Source<'_>) -> Result<(), Stop> {
        loop {
            if source.bytes().get(self.at) != Some(&b'<') {
                self.text.push_to_tag(tape, source, &mut self.at, source.text.len())?;
            }
            let at = self.at;
            if at == source.text.len() {
                return Err(source.ran_out());
            }
            if let Some(tag) = tag_at(source, at)? {
                self.at = match self.plain_leaf(tape, source, &tag) {
                    Some(end) => end,
                    None => self.tag(tape, source, &tag).map(|()| tag.end)?,
                };
                if self.open.is_empty() {
                    return Ok(());
                }
            } else if source.has(at, "<![CDATA[")? {
                let (start, end) = (at + 9, source.find_closing(at + 9, "]]>")?);
                self.text.push_literal(tape, &source.text[start..end], start..end);
                (self.text.is_cdata, self.at) = (true, end + 3);
            } else if source.has(at, "<!--")? {
                let end = source.find_closing(at + 4, "-->")? + 3;
                let ends_element = source.next_visible(end)?.map(|(next, _)| source.has(next, "</")).transpose()?;
                let has_own_line = source.text[..at].trim_end_matches([' ', '\t']).ends_with('\n');
                self.at = end;
                if is_elision(&source.text[at..end], has_own_line && ends_element == Some(true)) {
                    return FaultKind::Elided.stop(at);
                }
                tape.repair(RepairKind::Comment, at..end);
            } else {
                tape.repair(RepairKind::Unescaped, at..at + 1);
                self.text.push_literal(tape, "<", at..at + 1);
                self.at += 1;
            }
        }
    }

    /// The usual case, which needs no copy: `<name>text</name>`. Returns where it ends.
    fn plain_leaf(&self, tape: &mut Tape, source: Source<'_>, tag: &Tag) -> Option<usize> {
        let is_plain = tag.form == Form::Opening && tag.attributes.is_empty();
        if !is_plain || self.text.written.is_some() || self.open.len() == MAX_DEPTH {
            return None;
        }
        let text_end = tag.end + memchr::memchr2(b'<', b'&', &source.bytes()[tag.end..])?;
        let closing = source.bytes()[text_end..].strip_prefix(b"</")?;
        let rest = closing.strip_prefix(&source.bytes()[tag.name.clone()])?.strip_prefix(b">")?;
        let from_first = source.text[tag.end..text_end].trim_start();
        let start = text_end - from_first.len();
        tape.push(Kind::Key, tag.name.clone());
        tape.push(Kind::Markup, start..start + from_first.trim_end().len());
        Some(source.text.len() - rest.len())
    }

    fn tag(&mut self, tape: &mut Tape, source: Source<'_>, tag: &Tag) -> Result<(), Stop> {
        if tag.form != Form::Closing {
            self.open_element(tape, source, tag)?;
        }
        if tag.form == Form::Opening {
            return Ok(());
        }
        let name = |span: &Range<usize>| &source.bytes()[span.clone()];
        let closes = |open: &OpenElement| {
            name(&open.name) == name(&tag.name) || name(&open.name).eq_ignore_ascii_case(name(&tag.name))
        };
        let Some(element) = self.open.pop().filter(closes) else {
            return FaultKind::WrongClosingTag.stop(self.at);
        };
        if tape.len() == element.cell + 1 {
            let mut text = std::mem::take(&mut self.text);
            if element.is_nil && text.written.is_none() {
                text.push_literal(tape, "null", element.start..tag.end);
            }
            tape.cells[element.cell as usize] = text.cell(tape, text.kind(), self.at);
        } else {
            self.end_mixed_text(tape, source)?;
            tape.close(element.cell, tag.end);
        }
        Ok(())
    }

    fn open_element(&mut self, tape: &mut Tape, source: Source<'_>, tag: &Tag) -> Result<(), Stop> {
        if self.open.len() == MAX_DEPTH {
            return FaultKind::TooDeep.stop(self.at);
        }
        self.end_mixed_text(tape, source)?;
        let mut attributes = &tag.attributes[..];
        match attributes {
            [(name, key), rest @ ..]
                if &source.text[tag.name.clone()] == "entry" && &source.text[name.clone()] == "key" =>
            {
                push_attribute_value(tape, source, Kind::Key, key)?;
                attributes = rest;
            }
            _ => drop(tape.push(Kind::Key, tag.name.clone())),
        }
        let cell = tape.open(Kind::Element, self.at, 0);
        let is_nil = attributes.iter().any(|(name, value)| {
            &source.text[name.clone()] == "xsi:nil" && matches!(&source.text[value.clone()], "true" | "1")
        });
        self.open.push(OpenElement { cell, name: tag.name.clone(), start: self.at, is_nil });
        for (name, value) in attributes {
            let prefix = source.text[name.clone()].split(':').next();
            if !matches!(prefix, Some("xmlns" | "xsi" | "xml")) {
                tape.push(Kind::Key, name.clone());
                push_attribute_value(tape, source, Kind::Markup, value)?;
            }
        }
        Ok(())
    }

    #[inline]
    fn end_mixed_text(&mut self, tape: &mut Tape, source: Source<'_>) -> Result<(), Stop> {
        let Some(written) = self.text.written.clone() else { return Ok(()) };
        let text = std::mem::take(&mut self.text);
        if source.text[written.clone()].starts_with(['.', '…']) {
            return FaultKind::Elided.stop(written.start);
        }
        let mut key = Text::default();
        key.push_literal(tape, MIXED_TEXT, written);
        let cells = [key.cell(tape, Kind::Key, self.at), text.cell(tape, text.kind(), self.at)];
        tape.cells.extend(cells);
        Ok(())
    }
}

fn push_attribute_value(tape: &mut Tape, source: Source<'_>, kind: Kind, span: &Range<usize>) -> Result<(), Stop> {
    let mut text = Text::default();
    let whole = Source { text: &source.text[..span.end], finished: true };
    text.push_to_tag(tape, whole, &mut span.start.clone(), span.end)?;
    let cell = text.cell(tape, kind, span.start);
    tape.cells.push(cell);
    Ok(())
}

/// Where the broken element at `start` ends, and whether it is closed there.
pub(super) fn skip_broken(source: Source<'_>, start: usize) -> Result<(usize, bool), Stop> {
    let name = source.text[start + 1..]
        .split(|c: char| c.is_whitespace() || matches!(c, '>' | '/' | '<'))
        .next()
        .unwrap_or_default();
    let mut depth = 0_usize;
    for at in memchr::memchr_iter(b'<', &source.bytes()[start..]).map(|offset| start + offset) {
        match tag_at(source, at) {
            Ok(Some(tag)) if source.text[tag.name.clone()].eq_ignore_ascii_case(name) => match tag.form {
                Form::Closing if depth <= 1 => return Ok((tag.end, true)),
                Form::Closing => depth -= 1,
                Form::Opening => depth += 1,
                Form::Empty => {}
            },
            Ok(Some(_)) if at > start && source.has(at, "</think")? => return Ok((at, false)),
            Err(Stop::NeedsMore) => return Err(Stop::NeedsMore),
            _ => {}
        }
    }
    source.settled::<()>(None)?;
    Ok((source.text.len(), false))
}
