//! Numbers written out in words.

use std::ops::Range;

use crate::ground::texts::Words;
use crate::spelling::Amount;
use crate::spelling::number_words::{Term, term};

const FRACTIONS: &[&str] = &["half", "third", "quarter", "fourth", "fifth", "eighth", "tenth"];

/// After these, "one" is a pronoun.
const DETERMINERS: &[&str] = &["no", "any", "some", "every", "each", "this", "which"];

/// Sums are kept in tenths, so that a half is whole.
const ONE: u64 = 10;

/// A number that is being read.
struct Total {
    /// The finished thousands and millions, and the group after them.
    total: u64,
    group: u64,
    last: Term,
    is_readable: bool,
    span: Range<usize>,
}

impl Total {
    /// Whether the term goes on with this number, and does not start another.
    fn takes(&self, term: Term) -> bool {
        match (self.last, term) {
            (Term::Value(tens), Term::Value(units)) => {
                tens.is_multiple_of(10) && (tens >= 20 && units < 10 || tens == 10 && units > 6 && units < 10)
            }
            _ => true,
        }
    }

    fn add(&mut self, term: Term, end: usize) {
        let factor = if self.group == 0 { ONE } else { self.group };
        match term {
            Term::Value(value) => self.group = self.group.saturating_add(value * ONE),
            // In "a million and a half" it would be half a million.
            Term::Half => {
                (self.group, self.is_readable) =
                    (self.group.saturating_add(ONE / 2), self.is_readable && self.total == 0)
            }
            Term::Times(scale @ ..=100) => self.group = factor.saturating_mul(scale),
            Term::Times(scale) => {
                (self.total, self.group) = (self.total.saturating_add(factor.saturating_mul(scale)), 0)
            }
            Term::Unknown => self.is_readable = false,
        }
        (self.last, self.span.end) = (term, end);
    }
}

pub(super) fn each(words: &Words, text: &str, mut offer: impl FnMut(Amount, Range<usize>)) {
    let (mut open, mut previous, mut is_in_fraction): (Option<Total>, _, _) = (None, "", false);
    for (position, (word, span)) in words.iter().chain([("", text.len()..text.len())]).enumerate() {
        let next = |ahead: usize| words.letters_of(position + ahead..position + ahead + 1);
        let is_fraction_word = FRACTIONS.contains(&word.trim_end_matches('s'));
        let term = match word {
            "sept" if !text[span.clone()].starts_with('s') => None,
            "one" if DETERMINERS.contains(&previous) => None,
            // Hundreds after a French number, and money after an English one.
            "cent" | "cents" if ["deux", "trois", "quatre", "cinq", "sept", "huit", "neuf"].contains(&previous) => {
                Some(Term::Unknown)
            }
            "half" if (previous == "a" && open.is_some()) || (open.is_none() && next(1) == "a") => Some(Term::Half),
            // "Two thirds" is not two. "Two quarters" may be.
            _ if is_fraction_word && open.is_some() && !word.starts_with("quarter") => Some(Term::Unknown),
            _ => term(word),
        };
        let is_apart = |reading: &Total| {
            let gap = text.get(reading.span.end..span.start).unwrap_or_default();
            gap.contains(['.', ';', ':', '!', '?', '|', '\t'])
                || (gap.contains(',') && !matches!(reading.last, Term::Times(_)))
        };
        let bridges = open.as_ref().is_some_and(|reading| match word {
            "and" => matches!(reading.last, Term::Times(_)) || (next(1), next(2)) == ("a", "half"),
            "a" => (previous, next(1)) == ("and", "half") || reading.last == Term::Half,
            "et" => previous == "vingt",
            _ => false,
        });
        if let Some(done) =
            open.take_if(|reading| !bridges && term.is_none_or(|term| !reading.takes(term) || is_apart(reading)))
            && done.is_readable
            && let Some(value) = Amount::scaled(done.total.saturating_add(done.group).into(), -1)
        {
            offer(value, done.span);
        }
        if let Some(term) = term {
            // The "million" of "4.2 million" is no number of its own, nor that of "a quarter of a million".
            let is_readable = !matches!(term, Term::Times(_)) || (previous == "a" && !is_in_fraction);
            open.get_or_insert(Total { total: 0, group: 0, last: term, is_readable, span: span.clone() })
                .add(term, span.end);
        }
        let is_fraction = is_fraction_word || (is_in_fraction && matches!(word, "of" | "a"));
        is_in_fraction = is_fraction && !text[span.end..].starts_with([',', '.', ';', ':']);
        previous = word;
    }
}
