//! Whether a quote ends its string, or is text that the model did not escape.
//!
//! An inner quote is accepted only in the forms that prose has: half of a quotation, an inch mark
//! or an apostrophe. Any other is a fault, since it could as well be a lost quote or comma.

use super::comment;
use crate::syntax::source::{FaultKind, Source, Stop};

/// No key, and no end of a comment, is looked for further than this.
const MAX_KEY_BYTES: usize = 200;
const MAX_COMMENT_BYTES: usize = 1000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Role {
    Closes,
    /// Opens or closes a quotation inside the string.
    Quotation,
    /// An inch mark or an apostrophe.
    Mark,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Place {
    pub in_object: bool,
    pub in_tuple: bool,
    pub in_quotation: bool,
}

pub(super) fn opens_string(c: char) -> bool {
    matches!(c, '"' | '\'' | '`' | '“' | '”' | '„' | '‘' | '’' | '«' | '「' | '＂')
}

pub(super) fn may_close(opening: char, c: char) -> bool {
    match opening {
        '“' | '”' | '„' => matches!(c, '“' | '”'),
        '‘' | '’' => matches!(c, '‘' | '’'),
        '«' => c == '»',
        '「' => c == '」',
        _ => c == opening,
    }
}

#[inline]
pub(super) fn role(source: Source<'_>, at: usize, quote: char, place: Place) -> Result<Role, Stop> {
    let after = at + quote.len_utf8();
    let Some((next_at, next)) = source.next_visible(after)? else { return Ok(Role::Closes) };
    let is_delimiter = matches!(next, ',' | '}' | ']' | '，' | '、' | '｝' | '］') || (next == ')' && place.in_tuple);
    if is_delimiter && !place.in_quotation {
        return Ok(Role::Closes);
    }
    let around = Around {
        source,
        at,
        quote,
        before: source.before(at).unwrap_or(' '),
        next,
        next_at,
        is_spaced: next_at > after,
    };
    if matches!(quote, '\'' | '’') && around.before.is_alphanumeric() && !around.is_spaced && next.is_alphanumeric() {
        return Ok(Role::Mark);
    }
    let role = if place.in_quotation {
        around.within_quotation(place, is_delimiter)?
    } else {
        around.outside_quotation(place)?
    };
    role.map_or(FaultKind::UnclearQuote.stop(at), Ok)
}

struct Around<'a> {
    source: Source<'a>,
    at: usize,
    quote: char,
    before: char,
    /// The next visible character.
    next: char,
    next_at: usize,
    is_spaced: bool,
}

impl Around<'_> {
    fn outside_quotation(&self, place: Place) -> Result<Option<Role>, Stop> {
        let starts_word =
            self.before.is_whitespace() || matches!(self.before, '(' | '[' | '=' | '“' | '‘') || self.starts_string();
        // Chinese and Japanese have no space before a quotation.
        let starts_word =
            starts_word || (self.before >= '\u{3000}' && self.next >= '\u{3000}' && self.next.is_alphabetic());
        let is_doubled = !self.is_spaced && self.next == self.quote;
        if starts_word && !self.is_spaced && !is_doubled {
            return Ok(Some(Role::Quotation));
        }
        if self.source.has(self.next_at, "/*")? {
            return Ok(Some(Role::Closes));
        }
        if comment::starts_at(self.source, self.next_at)? {
            // With an odd quote, the "comment" may be the rest of this string.
            let near = self.source.up_to(self.next_at + MAX_COMMENT_BYTES);
            let line = near.find(self.next_at, |c| c == '\n')?.map(|(end, _)| &near.text[self.next_at..end]);
            let is_clear =
                self.quote == '\'' || line.is_some_and(|line| line.matches(self.quote).count().is_multiple_of(2));
            return Ok(is_clear.then_some(Role::Closes));
        }
        if self.starts_member(self.next_at, place)? {
            return Ok(Some(Role::Closes));
        }
        // In `["Route 66" Main Street"]`, a comma and a quote may be lost before the capital.
        if !place.in_object && self.is_spaced && self.next.is_uppercase() {
            return Ok(None);
        }
        let is_inches = self.before.is_ascii_digit() && (!is_doubled || self.ends_after_next()?);
        let is_possessive = matches!(self.quote, '\'' | '’') && self.before == 's' && self.next.is_alphabetic();
        Ok(((is_inches || is_possessive) && self.next != ':').then_some(Role::Mark))
    }

    fn within_quotation(&self, place: Place, is_delimiter: bool) -> Result<Option<Role>, Stop> {
        let could_end_string = match self.next {
            ':' | '：' => true,
            ',' | '，' => match self.source.next_visible(self.next_at + self.next.len_utf8())? {
                Some((at, c)) if place.in_object => matches!(c, '}' | '/') || starts_key(self.source, at)?,
                Some((_, c)) => opens_string(c) || matches!(c, ']' | '/'),
                None => true,
            },
            _ => is_delimiter || self.starts_member(self.next_at, place)?,
        };
        let ends_word =
            !self.before.is_whitespace() && (self.is_spaced || !self.next.is_alphanumeric() || self.next >= '\u{3000}');
        Ok((ends_word && !could_end_string).then_some(Role::Quotation))
    }

    /// Whether the quote directly follows the one that opened the string, as in `""Cap" Ruiz"`.
    fn starts_string(&self) -> bool {
        let earlier = self.source.text[..self.at].strip_suffix(self.quote);
        earlier.is_some_and(|text| text.ends_with([' ', ':', '[', ',', '\n'])) && self.next.is_alphanumeric()
    }

    /// Whether the container's next member starts at `at`, with the comma missing.
    fn starts_member(&self, at: usize, place: Place) -> Result<bool, Stop> {
        if place.in_object { starts_key(self.source, at) } else { Ok(self.is_spaced && opens_string(self.next)) }
    }

    fn ends_after_next(&self) -> Result<bool, Stop> {
        let following = self.source.next_visible(self.next_at + self.next.len_utf8())?;
        Ok(following.is_some_and(|(_, c)| matches!(c, ',' | '}' | ']')))
    }
}

/// Whether a key and its colon start at `at`.
pub(super) fn starts_key(source: Source<'_>, at: usize) -> Result<bool, Stop> {
    let near = source.up_to(at + MAX_KEY_BYTES);
    let after_name = match near.peek(at)? {
        Some(opening) if opens_string(opening) => {
            let closing = near.find(at + opening.len_utf8(), |c| c == '\n' || may_close(opening, c))?;
            closing.filter(|&(_, c)| c != '\n').map(|(closing, c)| closing + c.len_utf8())
        }
        Some(first) if first.is_alphabetic() || first == '_' => {
            near.find(at, |c| !c.is_alphanumeric() && c != '_' && c != '-')?.map(|(end, _)| end)
        }
        _ => None,
    };
    let Some(after_name) = after_name else { return Ok(false) };
    Ok(near.next_visible(after_name)?.is_some_and(|(_, c)| matches!(c, ':' | '：')))
}
