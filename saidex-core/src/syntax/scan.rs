//! Splits a reply into the pieces that are not prose.

use std::ops::Range;

use super::source::{Fault, FaultKind, Source, Stop};
use super::{Kind, Node, Syntax, Tape, View, json, reasoning, xml};
use crate::spelling::{is_blank, number};

/// What was read past the end of a broken piece is read again. A reply may cost this, and a few times its length.
const SPARE_REREAD_BYTES: usize = 1 << 20;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Piece {
    start: u32,
    end: u32,
    pub body: Body,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Body {
    /// The index of a whole value on the tape.
    Value(u32),
    /// It opens as a value does, and cannot be read.
    Broken {
        fault: Fault,
        is_closed: bool,
    },
    /// A closing bracket or tag that closes nothing.
    Closer,
    Reasoning,
}

impl Piece {
    pub fn span(&self) -> Range<usize> {
        self.start as usize..self.end as usize
    }
}

#[derive(Debug)]
enum State {
    Prose,
    Reasoning(&'static str),
    Json(json::Reader),
    Xml(xml::Reader),
    Broken(Fault),
    Plain,
}

#[derive(Debug)]
pub(crate) struct Scan {
    pub tape: Tape,
    pub pieces: Vec<Piece>,
    syntax: Syntax,
    /// The reasoning tag that the XML root was asked to have as its name, if any.
    not_reasoning: Option<&'static str>,
    /// The first cell that has been taken off the tape, or out of the pieces.
    dropped_from: Option<u32>,
    state: State,
    at: usize,
    /// Where the current piece starts, in the text and on the tape.
    start: usize,
    first_cell: u32,
    first_rewrite: (usize, usize),
    /// How far the last reader that failed had come, and how much has been read again in all.
    reached: usize,
    reread: usize,
}

impl Scan {
    pub fn new(syntax: Syntax, root_name: &str, expected_bytes: usize) -> Self {
        let tape = Tape::for_reply_of(expected_bytes);
        let not_reasoning = (syntax == Syntax::Xml).then(|| reasoning::name_like(root_name)).flatten();
        Self {
            tape,
            pieces: Vec::new(),
            syntax,
            not_reasoning,
            dropped_from: None,
            state: State::Prose,
            at: 0,
            start: 0,
            first_cell: 0,
            first_rewrite: (0, 0),
            reached: 0,
            reread: 0,
        }
    }

    /// Reads on into `text`, which is the whole reply if `finished` and otherwise what has arrived.
    /// A fault is one that spoils all of it.
    pub fn advance(&mut self, text: &str, finished: bool) -> Result<(), Fault> {
        match self.scan(Source { text, finished }) {
            Err(Stop::Fault(fault)) => Err(fault),
            _ => Ok(()),
        }
    }

    /// Where reading will resume. What follows is read again by each call.
    pub fn settled(&self) -> usize {
        match &self.state {
            State::Json(reader) => reader.at,
            State::Xml(reader) => reader.at,
            State::Broken(_) => self.start,
            State::Prose | State::Reasoning(_) | State::Plain => self.at,
        }
    }

    /// The value that is being read, if one has begun.
    pub fn open_value(&self) -> Option<u32> {
        let is_reading = matches!(self.state, State::Json(_) | State::Xml(_) | State::Plain);
        Some(self.root()).filter(|&root| is_reading && root < self.tape.len())
    }

    /// The first cell that has ceased to be part of a value since the last call.
    pub fn take_dropped_from(&mut self) -> Option<u32> {
        self.dropped_from.take()
    }

    /// An XML root has its name before it.
    fn root(&self) -> u32 {
        self.first_cell + u32::from(self.syntax == Syntax::Xml)
    }

    fn scan(&mut self, source: Source<'_>) -> Result<(), Stop> {
        loop {
            let read = match &mut self.state {
                State::Prose if self.at == source.text.len() => return Ok(()),
                State::Prose => {
                    self.prose(source)?;
                    continue;
                }
                &mut State::Reasoning(name) => {
                    self.reasoning(source, name)?;
                    continue;
                }
                &mut State::Broken(fault) => {
                    self.broken(source, fault)?;
                    continue;
                }
                State::Plain => return self.plain(source),
                State::Json(reader) => reader.read(&mut self.tape, source).map(|()| reader.at),
                State::Xml(reader) => reader.read(&mut self.tape, source).map(|()| reader.at),
            };
            match read {
                Ok(end) => self.end_piece(end, Body::Value(self.root())),
                Err(Stop::Fault(fault)) if fault.kind != FaultKind::TooDeep => {
                    self.tape.cells.truncate(self.first_cell as usize);
                    self.tape.forget_repairs_from(self.start);
                    self.tape.forget_rewrites_from(self.first_rewrite);
                    self.reached = self.settled().max(fault.at as usize);
                    self.dropped_from.get_or_insert(self.first_cell);
                    self.state = State::Broken(fault);
                }
                Err(stop) => return Err(stop),
            }
        }
    }

    fn end_piece(&mut self, end: usize, body: Body) {
        self.pieces.push(Piece { start: self.start as u32, end: end as u32, body });
        (self.at, self.state) = (end, State::Prose);
    }

    /// Moves to the next character that may start a piece, and starts it or steps over it.
    fn prose(&mut self, source: Source<'_>) -> Result<(), Stop> {
        // 0xE2 starts a reasoning mark, and 0xEF the full-width brackets.
        let may_start = |byte: &u8| matches!(byte, b'<' | b'{' | b'}' | b'[' | b']' | b'"' | 0xE2 | 0xEF);
        let rest = &source.bytes()[self.at..];
        let starts_text = |byte: &u8| !byte.is_ascii_whitespace();
        let next = if self.syntax == Syntax::Plain {
            rest.iter().position(starts_text)
        } else {
            rest.iter().position(may_start)
        };
        self.at += next.unwrap_or(rest.len());
        let Some(c) = source.text[self.at..].chars().next() else { return Ok(()) };
        (self.start, self.first_cell, self.first_rewrite) = (self.at, self.tape.len(), self.tape.rewrite_mark());
        let after = self.at + c.len_utf8();
        if matches!(c, '<' | '[' | '◁')
            && let Some(tag) = reasoning::tag_at(source, self.at)?
            && self.not_reasoning != Some(tag.name)
        {
            if tag.closes {
                // The opening tag was part of the prompt: all before this was reasoning.
                self.pieces.clear();
                self.dropped_from = Some(0);
                self.start = 0;
                self.end_piece(tag.end, Body::Reasoning);
            } else {
                (self.at, self.state) = (tag.end, State::Reasoning(tag.name));
            }
            return Ok(());
        }
        match (self.syntax, c) {
            (Syntax::Json, '{' | '[' | '｛' | '［') => self.state = State::Json(json::Reader::new(self.at)),
            (Syntax::Json, '"') if is_string_line(source, self.at)? => {
                self.state = State::Json(json::Reader::new(self.at))
            }
            // A smiley.
            (Syntax::Json, '}' | ']')
                if [" :", " :-", " ;"].iter().any(|eyes| source.text[..self.at].ends_with(eyes)) =>
            {
                self.at = after
            }
            (Syntax::Json, '}' | ']' | '｝' | '］') => self.end_piece(after, Body::Closer),
            (Syntax::Plain, _) => self.state = State::Plain,
            (Syntax::Xml, '<') => self.markup(source)?,
            _ => self.at = after,
        }
        Ok(())
    }

    fn plain(&mut self, source: Source<'_>) -> Result<(), Stop> {
        self.tape.cells.truncate(self.first_cell as usize);
        self.at = source.text.len();
        if !source.finished {
            self.tape.push(Kind::Growing, self.start..self.at);
            return Err(Stop::NeedsMore);
        }
        let end = source.text.trim_end().len().max(self.start);
        let text = self.tape.push(Kind::Text, self.start..end);
        self.end_piece(end, Body::Value(text));
        Ok(())
    }

    fn markup(&mut self, source: Source<'_>) -> Result<(), Stop> {
        if source.has(self.at, "<!--")? {
            self.at = source.find_closing(self.at + 4, "-->")? + 3;
            return Ok(());
        }
        match xml::tag_at(source, self.at) {
            Ok(None) => self.at += 1,
            Ok(Some(tag)) if tag.form == xml::Form::Closing => self.end_piece(tag.end, Body::Closer),
            Ok(Some(tag)) if xml::is_mention(source, self.at, &tag)? => self.at = tag.end,
            Ok(Some(_)) => self.state = State::Xml(xml::Reader::new(self.at)),
            Err(Stop::Fault(fault)) => self.state = State::Broken(fault),
            Err(stop) => return Err(stop),
        }
        Ok(())
    }

    fn reasoning(&mut self, source: Source<'_>, name: &str) -> Result<(), Stop> {
        let [a, b, c] = reasoning::FIRST_BYTES;
        while let Some(offset) = memchr::memchr3(a, b, c, &source.bytes()[self.at..]) {
            self.at += offset;
            if let Some(tag) = reasoning::tag_at(source, self.at)?.filter(|tag| tag.closes && tag.name == name) {
                self.end_piece(tag.end, Body::Reasoning);
                return Ok(());
            }
            self.at += 1;
        }
        self.at = source.text.len();
        source.settled::<()>(None)?;
        FaultKind::OpenReasoning.stop(self.start)
    }

    fn broken(&mut self, source: Source<'_>, fault: Fault) -> Result<(), Stop> {
        let (end, is_closed) = match self.syntax {
            Syntax::Json if source.bytes()[self.start] == b'"' => (line_end(source, self.start)?, true),
            Syntax::Json => json::skip_broken(source, self.start, fault.at as usize)?,
            Syntax::Xml | Syntax::Plain => xml::skip_broken(source, self.start)?,
        };
        self.reread += self.reached.saturating_sub(end);
        if self.reread > SPARE_REREAD_BYTES + 4 * source.text.len() {
            return FaultKind::TooTangled.stop(self.start);
        }
        let body = match unescape(&source.text[self.start..end]).filter(|_| is_closed) {
            Some(text) => {
                let from = self.tape.rewritten.len();
                self.tape.rewritten.push_str(&text);
                let cell = self.tape.rewritten_cell(Kind::Text, self.start..end, from..from + text.len());
                self.tape.cells.push(cell);
                Body::Value(self.first_cell)
            }
            None => Body::Broken { fault, is_closed },
        };
        self.end_piece(end, body);
        Ok(())
    }
}

/// The text of JSON that was escaped as for a string, `{\"a\": 1}`, with no quotes around it.
fn unescape(written: &str) -> Option<String> {
    let first_quote = written.find('"')?;
    let is_escaped = written.starts_with(['{', '[']) && written[..first_quote].ends_with('\\');
    is_escaped.then(|| serde_json::from_str(&format!("\"{}\"", written.replace(['\n', '\r', '\t'], " "))).ok())?
}

fn line_end(source: Source<'_>, at: usize) -> Result<usize, Stop> {
    let offset = source.settled(memchr::memchr(b'\n', &source.bytes()[at..]))?;
    Ok(offset.map_or(source.text.len(), |offset| at + offset))
}

/// Whether the quote at `at` starts a string that has its line to itself.
fn is_string_line(source: Source<'_>, at: usize) -> Result<bool, Stop> {
    let before = source.text[..at].trim_end_matches(|c| c == '`' || (c != '\n' && is_blank(c)));
    if !(before.is_empty() || before.ends_with('\n') || before.ends_with("</think>")) {
        return Ok(false);
    }
    // A string in three quotes may have many lines.
    if before.is_empty() && source.has(at, r#"""""#)? {
        return Ok(true);
    }
    let line = source.text[at + 1..line_end(source, at)?].trim_end_matches(|c| c == '`' || is_blank(c));
    let mut escaped = false;
    let closing = line.find(|c| {
        let closes = c == '"' && !escaped;
        escaped = c == '\\' && !escaped;
        closes
    });
    Ok(closing.is_some_and(|closing| closing + 1 == line.len()))
}

/// Reads a text that is exactly one list, object or string.
pub(crate) fn with_root<R>(json: &str, read: impl FnOnce(Node<'_>) -> Option<R>) -> Option<R> {
    let mut scan = Scan::new(Syntax::Json, "", json.len());
    scan.advance(json, true).ok()?;
    let [piece @ Piece { body: Body::Value(root), .. }] = scan.pieces[..] else { return None };
    let view = View::new(json, &scan.tape);
    (piece.span().len() == json.trim().len()).then(|| read(view.node(root)))?
}

/// The same, for JSON that may also be a lone number or literal.
pub(crate) fn with_value<R>(json: &str, read: impl FnOnce(Node<'_>) -> Option<R>) -> Option<R> {
    let kind = match json {
        "null" => Kind::Null,
        "true" => Kind::True,
        "false" => Kind::False,
        _ if number::is_json(json) => Kind::Number,
        _ => return with_root(json, read),
    };
    let mut tape = Tape::for_reply_of(0);
    let root = tape.push(kind, 0..json.len());
    read(View::new(json, &tape).node(root))
}
