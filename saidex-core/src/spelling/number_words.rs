//! The words for numbers: all in English, and up to 20 in German and French.

const ORDINALS: [&str; 20] = [
    "first",
    "second",
    "third",
    "fourth",
    "fifth",
    "sixth",
    "seventh",
    "eighth",
    "ninth",
    "tenth",
    "eleventh",
    "twelfth",
    "thirteenth",
    "fourteenth",
    "fifteenth",
    "sixteenth",
    "seventeenth",
    "eighteenth",
    "nineteenth",
    "twentieth",
];

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Term {
    Value(u64),
    Times(u64),
    Half,
    /// A part of a longer number that we cannot read, such as "trente".
    Unknown,
}

/// What a folded word adds to a number.
pub(crate) fn term(word: &str) -> Option<Term> {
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
        "dozen" => return Some(Term::Times(12)),
        "hundred" => return Some(Term::Times(100)),
        "thousand" => return Some(Term::Times(1_000)),
        "lakh" | "lakhs" => return Some(Term::Times(100_000)),
        "crore" | "crores" => return Some(Term::Times(10_000_000)),
        "million" => return Some(Term::Times(1_000_000)),
        "billion" => return Some(Term::Times(1_000_000_000)),
        "trente" | "quarante" | "cinquante" | "soixante" | "vingts" | "mille" | "millions" | "millionen"
        | "milliard" | "milliards" | "milliarden" | "hundert" | "tausend" | "trillion" | "point" => {
            return Some(Term::Unknown);
        }
        _ => return None,
    }))
}

/// The value of a folded English ordinal that a day of the month can have.
pub(crate) fn ordinal(word: &str) -> Option<i8> {
    if word == "thirtieth" { Some(30) } else { Some((1..).zip(ORDINALS).find(|&(_, name)| name == word)?.0) }
}

pub(crate) fn is_number(word: &str) -> bool {
    term(word).is_some() || ordinal(word).is_some()
}
