//! The grammar of a string that quotes a source.

use std::collections::BTreeSet;

use saidex_core::Source;
use serde_json::{Value, json};

const JSON_TEXT: &str = r#"/([^"\\\x00-\x1F]|\\["\\nrt])+/"#;
const AFTER_A_WORD: &str = r"/[ -\/:-@].*/";

/// Defines a terminal for a JSON string. One that starts with two words of a source must go on as a source does.
///
/// Any other is left free, for grounding to judge. A model that may not invent a value which the document
/// lacks quotes something else in its place, and that would pass.
pub(crate) fn terminal(name: &str, sources: &[Source]) -> String {
    let forms = sources.iter().flat_map(|source| [Some(source.text().to_owned()), with_commas(source.text())]);
    let forms: Vec<_> = forms.flatten().map(|text| chunks(&text)).collect();
    let stretches: Vec<_> =
        forms.iter().map(|chunks| format!("%regex {}", json!({"substring_chunks": chunks}))).collect();
    let openings: BTreeSet<_> = forms.iter().flat_map(|chunks| word_pairs(chunks)).collect();
    let free = match Vec::from_iter(openings).join(" | ") {
        openings if openings.is_empty() => JSON_TEXT.to_owned(),
        openings => format!("{JSON_TEXT} & ~(({openings}) {AFTER_A_WORD})"),
    };
    format!(r#"{name}: "\"" ((({}) & /[^ ](.*[^ ])?/) | ({free})) "\"""#, stretches.join(" | "))
}

/// Each word with the next and what stands between them, as a literal.
fn word_pairs(chunks: &[String]) -> Vec<String> {
    let words: Vec<_> = (0..chunks.len()).filter(|&at| chunks[at].starts_with(char::is_alphanumeric)).collect();
    words.windows(2).map(|pair| Value::from(chunks[pair[0]..=pair[1]].concat()).to_string()).collect()
}

/// A source as it would stand in a JSON string, on one line.
pub(crate) fn flattened(text: &str) -> String {
    let quoted = Value::from(text.split_whitespace().collect::<Vec<_>>().join(" ")).to_string();
    quoted[1..quoted.len() - 1].to_owned()
}

/// A model joins lines, as of an address, with commas, and would stop at the first if it could not.
fn with_commas(text: &str) -> Option<String> {
    let lines: Vec<_> =
        text.lines().map(|line| line.trim().trim_end_matches(',')).filter(|line| !line.is_empty()).collect();
    (lines.len() > 1).then(|| lines.join(", "))
}

/// The pieces that a quotation may start and end between: words, numbers and single marks.
fn chunks(text: &str) -> Vec<String> {
    let mut chunks: Vec<String> = Vec::new();
    let mut is_in_word = false;
    for c in text.split_whitespace().flat_map(|word| word.chars().chain([' '])) {
        // Scripts from Thai on mostly have no spaces.
        let is_letter = c.is_alphanumeric() && c < '\u{E00}';
        match chunks.last_mut().filter(|_| is_in_word && is_letter) {
            Some(word) => word.push(c),
            None => chunks.push(if c == ' ' { " ".into() } else { flattened(c.encode_utf8(&mut [0; 4])) }),
        }
        is_in_word = is_letter;
    }
    chunks
}
