//! The tags and entities of HTML. Anything else in angle brackets is text, as `<ann@example.org>` is.

use std::ops::Range;

use crate::spelling::cldr::{self, ENTITIES};

const CONTENT_ATTRIBUTES: &[&str] = &["alt", "aria-label", "content", "datetime", "href", "src", "title", "value"];

const MAX_ENTITY_BYTES: usize = 10;

/// What a tag does to the text around it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Role {
    Inline,
    /// A superscript, which is a word of its own.
    Raised,
    Cell,
    Row,
    Block,
}

impl Role {
    fn of(name: &str) -> Option<Self> {
        Some(match name {
            "a" | "abbr" | "b" | "bdi" | "big" | "cite" | "code" | "data" | "del" | "em" | "font" | "i" | "ins"
            | "kbd" | "label" | "mark" | "nobr" | "q" | "s" | "small" | "span" | "strike" | "strong" | "sub"
            | "time" | "tt" | "u" | "wbr" => Self::Inline,
            "sup" | "img" | "input" => Self::Raised,
            "td" | "th" | "dd" => Self::Cell,
            "tr" => Self::Row,
            "address" | "article" | "aside" | "blockquote" | "body" | "br" | "button" | "caption" | "center"
            | "col" | "colgroup" | "div" | "dl" | "dt" | "figcaption" | "figure" | "footer" | "form" | "h1" | "h2"
            | "h3" | "h4" | "h5" | "h6" | "head" | "header" | "hr" | "html" | "li" | "link" | "main" | "meta"
            | "nav" | "ol" | "option" | "p" | "pre" | "section" | "select" | "table" | "tbody" | "tfoot" | "thead"
            | "title" | "ul" => Self::Block,
            _ => return None,
        })
    }

    pub fn is_inline(self) -> bool {
        matches!(self, Self::Inline | Self::Raised)
    }
}

pub(super) struct Tag {
    pub role: Role,
    pub is_closing: bool,
    pub range: Range<usize>,
    /// The values of the attributes that say something, as a link does and a width does not.
    pub contents: Vec<Range<usize>>,
}

impl Tag {
    pub fn at(text: &str, start: usize) -> Option<Self> {
        let inside = text[start..].strip_prefix('<')?;
        let named = inside.strip_prefix('/').unwrap_or(inside);
        let (name, rest) = named.split_at(named.bytes().take_while(u8::is_ascii_alphanumeric).count());
        let role = Role::of(&name.to_ascii_lowercase())?;
        let length = memchr::memchr2(b'<', b'>', rest.as_bytes()).filter(|&end| rest.as_bytes()[end] == b'>')?;
        let (attributes, from) = (&rest[..length], text.len() - rest.len());
        // In "a<b and c>d" the brackets compare.
        let has_attributes = attributes.starts_with(char::is_whitespace) && attributes.contains('=');
        (has_attributes || matches!(attributes.trim(), "" | "/" | "nowrap")).then(|| Self {
            role,
            is_closing: named.len() < inside.len(),
            range: start..from + length + 1,
            contents: if has_attributes { contents(attributes, from) } else { Vec::new() },
        })
    }
}

fn contents(attributes: &str, offset: usize) -> Vec<Range<usize>> {
    let (mut contents, mut rest) = (Vec::new(), attributes);
    while let Some((before, value)) = rest.split_once('=') {
        let (name, value) =
            (before.split_whitespace().next_back().unwrap_or_default().to_ascii_lowercase(), value.trim_start());
        let quote = value.chars().next().filter(|c| matches!(c, '"' | '\''));
        let value = &value[quote.map_or(0, char::len_utf8)..];
        let length = value.find(|c: char| quote.map_or(c.is_whitespace(), |quote| c == quote)).unwrap_or(value.len());
        if CONTENT_ATTRIBUTES.contains(&&*name) || name.starts_with("data-") {
            let start = offset + attributes.len() - value.len();
            contents.push(start..start + length);
        }
        rest = &value[length..];
    }
    contents
}

/// The length of the comment or the style sheet that `text` starts with.
pub(super) fn hidden(text: &str) -> Option<usize> {
    let (opener, closer) = [("<!--", "-->"), ("<style>", "</style>"), ("<style ", "</style>")]
        .into_iter()
        .find(|(opener, _)| text.starts_with(opener))?;
    // Stopping at the next opener keeps many unclosed ones from each reading to the end.
    let rest = &text[opener.len()..];
    let end = rest.find(opener).unwrap_or(rest.len());
    Some(opener.len() + rest[..end].find(closer)? + closer.len())
}

/// The character of the entity that `text` starts with, and the entity's length.
pub(super) fn entity(text: &str) -> Option<(char, usize)> {
    let end = text.bytes().take(MAX_ENTITY_BYTES + 2).position(|byte| byte == b';')?;
    let name = &text[1..end];
    let code = match name.strip_prefix('#') {
        Some(number) if let Some(hex) = number.strip_prefix(['x', 'X']) => u32::from_str_radix(hex, 16).ok()?,
        Some(number) => number.parse().ok()?,
        None => cldr::find(ENTITIES, name, |row| row.0)?.1,
    };
    Some((char::from_u32(code)?, end + 1))
}
