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

mod standalone;

pub mod quality;

pub mod testing;

pub use check::{Context, Source, Span};
pub use decode::{Citation, Maybe, Partial};
pub use extractor::{Candidate, Event, Extract, Extractor, Items, Reask, Streaming, Tool};
pub use issue::{Issue, IssueKind, Path, Rejection, Repair, RepairKind, Segment, SkippedCheck};
pub use jiff::civil::Date;
pub use outcome::{Amendment, Error, ErrorKind, Fallback, Outcome, Run, Stats, StepDown, Strategy, ToolUse, Usage};
pub use prompt::Input;
pub use provider::{Media, Provider};
pub use quality::summarize_field_issues;
pub use spelling::Locale;
pub use standalone::{Parsed, json_schema, parse, parse_xml, prompt_schema, validate};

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
    pub use std::primitive::{f64, i128};
    pub use std::result::Result::{self, Err, Ok};
    pub use std::string::String;

    pub use serde::de::DeserializeOwned;

    pub use crate::check::Findings;
    pub use crate::decode::{Decode, Decoded, Decoder, Keyed, Miss, Previewer, Shown};
    pub use crate::extractor::{Infallibly, Returned};
    pub use crate::issue::Issue;
    pub use crate::reply::Node;
    pub use crate::shape::{
        Field, Grounding, Limits, Matching, Named, Number, Pattern, Shape, Style, Tagging, Variant,
    };
}
