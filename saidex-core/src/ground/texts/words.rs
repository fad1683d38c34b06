//! A text as its words, without case, accents, punctuation or Unicode's variant forms.

use std::ops::Range;

use unicode_normalization::char::{decompose_compatible, is_combining_mark};

use crate::spelling::currency;
use crate::spelling::letters::{has_no_spaces, is_accent};

/// Letters and digits make separate words, so `INV2041` has two. What stands between words is left to
/// [`Gap`](super::gap::Gap).
#[derive(Debug)]
pub(crate) struct Words {
    /// The words with nothing between them, so that a search need not know where the other text parts them.
    pub letters: String,
    words: Vec<Word>,
}

#[derive(Debug)]
struct Word {
    /// Where it starts in `letters`.
    at: usize,
    range: Range<usize>,
}

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Gap,
    Letter,
    Digit,
    /// A character of a script without spaces, or a symbol: a word of its own.
    Single,
    /// One of the letters that Arabic and Hebrew write onto the front of a word, and how many there have been.
    Clitic(u8),
}

impl Words {
    pub fn of(text: &str) -> Self {
        let mut words = Self { letters: String::with_capacity(text.len()), words: Vec::with_capacity(text.len() / 5) };
        let (mut last, mut end) = (Kind::Gap, 0);
        while let Some(c) = text[end..].chars().next() {
            let at = end;
            end += c.len_utf8();
            let run =
                |belongs: fn(&u8) -> bool| at + text.as_bytes()[at..].iter().take_while(|byte| belongs(byte)).count();
            last = match c {
                ' ' | '\n' => Kind::Gap,
                'a'..='z' | 'A'..='Z' => {
                    end = run(u8::is_ascii_alphabetic);
                    words.push(&text[at..end], at..end, last, Kind::Letter)
                }
                '0'..='9' => {
                    end = run(u8::is_ascii_digit);
                    words.push(&text[at..end], at..end, last, Kind::Digit)
                }
                // The mark of `C#` carries meaning, and that of `Invoice #2041` none.
                '#' if last == Kind::Letter && !text[end..].starts_with(|c: char| c.is_alphanumeric() || c == ':') => {
                    words.push("#", at..end, last, Kind::Single)
                }
                _ if is_symbol(c) => words.push(&text[at..end], at..end, last, Kind::Single),
                _ if c.is_alphanumeric() || is_combining_mark(c) => words.push_decomposed(c, &(at..end), last),
                _ => Kind::Gap,
            };
        }
        words.letters.make_ascii_lowercase();
        words
    }

    #[inline(always)]
    fn push(&mut self, letters: &str, range: Range<usize>, last: Kind, kind: Kind) -> Kind {
        match self.words.last_mut() {
            Some(word) if last == kind && kind != Kind::Single => word.range.end = range.end,
            _ => self.words.push(Word { at: self.letters.len(), range }),
        }
        self.letters.push_str(letters);
        kind
    }

    fn push_decomposed(&mut self, c: char, range: &Range<usize>, mut last: Kind) -> Kind {
        decompose_compatible(c, |part| {
            // Korean's vowels and final consonants belong to their syllable, as marks do to their letter.
            if is_combining_mark(part) || matches!(part, '\u{1160}'..='\u{11FF}') {
                if let Some(word) = self.words.last_mut().filter(|_| last != Kind::Gap) {
                    word.range.end = range.end;
                    self.letters.extend((!is_accent(part)).then_some(part));
                }
            } else if part.is_alphanumeric() {
                let kind = match last {
                    _ if part.is_ascii_digit() => Kind::Digit,
                    _ if has_no_spaces(part) => Kind::Single,
                    Kind::Gap if is_clitic(part) => Kind::Clitic(1),
                    Kind::Clitic(count @ ..3) if is_clitic(part) => Kind::Clitic(count + 1),
                    _ => Kind::Letter,
                };
                for lower in part.to_lowercase() {
                    let mut bytes = [0; 4];
                    let letters = undecomposed(lower).unwrap_or_else(|| lower.encode_utf8(&mut bytes));
                    last = self.push(letters, range.clone(), last, kind);
                }
            }
        });
        last
    }

    pub fn len(&self) -> usize {
        self.words.len()
    }

    /// Where a word starts in `letters`. The one past the last starts at their end.
    pub fn start(&self, word: usize) -> usize {
        self.words.get(word).map_or(self.letters.len(), |word| word.at)
    }

    /// The first word that starts at or after this place in `letters`.
    pub fn first_from(&self, at: usize) -> usize {
        self.words.partition_point(|word| word.at < at)
    }

    /// The letters of these words, of which there may be none.
    pub fn letters_of(&self, words: Range<usize>) -> &str {
        &self.letters[self.start(words.start)..self.start(words.end)]
    }

    /// Where these words stand in the text. There must be at least one.
    pub fn range_of(&self, words: Range<usize>) -> Range<usize> {
        self.words[words.start].range.start..self.words[words.end - 1].range.end
    }

    /// What stands before a word, or after the last, in a text of this length.
    pub fn gap_before(&self, word: usize, length: usize) -> Range<usize> {
        let start = word.checked_sub(1).map_or(0, |previous| self.words[previous].range.end);
        start..self.words.get(word).map_or(length, |word| word.range.start.max(start))
    }

    /// Each word, and where it stands in the text.
    pub fn iter(&self) -> impl Iterator<Item = (&str, Range<usize>)> {
        (0..self.len()).map(|word| (self.letters_of(word..word + 1), self.words[word].range.clone()))
    }
}

/// The plain spelling of a letter that Unicode does not decompose.
fn undecomposed(letter: char) -> Option<&'static str> {
    const PAIRS: [(char, &str); 8] =
        [('ß', "ss"), ('ς', "σ"), ('ø', "o"), ('ł', "l"), ('đ', "d"), ('ı', "i"), ('æ', "ae"), ('œ', "oe")];
    PAIRS.iter().find(|(from, _)| *from == letter).map(|(_, to)| *to)
}

/// "And", "the", "to", "in" and the like.
pub(super) fn is_clitic(c: char) -> bool {
    matches!(c, 'و' | 'ف' | 'ب' | 'ل' | 'ك' | 'ו' | 'ה' | 'ב' | 'ל' | 'מ' | 'כ' | 'ש')
}

/// What changes a text's meaning, as in `C++`, `<5` or `10²`, and so is not passed over as punctuation.
fn is_symbol(c: char) -> bool {
    currency::is_symbol(c)
        || matches!(c,
            '+' | '%' | '‰' | '@' | '<' | '>' | '±' | '²' | '³' | '¹' | '≤' | '≥' | '≠' | '≈'
            | '\u{2070}'..='\u{2079}' | '\u{2600}'..='\u{27BF}' | '\u{1F300}'..='\u{1FAFF}')
}
