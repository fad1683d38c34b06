//! Finding a text with a few letters changed.

use std::ops::Range;

use memchr::memmem;

use crate::source::Words;

/// How many cells of the edit table one text may take. Past it, the text counts as not found.
const MAX_WORK: usize = 50_000_000;

/// The words that keep `percent` of the characters of `text`, and all its numbers.
pub(super) fn find(text: &str, source: &Words, percent: u8) -> Option<Range<usize>> {
    let wanted = Words::of(text).text;
    let pattern: Vec<char> = wanted.trim().chars().collect();
    let edits = pattern.len() * usize::from(100_u8.saturating_sub(percent)) / 100;
    let mut work = 0;
    regions(&pattern, edits, &source.text).into_iter().find_map(|region| {
        work += region.len() * pattern.len();
        let near = (work <= MAX_WORK).then(|| nearest(&pattern, edits, &source.text, region))??;
        numbers(&source.text[near.clone()]).eq(numbers(&wanted)).then(|| source.original(near.start, near.end))?
    })
}

fn numbers(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c| !is_numeric(c)).filter(|number| !number.is_empty())
}

/// In normalised text these marks stand only in numbers.
fn is_numeric(c: char) -> bool {
    c.is_numeric() || matches!(c, '.' | ',' | '-')
}

/// With `edits` changes, one of `edits + 1` pieces of the pattern is whole. These are the stretches around each.
fn regions(pattern: &[char], edits: usize, text: &str) -> Vec<Range<usize>> {
    let reach = pattern.iter().map(|c| c.len_utf8()).sum::<usize>() + 4 * edits + 1;
    let pieces = pattern
        .chunks((pattern.len() / (edits + 1)).max(1))
        .take(edits + 1)
        .filter(|_| edits > 0)
        .map(String::from_iter);
    let mut hits: Vec<usize> = pieces
        .flat_map(|piece| memmem::find_iter(text.as_bytes(), &piece).collect::<Vec<_>>())
        .take(MAX_WORK / 100)
        .collect();
    hits.sort_unstable();
    let mut regions: Vec<Range<usize>> = Vec::new();
    for hit in hits {
        let around = text.floor_char_boundary(hit.saturating_sub(reach))..text.ceil_char_boundary(hit + reach);
        match regions.last_mut() {
            Some(last) if last.end >= around.start => last.end = around.end,
            _ => regions.push(around),
        }
    }
    regions
}

/// The closest run of whole words in the region, from the space before it to the space after.
fn nearest(pattern: &[char], edits: usize, text: &str, region: Range<usize>) -> Option<Range<usize>> {
    let too_many = edits + 1;
    let cost = |c: char| if is_numeric(c) { too_many } else { 1 };
    // For each prefix of the pattern: its fewest edits, and where that match starts.
    let mut column = vec![(too_many, 0); pattern.len() + 1];
    let mut best: Option<(usize, Range<usize>)> = None;
    for (at, c) in text[region.clone()].char_indices().map(|(offset, c)| (region.start + offset, c)) {
        let (distance, start) = column[pattern.len()];
        if c == ' ' && distance < best.as_ref().map_or(too_many, |(least, _)| *least) {
            best = Some((distance, start..at));
        }
        let mut diagonal = column[0];
        column[0] = if c == ' ' { (0, at) } else { (diagonal.0 + cost(c), diagonal.1) };
        for (row, &wanted) in (1..).zip(pattern) {
            let changed = (diagonal.0 + if wanted == c { 0 } else { cost(c).max(cost(wanted)) }, diagonal.1);
            let (inserted, deleted) =
                ((column[row].0 + cost(c), column[row].1), (column[row - 1].0 + cost(wanted), column[row - 1].1));
            diagonal = std::mem::replace(&mut column[row], changed.min(inserted).min(deleted));
        }
    }
    best.map(|(_, range)| range)
}
