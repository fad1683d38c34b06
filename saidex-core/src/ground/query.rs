//! A form of a value, made ready to be looked for, and the places at which it is found.

use std::ops::Range;

use jiff::civil::{Date, Time};

use super::claim::Sought;
use super::reading::Fit;
use super::texts::Needle;
use crate::shape::Spelling;
use crate::spelling::Amount;

pub(super) enum Query<'c> {
    Words(Needle, &'c str),
    Exact(Needle, &'c str),
    Currency(Needle, &'c str),
    Wrapped(Needle),
    Fuzzy(Needle, u8),
    Number(&'c Amount),
    Label(&'c Amount),
    Date(Date),
    Time(Time),
    Whole,
}

impl<'c> Query<'c> {
    /// The value as it stands, which is tried first.
    pub fn of(sought: &'c Sought) -> Self {
        match sought {
            Sought::Spelled(Spelling::Words(text)) | Sought::Fuzzy(text, _) => Self::Words(Needle::new(text), text),
            Sought::Spelled(Spelling::Code(text)) => Self::Words(Needle::code(text), text),
            Sought::Spelled(Spelling::Exact(text)) => Self::Exact(Needle::new(text), text),
            Sought::Spelled(Spelling::Currency { code, mark }) => Self::Currency(Needle::new(mark), code),
            Sought::Number(amount) => Self::Number(amount),
            Sought::Label(amount) => Self::Label(amount),
            Sought::Date(date) => Self::Date(*date),
            Sought::Time(time) => Self::Time(*time),
            Sought::Whole => Self::Whole,
        }
    }

    pub fn wrapped(sought: &'c Sought) -> Option<Self> {
        match sought {
            Sought::Spelled(Spelling::Words(text)) | Sought::Fuzzy(text, _) => Some(Self::Wrapped(Needle::new(text))),
            _ => None,
        }
    }

    pub fn with_slips(sought: &'c Sought) -> Option<Self> {
        if let Sought::Fuzzy(text, percent) = sought { Some(Self::Fuzzy(Needle::new(text), *percent)) } else { None }
    }
}

/// A place in the sources that can be read as a value.
#[derive(Clone, Debug)]
pub(super) struct Hit {
    /// The source's position among the run's.
    pub source: usize,
    /// Where it starts in the plain text, and on which line, to say how near it is to another.
    pub at: usize,
    pub line: usize,
    /// In the text as it was supplied.
    pub range: Range<usize>,
    pub fit: Fit,
}

impl Hit {
    /// Sorts in the order of reading.
    pub fn position(&self) -> (usize, usize) {
        (self.source, self.at)
    }
}
