//! A source as a reader sees it: without markup, and with one form for each digit, dash and space.

mod fields;
mod html;

use std::ops::Range;

use unicode_normalization::char::decompose_compatible;

use crate::spelling::is_invisible;
use crate::spelling::numerals::{digit, is_digit, last_digits};
use html::{Role, Tag};

/// Stands for a comma that more likely parts two fields than two groups of digits.
pub(super) const FIELD_COMMA: char = '\x1F';

/// Stands for a space that binds two groups of digits into one number.
pub(super) const GROUP_SPACE: char = '\u{A0}';

/// The slash of a fraction that was one character, such as `½`.
pub(super) const FRACTION_SLASH: char = '\u{2044}';

/// A Markdown link's target is looked for this far.
const MAX_TARGET_BYTES: usize = 2000;

#[derive(Debug, Default)]
pub(super) struct Plain {
    /// The text. The attributes of tags and the targets of links follow it, a line each, so that they part no words.
    pub text: String,
    /// Where `text` differs from the original. Between two of these, it is a copy.
    edits: Vec<Edit>,
    line_ends: Vec<usize>,
}

#[derive(Debug)]
struct Edit {
    plain: Range<usize>,
    original: Range<usize>,
}

impl Plain {
    pub fn of_source(original: &str) -> Self {
        let mut plain = Reader::read_all(original, true);
        plain.line_ends = memchr::memchr_iter(b'\n', plain.text.as_bytes()).collect();
        plain
    }

    /// A value may be cut from the middle of a line, so a `>` at its start is no quoting mark.
    ///
    /// One with a link or an attribute gives no text, since those would not be in their place. It must be found
    /// verbatim.
    pub fn of_value(original: &str) -> Self {
        Reader::read_all(original, false)
    }

    /// A text that is plain already.
    pub fn unchanged(text: String) -> Self {
        Self { text, ..Self::default() }
    }

    pub fn line(&self, at: usize) -> usize {
        self.line_ends.partition_point(|&end| end < at)
    }

    /// Where a stretch of `text` came from.
    pub fn original(&self, Range { start, end }: Range<usize>) -> Range<usize> {
        let last_before = |at| self.edits[..self.edits.partition_point(|edit| edit.plain.start < at)].last();
        let start = match last_before(start + 1) {
            Some(edit) if start < edit.plain.end => edit.original.start,
            Some(edit) => edit.original.end + (start - edit.plain.end),
            None => start,
        };
        let end = last_before(end).map_or(end, |edit| edit.original.end + end.saturating_sub(edit.plain.end));
        start..end.max(start)
    }
}

struct Reader<'t> {
    original: &'t str,
    plain: Plain,
    /// The attributes and link targets that have been passed over.
    asides: Vec<Range<usize>>,
    is_in_row: bool,
}

impl<'t> Reader<'t> {
    fn read_all(original: &'t str, is_source: bool) -> Plain {
        let plain = Plain { text: String::with_capacity(original.len()), ..Plain::default() };
        let mut reader = Self { original, plain, asides: Vec::new(), is_in_row: false };
        let start = if is_source { reader.skip_quoting(0) } else { 0 };
        reader.read(start..original.len(), true);
        if !is_source && !reader.asides.is_empty() {
            return Plain::default();
        }
        for aside in std::mem::take(&mut reader.asides) {
            // The bracket is a word, which keeps a match from running on into the next of these.
            reader.replace(aside.start..aside.start, "\n<\n");
            reader.read(aside, false);
        }
        reader.plain.text = fields::mark_commas(reader.plain.text);
        reader.plain
    }

    fn read(&mut self, Range { start: mut at, end }: Range<usize>, has_markup: bool) {
        let is_special = |byte: &u8| matches!(byte, 0x80..|b'\n'..=b'\r'| b'&' | b'<' | b']');
        loop {
            let ordinary = self.original.as_bytes()[at..end].iter().position(is_special).unwrap_or(end - at);
            self.plain.text.push_str(&self.original[at..at + ordinary]);
            at += ordinary;
            let rest = &self.original[at..end];
            let Some(c) = rest.chars().next() else { return };
            at = match c {
                '\n'..='\r' if has_markup => self.line_end(at),
                '<' if has_markup && let Some(tag) = Tag::at(self.original, at) => self.tags(tag),
                '<' if has_markup && let Some(length) = html::hidden(rest) => self.replace(at..at + length, " "),
                ']' if has_markup && let Some(length) = link_target(rest) => {
                    self.asides.push(at + 2..at + length - 1);
                    self.replace(at..at + length, "]")
                }
                '&' if let Some((c, length)) = html::entity(rest) => self.character(c, at..at + length),
                _ => self.character(c, at..at + c.len_utf8()),
            };
        }
    }

