//! Holding a text that starts as a quotation to its source.
//!
//! A text that starts with two words of a source must go on as the source does, in any letter case. Any other is left
//! free, for grounding to judge: a model that may not invent a value which the document lacks quotes something else
//! in its place, and that would pass.

use llguidance::toktrie::{Recognizer, SimpleVob, TokTrie};
use saidex_core::Source;
use serde_json::Value;
use unicode_normalization::UnicodeNormalization;

/// How many whole words a text must share with a source to be held to it.
const MIN_WORDS: usize = 2;

/// A model joins lines, as of an address, with commas, and would stop at the first if it could not.
const LINE_JOINTS: [&[u8]; 2] = [b" ", b", "];

/// The sources as they would stand in a JSON string, but with their line ends kept.
pub(super) struct Quotable(Vec<String>);

/// Where a text stands in a source, and how many of its bytes that accounts for. Any others begin a character.
#[derive(Clone, Copy)]
struct Occurrence<'a> {
    source: &'a str,
    at: usize,
    matched: usize,
}

/// Says which bytes can follow a text, at any of its occurrences.
struct Continuations<'a> {
    occurrences: Vec<Occurrence<'a>>,
    text: Vec<u8>,
}

impl Quotable {
    pub fn new(sources: &[Source]) -> Self {
        let mut forms = Vec::new();
        for source in sources {
            let lines = Vec::from_iter(source.text().lines().map(flattened).filter(|line| !line.is_empty()));
            // A model may spell out a ligature, or join an accent to its letter.
            let composed = Vec::from_iter(lines.iter().map(|line| line.nfkc().collect::<String>()));
            forms.extend([lines.join("\n"), composed.join("\n")]);
        }
        forms.dedup();
        Self(forms)
    }

    /// The tokens that may follow the start of a JSON string's text. None if it is not held to a source.
    pub fn next_tokens(&self, text: &[u8], trie: &TokTrie) -> Option<SimpleVob> {
        let mut occurrences = Vec::new();
        for source in &self.0 {
            for start in (0..source.len()).filter(|&at| is_boundary(source, at)) {
                let end = Occurrence { source, at: start, matched: 0 }.follow(text);
                occurrences.extend(end.filter(|end| {
                    let word_ends = (start + 1..=end.at).filter(|&at| is_boundary(source, at));
                    word_ends.filter(|&at| source[..at].ends_with(is_in_word)).nth(MIN_WORDS - 1).is_some()
                }));
            }
        }
        (!occurrences.is_empty()).then(|| {
            let mut allowed = trie.alloc_token_set();
            trie.add_bias(&mut Continuations { occurrences, text: text.into() }, &mut allowed, &[]);
            allowed
        })
    }
}

impl Occurrence<'_> {
    /// Goes on through the text, for as far as that has whole characters. None if the text parts from the source.
    fn follow(mut self, text: &[u8]) -> Option<Self> {
        while let rest @ [first, ..] = &text[self.matched..] {
            let next = self.source[self.at..].chars().next();
            let cases = next.map(|c| [c.to_string(), other_case(c)]);
            let spellings = match (next, &cases) {
                (Some('\n'), _) => &LINE_JOINTS[..],
                (_, Some([same, other])) => &[same.as_bytes(), other.as_bytes()],
                (_, None) => &[],
            };
            if let Some(spelling) = spellings.iter().find(|spelling| rest.starts_with(spelling)) {
                (self.at, self.matched) = (self.at + next?.len_utf8(), self.matched + spelling.len());
            } else {
                // The string may close where a word does. What comes after that is the grammar's business.
                let closes = *first == b'"'
                    && is_boundary(self.source, self.at)
                    && !self.source[..self.at].ends_with([' ', '\n']);
                return (closes || spellings.iter().any(|spelling| spelling.starts_with(rest))).then_some(self);
            }
        }
        Some(self)
    }
}

impl Recognizer for Continuations<'_> {
    fn try_push_byte(&mut self, byte: u8) -> bool {
        self.text.push(byte);
        let is_allowed = self.occurrences.iter().any(|occurrence| occurrence.follow(&self.text).is_some());
        self.pop_bytes(usize::from(!is_allowed));
        is_allowed
    }

    fn pop_bytes(&mut self, count: usize) {
        self.text.truncate(self.text.len().saturating_sub(count));
    }

    fn collapse(&mut self) {}

    fn trie_finished(&mut self) {}
}

/// A text as it would stand in a JSON string, on one line.
pub(super) fn flattened(text: &str) -> String {
    let quoted = Value::from(text.split_whitespace().collect::<Vec<_>>().join(" ")).to_string();
    quoted[1..quoted.len() - 1].to_owned()
}

/// It may be several letters, as `SS` is for `ß`.
fn other_case(c: char) -> String {
    if c.is_lowercase() { c.to_uppercase().collect() } else { c.to_lowercase().collect() }
}

/// Scripts from Thai on mostly have no spaces, so a quotation may start or end at any of their letters.
fn is_in_word(c: char) -> bool {
    c.is_alphanumeric() && c < '\u{E00}'
}

fn is_boundary(source: &str, at: usize) -> bool {
    source
        .split_at_checked(at)
        .is_some_and(|(before, after)| !(before.ends_with(is_in_word) && after.starts_with(is_in_word)))
}
