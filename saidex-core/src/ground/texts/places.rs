//! Where in a source's words some letters may stand.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering};

use memchr::memmem;

use super::Words;

/// Sorting a source's words costs about as much as scanning it this many times.
const MAX_SCANS: usize = 32;

/// How many bytes from the start of each word are sorted.
pub(super) const KEY_BYTES: usize = 16;

/// With no more candidates than this, trying them costs less than looking for a rarer word.
const FEW: usize = 2;

/// The first few values are found by scanning, and the rest through a sorted list.
#[derive(Debug, Default)]
pub(crate) struct Places {
    scans: AtomicUsize,
    /// Each word, under the letters from its start on.
    sorted: OnceLock<Vec<(u128, usize)>>,
}

impl Places {
    /// Words of the source at which `letters` may start, given that a word must start at each of `anchors`.
    pub(super) fn candidates(&self, letters: &str, anchors: impl Iterator<Item = usize>, source: &Words) -> Vec<usize> {
        let word_at = |at| Some(source.first_from(at)).filter(|&word| word < source.len() && source.start(word) == at);
        // A scan would be slow where a long value overlaps itself, so it looks only for the first letters.
        let head = &letters.as_bytes()[..letters.len().min(4 * KEY_BYTES)];
        if !letters.is_empty() && self.scans.fetch_add(1, Ordering::Relaxed) < MAX_SCANS {
            let finder = memmem::Finder::new(head);
            let next = |from: usize| Some(from + finder.find(&source.letters.as_bytes()[from..])?);
            return std::iter::successors(next(0), |at| next(at + 1)).filter_map(word_at).collect();
        }
        let mut rarest = None;
        for anchor in anchors {
            let words = self.starting_with(&letters.as_bytes()[anchor..], source);
            if rarest.is_none_or(|(_, least): (_, &[_])| words.len() < least.len()) {
                rarest = Some((anchor, words));
            }
            if words.len() <= FEW {
                break;
            }
        }
        let (anchor, words) = rarest.unwrap_or_default();
        words.iter().filter_map(|&(_, word)| word_at(source.start(word).checked_sub(anchor)?)).collect()
    }

    /// The words from which the source goes on as `letters` does, as far as a key reaches.
    pub(super) fn starting_with(&self, letters: &[u8], source: &Words) -> &[(u128, usize)] {
        let sorted = self.sorted(source);
        let (lowest, highest) = (key(letters, 0), key(letters, u8::MAX));
        let from = &sorted[sorted.partition_point(|&(key, _)| key < lowest)..];
        &from[..from.partition_point(|&(key, _)| key <= highest)]
    }

    pub fn sorted(&self, source: &Words) -> &[(u128, usize)] {
        self.sorted.get_or_init(|| {
            let keyed = |word| (key(&source.letters.as_bytes()[source.start(word)..], 0), word);
            let mut sorted = Vec::from_iter((0..source.len()).map(keyed));
            sorted.sort_unstable_by_key(|&(key, _)| key);
            sorted
        })
    }
}

fn key(letters: &[u8], padding: u8) -> u128 {
    let padded = || std::array::from_fn(|at| letters.get(at).copied().unwrap_or(padding));
    u128::from_be_bytes(letters.first_chunk::<KEY_BYTES>().copied().unwrap_or_else(padded))
}
