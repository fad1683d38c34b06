//! Finding the end of something that opens with a bracket and is not readable.

use crate::syntax::reasoning;
use crate::syntax::source::{Source, Stop};

/// Where the broken value at `start` ends, and whether its brackets are closed there.
///
/// Nothing inside it is read again, so an inner piece can never stand in for the whole.
pub(in crate::syntax) fn skip_broken(source: Source<'_>, start: usize, fault: usize) -> Result<(usize, bool), Stop> {
    let (mut depth, mut in_string, mut escaped) = (0_usize, false, false);
    let mut is_prose = true;
    for (offset, c) in source.text[start..].char_indices() {
        let at = start + offset;
        match c {
            // A bracket in a sentence, such as a smiley's, holds no data and ends with its line.
            '\n' if is_prose && at > fault => return Ok((at, true)),
            '\n' => (in_string, escaped, is_prose) = (false, false, false),
            _ if std::mem::take(&mut escaped) => {}
            '\\' => escaped = true,
            '"' => in_string = !in_string,
            '<' | '[' if !in_string && reasoning::closes_at(source, at)? => {
                return Ok((at, false));
            }
            _ if in_string => {}
            '{' | '[' | '｛' | '［' => depth += 1,
            '}' | ']' | '｝' | '］' => depth -= 1,
            _ => {}
        }
        if depth == 0 {
            return Ok((at + c.len_utf8(), true));
        }
        is_prose &= depth == 1 && !matches!(c, '"' | ':');
    }
    source.settled::<()>(None)?;
    Ok((source.text.len(), false))
}
