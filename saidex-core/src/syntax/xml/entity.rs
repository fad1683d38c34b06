use crate::syntax::source::{FaultKind, Source, Stop};

const NAMED: [(&str, char); 5] = [("&amp;", '&'), ("&lt;", '<'), ("&gt;", '>'), ("&quot;", '"'), ("&apos;", '\'')];

/// The character that the `&` at `at` starts, and where it ends. None for a bare `&`.
pub(super) fn entity_at(source: Source<'_>, at: usize) -> Result<Option<(char, usize)>, Stop> {
    for (name, c) in NAMED {
        if source.has(at, name)? {
            return Ok(Some((c, at + name.len())));
        }
    }
    let (digits, radix) = match (source.has(at, "&#x")?, source.has(at, "&#")?) {
        (true, _) => (at + 3, 16),
        (false, true) => (at + 2, 10),
        (false, false) => return Ok(None),
    };
    match source.find(digits, |c| !c.is_digit(radix))? {
        Some((end, ';')) if end > digits => {
            match u32::from_str_radix(&source.text[digits..end], radix).ok().and_then(char::from_u32) {
                Some(c) => Ok(Some((c, end + 1))),
                None => FaultKind::BadEscape.stop(at),
            }
        }
        _ => Ok(None),
    }
}
