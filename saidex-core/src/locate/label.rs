//! Answers that are a bare word or number. Prose is never interpreted: they stand alone on a line.

use std::ops::Range;

use super::candidates::{Candidate, Role};
use super::layout::{self, Layout};
use crate::issue::{Issue, IssueKind, RepairKind};
use crate::shape::Shape;
use crate::spelling::name::{ANSWER_WORDS, is_one_of, same_variant};
use crate::spelling::{is_blank, number};
use crate::syntax::{Body, Kind, Scan, Tape};

const HEADINGS: &[&str] = &["label", "class", "classification", "category", "verdict"];
const QUALIFIERS: &[&str] = &["final", "overall", "the", "my", "predicted"];
const QUOTES: [(&str, &str); 4] = [("\"", "\""), ("'", "'"), ("“", "”"), ("<answer>", "</answer>")];

/// A longer line is prose.
const MAX_LINE_BYTES: usize = 400;
const MAX_RIVAL_BYTES: usize = 60;

pub(super) fn find(
    scan: &mut Scan,
    text: &str,
    start: usize,
    shape: &'static Shape,
    found: &mut Vec<Candidate>,
) -> Result<(), Issue> {
    if scan.pieces.iter().any(|piece| piece.body == Body::Reasoning && piece.span().start >= start) {
        return Ok(());
    }
    let is_label = |word: &str| shape.any_label(&|name| same_variant(name, word));
    let mut lines = text[start..]
        .lines()
        .map(|line| line.trim_matches(is_blank))
        .filter(|line| !line.is_empty() && !is_fence(line));
    // A heading may have the line above to itself.
    if lines
        .clone()
        .next()
        .is_some_and(|line| line.contains(':') && without_heading(undecorated(line), shape).is_empty())
    {
        lines.next();
    }
    let first = lines.clone().next().map(|line| span_in(text, line));
    let alone = |line: &&str| layout::of(text, span_in(text, line), start) == Layout::Alone;
    let Some(line) = lines.clone().find(alone).or_else(|| lines.next()).filter(|line| line.len() <= MAX_LINE_BYTES)
    else {
        return Ok(());
    };
    let line_span = span_in(text, line);
    let plain = without_heading(undecorated(line), shape);
    let word = [line, plain, unadorned(plain, shape)].into_iter().find(|word| is_label(word));
    // A number before the colon may be another answer.
    let is_introduced = |span: &Range<usize>| {
        text.get(line_span.start..span.start)
            .is_some_and(|lead| span.end <= line_span.end && !lead.contains(char::is_numeric))
            && layout::of(text, span.clone(), start) == Layout::Introduced
    };
    let is_the_line = |Candidate { span, role, .. }: &Candidate| {
        text[span.start..].starts_with(['{', '<'])
            && (*span == line_span || (*role == Role::Answer && is_introduced(span)))
    };
    let (kind, word) = match word {
        Some(word) => (Kind::Text, word),
        // `{"value": 5}` is no heading and number, alone or after a colon.
        None if found.iter().any(is_the_line) => return Ok(()),
        None if alone(&line) => match scalar(plain, shape) {
            Some(scalar) => scalar,
            None => return Ok(()),
        },
        None => return Ok(()),
    };
    let span = span_in(text, word);
    if kind == Kind::Text {
        // An explanation that names another label may be taking this one back.
        let explanation = text[line_span.end..].to_lowercase();
        if shape.any_label(&|name| !same_variant(name, word) && has_word(&explanation, &name.to_lowercase())) {
            return Err(Issue::of(IssueKind::Ambiguous, "the reply names more than one variant: give exactly one"));
        }
    }
    found.retain(|candidate| candidate.span != line_span);
    if first == Some(line_span.clone()) || alone(&line) {
        let repair = (kind == Kind::Text && line != format!("\"{word}\"")).then_some(RepairKind::Variant);
        // `"12"` and `"null"` are texts, as they are inside JSON.
        let kind = if text[..span.start].ends_with(['"', '\'', '“']) { Kind::Text } else { kind };
        found.push(Candidate { node: scan.tape.push(kind, span.clone()), span: line_span, role: Role::Answer, repair });
    }
    Ok(())
}

