//! Signs in the prose that the answer was cut at its start, closed early or left unfinished.

use super::candidates::{Candidate, Role};
use super::layout;
use crate::shape::Shape;
use crate::spelling::is_blank;
use crate::syntax::{Body, Fault, FaultKind, Piece, Syntax, is_elision};

const MAX_KEY_BYTES: usize = 100;

pub(super) fn check(
    text: &str,
    pieces: &[Piece],
    candidates: &[Candidate],
    shape: &'static Shape,
    syntax: Syntax,
) -> Result<(), Fault> {
    let (mut gap_start, mut follows_answer) = (0, false);
    for piece in pieces {
        let (gap, written) = (&text[gap_start..piece.span().start], &text[piece.span()]);
        if piece.body == Body::Closer {
            // A surplus closer follows an answer at once. Any other closes something that we never saw open.
            let is_surplus = follows_answer
                && gap.trim().is_empty()
                && (syntax == Syntax::Json || text[..gap_start].ends_with(written));
            if !is_surplus && !layout::is_end_token(written) {
                return Err(FaultKind::Outside.at(piece.span().start));
            }
        } else {
            follows_answer = candidates.binary_search_by_key(&piece.span().end, |candidate| candidate.span.end).is_ok();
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
        // A note such as `"email": not given` holds no value.
        let value = gap[colon + 1..].trim_start();
        let is_note = value.starts_with(char::is_alphabetic)
            && !["true", "false", "null"].iter().any(|word| value.starts_with(word));
        if !is_note && key.is_some_and(|key| shape.innermost_item().declares(key)) {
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
    let is_inner = surplus.len() > 1 || is_open_ended || (!is_list && written.starts_with('['));
    let starts_midway = before.trim_start() == "," || (is_open_ended && before.ends_with(','));
    let has_half_tag = written.starts_with('<')
        && ((before.ends_with('>') && !before.contains('<')) || (after.starts_with('<') && !after.contains('>')));
    if is_tail || (has_foreign_closer && is_inner) || starts_midway || has_half_tag {
        return Err(FaultKind::Outside.at(first.span.start));
    }

    let is_ellipsis = |line: &str| line.starts_with("...") || line.starts_with('…');
    if is_open_ended && before.lines().next_back().is_some_and(is_ellipsis) {
        return Err(FaultKind::Elided.at(first.span.start));
    }
    if matches!(after.trim_end(), "" | "```") {
        return Ok(());
    }

    let (has_comma, next) = after.strip_prefix([',', '，']).map_or((false, after), |rest| (true, rest.trim_start()));
    let line = next.lines().next().unwrap_or_default();
    let (key, value) = line.split_once([':', '：']).unwrap_or_default();
    let is_quoted_key = key.starts_with(['"', '\'', '“']) && key.ends_with(['"', '\'', '”']);
    let is_bare_key = !key.is_empty() && !key.contains(' ');
    let starts_value =
        |text: &str| text.starts_with(|c: char| c.is_ascii_digit() || matches!(c, '"' | '\'' | '“' | '{' | '[' | '-'));
    let is_field = is_bare_key && starts_value(value.trim_start()) && shape.innermost_item().declares(key);
    let ends_there = line.is_empty() || line.starts_with("```");
    if is_quoted_key || is_field || (has_comma && (starts_value(line) || is_bare_key || (is_open_ended && ends_there)))
    {
        return Err(FaultKind::Outside.at(last.span.end));
    }

    let is_aside = ["(", "[", "and ", "etc", "+"].iter().any(|start| line.starts_with(start));
    let remark = layout::split_comment(next).map(|(comment, _)| comment).or(is_aside.then_some(line));
    if ((is_list || has_comma) && is_ellipsis(line))
        || (is_list && remark.is_some_and(|remark| is_elision(remark, true)))
    {
        return Err(FaultKind::Elided.at(last.span.end));
    }
    Ok(())
}
