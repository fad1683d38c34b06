//! The tags around a model's reasoning.

use super::source::{Source, Stop};

const NAMES: &[&str] = &[
    "think",
    "thinking",
    "thought",
    "thoughts",
    "reasoning",
    "reflection",
    "scratchpad",
    "analysis",
    "reason",
    "thought_process",
    "seed:think",
    "inner_monologue",
];
/// The models' own marks that are not XML tags.
const MARKS: &[(&str, &str)] = &[
    ("[think]", "[/think]"),
    ("◁think▷", "◁/think▷"),
    ("<|begin_of_thought|>", "<|end_of_thought|>"),
    ("<|channel|>analysis", "<|channel|>final"),
];

/// The bytes that a tag or mark can start with.
pub(super) const FIRST_BYTES: [u8; 3] = [b'<', b'[', 0xE2];

const MAX_TAG_BYTES: usize = 100;

#[derive(Clone, Copy, Debug)]
pub(super) struct Tag {
    pub name: &'static str,
    pub closes: bool,
    pub end: usize,
}

/// The reasoning tag at `at`.
pub(super) fn tag_at(source: Source<'_>, at: usize) -> Result<Option<Tag>, Stop> {
    for &(name, closing) in MARKS.iter().filter(|(opening, _)| opening.as_bytes()[0] == source.bytes()[at]) {
        for (mark, closes) in [(name, false), (closing, true)] {
            if source.has(at, mark)? {
                return Ok(Some(Tag { name, closes, end: at + mark.len() }));
            }
        }
    }
    if source.bytes()[at] != b'<' {
        return Ok(None);
    }
    let closes = source.has(at + 1, "/")?;
    let name_at = at + 1 + usize::from(closes);
    for &name in NAMES {
        let after = name_at + name.len();
        if source.has(name_at, name)? && source.peek(after)?.is_some_and(|c| c == '>' || c.is_whitespace()) {
            let near = &source.bytes()[after..source.text.len().min(after + MAX_TAG_BYTES)];
            let length = memchr::memchr(b'>', near);
            let length = if near.len() < MAX_TAG_BYTES { source.settled(length)? } else { length };
            let is_empty_element = |&length: &usize| near[..length].ends_with(b"/");
            return Ok(length.filter(|length| !is_empty_element(length)).map(|length| Tag {
                name,
                closes,
                end: after + length + 1,
            }));
        }
    }
    Ok(None)
}

pub(super) fn closes_at(source: Source<'_>, at: usize) -> Result<bool, Stop> {
    Ok(tag_at(source, at)?.is_some_and(|tag| tag.closes))
}

pub(super) fn name_like(element: &str) -> Option<&'static str> {
    NAMES.iter().copied().find(|name| name.eq_ignore_ascii_case(element))
}
