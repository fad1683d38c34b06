//! Quoted strings.

use super::escape::Escapes;
use super::quote::{self, Role};
use super::{Expect, Reader, ends_value};
use crate::issue::RepairKind;
use crate::syntax::source::{Source, Stop};
use crate::syntax::{Kind, Tape};

/// A string that is being copied to the tape piece by piece, because it is not plain or not whole.
#[derive(Debug)]
pub(super) struct OpenString {
    opening: char,
    /// Whether it opened with three quotes, as Python's strings may.
    is_tripled: bool,
    start: usize,
    /// Where its text starts in the tape's buffer.
    decoded_from: usize,
    /// Whether an unescaped quotation inside it is open.
    in_quotation: bool,
    has_raw_control: bool,
    escapes: Escapes,
    /// Whether the tape's last cell shows it as it stands.
    is_shown: bool,
}

impl Reader {
    #[inline]
    pub(super) fn string(&mut self, tape: &mut Tape, source: Source<'_>) -> Result<(), Stop> {
        let bytes = source.bytes();
        let start = self.at + 1;
        let end = next_special(bytes, start);
        if bytes.get(end) == Some(&b'"') {
            let next = bytes.get(end + 1);
            if self.expect == Expect::Key && next == Some(&b':') {
                tape.push(Kind::Key, start..end);
                (self.at, self.expect) = (end + 2, Expect::Value);
                if bytes.get(self.at) == Some(&b' ') {
                    // Not rare, but as a branch it lets the processor read on without waiting for this byte.
                    std::hint::cold_path();
                    self.at += 1;
                }
                return Ok(());
            }
            if self.expects_value() && ends_value(next) {
                tape.push(Kind::Text, start..end);
                self.end_value(source, end + 1);
                return Ok(());
            }
        }
        self.irregular_string(tape, source, '"')
    }

    #[inline(never)]
    pub(super) fn irregular_string(&mut self, tape: &mut Tape, source: Source<'_>, opening: char) -> Result<(), Stop> {
        self.begin_token(tape)?;
        let start = self.at + opening.len_utf8();
        if opening != '"' {
            tape.repair(RepairKind::Quotes, self.at..start);
        }
        self.at = start;
        tape.expect_rewrites();
        let string = OpenString {
            opening,
            is_tripled: false,
            start,
            decoded_from: tape.rewritten.len(),
            in_quotation: false,
            has_raw_control: false,
            escapes: Escapes::default(),
            is_shown: false,
        };
        self.read_string(string, tape, source)
    }

    pub(super) fn resume_string(&mut self, tape: &mut Tape, source: Source<'_>) -> Result<(), Stop> {
        let Some(string) = self.string.take() else { return Ok(()) };
        if string.is_shown {
            tape.cells.pop();
            tape.rewrites.pop();
        }
        self.read_string(string, tape, source)
    }

    fn read_string(&mut self, mut string: OpenString, tape: &mut Tape, source: Source<'_>) -> Result<(), Stop> {
        let is_key = self.expect == Expect::Key;
        let closing = match self.copy_to_closing_quote(&mut string, tape, source) {
            Ok(closing) => closing,
            Err(Stop::NeedsMore) => {
                string.is_shown = !is_key;
                if string.is_shown {
                    string.push(Kind::Growing, self.at, tape);
                }
                self.string = Some(string);
                return Err(Stop::NeedsMore);
            }
            Err(fault) => return Err(fault),
        };
        string.escapes.settle(tape, source, string.start..self.at, string.decoded_from)?;
        let end = self.at + if string.is_tripled { 3 } else { closing.len_utf8() };
        if is_key {
            string.push(Kind::Key, self.at, tape);
            (self.at, self.expect) = (end, Expect::Colon);
        } else {
            string.push(Kind::Text, self.at, tape);
            self.end_value(source, end);
        }
        Ok(())
    }

