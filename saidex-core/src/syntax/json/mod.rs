//! One JSON value, with the syntax that models get wrong forgiven and put on record.

mod comment;
mod escape;
mod quote;
mod recover;
mod string;
mod word;

pub(crate) use comment::is_elision;
pub(super) use recover::skip_broken;
use string::OpenString;

use super::source::{FaultKind, Source, Stop};
use super::{Kind, MAX_DEPTH, Tape, View};
use crate::issue::RepairKind;
use crate::spelling::{is_blank, number};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Expect {
    /// A key, or the end of the object.
    Key,
    Colon,
    Value,
    /// A value, or the end of the list.
    Item,
    /// A comma, or the end of the container.
    Separator,
}

#[derive(Debug)]
pub(super) struct Reader {
    pub at: usize,
    expect: Expect,
    /// The innermost open container. Each open cell holds its parent, so there is no stack.
    container: u32,
    in_object: bool,
    depth: usize,
    /// Where the last comma ends. It was surplus if the container closes next.
    comma_end: usize,
    /// One bit for each depth: containers opened by `(`, and by `{{`.
    tuples: u128,
    doubled: u128,
    string: Option<OpenString>,
}

impl Reader {
    pub fn new(at: usize) -> Self {
        Self {
            at,
            expect: Expect::Value,
            container: 0,
            in_object: false,
            depth: 0,
            comma_end: 0,
            tuples: 0,
            doubled: 0,
            string: None,
        }
    }

    /// Reads to the end of the value. After `NeedsMore`, call it again with the longer text.
    pub fn read(&mut self, tape: &mut Tape, source: Source<'_>) -> Result<(), Stop> {
        self.resume_string(tape, source)?;
        let bytes = source.bytes();
        while self.depth > 0 || self.expect != Expect::Separator {
            let Some(&byte) = bytes.get(self.at) else { return Err(source.ran_out()) };
            match byte {
                b'"' => self.string(tape, source)?,
                b' ' | b'\n' | b'\r' | b'\t' => {
                    self.at += 1;
                    while bytes.get(self.at) == Some(&b' ') {
                        self.at += 1;
                    }
                }
                b',' => self.comma(tape, 1)?,
                b':' => self.colon(1)?,
                b'{' => self.open(tape, Kind::Object, 1)?,
                b'[' => self.open(tape, Kind::List, 1)?,
                b'}' | b']' => self.close(tape, source, char::from(byte), 1)?,
                b'-' | b'0'..=b'9' => self.bare(tape, source, Kind::Number, number::json_prefix(&bytes[self.at..]))?,
                b'n' => self.literal(tape, source, Kind::Null, b"null")?,
                b't' => self.literal(tape, source, Kind::True, b"true")?,
                b'f' => self.literal(tape, source, Kind::False, b"false")?,
                _ => self.irregular(tape, source)?,
            }
        }
        Ok(())
    }

    #[inline]
    fn literal<const N: usize>(
        &mut self,
        tape: &mut Tape,
        source: Source<'_>,
        kind: Kind,
        word: &[u8; N],
    ) -> Result<(), Stop> {
        self.bare(tape, source, kind, source.bytes()[self.at..].starts_with(word).then_some(N))
    }

    /// A number or literal of `len` bytes, if it plainly ends there, and otherwise a word.
    #[inline]
    fn bare(&mut self, tape: &mut Tape, source: Source<'_>, kind: Kind, len: Option<usize>) -> Result<(), Stop> {
        match len.map(|len| self.at + len) {
            Some(end) if self.expects_value() && ends_value(source.bytes().get(end)) => {
                tape.push(kind, self.at..end);
                self.end_value(source, end);
                Ok(())
            }
            _ => self.word(tape, source),
        }
    }

    #[cold]
    fn irregular(&mut self, tape: &mut Tape, source: Source<'_>) -> Result<(), Stop> {
        let c = source.peek(self.at)?.ok_or(source.ran_out())?;
        let (start, width) = (self.at, c.len_utf8());
        match c {
            '，' | '、' => self.comma(tape, width)?,
            '：' => self.colon(width)?,
            '｛' => self.open(tape, Kind::Object, width)?,
            '［' => self.open(tape, Kind::List, width)?,
            '｝' => self.close(tape, source, '}', width)?,
            '］' => self.close(tape, source, ']', width)?,
            '(' if self.expects_value() => {
                self.open(tape, Kind::List, width)?;
                self.tuples |= self.depth_bit();
            }
            ')' => self.close(tape, source, ')', width)?,
            _ if is_blank(c) => self.at += width,
            _ if quote::opens_string(c) => return self.irregular_string(tape, source, c),
            _ if comment::starts_at(source, start)? => return self.comment(tape, source),
            _ => return self.word(tape, source),
        }
        tape.repair(RepairKind::Punctuation, start..start + width);
        Ok(())
    }

    #[inline]
    fn expects_value(&self) -> bool {
        matches!(self.expect, Expect::Value | Expect::Item)
    }

    #[inline]
    fn member(&self) -> Expect {
        if self.in_object { Expect::Key } else { Expect::Item }
    }

    fn depth_bit(&self) -> u128 {
        1 << self.depth.saturating_sub(1)
    }

