//! Finding a text that wraps inside its column, as an address does beside another in a page of aligned text.

use std::ops::Range;

use super::{Needle, Places, Text};
use crate::ground::budget::{Budget, Exhausted};

/// How many characters to the left of a cell's first line its next may start.
const MAX_OUTDENT: usize = 3;

/// No page is wider than this many bytes.
const MAX_LINE_BYTES: usize = 1000;

impl Needle {
    /// Each stretch from the first of these words to the last, where other columns stand between their lines.
    pub fn find_wrapped(
        &self,
        source: Text<'_>,
        places: &Places,
        budget: &mut Budget,
    ) -> Result<Vec<Range<usize>>, Exhausted> {
        let occurrences = |word| places.starting_with(self.words.letters_of(word..word + 1).as_bytes(), source.words);
        let mut found = Vec::new();
        if self.words.len() > 1 && (0..self.words.len()).all(|word| !occurrences(word).is_empty()) {
            for &(_, first) in occurrences(0) {
                found.extend(self.follow(first, source, budget)?.map(|end| source.words.range_of(first..end)));
            }
        }
        Ok(found)
    }

    /// The word after a match that starts at `first`.
    fn follow(&self, first: usize, source: Text<'_>, budget: &mut Budget) -> Result<Option<usize>, Exhausted> {
        let (mut line_start, mut theirs) = (first, first);
        for ours in 0..self.words.len() {
            budget.spend(1)?;
            let is_same = |theirs| source.words.letters_of(theirs..theirs + 1) == self.words.letters_of(ours..ours + 1);
            let agrees = |theirs| {
                ours == 0 || self.text().gap_before(ours).agrees_with(source.gap_before(theirs), self.grouping)
            };
            if ours > 0 && source.gap_before(theirs).parts_cells() {
                let Some(below) = cell_below(line_start..theirs, source).filter(|&below| is_same(below)) else {
                    return Ok(None);
                };
                (line_start, theirs) = (below, below);
            }
            if !is_same(theirs) || !agrees(theirs) {
                return Ok(None);
            }
            theirs += 1;
        }
        Ok(self.is_whole(first..theirs, source).then_some(theirs))
    }
}

/// The first word of the cell that stands under these words, on the next line.
fn cell_below(words: Range<usize>, source: Text<'_>) -> Option<usize> {
    let (text, range) = (source.plain, source.words.range_of(words.clone()));
    let line_start = |at: usize| {
        let from = at.saturating_sub(MAX_LINE_BYTES);
        memchr::memrchr(b'\n', &text.as_bytes()[from..at]).map(|end| from + end + 1).or((from == 0).then_some(0))
    };
    let column = |at: usize| Some(text[line_start(at)?..at].chars().count());
    let columns = column(range.start)?.saturating_sub(MAX_OUTDENT)..column(range.end)?;
    let next_line = range.end + text[range.end..].bytes().take(MAX_LINE_BYTES).position(|byte| byte == b'\n')? + 1;
    let start = |word| source.words.range_of(word..word + 1).start;
    let mut below = (words.end..source.words.len())
        .skip_while(|&word| start(word) < next_line)
        .take_while(|&word| line_start(start(word)) == Some(next_line));
    below.find(|&word| {
        source.gap_before(word).parts_cells() && column(start(word)).is_some_and(|at| columns.contains(&at))
    })
}
