//! A text as its words, without case, accents, punctuation or Unicode's variant forms.

use std::ops::Range;

use unicode_normalization::char::{decompose_compatible, is_combining_mark};

use crate::spelling::is_invisible;
use crate::spelling::numerals::digit;

#[derive(Debug)]
pub(crate) struct Words {
    /// Each word with a space before it, and one more at the end.
    pub(crate) text: String,
    words: Vec<Word>,
}

#[derive(Debug)]
struct Word {
    /// Where the space before it is in `text`.
    at: usize,
    original: Range<usize>,
}

#[derive(Clone, Copy, PartialEq)]
enum Last {
    Gap,
    Letter,
    Digit,
    /// A character of a script without spaces, or a symbol: a word of its own.
    Single,
}

impl Words {
    pub fn of(original: &str) -> Self {
        let mut words =
            Self { text: String::with_capacity(original.len() + 2), words: Vec::with_capacity(original.len() / 6) };
        let (mut last, mut end) = (Last::Gap, 0);
        while let Some(c) = original[end..].chars().next() {
            let (at, span) = (end, end..end + c.len_utf8());
            end = span.end;
            let rest = || &original[span.end..];
            last = match c {
                'a'..='z' | 'A'..='Z' => {
                    end += rest().bytes().take_while(u8::is_ascii_alphabetic).count();
                    last = words.push(c, at..end, last, Last::Letter);
                    words.text.push_str(&original[span.end..end]);
                    last
                }
                '0'..='9' => words.push(c, span, last, Last::Digit),
                ' ' | '\n' => Last::Gap,
                // These keep "250" from being a word of "1,250.00", and "500" of "-500".
                '.' | ',' if last == Last::Digit && rest().starts_with(|c| digit(c).is_some()) => {
                    words.push(c, span, last, last)
                }
                '-' | '−' | '–' if is_sign(original, &span) => words.push('-', span, Last::Gap, Last::Digit),
                // And this keeps "can" from being one of "can't".
                '\'' | '’' if original[..at].ends_with(['n', 'N']) && rest().starts_with(['t', 'T']) => last,
                _ if is_invisible(c) => last,
                _ if is_symbol(c) => words.push(c, span, last, Last::Single),
                _ if c.is_alphanumeric() || is_combining_mark(c) => words.push_decomposed(c, &span, last),
                _ => Last::Gap,
            };
        }
        words.text.push(' ');
        words.text.make_ascii_lowercase();
        words
    }

    #[inline(always)]
    fn push(&mut self, c: char, span: Range<usize>, last: Last, kind: Last) -> Last {
        match self.words.last_mut() {
            Some(word) if matches!(last, Last::Letter | Last::Digit) && kind != Last::Single => {
                word.original.end = span.end
            }
            _ => {
                self.words.push(Word { at: self.text.len(), original: span });
                self.text.push(' ');
            }
        }
        self.text.push(c);
        kind
    }

    fn push_decomposed(&mut self, c: char, span: &Range<usize>, mut last: Last) -> Last {
        decompose_compatible(c, |part| {
            // Korean's vowels and final consonants belong to their syllable, as marks do to their letter.
            if is_combining_mark(part) || matches!(part, '\u{1160}'..='\u{11FF}') {
                if let Some(word) = self.words.last_mut().filter(|_| last != Last::Gap) {
                    word.original.end = span.end;
                    self.text.extend((!is_accent(part)).then_some(part));
                }
            } else if let Some(digit) = digit(part) {
                last = self.push(digit, span.clone(), last, Last::Digit);
            } else if part.is_alphanumeric() {
                let kind = if has_no_spaces(part) { Last::Single } else { Last::Letter };
                for lower in part.to_lowercase() {
                    for folded in
                        folded(lower).map_or([Some(lower), None], |text| [text.chars().next(), text.chars().nth(1)])
                    {
                        last = folded.map_or(last, |folded| self.push(folded, span.clone(), last, kind));
                    }
                }
            }
        });
        last
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.words.is_empty()
    }

    /// Where the space before each word is in `text`.
    pub(crate) fn starts(&self) -> impl Iterator<Item = usize> {
        self.words.iter().map(|word| word.at)
    }

    /// The original text of the words between the spaces at `first` and `last`.
    pub(crate) fn original(&self, first: usize, last: usize) -> Option<Range<usize>> {
        let before = |at| self.words.partition_point(|word| word.at < at);
        Some(self.words.get(before(first))?.original.start..self.words.get(before(last).checked_sub(1)?)?.original.end)
    }

    /// Each word, and where it stands in the original.
    pub(crate) fn iter(&self) -> impl Iterator<Item = (&str, Range<usize>)> {
        self.text.split(' ').skip(1).zip(&self.words).map(|(text, word)| (text, word.original.clone()))
    }
}

fn is_sign(text: &str, span: &Range<usize>) -> bool {
    text[span.end..].starts_with(|c| digit(c).is_some())
        && text[..span.start].chars().next_back().is_none_or(may_precede_sign)
}

pub(crate) fn may_precede_sign(c: char) -> bool {
    c.is_whitespace() || "([:=$€£¥".contains(c)
}

/// Marks that a spelling may do without. The vowel signs of Indic scripts and Japanese voicing are not.
fn is_accent(mark: char) -> bool {
    matches!(mark, '\u{300}'..='\u{36F}' | '\u{591}'..='\u{5C7}' | '\u{64B}'..='\u{65F}' | '\u{FE00}'..='\u{FE0F}')
}

/// Letters that Unicode does not decompose.
fn folded(letter: char) -> Option<&'static str> {
    const PAIRS: [(char, &str); 8] =
        [('ß', "ss"), ('ς', "σ"), ('ø', "o"), ('ł', "l"), ('đ', "d"), ('ı', "i"), ('æ', "ae"), ('œ', "oe")];
    PAIRS.iter().find(|(from, _)| *from == letter).map(|(_, to)| *to)
}

/// What changes a text's meaning, as in `C++`, `<5` or `10²`, and so is not passed over as punctuation.
fn is_symbol(c: char) -> bool {
    matches!(c,
        '+' | '#' | '%' | '$' | '@' | '<' | '>' | '¢'..='¥' | '±' | '²' | '³' | '¹' | '¼'..='¾' | '≤' | '≥'
        | '\u{2070}'..='\u{2079}' | '\u{20A0}'..='\u{20C0}' | '\u{2150}'..='\u{215E}' | '\u{2600}'..='\u{27BF}' | '\u{1F300}'..='\u{1FAFF}')
}

/// Thai, Lao, Tibetan, Myanmar, Khmer, Japanese and Chinese, and Korean, whose particles join their word.
pub(crate) fn has_no_spaces(c: char) -> bool {
    matches!(c,
        '\u{E00}'..='\u{109F}' | '\u{1100}'..='\u{11FF}' | '\u{1780}'..='\u{17FF}' | '\u{2E80}'..='\u{9FFF}'
        | '\u{AC00}'..='\u{D7AF}' | '\u{F900}'..='\u{FAFF}' | '\u{20000}'..='\u{3FFFF}')
}
