//! The reader, decoder and extraction loop behind `saidex`. Depend on that crate, unless you are
//! writing a [`provider`].

// Data flows down this list, and a module imports only those above it.
mod fingerprint;

mod issue;

mod spelling;

mod shape;

mod syntax;

mod draft;

mod schema;

mod outcome;

mod source;

mod ground;

mod check;

mod decode;

mod locate;

mod codec;

pub mod provider;

mod prompt;

mod recover;

mod evidence;

mod run;

mod standalone;

pub mod quality;

pub mod testing;

pub use decode::{Citation, Maybe, Partial};
pub use draft::Origin;
pub use fingerprint::Fingerprint;
pub use issue::{Issue, IssueKind, Path, Rejection, Repair, RepairKind, Segment, SkippedCheck};
pub use jiff::civil::Date;
pub use outcome::{
    Amendment, Call, Cost, Doubt, Error, ErrorKind, Fallback, FieldConfidence, Outcome, Price, Run, Span, Stats,
    StepDown, Strategy, ToolUse, Usage,
};
pub use provider::Provider;
pub use quality::summarize_field_issues;
pub use run::{Candidate, Event, Extract, Extractor, Items, Reask, Streaming, Tool};
pub use shape::Spelling;
pub use source::{Context, Input, Media, Source};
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
    pub use crate::decode::{DebugPartial, Decode, Decoded, Decoder, Keyed, Miss, Previewer};
    pub use crate::issue::Issue;
    pub use crate::run::{Infallibly, Returned};
    pub use crate::shape::{
        Field, Grounding, Limits, Matching, Named, Number, Pattern, Shape, Style, Tagging, Variant,
    };
    pub use crate::syntax::Node;
}
