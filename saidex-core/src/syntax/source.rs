//! The text being read, and the ways in which reading it stops.

use super::MAX_DEPTH;
use crate::issue::{Issue, IssueKind};
use crate::spelling::is_blank;

#[derive(Clone, Copy, Debug)]
pub(super) struct Source<'a> {
    pub text: &'a str,
    /// False while more of the reply may arrive.
    pub finished: bool,
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Stop {
    /// What comes next decides. The reader has kept its place.
    NeedsMore,
    Fault(Fault),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Fault {
    pub kind: FaultKind,
    pub at: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum FaultKind {
    Cut,
    Elided,
    Unexpected,
    UnclearQuote,
    BadEscape,
    WrongClosingTag,
    /// Something stands outside the answer that belongs inside it.
    Outside,
    OpenReasoning,
    TooDeep,
    TooTangled,
}

impl FaultKind {
    pub(crate) fn at(self, at: usize) -> Fault {
        Fault { kind: self, at: at as u32 }
    }

    pub(super) fn stop<T>(self, at: usize) -> Result<T, Stop> {
        Err(Stop::Fault(self.at(at)))
    }
}

impl Fault {
    pub(crate) fn to_issue(self, text: &str) -> Issue {
        let (kind, cause) = match self.kind {
            FaultKind::Cut => (IssueKind::Incomplete, "the answer ends before it is closed"),
            FaultKind::Elided => (IssueKind::Incomplete, "part of the answer is left out"),
            FaultKind::Outside => (IssueKind::Incomplete, "part of the answer stands outside its brackets"),
            FaultKind::OpenReasoning => (IssueKind::Incomplete, "a reasoning block is never closed"),
            FaultKind::Unexpected => (IssueKind::Syntax, "unexpected text"),
            FaultKind::UnclearQuote => (IssueKind::Syntax, "a quote inside a string is not escaped"),
            FaultKind::BadEscape => (IssueKind::Syntax, "an escape or entity has no clear meaning"),
            FaultKind::WrongClosingTag => (IssueKind::Syntax, "a closing tag does not match the open element"),
            FaultKind::TooTangled => (IssueKind::Limit, "too many quotes or comments are never closed"),
            FaultKind::TooDeep => {
                return Issue::of(IssueKind::Limit, format!("the answer is nested more than {MAX_DEPTH} levels deep"));
            }
        };
        let at = text.floor_char_boundary(self.at as usize);
        let line = 1 + memchr::memchr_iter(b'\n', &text.as_bytes()[..at]).count();
        let around = &text[text.floor_char_boundary(at.saturating_sub(30))..text.ceil_char_boundary(at + 30)];
        Issue::of(kind, format!("{cause} (line {line}, byte {at})")).receiving(around)
    }
}

impl<'a> Source<'a> {
    /// Why reading stops at the end of the text, inside something open.
    pub fn ran_out(self) -> Stop {
        if self.finished { Stop::Fault(FaultKind::Cut.at(self.text.len())) } else { Stop::NeedsMore }
    }

    /// `found`, which is only known to be nothing once the reply is over.
    pub fn settled<T>(self, found: Option<T>) -> Result<Option<T>, Stop> {
        if found.is_none() && !self.finished { Err(Stop::NeedsMore) } else { Ok(found) }
    }

    /// The text before `end`, as if it stopped there.
    pub fn up_to(self, end: usize) -> Self {
        let text = &self.text[..self.text.floor_char_boundary(end)];
        Self { text, finished: self.finished || text.len() < self.text.len() }
    }

    pub fn peek(self, at: usize) -> Result<Option<char>, Stop> {
        self.settled(self.text[at..].chars().next())
    }

    /// The first character from `at` that passes `test`, and where it is.
    pub fn find(self, at: usize, test: impl Fn(char) -> bool) -> Result<Option<(usize, char)>, Stop> {
        self.settled(self.text[at..].char_indices().find(|&(_, c)| test(c)).map(|(offset, c)| (at + offset, c)))
    }

    pub fn next_visible(self, at: usize) -> Result<Option<(usize, char)>, Stop> {
        self.find(at, |c| !is_blank(c))
    }

    /// Where `needle` next starts, inside something that it must close.
    pub fn find_closing(self, at: usize, needle: &str) -> Result<usize, Stop> {
        self.text[at..].find(needle).map(|offset| at + offset).ok_or(self.ran_out())
    }

    /// Whether `prefix` stands at `at`, in any case.
    pub fn has(self, at: usize, prefix: &str) -> Result<bool, Stop> {
        let rest = &self.text.as_bytes()[at..];
        let shared = rest.len().min(prefix.len());
        let agrees = rest[..shared].eq_ignore_ascii_case(&prefix.as_bytes()[..shared]);
        Ok(agrees && self.settled((shared == prefix.len()).then_some(()))?.is_some())
    }

    pub fn before(self, at: usize) -> Option<char> {
        self.text[..at].chars().next_back()
    }

    pub fn bytes(self) -> &'a [u8] {
        self.text.as_bytes()
    }
}
