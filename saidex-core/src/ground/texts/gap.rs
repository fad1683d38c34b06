//! What stands between two words: whether a match may stop there, and whether it means anything.

use std::ops::Range;

use super::words::is_clitic;
use crate::ground::plain::{FRACTION_SLASH, GROUP_SPACE};
use crate::spelling::currency::{self, Currency};
use crate::spelling::letters::{DASHES, first_word, has_no_spaces, is_letter, is_word, last_word};
use crate::spelling::numerals::{first_digits, is_digit, last_digits};

/// How far an unbroken token, such as an address, is followed in each direction.
const MAX_TOKEN_CHARS: usize = 128;

/// How freely a value's digits and letters may be grouped in another way.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Grouping {
    AsWritten,
    /// The value is mostly digits, like a phone number. A point may still be a decimal point.
    Digits,
    /// The value's type says that it is a code.
    Free,
}

#[derive(Clone, Copy)]
pub(super) struct Gap<'t> {
    before: &'t str,
    marks: &'t str,
    after: &'t str,
}

impl<'t> Gap<'t> {
    pub fn new(text: &'t str, Range { start, end }: Range<usize>) -> Self {
        Self { before: &text[..start], marks: &text[start..end], after: &text[end..] }
    }

    /// Whether a match may start after this gap, where the value starts after `own`.
    pub fn may_start(self, own: Self) -> bool {
        let is_unit = self.marks.is_empty() && self.is_unit();
        let follows_clitic = self.marks.is_empty() && self.before.ends_with(is_clitic);
        (is_unit || follows_clitic || !self.binds()) && self.shares(own, Self::sign) && self.shares(own, Self::point)
    }

    /// Whether a match may end before this gap, where the value ends before `own`.
    pub fn may_end(self, own: Self) -> bool {
        let ends_name = self.marks == "-" && self.is_participle();
        (ends_name || !self.binds()) && self.shares(own, Self::grade)
    }

    /// Whether two gaps inside a match mean the same.
    pub fn agrees_with(self, other: Self, grouping: Grouping) -> bool {
        let joint = |gap: Self| gap.joint().filter(|&mark| !may_regroup(mark, grouping));
        self.marks == other.marks
            || grouping == Grouping::Free
            || (self.shares(other, joint)
                && [Self::sign, Self::point, Self::grade].iter().all(|mark| self.shares(other, mark)))
    }

    /// Whether the other text may have no break between words here.
    pub fn may_vanish(self, grouping: Grouping) -> bool {
        let is_initial = |word: &str| word.chars().count() == 1;
        match self.marks {
            "" => true,
            _ if self.is_in_address() => false,
            _ if self.breaks_line() && !self.is_between_digits() => true,
            marks if grouping > Grouping::AsWritten => marks.chars().all(|mark| may_regroup(mark, grouping)),
            "-" | "'" => !self.is_between_digits(),
            "." => is_initial(last_word(self.before)) && is_initial(first_word(self.after)),
            _ => false,
        }
    }

    /// Whether any text that matches must break its words here too.
    pub fn is_certain(self, grouping: Grouping) -> bool {
        self.before.ends_with(is_digit) != self.after.starts_with(is_digit)
            || self.after.starts_with(has_no_spaces)
            || !self.may_vanish(grouping)
    }

    /// Whether it is a hyphen at the end of a line.
    pub fn breaks_line(self) -> bool {
        self.marks.trim_matches([' ', '\t']).strip_prefix('-').is_some_and(|rest| rest.trim_matches(' ') == "\n")
    }

    pub fn is_empty(self) -> bool {
        self.marks.is_empty()
    }

    /// Whether it is wide enough to part two columns, or ends a line.
    pub fn parts_cells(self) -> bool {
        self.marks.contains("  ") || self.marks.contains(['\n', '|'])
    }

    /// Whether it follows a country's dialling code.
    pub fn follows_dialling_code(self) -> bool {
        let code = last_digits(self.before);
        (1..=3).contains(&code.len()) && self.before[..self.before.len() - code.len()].ends_with('+')
    }

