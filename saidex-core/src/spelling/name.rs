//! When two spellings are the same key, variant or type name.

use unicode_normalization::UnicodeNormalization;

use super::is_blank;
use super::letters::is_accent;

fn is_separator(c: char) -> bool {
    matches!(c, '_' | '-') || is_blank(c)
}

fn key_letters(key: &str) -> impl Iterator<Item = char> {
    // Markdown's `\_` leaves a backslash.
    plain_letters(key).filter(|&c| !is_separator(c) && c != '\\')
}

/// The characters in lower case, without accents, and with one form of the apostrophe.
fn plain_letters(text: &str) -> impl Iterator<Item = char> {
    let (ascii, other) = if text.is_ascii() { (text, "") } else { ("", text) };
    let other = other.nfd().filter(|&c| !is_accent(c)).flat_map(char::to_lowercase);
    ascii.chars().map(|c| c.to_ascii_lowercase()).chain(other.map(|c| if c == '’' { '\'' } else { c }))
}

/// Keys match without regard to case, accents, spaces, `_` and `-`.
pub(crate) fn same_key(a: &str, b: &str) -> bool {
    // The first letters settle nearly every comparison.
    match (a.as_bytes().first(), b.as_bytes().first()) {
        (Some(x), Some(y)) if x.is_ascii_alphanumeric() && y.is_ascii_alphanumeric() && !x.eq_ignore_ascii_case(y) => {
            false
        }
        _ => a == b || key_letters(a).eq(key_letters(b)),
    }
}

/// Variants match without regard to case, accents and padding. One separator may stand for another, but
/// none is dropped: `A-` is not the grade `A`.
pub(crate) fn same_variant(a: &str, b: &str) -> bool {
    fn letters(text: &str) -> impl Iterator<Item = char> {
        let unified = |c| if is_separator(c) { '_' } else { c };
        plain_letters(text.trim_matches(is_blank)).map(unified)
    }
    letters(a).eq(letters(b))
}

pub(crate) fn is_one_of(key: &str, words: &[&str]) -> bool {
    words.iter().any(|word| same_key(key, word))
}

/// Whether `key` is an English way to say "several of `noun`".
pub(crate) fn is_plural(key: &str, noun: &str) -> bool {
    const ENDINGS: [(&str, &str); 6] =
        [("", "s"), ("", "es"), ("", "list"), ("y", "ies"), ("person", "people"), ("child", "children")];
    let noun: String = key_letters(noun).collect();
    ENDINGS.iter().any(|(singular, plural)| {
        noun.strip_suffix(singular).is_some_and(|stem| key_letters(key).eq(stem.chars().chain(plural.chars())))
    })
}

/// Keys under which a model puts its answer when it adds a wrapper of its own.
pub(crate) const ANSWER_WORDS: &[&str] = &[
    "answer",
    "data",
    "extracted",
    "extracted_data",
    "extraction",
    "final_answer",
    "json",
    "output",
    "properties",
    "response",
    "result",
    "results",
    "root",
    "value",
];

/// Keys under which a tool call has its arguments.
pub(crate) const ARGUMENT_KEYS: &[&str] =
    &["arguments", "parameters", "params", "args", "input", "tool_input", "function"];

/// Whether unquoted text stands in for a value, as in a template, and is not one.
pub(crate) fn is_placeholder(text: &str) -> bool {
    const TYPES: &[&str] = &["string", "str", "number", "integer", "int", "float", "boolean", "bool"];
    is_ellipsis(text) || (text.starts_with('<') && text.ends_with('>')) || TYPES.contains(&text)
}

/// Whether an XML element that holds only this stands for no value.
pub(crate) fn is_no_text_in_markup(text: &str) -> bool {
    is_ellipsis(text) || matches!(text, "null" | "None" | "undefined")
}

pub(crate) fn is_ellipsis(text: &str) -> bool {
    text.len() >= 2 && text.chars().all(|c| matches!(c, '.' | ' ' | '…' | '⋯' | '⋮'))
}

/// Whether a text is one of the ways in which models say "no value" where they could have written null.
pub(crate) fn means_no_value(text: &str) -> bool {
    const PHRASES: &[&str] = &[
        "null",
        "none",
        "n/a",
        "unknown",
        "unspecified",
        "not applicable",
        "not available",
        "not found",
        "not given",
        "not mentioned",
        "not provided",
        "not specified",
        "not stated",
    ];
    PHRASES.iter().any(|phrase| phrase.len() == text.len() && same_variant(phrase, text))
}