    /// Writes `text` for a stretch of the original, and returns where to go on.
    fn replace(&mut self, original: Range<usize>, text: &str) -> usize {
        let (start, end) = (self.plain.text.len(), original.end);
        self.plain.text.push_str(text);
        if self.original[original.clone()] != *text {
            self.plain.edits.push(Edit { plain: start..start + text.len(), original });
        }
        end
    }

    fn line_end(&mut self, at: usize) -> usize {
        let length = if self.original[at..].starts_with("\r\n") { 2 } else { 1 };
        let next = self.replace(at..at + length, if self.is_in_row { " " } else { "\n" });
        self.skip_quoting(next)
    }

    /// Passes over the `> ` with which an e-mail quotes a line.
    fn skip_quoting(&mut self, at: usize) -> usize {
        let line = &self.original[at..];
        if line.starts_with('>') {
            self.replace(at..at + line.len() - line.trim_start_matches(['>', ' ']).len(), "")
        } else {
            at
        }
    }

    fn tags(&mut self, first: Tag) -> usize {
        let (start, mut tag) = (first.range.start, first);
        let (mut has_closed, mut parts_words) = (false, false);
        loop {
            self.asides.extend(tag.contents.iter().cloned());
            parts_words |= tag.role == Role::Raised || (has_closed && !tag.is_closing);
            has_closed |= tag.is_closing;
            match Tag::at(self.original, tag.range.end) {
                Some(next) if tag.role.is_inline() => tag = next,
                _ => break,
            }
        }
        if tag.role == Role::Row {
            self.is_in_row = !tag.is_closing;
        }
        // `<b>J</b>ohn` is one word, but `<b>Qty</b>2` and `<b>John</b><i>Smith</i>` are two.
        let sides = [self.plain.text.chars().next_back(), self.original[tag.range.end..].chars().next()];
        let both = |test: fn(char) -> bool| sides.iter().all(|side| side.is_some_and(test));
        let text = match tag.role {
            Role::Row => "\n",
            Role::Block if !self.is_in_row => "\n",
            Role::Block | Role::Cell => "\t",
            _ if both(char::is_alphanumeric) && (parts_words || !both(char::is_alphabetic)) => " ",
            Role::Inline | Role::Raised => "",
        };
        self.replace(start..tag.range.end, text)
    }

    fn character(&mut self, c: char, range: Range<usize>) -> usize {
        let after = &self.original[range.end..];
        let plain = match c {
            _ if c.is_ascii() => c,
            // The Arabic tatweel only stretches a word.
            _ if is_invisible(c) || c == '\u{640}' => {
                // A soft hyphen that ends a line was printed.
                return self.replace(range, if c == '\u{AD}' && after.starts_with(['\r', '\n']) { "-" } else { "" });
            }
            '\u{A0}' | '\u{2007}' | '\u{2009}' | '\u{202F}' if self.is_between_groups(after) => GROUP_SPACE,
            '\u{85}' | '\u{2028}' | '\u{2029}' => '\n',
            _ if c.is_whitespace() => ' ',
            '\u{2010}'..='\u{2012}' | '\u{2212}' | '\u{FE63}' => '-',
            '‘' | '’' => '\'',
            '\u{66A}' => '%',
            '\u{66B}' => '.',
            '\u{66C}' => GROUP_SPACE,
            // Among ASCII digits, the wide comma is that of a sentence.
            '，' if after.starts_with(is_digit) => FIELD_COMMA,
            '￠'..='￦' | '！'..='～' => {
                let mut narrow = c;
                decompose_compatible(c, |part| narrow = part);
                narrow
            }
            '¼'..='¾' | '⅐'..='⅞' => {
                let mut fraction = String::from(if self.plain.text.ends_with(is_digit) { " " } else { "" });
                decompose_compatible(c, |part| fraction.push(part));
                return self.replace(range, &fraction);
            }
            // Thai has points only in abbreviations, such as those of its months.
            '\u{E01}'..='\u{E4E}' if after.starts_with('.') => {
                return self.replace(range.start..range.end + 1, c.encode_utf8(&mut [0; 4]));
            }
            _ if c.is_numeric() => digit(c).unwrap_or(c),
            _ => c,
        };
        self.replace(range, plain.encode_utf8(&mut [0; 4]))
    }

    fn is_between_groups(&self, after: &str) -> bool {
        let before = &self.plain.text;
        let group = last_digits(before).len();
        (1..=3).contains(&group)
            && !before[..before.len() - group].ends_with(['.', ',', '/', ':'])
            && after.chars().take(4).take_while(|&c| digit(c).is_some()).count() == 3
    }
}

/// The length of the `](target)` that `text` starts with.
fn link_target(text: &str) -> Option<usize> {
    let target = text.strip_prefix("](")?;
    let end = target.bytes().take(MAX_TARGET_BYTES).position(|byte| matches!(byte, b')' | b']' | b' ' | b'\n'))?;
    (target.as_bytes()[end] == b')' && target[..end].contains([':', '/', '#'])).then_some(end + 3)
}
