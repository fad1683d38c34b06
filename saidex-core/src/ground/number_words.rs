//! Whole numbers written out: any in English, and up to 20 in German and French.

use std::ops::Range;

use crate::source::Words;

const FRACTIONS: &[&str] = &["half", "third", "quarter", "fourth", "fifth", "eighth", "tenth"];

#[derive(Clone, Copy, PartialEq)]
enum Term {
    Value(u64),
    Times(u64),
    /// A part of a longer number that we cannot read, such as "trente".
    Unknown,
}

fn term(word: &str) -> Option<Term> {
    Some(Term::Value(match word {
        "zero" => 0,
        "one" | "eins" | "un" | "une" => 1,
        "two" | "zwei" | "deux" => 2,
        "three" | "drei" | "trois" => 3,
        "four" | "vier" | "quatre" => 4,
        "five" | "funf" | "cinq" => 5,
        "six" | "sechs" => 6,
        "seven" | "sieben" | "sept" => 7,
        "eight" | "acht" | "huit" => 8,
        "nine" | "neun" | "neuf" => 9,
        "ten" | "zehn" | "dix" => 10,
        "eleven" | "elf" | "onze" => 11,
        "twelve" | "zwolf" | "douze" => 12,
        "thirteen" | "dreizehn" | "treize" => 13,
        "fourteen" | "vierzehn" | "quatorze" => 14,
        "fifteen" | "funfzehn" | "quinze" => 15,
        "sixteen" | "sechzehn" | "seize" => 16,
        "seventeen" | "siebzehn" => 17,
        "eighteen" | "achtzehn" => 18,
        "nineteen" | "neunzehn" => 19,
        "twenty" | "zwanzig" | "vingt" => 20,
        "thirty" => 30,
        "forty" => 40,
        "fifty" => 50,
        "sixty" => 60,
        "seventy" => 70,
        "eighty" => 80,
        "ninety" => 90,
        "hundred" => return Some(Term::Times(100)),
        "thousand" => return Some(Term::Times(1_000)),
        "million" => return Some(Term::Times(1_000_000)),
        "billion" => return Some(Term::Times(1_000_000_000)),
        "trente" | "quarante" | "cinquante" | "soixante" | "vingts" | "mille" | "millions" | "millionen"
        | "milliard" | "milliards" | "milliarden" | "hundert" | "tausend" | "trillion" | "point" => {
            return Some(Term::Unknown);
        }
        _ => return None,
    }))
}

/// A number that is being read.
struct Reading {
    /// The finished thousands and millions, and the group after them.
    total: u64,
    group: u64,
    last: Term,
    is_readable: bool,
    span: Range<usize>,
}

impl Reading {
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
    let (mut open, mut previous, mut is_in_fraction): (Option<Reading>, _, _) = (None, "", false);
    for (word, span) in words.iter().chain([("", 0..0)]) {
        let term = match word {
            "sept" if !text[span.clone()].starts_with('s') => None,
            // Hundreds after a French number, and money after an English one.
            "cent" | "cents" if ["deux", "trois", "quatre", "cinq", "sept", "huit", "neuf"].contains(&previous) => {
                Some(Term::Unknown)
            }
            _ => term(word),
        };
        let is_apart = |reading: &Reading| {
            let gap = text.get(reading.span.end..span.start).unwrap_or_default();
            gap.contains(['.', ';', ':', '!', '?']) || (gap.contains(',') && !matches!(reading.last, Term::Times(_)))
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
            open.get_or_insert(Reading { total: 0, group: 0, last: term, is_readable, span: span.clone() })
                .add(term, span.end);
        }
        let is_fraction =
            FRACTIONS.contains(&word.trim_end_matches('s')) || (is_in_fraction && matches!(word, "of" | "a"));
        is_in_fraction = is_fraction && !text[span.end..].starts_with([',', '.', ';', ':']);
        previous = word;
    }
}
