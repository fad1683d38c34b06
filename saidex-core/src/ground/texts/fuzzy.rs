//! Finding a text word for word, where some words have a slip in them.

use std::ops::Range;

use super::places::KEY_BYTES;
use super::slips::{is_misread, slips};
use super::{Needle, Places, Text};
use crate::ground::budget::{Budget, Exhausted};
use crate::spelling::letters::is_letter;
use crate::spelling::numerals::is_digit;

/// How many of the value's rarest stretches are tried as the place where it and the source agree.
const MAX_ANCHORS: usize = 12;

/// A value of no more words than this may have a slip in each, and so no anchor.
const MAX_UNANCHORED_WORDS: usize = 3;

/// How far, in bytes, the slips before an anchor may move the start of a match.
const MAX_DRIFT: usize = 24;

/// How many times digits may break up one word.
const MAX_PIECES: usize = 6;

impl Needle {
    /// Each stretch that has the same words but for slips, and keeps `percent` of the characters.
    pub fn find_fuzzy(
        &self,
        percent: u8,
        source: Text<'_>,
        places: &Places,
        budget: &mut Budget,
    ) -> Result<Vec<Range<usize>>, Exhausted> {
        let (words, letters) = (&self.words, self.words.letters.as_bytes());
        let length = (words.letters.chars().count() + words.len()).saturating_sub(1);
        let allowed = length * usize::from(100_u8.saturating_sub(percent)) / 100;
        if allowed == 0 {
            return Ok(Vec::new());
        }
        // A word with those after it is rare. A word alone still serves if the next has the slip.
        let stretches = (0..words.len()).flat_map(|word| {
            let start = words.start(word);
            [start + KEY_BYTES, words.start(word + 2), words.start(word + 1)]
                .map(|end| (start, end.min(start + KEY_BYTES).min(letters.len())))
        });
        let mut stretches = Vec::from_iter(stretches);
        stretches.dedup();
        let anchors =
            stretches.into_iter().map(|(start, end)| (start, places.starting_with(&letters[start..end], source.words)));
        let mut anchors = Vec::from_iter(anchors.filter(|(_, found)| !found.is_empty()));
        anchors.sort_by_key(|(_, found)| found.len());

        let mut found = Vec::new();
        let mut try_from = |firsts: Range<usize>, found: &mut Vec<_>| {
            for first in firsts {
                found.extend(self.align(first, allowed, source, budget)?.map(|end| source.words.range_of(first..end)));
            }
            Ok(())
        };
        for (offset, anchored) in anchors.into_iter().take(MAX_ANCHORS) {
            let drift = MAX_DRIFT.min(2 * allowed).min(offset);
            for &(_, word) in anchored {
                let start = source.words.start(word);
                let [from, to] = [start.saturating_sub(offset + drift), (start + drift + 1).saturating_sub(offset)];
                try_from(source.words.first_from(from)..source.words.first_from(to), &mut found)?;
            }
            if !found.is_empty() {
                return Ok(found);
            }
        }
        if words.len() <= MAX_UNANCHORED_WORDS {
            self.unanchored(source, places).into_iter().try_for_each(|first| try_from(first..first + 1, &mut found))?;
        }
        Ok(found)
    }

    /// The words that start as the value does, with a slip or without.
    ///
    /// A slip leaves either the first two letters whole, or the rest of the word.
    fn unanchored(&self, source: Text<'_>, places: &Places) -> Vec<usize> {
        let word = self.words.letters_of(0..1);
        let from = |letter: usize| word.char_indices().nth(letter).map_or(word.len(), |(at, _)| at);
        let mut heads = vec![word[..from(2)].to_owned()];
        for letter in ('a'..='z').map(String::from).chain([String::new()]) {
            for (kept, resumed) in [(0, 1), (1, 1), (1, 2)] {
                heads.push([&word[..from(kept)], &letter, &word[from(resumed)..]].concat());
            }
        }
        let heads = heads.iter().filter(|head| head.len() > 1);
        heads.flat_map(|head| places.starting_with(head.as_bytes(), source.words)).map(|&(_, word)| word).collect()
    }

    /// The word after a match that starts at `first`, if the slips are no more than `allowed`.
    fn align(
        &self,
        first: usize,
        mut allowed: usize,
        source: Text<'_>,
        budget: &mut Budget,
    ) -> Result<Option<usize>, Exhausted> {
        let (mut ours, mut theirs) = (0, first);
        while ours < self.words.len() {
            budget.spend(1)?;
            let agrees =
                || ours == 0 || self.text().gap_before(ours).agrees_with(source.gap_before(theirs), self.grouping);
            match self.step(ours, theirs, source) {
                Some((our_words, their_words, cost)) if cost <= allowed && agrees() => {
                    (ours, theirs, allowed) = (ours + our_words, theirs + their_words, allowed - cost);
                }
                _ => return Ok(None),
            }
        }
        Ok(self.is_whole(first..theirs, source).then_some(theirs))
    }

    /// How many words of the value and of the source go together from here, and at the cost of how many slips.
    fn step(&self, ours: usize, theirs: usize, source: Text<'_>) -> Option<(usize, usize, usize)> {
        let our_words = |count| (ours + count <= self.words.len()).then(|| self.words.letters_of(ours..ours + count));
        let their_words =
            |count| (theirs + count <= source.words.len()).then(|| source.words.letters_of(theirs..theirs + count));
        let (our_word, their_word) = (our_words(1)?, their_words(1)?);
        if our_word == their_word {
            return Some((1, 1, 0));
        }
        // A lost or an added space leaves the letters as they were.
        for (a, b) in [(1, 2), (2, 1), (1, 3), (3, 1)] {
            if our_words(a).is_some_and(|ours| Some(ours) == their_words(b) && ours.chars().all(is_letter)) {
                let gaps = (1..a)
                    .map(|word| self.text().gap_before(ours + word))
                    .chain((1..b).map(|word| source.gap_before(theirs + word)));
                return Some((a, b, gaps.filter(|gap| !gap.may_vanish(self.grouping)).count()));
            }
        }
        // A scanner puts digits inside words, as in "C0mpany", and so makes several words of one.
        let joined = (theirs + 1..source.words.len())
            .take(MAX_PIECES)
            .take_while(|&word| source.gap_before(word).is_empty())
            .count();
        if joined > 0 && is_misread(our_word, their_words(joined + 1)?) {
            return Some((1, joined + 1, 1));
        }
        let follows_number = ours > 0 && self.words.letters_of(ours - 1..ours).starts_with(is_digit);
        let slips = |count| Some((1, count, slips(our_word, their_words(count)?, follows_number)?));
        if source.gap_before(theirs + 1).breaks_line() { slips(2).or_else(|| slips(1)) } else { slips(1) }
    }
}
