//! Where a long text is cut.

use std::ops::Range;

use text_splitter::TextSplitter;

/// The splitter's own overlap is of whole paragraphs or lines, so that long ones would get none.
pub(crate) fn overlapping(text: &str, chars: usize, overlap_chars: usize) -> Vec<Range<usize>> {
    let overlap = if text.chars().nth(chars).is_some() { overlap_chars.min(chars / 2) } else { 0 };
    let lead_splitter = TextSplitter::new(overlap.div_ceil(2));
    let mut start = 0;
    let piece = |Range { start: at, end }| {
        let lead = text[start..at].char_indices().rev().take(overlap).last();
        let earliest = lead.map_or(at, |(offset, _)| start + offset);
        let first_visible = text.len() - text[earliest..].trim_start().len();
        if earliest > start && first_visible > earliest + 1 {
            // More than a space between words has used up some of the lead, and is a good boundary itself.
            start = first_visible;
        } else if earliest > start {
            // The best boundary in the first half of the lead.
            let boundary = lead_splitter.chunk_indices(&text[earliest..at]).nth(1);
            start = outside_word(text, earliest, boundary.map_or(at, |(offset, _)| earliest + offset));
        }
        start..outside_word(text, text.ceil_char_boundary(end.saturating_sub(overlap / 8)).max(at), end)
    };
    let pieces: Vec<_> = chunks(text, chars - overlap).map(piece).collect();
    // A short piece may lie wholly in the lead of the next.
    pieces.chunk_by(|a, b| a.start == b.start).filter_map(|nested| nested.last().cloned()).collect()
}

/// The splitter sees a window at a time, since it takes quadratic time on a text with no sentence breaks.
fn chunks(text: &str, chars: usize) -> impl Iterator<Item = Range<usize>> {
    let (splitter, mut end) = (TextSplitter::new(chars), 0);
    std::iter::from_fn(move || {
        let rest = text[end..].trim_start_matches(|c: char| c.is_whitespace() || c == '\u{FEFF}');
        let window = rest.char_indices().nth(chars.saturating_mul(2)).map_or(rest, |(len, _)| &rest[..len]);
        let (offset, chunk) = splitter.chunk_indices(window).next()?;
        let start = text.len() - rest.len() + offset;
        end = start + chunk.len();
        Some(start..end)
    })
}

/// Moves a cut back to a space, if there is one from `earliest` on. To the splitter, `2026-01-02` is several words.
fn outside_word(text: &str, earliest: usize, cut: usize) -> usize {
    let sides = [text[..cut].chars().next_back(), text[cut..].chars().next()];
    let [Some(before), Some(after)] = sides else { return cut };
    let is_inside = !before.is_whitespace() && !after.is_whitespace() && (before.is_ascii() || after.is_ascii());
    let space = text[earliest..cut].rfind([' ', '\t', '\n']).filter(|_| is_inside);
    space.map_or(cut, |offset| earliest + offset + 1)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_cut_moves_out_of_a_word_unless_its_script_has_no_spaces() {
        assert_eq!(
            ["a b-c", "a b-語", "a b語。語"].map(|text| outside_word(
                text,
                0,
                text.len() - text.chars().last().unwrap().len_utf8()
            )),
            [2, 2, 9]
        );
        assert_eq!([outside_word("a b c", 0, 3), outside_word("a b-c", 2, 4)], [3, 4]);
    }

    #[test]
    fn pieces_hold_every_word_and_keep_to_their_size() {
        let parts = ["ab ", "語語語", "c-d", ". ", "\n\n", "      "];
        for (number, (chars, overlap)) in
            (0..6usize.pow(5)).zip([(4, 0), (8, 3), (12, 6), (20, 16), (7, 2)].iter().cycle())
        {
            let text = String::from_iter((0..5).map(|place| parts[number / 6usize.pow(place) % 6])).repeat(2);
            let (pieces, mut end) = (overlapping(&text, *chars, *overlap), 0);
            for piece in &pieces {
                assert!(text[piece.clone()].chars().count() <= *chars, "{text:?} {chars} {pieces:?}");
                assert!(text[end..piece.start.max(end)].trim().is_empty(), "{text:?} {chars} {pieces:?}");
                end = end.max(piece.end);
            }
            assert!(text[end..].trim().is_empty(), "{text:?} {chars} {pieces:?}");
        }
    }

    #[test]
    fn a_text_with_no_boundaries_is_cut_evenly() {
        assert_eq!(overlapping(&"語".repeat(20), 12, 4), [0..24, 18..48, 42..60]);
    }
}