    fn in_tuple(&self) -> bool {
        self.tuples & self.depth_bit() != 0
    }

    /// Makes room for a key or a value where a comma or a colon was due.
    #[inline]
    fn begin_token(&mut self, tape: &mut Tape) -> Result<(), Stop> {
        match self.expect {
            Expect::Colon => return FaultKind::Unexpected.stop(self.at),
            Expect::Separator => {
                tape.repair(RepairKind::MissingComma, self.at..self.at);
                self.expect = self.member();
            }
            _ => {}
        }
        Ok(())
    }

    /// Steps past a value, and past the comma that usually follows at once.
    #[inline]
    fn end_value(&mut self, source: Source<'_>, end: usize) {
        if self.depth > 0 && source.bytes().get(end) == Some(&b',') {
            (self.at, self.comma_end, self.expect) = (end + 1, end + 1, self.member());
        } else {
            (self.at, self.expect) = (end, Expect::Separator);
        }
    }

    fn comma(&mut self, tape: &mut Tape, width: usize) -> Result<(), Stop> {
        match self.expect {
            Expect::Colon | Expect::Value => return FaultKind::Unexpected.stop(self.at),
            Expect::Key | Expect::Item => tape.repair(RepairKind::SurplusComma, self.at..self.at + width),
            Expect::Separator => (self.comma_end, self.expect) = (self.at + width, self.member()),
        }
        self.at += width;
        Ok(())
    }

    fn colon(&mut self, width: usize) -> Result<(), Stop> {
        if self.expect != Expect::Colon {
            return FaultKind::Unexpected.stop(self.at);
        }
        (self.at, self.expect) = (self.at + width, Expect::Value);
        Ok(())
    }

    #[inline(always)]
    fn open(&mut self, tape: &mut Tape, kind: Kind, width: usize) -> Result<(), Stop> {
        self.begin_token(tape)?;
        if self.expect == Expect::Key {
            return self.double_brace(tape, kind, width);
        }
        if self.depth == MAX_DEPTH {
            return FaultKind::TooDeep.stop(self.at);
        }
        self.container = tape.open(kind, self.at, self.container);
        self.in_object = kind == Kind::Object;
        self.depth += 1;
        (self.at, self.expect) = (self.at + width, self.member());
        Ok(())
    }

    #[cold]
    fn double_brace(&mut self, tape: &mut Tape, kind: Kind, width: usize) -> Result<(), Stop> {
        if kind != Kind::Object || tape.len() != self.container + 1 || self.doubled & self.depth_bit() != 0 {
            return FaultKind::Unexpected.stop(self.at);
        }
        self.doubled |= self.depth_bit();
        tape.repair(RepairKind::Punctuation, self.at..self.at + width);
        self.at += width;
        Ok(())
    }

    #[inline(always)]
    fn close(&mut self, tape: &mut Tape, source: Source<'_>, closer: char, width: usize) -> Result<(), Stop> {
        let mut end = self.at + width;
        if matches!(self.expect, Expect::Colon | Expect::Value) {
            return FaultKind::Unexpected.stop(self.at);
        }
        if self.tuples | self.doubled != 0 {
            // `(12.50)` is a negative amount or a plain one. A tuple of one has a comma.
            if closer == ')' && self.expect == Expect::Separator && has_one_member(tape, self.container) {
                return FaultKind::Unexpected.stop(self.at);
            }
            end = self.close_irregular(source, closer, end)?;
        } else if closer != if self.in_object { '}' } else { ']' } {
            return FaultKind::Unexpected.stop(self.at);
        }
        let members = tape.len() - self.container - 1;
        if self.expect != Expect::Separator && members > 0 {
            tape.repair(RepairKind::SurplusComma, source.text.floor_char_boundary(self.comma_end - 1)..self.comma_end);
        }
        if members == 1 && word::is_phrase(tape, source) {
            // `[red green]` is one item or two.
            return FaultKind::Unexpected.stop(self.at);
        }
        self.container = tape.close(self.container, end);
        self.in_object = tape.cells[self.container as usize].kind == Kind::Object;
        self.depth -= 1;
        self.end_value(source, end);
        Ok(())
    }

    #[cold]
    fn close_irregular(&mut self, source: Source<'_>, closer: char, mut end: usize) -> Result<usize, Stop> {
        let wanted = match (self.in_object, self.in_tuple()) {
            (true, _) => '}',
            (false, true) => ')',
            (false, false) => ']',
        };
        if closer != wanted {
            return FaultKind::Unexpected.stop(self.at);
        }
        if self.doubled & self.depth_bit() != 0 {
            match source.next_visible(end)?.ok_or(source.ran_out())? {
                (second, '}') => end = second + 1,
                (other, _) => return FaultKind::Unexpected.stop(other),
            }
        }
        self.tuples &= !self.depth_bit();
        self.doubled &= !self.depth_bit();
        Ok(end)
    }
}

fn has_one_member(tape: &Tape, container: u32) -> bool {
    View::new("", tape).node(container + 1).end() == tape.len()
}

#[inline]
fn ends_value(next: Option<&u8>) -> bool {
    matches!(next, Some(b',' | b'}' | b']' | b'\n' | b'\r'))
}