    /// Whether each gap has the mark that carries meaning in the other.
    fn shares(self, other: Self, mark: impl Fn(Self) -> Option<char>) -> bool {
        let has = |gap: Self, wanted| gap.marks.chars().any(|c| unified(c) == wanted);
        mark(self).is_none_or(|mark| has(other, mark)) && mark(other).is_none_or(|mark| has(self, mark))
    }

    /// The minus of `-500` or `-$500`.
    fn sign(self) -> Option<char> {
        let lead = self.marks.strip_suffix('.').unwrap_or(self.marks).strip_suffix(DASHES)?;
        let amount = Currency::starting(self.after).map_or(self.after, |(_, rest)| rest.trim_start_matches(' '));
        let rest = amount.strip_prefix(is_digit)?.trim_start_matches(is_digit);
        let stands_free = match lead.chars().next_back() {
            Some(c) => !DASHES.contains(&c) && !matches!(c, ')' | '.'),
            None => self.before.is_empty() || self.before.ends_with(currency::is_symbol),
        };
        let is_bullet = lead.trim_end_matches(' ').ends_with('\n')
            && rest.strip_prefix(' ').is_some_and(|rest| rest.starts_with(is_letter));
        // Dates and times have no sign.
        (stands_free && !is_bullet && !rest.starts_with(['/', ':', '-'])).then_some('-')
    }

    /// The decimal point of `.5`.
    fn point(self) -> Option<char> {
        let lead = self.marks.strip_suffix('.').filter(|_| self.after.starts_with(is_digit))?;
        let stands_free =
            if lead.is_empty() { !self.before.ends_with(char::is_alphanumeric) } else { !lead.contains('.') };
        stands_free.then_some('.')
    }

    /// The minus of a grade or a blood group, such as `BBB-`.
    fn grade(self) -> Option<char> {
        let rest = self.marks.strip_prefix(DASHES)?;
        let word = last_word(self.before);
        let is_grade = (1..=3).contains(&word.len()) && word.bytes().all(|letter| b"ABCDO".contains(&letter));
        (is_grade && (self.after.is_empty() || !rest.is_empty()) && !rest.starts_with(DASHES)).then_some('-')
    }

    /// The one mark between two digits, or between two parts of an address.
    fn joint(self) -> Option<char> {
        let mut marks = self.marks.chars();
        let mark = marks.next().filter(|&mark| marks.next().is_none() && !ends_token(mark))?;
        (self.is_between_digits() || self.is_in_address()).then(|| unified(mark))
    }

    /// Whether the words on its two sides are parts of one identifier, address, number or compound.
    fn binds(self) -> bool {
        let (Some(last), Some(next)) = (self.before.chars().next_back(), self.after.chars().next()) else {
            return false;
        };
        let (previous_word, next_word) = (last_word(self.before), first_word(self.after));
        let mut marks = self.marks.chars();
        match (marks.next().map(unified), marks.next()) {
            (None, _) if last == '@' || next == '@' => self.is_in_address(),
            (None, _) if next == '+' || next == '#' => {
                last == '+'
                    || (is_word(last) && self.is_in_address())
                    || (last.is_uppercase() && !self.after[1..].starts_with(is_word))
            }
            // `R$` is not `$`, and `m²` is not `m`. A raised digit after a longer word is a footnote.
            (None, _) if currency::is_symbol(next) => last.is_uppercase() && previous_word.len() <= 2,
            (None, _) if matches!(next, '¹' | '²' | '³' | '\u{2070}'..='\u{2079}') => {
                is_word(last) && previous_word.len() <= 2
            }
            (None, _) if is_digit(next) && Currency::named(previous_word).is_some() => false,
            (None, _) => (is_word(last) && is_word(next)) || (last == '+' && self.is_in_address()),
            _ if !is_word(last) || !is_word(next) => false,
            (Some('-'), Some(_)) => self.breaks_line() && last.is_alphabetic() && next.is_lowercase(),
            (Some(mark), None) if self.is_between_digits() => match mark {
                '-' => self.marks == "-" && !self.is_range(),
                _ => matches!(mark, '.' | ',' | '\'' | ':' | '/' | '_' | GROUP_SPACE),
            },
            (Some('-'), None) => self.marks == "-",
            (Some('_' | '&'), None) => true,
            (Some('.'), None) => self.is_in_address() || (last.is_lowercase() && next.is_lowercase()),
            (Some('\''), None) => next_word.eq_ignore_ascii_case("t") || previous_word == "O",
            (Some('/'), None) => (is_digit(last) && next.is_uppercase()) || (last.is_uppercase() && is_digit(next)),
            _ => false,
        }
    }