/// The values in the text from `start` that stand on a line, after a colon, or last on the answer's own line.
/// Each may correct that answer.
pub(super) fn rivals(
    tape: &mut Tape,
    text: &str,
    start: usize,
    shape: &'static Shape,
) -> impl Iterator<Item = Candidate> {
    let last_word = text[start..].lines().next().and_then(|line| Some(line.trim().rsplit_once(' ')?.1));
    last_word.into_iter().chain(text[start..].lines()).filter_map(move |line| {
        // The colon of a time has a digit after it.
        let mut ends = line.rmatch_indices([':', '：']).map(|(at, colon)| (colon, &line[at + colon.len()..]));
        let end = ends.find(|(colon, end)| *colon != ":" || !end.starts_with(|c: char| c.is_ascii_digit()));
        let word = Some(undecorated(end.map_or(line, |(_, end)| end)))
            .filter(|word| (1..=MAX_RIVAL_BYTES).contains(&word.len()))?;
        let is_label = shape.any_label(&|name| same_variant(name, word));
        // "Notes: None" takes nothing back.
        let kind =
            if is_label { Kind::Text } else { Some(scalar(word, shape)?.0).filter(|&kind| kind != Kind::Null)? };
        let span = span_in(text, word);
        Some(Candidate { node: tape.push(kind, span.clone()), span, role: Role::Rival, repair: None })
    })
}

/// A number, boolean, date or null that is all the reply says.
fn scalar<'t>(word: &'t str, shape: &'static Shape) -> Option<(Kind, &'t str)> {
    let kind = match (word, shape.bare()) {
        ("null" | "None", _) => Kind::Null,
        ("true", _) => Kind::True,
        ("false", _) => Kind::False,
        // Unquoted prose is never a string, and so neither is a bare number.
        (_, Shape::Text(format)) if format.layout.is_none() => return None,
        _ if number::is_json(word) => Kind::Number,
        (_, Shape::Bool | Shape::Integer(..) | Shape::Number | Shape::Text(_)) => Kind::Word,
        _ => return None,
    };
    Some((kind, word))
}

fn is_fence(line: &str) -> bool {
    line.strip_prefix("```").is_some_and(|label| label.chars().all(char::is_alphanumeric))
}

fn span_in(text: &str, part: &str) -> Range<usize> {
    let start = part.as_ptr().addr() - text.as_ptr().addr();
    start..start + part.len()
}

fn undecorated(line: &str) -> &str {
    let line = line.rfind('<').filter(|&at| layout::is_end_token(&line[at..])).map_or(line, |at| &line[..at]);
    let is_emphasis = |c| is_blank(c) || matches!(c, '*' | '_' | '`');
    let word = line.trim_start_matches('#').trim_matches(is_emphasis);
    let word = word.strip_suffix(['.', '!', '。']).unwrap_or(word).trim_matches(is_emphasis);
    let unquoted = QUOTES.iter().find_map(|(open, close)| word.strip_prefix(open)?.strip_suffix(close));
    // In quotes, `1.299` has two readings, which the quoted piece is left to report.
    unquoted.filter(|inner| !inner.contains(['.', ','])).map_or(word, |inner| inner.trim_matches(is_emphasis))
}

/// Takes off what would change a number, but not a label: a bullet, brackets, the type's tags.
fn unadorned<'t>(word: &'t str, shape: &'static Shape) -> &'t str {
    let word = ["- ", "> ", "• "].iter().find_map(|bullet| word.strip_prefix(bullet)).unwrap_or(word);
    let tagged =
        || word.strip_prefix('<')?.split_once('>').filter(|(name, _)| shape.is_named_by(name))?.1.rsplit_once("</");
    let enclosed =
        [("(", ")"), ("\"", ".\"")].iter().find_map(|(open, close)| word.strip_prefix(open)?.strip_suffix(close));
    undecorated(
        enclosed
            .or_else(|| tagged().filter(|(_, closing)| closing.ends_with('>')).map(|(inner, _)| inner))
            .unwrap_or(word),
    )
}

/// What follows `Sentiment:` or `Final answer:`. Any other heading might negate it.
fn without_heading<'t>(line: &'t str, shape: &'static Shape) -> &'t str {
    let Some((heading, rest)) = line.split_once([':', '：', '=']).or_else(|| line.split_once(" - ")) else {
        return line;
    };
    let mut heading = heading.trim_matches(|c: char| !c.is_alphanumeric());
    while let Some((_, tail)) = heading.split_once(' ').filter(|(first, _)| is_one_of(first, QUALIFIERS)) {
        heading = tail;
    }
    let is_neutral =
        |words: &str| shape.is_named_by(words) || is_one_of(words, HEADINGS) || is_one_of(words, ANSWER_WORDS);
    if is_neutral(heading) || heading.split(' ').all(is_neutral) { undecorated(rest) } else { line }
}

fn has_word(text: &str, word: &str) -> bool {
    let spellings = [word.to_owned(), word.replace(['_', '-'], " ")];
    spellings.iter().flat_map(|word| text.match_indices(word.as_str())).any(|(at, word)| {
        !text[..at].ends_with(char::is_alphanumeric) && !text[at + word.len()..].starts_with(char::is_alphanumeric)
    })
}
