//! Backslashes in strings.

use std::ops::Range;

use super::quote;
use crate::issue::RepairKind;
use crate::syntax::Tape;
use crate::syntax::source::{FaultKind, Source, Stop};

/// What the escapes of one string have been so far.
#[derive(Debug, Default)]
pub(super) struct Escapes {
    has_invalid: bool,
    /// Whether one such as `\n` was decoded, which in a Windows path would be a letter.
    has_letter: bool,
    has_quote: bool,
}

impl Escapes {
    /// Decodes the escape at `at` onto the tape, and returns where it ends.
    #[inline(always)]
    pub fn decode(&mut self, tape: &mut Tape, source: Source<'_>, at: usize, opening: char) -> Result<usize, Stop> {
        let escaped = source.peek(at + 1)?.ok_or_else(|| source.ran_out())?;
        let mut end = at + 1 + escaped.len_utf8();
        let decoded = match escaped {
            '"' | '\\' | '/' => escaped,
            'b' => '\u{8}',
            'f' => '\u{C}',
            'n' => '\n',
            'r' => '\r',
            't' => '\t',
            'u' if let Some((c, after)) = unicode(source, at)? => {
                end = after;
                c
            }
            _ => {
                tape.repair(RepairKind::Escape, at..end);
                if escaped == '\'' || quote::may_close(opening, escaped) {
                    escaped
                } else {
                    (self.has_invalid, end) = (true, at + 1);
                    '\\'
                }
            }
        };
        self.has_letter |= escaped.is_ascii_alphabetic() && end > at + 1;
        self.has_quote |= escaped == '"';
        tape.rewritten.push(decoded);
        Ok(end)
    }

    /// An invalid escape shows that a drive-letter path was never escaped, so that its `\n` and
    /// `\t` are not escapes either.
    #[inline]
    pub fn settle(
        &self,
        tape: &mut Tape,
        source: Source<'_>,
        span: Range<usize>,
        decoded_from: usize,
    ) -> Result<(), Stop> {
        if !self.has_invalid {
            return Ok(());
        }
        let written = &source.text[span.clone()];
        let drive = written.match_indices(":\\").find_map(|(colon, _)| {
            let before = written[..colon].strip_suffix(|c: char| c.is_ascii_alphabetic())?;
            (!before.ends_with(char::is_alphanumeric)).then_some(before.len())
        });
        match drive {
            Some(offset) if !self.has_quote && (offset == 0 || is_only_path(written, offset)) => {
                tape.rewritten.truncate(decoded_from);
                tape.rewritten.push_str(written);
                Ok(())
            }
            // Nothing says which of the escapes belong to the path.
            Some(offset) if self.has_letter => FaultKind::BadEscape.stop(span.start + offset),
            _ => Ok(()),
        }
    }
}

/// Whether every backslash of the text is in the one word at `drive`, before a name.
fn is_only_path(text: &str, drive: usize) -> bool {
    let (path, rest) = text[drive..].split_once(' ').unwrap_or((&text[drive..], ""));
    !text[..drive].contains('\\') && !rest.contains('\\') && path.split('\\').all(|name| name.len() != 1)
}

/// The character that the `\u` at `at` spells, and where it ends. None if no hex digits follow.
fn unicode(source: Source<'_>, at: usize) -> Result<Option<(char, usize)>, Stop> {
    let Some(first) = code_unit(source, at)? else { return Ok(None) };
    if let Some(c) = char::from_u32(first.into()) {
        return Ok(Some((c, at + 6)));
    }
    match char::decode_utf16([first].into_iter().chain(code_unit(source, at + 6)?)).next() {
        Some(Ok(c)) => Ok(Some((c, at + 12))),
        _ => FaultKind::BadEscape.stop(at),
    }
}

fn code_unit(source: Source<'_>, at: usize) -> Result<Option<u16>, Stop> {
    let Some([b'\\', b'u', digits @ ..]) = source.settled(source.bytes().get(at..at + 6))? else { return Ok(None) };
    Ok(digits.iter().try_fold(0, |unit, &digit| Some(unit << 4 | char::from(digit).to_digit(16)? as u16)))
}