    fn is_between_digits(self) -> bool {
        self.before.ends_with(is_digit) && self.after.starts_with(is_digit)
    }

    /// Whether it comes before the `kg` of `5kg`.
    fn is_unit(self) -> bool {
        let (start, end) = self.token();
        start.starts_with(is_digit) && !start.contains(is_letter) && !end.contains(is_digit) && !self.is_in_address()
    }

    /// Whether it is the hyphen of `London-based`, which leaves the name whole.
    fn is_participle(self) -> bool {
        let (name, word) = (last_word(self.before), first_word(self.after));
        name.starts_with(char::is_uppercase)
            && word.starts_with(char::is_lowercase)
            && (word.ends_with("ed") || word == "born")
            && !self.is_in_address()
    }

    /// Whether it is the dash of `10-20` or `9:00-10:30`, whose two sides are alike.
    fn is_range(self) -> bool {
        let (start, end) = self.token();
        let [from, to] = [start, end].map(|side| side.trim_matches(|c: char| !c.is_alphanumeric()));
        let is_simple = |side: &str| !side.contains(|c: char| c.is_alphabetic() || c == '-');
        let has_marks = |side: &str| first_digits(side).len() < side.len();
        is_simple(from)
            && is_simple(to)
            && (from.len() == to.len() || from.len().max(to.len()) <= 2 || (has_marks(from) && has_marks(to)))
    }

    fn is_in_address(self) -> bool {
        let (before, after) = (self.before.as_bytes(), self.after.as_bytes());
        let near =
            [&before[before.len().saturating_sub(MAX_TOKEN_CHARS)..], &after[..after.len().min(MAX_TOKEN_CHARS)]];
        if near.iter().all(|side| memchr::memchr(b'@', side).is_none()) {
            return false;
        }
        let (start, end) = self.token();
        // Commas and colons stand around an address, and never in it.
        let parts = [start.rsplit([',', ':']).next(), Some(self.marks), end.split([',', ':']).next()]
            .map(Option::unwrap_or_default);
        parts.iter().any(|part| part.contains('@'))
            && !self.marks.contains(|mark| ends_token(mark) || matches!(mark, ',' | ':'))
            && parts.concat().split_once('@').is_some_and(|(name, host)| !name.is_empty() && host.contains(is_letter))
    }

    /// The unbroken text on each side.
    fn token(self) -> (&'t str, &'t str) {
        let length = |chars: &mut dyn Iterator<Item = char>| -> usize {
            chars.take(MAX_TOKEN_CHARS).take_while(|&c| !ends_token(c)).map(char::len_utf8).sum()
        };
        let start = self.before.len() - length(&mut self.before.chars().rev());
        (&self.before[start..], &self.after[..length(&mut self.after.chars())])
    }
}

fn ends_token(c: char) -> bool {
    c.is_whitespace()
        || c.is_control()
        || has_no_spaces(c)
        || matches!(c, '<' | '>' | '(' | ')' | '[' | ']' | '"' | ';' | '|' | '*')
}

fn unified(mark: char) -> char {
    match mark {
        '–' => '-',
        FRACTION_SLASH => '/',
        _ => mark,
    }
}

fn may_regroup(mark: char, grouping: Grouping) -> bool {
    match unified(mark) {
        ' ' | '\n' | '-' | '/' | '(' | ')' | GROUP_SPACE => grouping >= Grouping::Digits,
        '.' | ':' => grouping == Grouping::Free,
        _ => false,
    }
}
