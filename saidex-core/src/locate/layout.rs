//! How a piece stands in the text around it.

use std::ops::Range;

use crate::spelling::is_blank;
use crate::syntax::is_elision;

/// The longest label of a code fence, and the most decoration looked at on a line.
const NEAR_BYTES: usize = 24;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Layout {
    /// `row["name"]` or `[text](link)`: code or markup.
    Attached,
    /// Within a sentence.
    Inline,
    /// After a colon, to the end of its line.
    Introduced,
    OwnLine,
    /// All that a code fence holds, or all that the reply says.
    Alone,
}

/// `prose_start` is where the reasoning that opens the reply ends.
pub(super) fn of(text: &str, span: Range<usize>, prose_start: usize) -> Layout {
    let (before, after) = (&text[prose_start.min(span.start)..span.start], &text[span.end..]);
    let (earlier, later) = (before.trim_end_matches(is_blank), after.trim_start_matches(is_blank));
    let label = earlier.bytes().rev().take(NEAR_BYTES).take_while(u8::is_ascii_alphanumeric).count();
    let is_fence = |text: &str| text.starts_with("```") || text.starts_with("~~~");
    let opens_fence =
        earlier[..earlier.len() - label].ends_with("```") || earlier[..earlier.len() - label].ends_with("~~~");
    let says_nothing =
        |text: &str| text.len() <= NEAR_BYTES && (!text.contains(char::is_alphanumeric) || is_end_token(text.trim()));
    if (opens_fence && (later.is_empty() || is_fence(later))) || (says_nothing(earlier) && says_nothing(later)) {
        return Layout::Alone;
    }
    let is_index = before.ends_with(|c: char| c.is_ascii_alphanumeric() || matches!(c, '_' | ')'));
    if text[span.start..].starts_with('[') && (is_index || after.starts_with('(')) {
        return Layout::Attached;
    }
    let is_decoration = |c| c != '\n' && (is_blank(c) || matches!(c, '`' | '*'));
    let (line_start, line_end) = (before.trim_end_matches(is_decoration), after.trim_start_matches(is_decoration));
    let line_end = line_end.strip_prefix('.').unwrap_or(line_end);
    match (line_end.is_empty() || line_end.starts_with(['\n', '\r']), line_start.chars().next_back()) {
        (true, None | Some('\n')) => Layout::OwnLine,
        (true, Some(':' | '：')) => Layout::Introduced,
        _ => Layout::Inline,
    }
}

/// Whether the text is a token such as `<|im_end|>`, which a server failed to remove.
pub(super) fn is_end_token(text: &str) -> bool {
    text == "</s>" || text == "<end_of_turn>" || (text.starts_with("<|") && text.ends_with("|>"))
}

/// Whether only white space, commas and comments stand between two pieces.
pub(super) fn is_separator(mut gap: &str) -> bool {
    loop {
        gap = gap.trim_start_matches(|c| is_blank(c) || matches!(c, ',' | '，'));
        match split_comment(gap) {
            Some((comment, rest)) if !is_elision(comment, true) => gap = rest,
            _ => return gap.is_empty(),
        }
    }
}

/// The comment that the text starts with, and what follows it.
pub(super) fn split_comment(text: &str) -> Option<(&str, &str)> {
    let closers = [("//", "\n"), ("# ", "\n"), ("/*", "*/"), ("<!--", "-->")];
    let (_, closer) = closers.into_iter().find(|(opener, _)| text.starts_with(opener))?;
    Some(text.split_once(closer).unwrap_or((text, "…")))
}
