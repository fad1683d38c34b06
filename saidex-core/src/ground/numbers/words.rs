//! Whole numbers written out in words.

use std::ops::Range;

use crate::ground::texts::Words;
use crate::spelling::number_words::{Term, term};

const FRACTIONS: &[&str] = &["half", "third", "quarter", "fourth", "fifth", "eighth", "tenth"];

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
        match term {
            Term::Value(value) => self.group = self.group.saturating_add(value),
            Term::Times(100) => self.group = self.group.max(1).saturating_mul(100),
            Term::Times(scale) => {
                self.total = self.total.saturating_add(std::mem::take(&mut self.group).max(1).saturating_mul(scale))
            }
            Term::Unknown => self.is_readable = false,
        }
        (self.last, self.span.end) = (term, end);
    }
}

pub(super) fn each(words: &Words, text: &str, mut offer: impl FnMut(u64, Range<usize>)) {
    let (mut open, mut previous, mut is_in_fraction): (Option<Total>, _, _) = (None, "", false);
    for (word, span) in words.iter().chain([("", 0..0)]) {
        let term = match word {
            "sept" if !text[span.clone()].starts_with('s') => None,
            // Hundreds after a French number, and money after an English one.
            "cent" | "cents" if ["deux", "trois", "quatre", "cinq", "sept", "huit", "neuf"].contains(&previous) => {
                Some(Term::Unknown)
            }
            _ => term(word),
        };
        let is_apart = |reading: &Total| {
            let gap = text.get(reading.span.end..span.start).unwrap_or_default();
            gap.contains(['.', ';', ':', '!', '?', '|', '\t'])
                || (gap.contains(',') && !matches!(reading.last, Term::Times(_)))
        };
        let bridges = word == "and" && open.as_ref().is_some_and(|reading| matches!(reading.last, Term::Times(_)));
        if let Some(done) =
            open.take_if(|reading| !bridges && term.is_none_or(|term| !reading.takes(term) || is_apart(reading)))
            && done.is_readable
        {
            offer(done.total.saturating_add(done.group), done.span);
        }
        if let Some(term) = term {
            // The "million" of "4.2 million" is no number of its own, nor that of "half a million".
            let is_readable = !matches!(term, Term::Times(_)) || (previous == "a" && !is_in_fraction);
            open.get_or_insert(Total { total: 0, group: 0, last: term, is_readable, span: span.clone() })
                .add(term, span.end);
        }
        let is_fraction =
            FRACTIONS.contains(&word.trim_end_matches('s')) || (is_in_fraction && matches!(word, "of" | "a"));
        is_in_fraction = is_fraction && !text[span.end..].starts_with([',', '.', ';', ':']);
        previous = word;
    }
}
