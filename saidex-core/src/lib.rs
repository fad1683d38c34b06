//! The reader, decoder and extraction loop behind `saidex`. Depend on that crate, unless you are
//! writing a [`provider`].

// Data flows down this list, and a module imports only those above it.
mod issue;

mod spelling;

mod shape;

mod schema;

mod reply;

mod check;

mod decode;

mod outcome;

pub mod provider;

mod prompt;

mod extractor;

pub mod testing;

pub use check::Context;
pub use decode::{Parsed, Partial, parse, parse_xml, validate};
pub use extractor::{Event, Extract, Extractor, Items, Streaming};
pub use issue::{Issue, IssueKind, Path, Rejection, Repair, RepairKind, Segment, SkippedCheck};
pub use jiff::civil::Date;
pub use outcome::{Error, ErrorKind, Outcome, Run, Stats, StepDown, Strategy, Usage};
pub use prompt::{Input, json_schema, prompt_schema};
pub use provider::Provider;
pub use spelling::Locale;

/// What derived code uses. It changes in any release.
#[doc(hidden)]
pub mod __private {
    pub use std::any::TypeId;
    pub use std::convert::{From, Infallible, TryFrom};
    pub use std::default::Default;
    pub use std::fmt;
    pub use std::marker::{PhantomData, Send, Sync};
    pub use std::ops::Bound;
    pub use std::option::Option::{self, None, Some};
    pub use std::primitive::{f64, i128, usize};
    pub use std::result::Result::{self, Err, Ok};
    pub use std::string::String;

    pub use serde::de::DeserializeOwned;

    pub use crate::check::Findings;
    pub use crate::decode::{Decode, Decoded, Decoder, Keyed, Miss, Previewer, Shown};
    pub use crate::issue::Issue;
    pub use crate::reply::Node;
    pub use crate::shape::{Field, Limits, Named, Number, Pattern, Shape, Style, Tagging, Variant};
}
