//! Which items of two independent readings of a list are the same item.

use std::collections::VecDeque;
use std::hash::BuildHasher;

use foldhash::HashMap;
use foldhash::fast::FixedState;

use super::{Draft, Form};
use crate::spelling::number;

/// How many unmatched items on each side of its own position an item is compared with. This keeps the time linear.
const WINDOW: usize = 32;

/// The least share of their words that two readings of one item have in common.
const MIN_SIMILARITY: f32 = 0.5;

impl Draft {
    /// Whether two leaves say the same, apart from letter case, spacing and the punctuation between words.
    pub fn agrees_with(&self, other: &Self) -> bool {
        match (&self.form, &other.form) {
            (Form::Text(a), Form::Text(b)) => a == b || words(a).eq(words(b)),
            _ => self == other,
        }
    }
}

/// For each of `ours`, the position of the same item among `theirs`. Equal items are paired first, and then the
/// most similar.
pub(crate) fn align(ours: &[&Draft], theirs: &[&Draft]) -> Vec<Option<usize>> {
    let [our_words, their_words] = [ours, theirs].map(|items| Vec::from_iter(items.iter().map(|item| bag(item))));
    let mut by_words: HashMap<&[u64], VecDeque<usize>> = HashMap::default();
    their_words.iter().enumerate().for_each(|(at, words)| by_words.entry(words).or_default().push_back(at));
    let mut partners = Vec::from_iter(our_words.iter().map(|words| by_words.get_mut(&words[..])?.pop_front()));
    let mut is_taken = vec![false; theirs.len()];
    partners.iter().flatten().for_each(|&at| is_taken[at] = true);

    let ours_left = Vec::from_iter((0..ours.len()).filter(|&at| partners[at].is_none()));
    let theirs_left = Vec::from_iter((0..theirs.len()).filter(|&at| !is_taken[at]));
    let mut pairs = Vec::new();
    for &our in &ours_left {
        let middle = theirs_left.partition_point(|&their| their < our);
        for &their in &theirs_left[middle.saturating_sub(WINDOW)..theirs_left.len().min(middle + WINDOW)] {
            let similarity = similarity(&our_words[our], &their_words[their]);
            if similarity >= MIN_SIMILARITY {
                pairs.push((similarity, our, their));
            }
        }
    }
    pairs.sort_by(|a, b| b.0.total_cmp(&a.0).then(a.1.abs_diff(a.2).cmp(&b.1.abs_diff(b.2))));
    for (_, our, their) in pairs {
        if partners[our].is_none() && !is_taken[their] {
            (partners[our], is_taken[their]) = (Some(their), true);
        }
    }
    partners
}

fn words(text: &str) -> impl Iterator<Item = String> {
    let words = text.split_whitespace().map(|word| word.trim_end_matches([',', '.', ';', ':']));
    words.filter(|word| !word.is_empty()).map(str::to_lowercase)
}

/// The hashes of an item's words and numbers, each with its field, in ascending order.
fn bag(item: &Draft) -> Vec<u64> {
    fn collect(value: &Draft, field: &str, bag: &mut Vec<u64>) {
        let hash = |word: &str| FixedState::default().hash_one((field, word));
        match &value.form {
            Form::Null => {}
            Form::Bool(value) => bag.push(hash(&value.to_string())),
            Form::Number(text) => bag.push(hash(number::plain(text).as_deref().unwrap_or(text))),
            Form::Text(text) => bag.extend(words(text).map(|word| hash(&word))),
            Form::List(items) => items.iter().for_each(|item| collect(item, field, bag)),
            Form::Object(entries) => entries.iter().for_each(|(key, value)| collect(value, key, bag)),
        }
    }
    let mut bag = Vec::new();
    collect(item, "", &mut bag);
    bag.sort_unstable();
    bag
}

/// Dice's coefficient of two sorted bags.
fn similarity(a: &[u64], b: &[u64]) -> f32 {
    let (mut rest, mut shared) = (b.iter().peekable(), 0);
    for word in a {
        while rest.next_if(|other| *other < word).is_some() {}
        shared += usize::from(rest.next_if_eq(&word).is_some());
    }
    2.0 * shared as f32 / (a.len() + b.len()).max(1) as f32
}
