//! Keys and values without quotes.

use super::{Expect, Reader, comment, quote};
use crate::issue::RepairKind;
use crate::spelling::name::is_ellipsis;
use crate::spelling::{is_blank, number};
use crate::syntax::source::{FaultKind, Source, Stop};
use crate::syntax::{Kind, Tape};

impl Reader {
    #[inline(never)]
    pub(super) fn word(&mut self, tape: &mut Tape, source: Source<'_>) -> Result<(), Stop> {
        self.begin_token(tape)?;
        if source.has(self.at, "...")? || source.has(self.at, "…")? {
            return FaultKind::Elided.stop(self.at);
        }
        if self.expect == Expect::Key { self.bare_key(tape, source) } else { self.bare_value(tape, source) }
    }

    fn bare_key(&mut self, tape: &mut Tape, source: Source<'_>) -> Result<(), Stop> {
        let is_end = |c| matches!(c, ':' | '：' | ',' | '\n' | '\\' | '"' | '{' | '}' | '[' | ']' | '<');
        let (end, stop) = source.find(self.at, is_end)?.ok_or_else(|| source.ran_out())?;
        if !matches!(stop, ':' | '：') {
            return FaultKind::Unexpected.stop(self.at);
        }
        let span = self.at..self.at + source.text[self.at..end].trim_end_matches(is_blank).len();
        tape.repair(RepairKind::Unquoted, span.clone());
        tape.push(Kind::Key, span);
        (self.at, self.expect) = (end, Expect::Colon);
        Ok(())
    }

    fn bare_value(&mut self, tape: &mut Tape, source: Source<'_>) -> Result<(), Stop> {
        let word = source.text[self.at..self.word_end(source)?].trim_end_matches(is_blank);
        let span = self.at..self.at + word.len();
        let (kind, repair) = classify(word);
        if kind == Kind::Word {
            if word.ends_with("...") || word.ends_with('…') || is_ellipsis(word) || comment::is_et_cetera(word) {
                return FaultKind::Elided.stop(self.at);
            }
            if is_code_or_two_members(word) || ends_amount(&source.text[..self.at], word) {
                return FaultKind::Unexpected.stop(self.at);
            }
        }
        if let Some(repair) = repair {
            tape.repair(repair, span.clone());
        }
        tape.push(kind, span.clone());
        self.end_value(source, span.end);
        Ok(())
    }

    fn word_end(&self, source: Source<'_>) -> Result<usize, Stop> {
        // Only the first token can be a number or literal that the next member follows at once.
        let mut is_first_token = true;
        for (offset, c) in source.text[self.at..].char_indices() {
            let at = self.at + offset;
            let mut is_whole_scalar =
                || std::mem::take(&mut is_first_token) && classify(&source.text[self.at..at]).0 != Kind::Word;
            match c {
                ',' if self.splits_amount(source, at)? => return FaultKind::Unexpected.stop(at),
                ',' | '}' | ']' | '\n' | '\r' | '，' | '、' | '｝' | '］' => return Ok(at),
                ')' if self.in_tuple() => return Ok(at),
                '"' | '“' | '”' | '{' | '[' | '(' | ')' | '\\' | '`' => return FaultKind::Unexpected.stop(at),
                // `Apt # 5` may be a value.
                '#' if source.before(at).is_some_and(|c| is_blank(c) || offset == 0) => {
                    return FaultKind::Unexpected.stop(at);
                }
                '/' if self.starts_comment_after_word(source, at)? => return Ok(at),
                _ if is_blank(c) && is_whole_scalar() && self.ends_scalar(source, at)? => return Ok(at),
                _ => {}
            }
        }
        Err(source.ran_out())
    }

    /// With no space on either side, `//` is a part of the word, as in a URL.
    fn starts_comment_after_word(&self, source: Source<'_>, at: usize) -> Result<bool, Stop> {
        let is_spaced = || Ok(source.before(at).is_some_and(is_blank) || source.peek(at + 2)?.is_some_and(is_blank));
        Ok(comment::starts_at(source, at)? && is_spaced()?)
    }

    /// Whether the comma at `at` may be the grouping of an amount such as `$1,299`.
    fn splits_amount(&self, source: Source<'_>, at: usize) -> Result<bool, Stop> {
        let word = &source.text[self.at..at];
        let is_amount = word.ends_with(|c: char| c.is_ascii_digit()) && !number::is_json(word);
        Ok(is_amount && source.peek(at + 1)?.is_some_and(|c| c.is_ascii_digit()))
    }

    /// Whether what follows the blank at `at` cannot be more of the same value.
    fn ends_scalar(&self, source: Source<'_>, at: usize) -> Result<bool, Stop> {
        let Some((next_at, next)) = source.next_visible(at)? else { return Ok(false) };
        Ok(comment::starts_at(source, next_at)?
            || if self.in_object { quote::starts_key(source, next_at)? } else { matches!(next, '"' | '{' | '[') })
    }
}

/// Whether the word may be the last group of an amount such as `1,250 EUR`, whose first was read as a number.
fn ends_amount(before: &str, word: &str) -> bool {
    let is_digit = |c: char| c.is_ascii_digit();
    word.starts_with(is_digit) && before.strip_suffix(',').is_some_and(|earlier| earlier.ends_with(is_digit))
}

fn is_code_or_two_members(word: &str) -> bool {
    let has_key = word
        .split(' ')
        .skip(1)
        .any(|later| later.split_once(':').is_some_and(|(key, _)| key.ends_with(char::is_alphabetic)));
    // Python's `u'text'`.
    let is_prefixed_string =
        word.ends_with('\'') && word.find('\'').is_some_and(|quote| quote <= 2 && quote + 1 < word.len());
    has_key
        || is_prefixed_string
        || word.ends_with(':')
        || [": ", "：", " + ", "|", ";"].iter().any(|mark| word.contains(mark))
}

fn classify(word: &str) -> (Kind, Option<RepairKind>) {
    match word {
        "null" => (Kind::Null, None),
        "true" => (Kind::True, None),
        "false" => (Kind::False, None),
        "None" | "NULL" | "Null" | "undefined" => (Kind::Null, Some(RepairKind::Literal)),
        "True" | "TRUE" => (Kind::True, Some(RepairKind::Literal)),
        "False" | "FALSE" => (Kind::False, Some(RepairKind::Literal)),
        _ if number::is_json(word) => (Kind::Number, None),
        _ => (Kind::Word, Some(RepairKind::Unquoted)),
    }
}

/// Whether the tape's last cell is several unquoted words.
#[inline]
pub(super) fn is_phrase(tape: &Tape, source: Source<'_>) -> bool {
    tape.cells.last().is_some_and(|cell| {
        cell.kind == Kind::Word && source.text[cell.start as usize..cell.end as usize].contains(char::is_whitespace)
    })
}
