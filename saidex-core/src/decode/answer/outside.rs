//! Signs in the prose that the answer was cut at its start, closed early or left unfinished.

use super::candidates::{Candidate, Role};
use super::layout;
use crate::reply::{Body, Fault, FaultKind, Piece, Syntax, is_elision};
use crate::shape::Shape;
use crate::spelling::is_blank;

const MAX_KEY_BYTES: usize = 100;

pub(super) fn check(
    text: &str,
    pieces: &[Piece],
    candidates: &[Candidate],
    shape: &'static Shape,
    syntax: Syntax,
) -> Result<(), Fault> {
    let mut gap_start = 0;
    for piece in pieces {
        let gap = &text[gap_start..piece.span().start];
        // A surplus closer follows a value at once. Any other closes something that we never saw open.
        let is_surplus = gap_start > 0 && gap.trim().is_empty() && syntax == Syntax::Json;
        if piece.body == Body::Closer && !is_surplus && !layout::is_end_token(&text[piece.span()]) {
            return Err(FaultKind::Outside.at(piece.span().start));
        }
        loose_field(gap, gap_start, shape)?;
        gap_start = piece.span().end;
    }
    loose_field(&text[gap_start..], gap_start, shape)?;
    let mut answers = candidates.iter().filter(|candidate| candidate.role != Role::Rival);
    let Some(first) = answers.next() else { return Ok(()) };
    let last = answers.next_back().unwrap_or(first);
    edges(text, first, last, shape)
}

/// Fails on a quoted field name with its colon, in prose.
fn loose_field(gap: &str, gap_start: usize, shape: &'static Shape) -> Result<(), Fault> {
    for colon in memchr::memchr_iter(b':', gap.as_bytes()) {
        let near = &gap[gap.ceil_char_boundary(colon.saturating_sub(MAX_KEY_BYTES))..colon];
        let key = near.trim_end().strip_suffix(['"', '\'']).and_then(|quoted| quoted.rsplit(['"', '\'']).next());
        if key.is_some_and(|key| shape.core().declares(key)) {
            return Err(FaultKind::Outside.at(gap_start + colon));
        }
    }
    Ok(())
}

fn edges(text: &str, first: &Candidate, last: &Candidate, shape: &'static Shape) -> Result<(), Fault> {
    let before = text[..first.span.start].trim_end_matches(is_blank);
    let written = &text[last.span.clone()];
    let after = text[last.span.end..].trim_start_matches(|c| is_blank(c) || matches!(c, '}' | ']'));
    let surplus = text[last.span.end..text.len() - after.len()].replace(is_blank, "");
    let is_list = shape.item().is_some();
    // Items with no brackets of their own cannot show that they are all there.
    let is_open_ended = is_list && !written.starts_with('[') && !written.starts_with('<');

    let has_foreign_closer = surplus.chars().any(|closer| !written.ends_with(closer));
    let is_tail = !surplus.is_empty() && (before.ends_with(',') || before.ends_with("\":") || before.ends_with("':"));
    if is_tail
        || (has_foreign_closer && (surplus.len() > 1 || is_open_ended))
        || (is_open_ended && before.ends_with(','))
    {
        return Err(FaultKind::Outside.at(first.span.start));
    }

    let is_ellipsis = |line: &str| line.starts_with("...") || line.starts_with('…');
    if is_open_ended && before.lines().next_back().is_some_and(is_ellipsis) {
        return Err(FaultKind::Elided.at(first.span.start));
    }
    if matches!(after.trim_end(), "" | "```") {
        return Ok(());
    }

    let (has_comma, next) = after.strip_prefix(',').map_or((false, after), |rest| (true, rest.trim_start()));
    let line = next.lines().next().unwrap_or_default();
    let is_quoted_key = line.starts_with(['"', '\'']) && (line.contains("\":") || line.contains("':"));
    let is_bare_key = line.split_once(':').is_some_and(|(key, _)| !key.contains(' '));
    let starts_value = line.starts_with(|c: char| c.is_ascii_digit() || matches!(c, '"' | '\'' | '{' | '[' | '-'));
    let ends_there = line.is_empty() || line.starts_with("```");
    if is_quoted_key || (has_comma && (starts_value || is_bare_key || (is_open_ended && ends_there))) {
        return Err(FaultKind::Outside.at(last.span.end));
    }

    let remark = layout::split_comment(next).map(|(comment, _)| comment).or(line.strip_prefix('('));
    if is_list && (is_ellipsis(line) || remark.is_some_and(|remark| is_elision(remark, true))) {
        return Err(FaultKind::Elided.at(last.span.end));
    }
    Ok(())
}
