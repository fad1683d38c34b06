//! Finding a text by its words.

mod columns;
mod fuzzy;
mod gap;
mod places;
mod slips;
mod words;

use std::ops::Range;

use super::budget::{Budget, Exhausted};
use super::plain::Plain;
use crate::spelling::numerals::is_digit;
use gap::{Gap, Grouping};
pub(super) use places::Places;
pub(super) use words::Words;

/// A value with this many digits is a code or a phone number, if it is mostly digits.
const MIN_CODE_DIGITS: usize = 7;

/// A plain text with its words.
#[derive(Clone, Copy)]
pub(super) struct Text<'t> {
    pub plain: &'t str,
    pub words: &'t Words,
}

impl<'t> Text<'t> {
    fn gap_before(self, word: usize) -> Gap<'t> {
        Gap::new(self.plain, self.words.gap_before(word, self.plain.len()))
    }
}

/// A value, made ready to be looked for in any source.
pub(super) struct Needle {
    plain: Plain,
    words: Words,
    grouping: Grouping,
}

impl Needle {
    pub fn new(value: &str) -> Self {
        let plain = Plain::of_value(value);
        let words = Words::of(&plain.text);
        let digits = words.letters.matches(is_digit).count();
        let is_code = digits >= MIN_CODE_DIGITS && 2 * digits >= words.letters.len();
        Self { plain, words, grouping: if is_code { Grouping::Digits } else { Grouping::AsWritten } }
    }

    /// A value whose characters may be grouped in any way.
    pub fn code(value: &str) -> Self {
        Self { grouping: Grouping::Free, ..Self::new(value) }
    }

    /// Where the first word starts in the value. None if there is no word.
    pub fn lead(&self) -> Option<usize> {
        (self.words.len() > 0).then(|| self.plain.original(self.words.range_of(0..1)).start)
    }

    fn text(&self) -> Text<'_> {
        Text { plain: &self.plain.text, words: &self.words }
    }

    /// Each stretch of the source's plain text that has the same words.
    pub fn find(&self, source: Text<'_>, places: &Places, budget: &mut Budget) -> Result<Vec<Range<usize>>, Exhausted> {
        let (letters, mut found) = (&self.words.letters, Vec::new());
        let anchors =
            (0..self.words.len()).filter(|&word| word == 0 || self.text().gap_before(word).is_certain(self.grouping));
        for first in places.candidates(letters, anchors.map(|word| self.words.start(word)), source.words) {
            budget.spend(1)?;
            if source.words.letters[source.words.start(first)..].starts_with(letters) {
                budget.spend(self.words.len())?;
                found.extend(self.match_from(first, source).map(|end| source.words.range_of(first..end)));
            }
        }
        Ok(found)
    }

    /// The word after a match, given that the source has the value's letters from `first` on.
    fn match_from(&self, first: usize, source: Text<'_>) -> Option<usize> {
        let (own, offset) = (self.text(), source.words.start(first));
        let (mut ours, mut theirs) = (1, first + 1);
        loop {
            let (our_start, their_start) = (self.words.start(ours), source.words.start(theirs) - offset);
            if our_start == their_start && ours == self.words.len() {
                return self.is_whole(first..theirs, source).then_some(theirs);
            }
            let agrees = if their_start < our_start {
                source.gap_before(theirs).may_vanish(self.grouping)
            } else if our_start < their_start {
                ours < self.words.len() && own.gap_before(ours).may_vanish(self.grouping)
            } else {
                own.gap_before(ours).agrees_with(source.gap_before(theirs), self.grouping)
            };
            agrees.then_some(())?;
            ours += usize::from(our_start <= their_start);
            theirs += usize::from(their_start <= our_start);
        }
    }

    /// Whether a match of these words cuts nothing at either end.
    fn is_whole(&self, words: Range<usize>, source: Text<'_>) -> bool {
        let (start, own) = (source.gap_before(words.start), self.text());
        start.may_start(own.gap_before(0))
            && source.gap_before(words.end).may_end(own.gap_before(self.words.len()))
            && !(self.grouping == Grouping::Free && start.follows_dialling_code())
    }
}
