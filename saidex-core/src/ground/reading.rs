//! How well a stretch of text fits a value.

use std::ops::Range;

/// Whether a value is the likely reading of a text, and if not, why. The likely one sorts first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Fit {
    Likely,
    OtherGrouping,
    OtherSign,
    OtherScale,
    OtherDate,
    Fragment,
}

impl Fit {
    /// `Likely` if the condition holds, and else this doubt.
    pub fn unless(self, is_likely: bool) -> Self {
        if is_likely { Self::Likely } else { self }
    }

    pub fn doubt(self) -> Option<&'static str> {
        Some(match self {
            Self::Likely => return None,
            Self::OtherGrouping => "the document's digits may well be grouped into another number",
            Self::OtherSign => "the document may well give it the other sign",
            Self::OtherScale => "the document may well give it at another scale",
            Self::OtherDate => "the document may well mean another date",
            Self::Fragment => "the document has it only as a part of a code or a fraction",
        })
    }
}

/// A stretch of the plain text that can be read as the value.
pub(super) type Reading = (Range<usize>, Fit);