    /// Leaves `self.at` on the closing quote, and returns it.
    fn copy_to_closing_quote(
        &mut self,
        string: &mut OpenString,
        tape: &mut Tape,
        source: Source<'_>,
    ) -> Result<char, Stop> {
        let is_key = self.expect == Expect::Key;
        loop {
            let rest = &source.text[self.at..];
            let plain = match string.opening {
                '"' => next_special(rest.as_bytes(), 0),
                opening => rest.find(|c| c == '\\' || c < ' ' || quote::may_close(opening, c)).unwrap_or(rest.len()),
            };
            tape.rewritten.push_str(&rest[..plain]);
            self.at += plain;
            let c = rest[plain..].chars().next().ok_or_else(|| source.ran_out())?;
            if c == '\\' {
                self.at = string.escapes.decode(tape, source, self.at, string.opening)?;
                continue;
            }
            let span = self.at..self.at + c.len_utf8();
            if c < ' ' {
                if !std::mem::replace(&mut string.has_raw_control, true) {
                    tape.repair(RepairKind::Unescaped, span.clone());
                }
            } else if self.at == string.start
                && !string.is_tripled
                && matches!(c, '"' | '\'')
                && source.has(self.at - 1, tripled(c))?
                && source.peek(self.at + 2)? != Some(c)
            {
                tape.repair(RepairKind::Quotes, self.at..self.at + 2);
                (string.is_tripled, string.start, self.at) = (true, self.at + 2, self.at + 2);
                continue;
            } else if string.is_tripled {
                // Of four quotes, the first is text.
                if source.has(self.at, tripled(c))? && source.peek(self.at + 3)? != Some(c) {
                    return Ok(c);
                }
            } else {
                let place = quote::Place {
                    in_object: self.in_object,
                    in_tuple: self.in_tuple(),
                    in_quotation: string.in_quotation,
                };
                match if is_key || self.depth == 0 { Role::Closes } else { quote::role(source, self.at, c, place)? } {
                    Role::Closes => return Ok(c),
                    Role::Quotation => string.in_quotation = !string.in_quotation,
                    Role::Mark => {}
                }
                tape.repair(RepairKind::Unescaped, span.clone());
            }
            tape.rewritten.push(c);
            self.at = span.end;
        }
    }
}

impl OpenString {
    fn push(&self, kind: Kind, end: usize, tape: &mut Tape) {
        let cell = tape.rewritten_cell(kind, self.start..end, self.decoded_from..tape.rewritten.len());
        tape.cells.push(cell);
    }
}

fn tripled(quote: char) -> &'static str {
    if quote == '"' { r#"""""# } else { "'''" }
}

/// The first `"`, `\` or control character from `at`, or the end. It tests eight bytes at a time.
#[inline]
fn next_special(bytes: &[u8], mut at: usize) -> usize {
    const ONES: u64 = u64::MAX / 0xFF;
    while let Some(chunk) = bytes.get(at..).and_then(<[u8]>::first_chunk) {
        let word = u64::from_le_bytes(*chunk);
        // Flipping bit 1 moves the quote to 0x20, so one subtraction finds it and the controls.
        let quote_or_control = (word ^ (ONES * 0x02)).wrapping_sub(ONES * 0x21);
        let backslash = (word ^ (ONES * 0x5C)).wrapping_sub(ONES);
        let found = (quote_or_control | backslash) & !word & (ONES * 0x80);
        if found != 0 {
            return at + found.trailing_zeros() as usize / 8;
        }
        at += 8;
    }
    while bytes.get(at).is_some_and(|&byte| byte >= b' ' && byte != b'"' && byte != b'\\') {
        at += 1;
    }
    at
}

#[cfg(test)]
mod tests {
    use super::next_special;

    #[test]
    fn finds_each_special_byte_after_each_plain_one() {
        let is_special = |byte: u8| byte < b' ' || byte == b'"' || byte == b'\\';
        for filler in (0..=u8::MAX).filter(|&byte| !is_special(byte)) {
            for byte in 0..=u8::MAX {
                for place in [0, 5, 7, 8, 17] {
                    let mut bytes = [filler; 19];
                    bytes[place] = byte;
                    assert_eq!(next_special(&bytes, 0), if is_special(byte) { place } else { 19 });
                }
            }
        }
    }
}
