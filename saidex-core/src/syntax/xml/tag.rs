//! Telling a tag from a `<` in text.

use std::ops::Range;

use crate::syntax::source::{FaultKind, Source, Stop};

#[derive(Debug)]
pub(in crate::syntax) struct Tag {
    pub name: Range<usize>,
    pub form: Form,
    /// The name and the value of each.
    pub attributes: Vec<(Range<usize>, Range<usize>)>,
    pub end: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::syntax) enum Form {
    Opening,
    Closing,
    Empty,
}

/// The tag that the `<` at `at` starts, if it starts one.
#[inline]
pub(in crate::syntax) fn tag_at(source: Source<'_>, at: usize) -> Result<Option<Tag>, Stop> {
    plain_tag_at(source.bytes(), at).map_or_else(|| any_tag_at(source, at), |tag| Ok(Some(tag)))
}

/// The usual case: an ASCII name, and nothing else.
#[inline]
fn plain_tag_at(bytes: &[u8], at: usize) -> Option<Tag> {
    let (form, start) =
        if bytes.get(at + 1) == Some(&b'/') { (Form::Closing, at + 2) } else { (Form::Opening, at + 1) };
    let end = start + bytes.get(start..)?.iter().position(|&byte| !byte.is_ascii_alphanumeric() && byte != b'_')?;
    (bytes[end] == b'>' && bytes[start].is_ascii_alphabetic()).then(|| Tag {
        name: start..end,
        form,
        attributes: Vec::new(),
        end: end + 1,
    })
}

#[inline(never)]
fn any_tag_at(source: Source<'_>, at: usize) -> Result<Option<Tag>, Stop> {
    let closes = source.has(at + 1, "/")?;
    let Some(name) = name_at(source, at + 1 + usize::from(closes))? else { return Ok(None) };
    let mut next = name.end;
    let mut tag =
        Tag { name, form: if closes { Form::Closing } else { Form::Opening }, attributes: Vec::new(), end: 0 };
    while let Some((at, c)) = source.next_visible(next)? {
        if c == '>' {
            return Ok(Some(Tag { end: at + 1, ..tag }));
        }
        if !closes && source.has(at, "/>")? {
            return Ok(Some(Tag { form: Form::Empty, end: at + 2, ..tag }));
        }
        let Some(name) = name_at(source, at)?.filter(|_| at > next && !closes) else { break };
        let Some((equals, '=')) = source.next_visible(name.end)? else { break };
        // From here on it is meant as a tag, and must not pass as text.
        let Some((opening, quote @ ('"' | '\''))) = source.next_visible(equals + 1)? else {
            return FaultKind::Unexpected.stop(equals);
        };
        match source.find(opening + 1, |c| c == quote || c == '<')? {
            Some((closing, c)) if c == quote => {
                tag.attributes.push((name, opening + 1..closing));
                next = closing + 1;
            }
            _ => return FaultKind::Unexpected.stop(opening),
        }
    }
    if tag.attributes.is_empty() { Ok(None) } else { FaultKind::Unexpected.stop(next) }
}

fn name_at(source: Source<'_>, at: usize) -> Result<Option<Range<usize>>, Stop> {
    if !source.peek(at)?.is_some_and(|c| c.is_alphabetic() || c == '_') {
        return Ok(None);
    }
    let end = source.find(at, |c| !c.is_alphanumeric() && !matches!(c, '_' | '-' | '.' | ':'))?;
    Ok(Some(at..end.map_or(source.text.len(), |(end, _)| end)))
}

/// Whether the tag at `at` is only named in a sentence, as in "I left out <email> there".
pub(in crate::syntax) fn is_mention(source: Source<'_>, at: usize, tag: &Tag) -> Result<bool, Stop> {
    if ["br", "hr"].contains(&&source.text[tag.name.clone()]) {
        return Ok(true);
    }
    let in_sentence = source.text[..at]
        .strip_suffix([' ', '`'])
        .is_some_and(|text| text.ends_with(|c: char| c.is_alphabetic() || c == ' '));
    if !in_sentence || tag.form != Form::Opening || !tag.attributes.is_empty() {
        return Ok(false);
    }
    let goes_on = source.peek(tag.end)?.is_some_and(|c| matches!(c, ' ' | '`' | ',' | '.'));
    Ok(goes_on && source.next_visible(tag.end)?.is_some_and(|(_, c)| c != '<'))
}
