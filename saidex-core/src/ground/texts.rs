//! Finding many texts in one pass.

use std::collections::BTreeMap;
use std::ops::Range;

use super::{Claim, Found};
use crate::shape::Matching;
use crate::source::Source;
use crate::source::Words;
use crate::source::has_no_spaces;

/// The claims that each pattern would settle.
type Patterns = BTreeMap<String, Vec<usize>>;

pub(super) fn find(claims: &[&Claim], source: &Source, found: &mut Found) {
    let (mut exact, mut normalised) = (Patterns::new(), Patterns::new());
    for (position, claim) in claims.iter().enumerate() {
        for text in claim.texts.iter().filter(|text| !text.trim().is_empty()) {
            let words = (claim.grounding.matching != Matching::Exact).then(|| Words::of(text));
            if let Some(words) = words.filter(|words| !words.is_empty()) {
                normalised.entry(words.text).or_default().push(position);
            } else {
                // The model is shown a file's CRLF as LF.
                exact.entry(text.replace('\n', "\r\n")).or_default().push(position);
                exact.entry(text.clone()).or_default().push(position);
            }
        }
    }
    let text = source.text();
    for patterns in PatternSet::by_length(exact) {
        let is_whole = |range: &Range<usize>| is_boundary(text, range.start) && is_boundary(text, range.end);
        patterns.search(text, 0..text.len(), found, |range| Some(range).filter(is_whole));
    }
    for patterns in PatternSet::by_length(normalised) {
        let words = source.words();
        patterns.search(&words.text, words.starts(), found, |range| words.original(range.start, range.end - 1));
    }
}

const FILTER_BITS: u32 = 16;

/// Sorted patterns, behind a filter on their first bytes that nearly every place in a text fails.
///
/// Unlike an Aho-Corasick automaton, it needs next to no building and is tried only where a word starts.
struct PatternSet {
    sorted: Vec<(String, Vec<usize>)>,
    /// For each pattern, the longest other that it starts with.
    prefixes: Vec<Option<usize>>,
    filter: Vec<bool>,
    /// Keeps the bytes that even the shortest pattern has.
    mask: u64,
}

impl PatternSet {
    /// Short patterns go apart, so that they do not weaken the filter of the long ones.
    fn by_length(patterns: Patterns) -> impl Iterator<Item = Self> {
        let (long, short): (Vec<_>, Vec<_>) = patterns.into_iter().partition(|(pattern, _)| pattern.len() >= 8);
        [long, short].into_iter().filter(|patterns| !patterns.is_empty()).map(Self::new)
    }

    fn new(sorted: Vec<(String, Vec<usize>)>) -> Self {
        let width = sorted.iter().map(|(pattern, _)| pattern.len()).fold(8, usize::min);
        let mut set = Self {
            sorted,
            prefixes: Vec::new(),
            filter: vec![false; 1 << FILTER_BITS],
            mask: u64::MAX >> (64 - 8 * width),
        };
        for position in 0..set.sorted.len() {
            let pattern = set.sorted[position].0.as_bytes();
            let (slot, prefix) = (set.slot(pattern), set.longest_prefix(pattern, position));
            set.filter[slot] = true;
            set.prefixes.push(prefix);
        }
        set
    }

    #[inline]
    fn slot(&self, bytes: &[u8]) -> usize {
        let padded = || std::array::from_fn(|at| bytes.get(at).copied().unwrap_or(0));
        let head = u64::from_le_bytes(bytes.first_chunk().copied().unwrap_or_else(padded)) & self.mask;
        (head.wrapping_mul(0x9E37_79B9_7F4A_7C15) >> (64 - FILTER_BITS)) as usize
    }

    /// The longest pattern that `text` starts with, given how many patterns sort before or with it.
    fn longest_prefix(&self, text: &[u8], rank: usize) -> Option<usize> {
        self.chain(rank.checked_sub(1)).find(|&position| text.starts_with(self.sorted[position].0.as_bytes()))
    }

    fn chain(&self, first: Option<usize>) -> impl Iterator<Item = usize> {
        std::iter::successors(first, |&position| self.prefixes[position])
    }

    fn search(
        &self,
        text: &str,
        starts: impl Iterator<Item = usize>,
        found: &mut Found,
        accept: impl Fn(Range<usize>) -> Option<Range<usize>>,
    ) {
        let (mut is_settled, mut open) = (vec![false; self.sorted.len()], self.sorted.len());
        for start in starts.filter(|&start| self.filter[self.slot(&text.as_bytes()[start..])]) {
            let rest = &text.as_bytes()[start..];
            let rank = self.sorted.partition_point(|(pattern, _)| pattern.as_bytes() <= rest);
            for position in self.chain(self.longest_prefix(rest, rank)) {
                let (pattern, claims) = &self.sorted[position];
                let Some(range) = (!is_settled[position]).then(|| accept(start..start + pattern.len())).flatten()
                else {
                    continue;
                };
                for &claim in claims {
                    found[claim].get_or_insert(range.clone());
                }
                (is_settled[position], open) = (true, open - 1);
            }
            if open == 0 {
                break;
            }
        }
    }
}

/// Whether `at` is not inside a word or a number.
fn is_boundary(text: &str, at: usize) -> bool {
    let (mut before, mut after) = (text[..at].chars().rev(), text[at..].chars());
    let joins = |c: Option<char>| c.is_some_and(|c| c.is_alphanumeric() && !has_no_spaces(c));
    match (before.next(), before.next(), after.next(), after.next()) {
        (Some('.' | ','), Some('0'..='9'), Some('0'..='9'), _)
        | (Some('0'..='9'), _, Some('.' | ','), Some('0'..='9')) => false,
        (Some('-' | '−' | '–'), earlier, Some('0'..='9'), _) if earlier.is_none_or(crate::source::may_precede_sign) => {
            false
        }
        (before, _, after, _) => !(joins(before) && joins(after)),
    }
}
