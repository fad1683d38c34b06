//! Whether two words differ only by a slip of a scanner or a typist.

use crate::spelling::letters::is_letter;
use crate::spelling::{date, magnitude, number_words};

/// Any change to a shorter word makes another word: "not" and "now", "mg" and "mcg".
const MIN_LETTERS: usize = 4;

/// What a scanner reads, and what it may have been.
const LOOKALIKES: [(&str, &str); 4] = [("rn", "m"), ("vv", "w"), ("cl", "d"), ("l", "i")];

/// One of these in place of another changes the meaning, though it may be a single letter.
const PREFIXES: &[&str] = &["ab", "ad", "af", "ef", "en", "ex", "im", "in", "un", "macro", "micro", "de", "re", "be"];

const NEGATIONS: &[&str] =
    &["none", "never", "neither", "nothing", "cannot", "nicht", "kein", "keine", "sans", "nunca"];

/// How many slips make one of two different words from the other. None if the difference may be meant.
pub(super) fn slips(a: &str, b: &str, follows_number: bool) -> Option<usize> {
    if a.len().abs_diff(b.len()) > 3 || !a.chars().chain(b.chars()).all(is_letter) {
        return None;
    }
    let shorter = a.chars().count().min(b.chars().count());
    // A short word after a number is its unit. Letters added in front negate: "typical" and "atypical".
    if shorter < MIN_LETTERS + usize::from(follows_number) || a.ends_with(b) || b.ends_with(a) {
        return None;
    }
    let letters = |word: &str| Vec::from_iter(word.chars());
    let is_slip = is_one_slip(&letters(a), &letters(b)) || as_scanned(a) == as_scanned(b);
    let prefix = |word: &str| PREFIXES.iter().find(|&prefix| word.starts_with(prefix));
    let has_other_prefix = || matches!((prefix(a), prefix(b)), (Some(a), Some(b)) if a != b);
    (is_slip && !has_other_prefix() && !carries_value(a) && !carries_value(b)).then_some(1)
}

/// Whether `scanned` is the word, with digits in place of a few letters that they look like.
pub(super) fn is_misread(word: &str, scanned: &str) -> bool {
    let is_same = |(letter, read)| {
        letter == read || matches!((letter, read), ('o', '0') | ('l' | 'i', '1') | ('s', '5') | ('b', '8'))
    };
    let digits = scanned.matches(|c: char| c.is_ascii_digit()).count();
    word.len() == scanned.len()
        && word.len() > 3 * digits
        && word.chars().all(is_letter)
        && word.chars().zip(scanned.chars()).all(is_same)
}

/// Whether one letter is added, dropped, changed, or swapped with its neighbour.
fn is_one_slip(a: &[char], b: &[char]) -> bool {
    let same = a.iter().zip(b).take_while(|(a, b)| a == b).count();
    match (&a[same..], &b[same..]) {
        // The last letter makes "employer" of "employee", and the first of a short word makes "sent" of "rent".
        ([_], [_]) => false,
        ([_, ours @ ..], [_, theirs @ ..]) if ours == theirs => same > 0 || a.len() > MIN_LETTERS,
        ([w, x, ours @ ..], [y, z, theirs @ ..]) if (w, x) == (z, y) && ours == theirs => true,
        ([_, longer @ ..], shorter) | (shorter, [_, longer @ ..]) if longer == shorter => true,
        _ => false,
    }
}

/// The word with no doubled letter, and one spelling for the letters that look alike.
fn as_scanned(word: &str) -> String {
    let mut letters = Vec::from_iter(word.replace(LOOKALIKES[1].0, LOOKALIKES[1].1).chars());
    letters.dedup();
    LOOKALIKES.iter().fold(String::from_iter(letters), |word, (read, meant)| word.replace(read, meant))
}

fn carries_value(word: &str) -> bool {
    NEGATIONS.contains(&word)
        || number_words::is_number(word)
        || magnitude::of(word).is_some()
        || date::Month::named(word).is_some()
}
