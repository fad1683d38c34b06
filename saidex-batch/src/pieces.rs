//! Where a long text is cut.

use std::ops::Range;

use text_splitter::TextSplitter;

/// The splitter's own overlap is of whole paragraphs or lines, so that long ones would get none.
pub(crate) fn overlapping(text: &str, chars: usize, overlap_chars: usize) -> Vec<Range<usize>> {
    let overlap = if text.chars().nth(chars).is_some() { overlap_chars.min(chars / 2) } else { 0 };
    let (splitter, lead_splitter) = (TextSplitter::new(chars - overlap), TextSplitter::new(overlap.div_ceil(2)));
    let mut start = 0;
    let piece = |(at, chunk): (usize, &str)| {
        let lead = text[start..at].char_indices().rev().take(overlap).last();
        let earliest = lead.map_or(at, |(offset, _)| start + offset);
        if earliest > start {
            // The best boundary in the first half of the lead.
            let boundary = lead_splitter.chunk_indices(&text[earliest..at]).nth(1);
            start = outside_word(text, earliest, boundary.map_or(at, |(offset, _)| earliest + offset));
        }
        let end = at + chunk.len();
        start..outside_word(text, text.ceil_char_boundary(end.saturating_sub(overlap / 8)).max(at), end)
    };
    let pieces: Vec<_> = splitter.chunk_indices(text).map(piece).collect();
    // A short piece may lie wholly in the lead of the next.
    pieces.chunk_by(|a, b| a.start == b.start).filter_map(|nested| nested.last().cloned()).collect()
}

/// Moves a cut back to a space, if there is one from `earliest` on. To the splitter, `2026-01-02` is several words.
fn outside_word(text: &str, earliest: usize, cut: usize) -> usize {
    let sides = [text[..cut].chars().next_back(), text[cut..].chars().next()];
    let [Some(before), Some(after)] = sides else { return cut };
    let is_inside = !before.is_whitespace() && !after.is_whitespace() && (before.is_ascii() || after.is_ascii());
    let space = text[earliest..cut].rfind([' ', '\t', '\n']).filter(|_| is_inside);
    space.map_or(cut, |offset| earliest + offset + 1)
}
