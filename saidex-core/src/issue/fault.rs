use std::borrow::Cow;
use std::fmt;

use serde::{Deserialize, Serialize};

use super::{Path, PathSet, Segment, excerpt};

const MAX_RECEIVED_CHARS: usize = 120;

/// The code of the flag on a value that lacks what an earlier answer had.
pub(crate) const LEFT_OUT: &str = "left_out";

/// The code of the flag on a value that may be wrong because of a re-ask.
pub(crate) const STEERED: &str = "steered";

/// One reason why a value was not accepted.
///
/// It displays as its path and message. What the model wrote can hold a document's contents, so
/// it is left to [`received`](Self::received) and to `Debug`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Issue(Box<Details>);

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
struct Details {
    path: Path,
    kind: IssueKind,
    code: Option<Cow<'static, str>>,
    schema: String,
    message: Cow<'static, str>,
    expected: Option<String>,
    received: Option<String>,
    attempt: u32,
    is_flag: bool,
}

/// What sort of fault an [`Issue`] is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum IssueKind {
    /// The reply holds no answer.
    NoAnswer,
    /// The answer cannot be read as JSON or XML.
    Syntax,
    /// The answer is cut, elided or closed early.
    Incomplete,
    /// The reply, or one value in it, has more than one meaning.
    Ambiguous,
    /// The reply is past a limit on size, nesting or work.
    Limit,
    /// A required field is absent.
    Missing,
    /// A key is not a field of the type.
    UnknownKey,
    /// A value has the wrong type or format.
    Type,
    /// A value is none of an enum's variants.
    Enum,
    /// A text, list or map is too short or too long.
    Length,
    /// A number is out of range.
    Range,
    /// A text does not match its pattern.
    Pattern,
    /// A `validate` hook or a conversion refused a value.
    Invalid,
    /// An invariant does not hold.
    Invariant,
    /// A `grounded` value or a citation is not in the source.
    Ungrounded,
    /// The model says that the source does not have a required `grounded` value.
    Absent,
}

impl Issue {
    /// An issue for a hook or an invariant to return. The model reads the message when it is
    /// asked again, so say what is wrong and what would be right.
    pub fn new(message: impl Into<Cow<'static, str>>) -> Self {
        Self::of(IssueKind::Invalid, message)
    }

    /// Moves the issue one step into the value that the hook was given.
    ///
    /// ```
    /// # use saidex_core::Issue;
    /// let issue = Issue::new("listed twice").at("parties").at(2);
    /// assert_eq!(issue.to_string(), "parties[2]: listed twice");
    /// ```
    #[must_use]
    pub fn at(mut self, segment: impl Into<Segment>) -> Self {
        self.0.path.push(segment.into());
        self
    }

    /// Makes the issue a flag: it goes on record, and the value is accepted all the same.
    #[must_use]
    pub fn flag(mut self) -> Self {
        self.0.is_flag = true;
        self
    }

    /// Whether the issue only flags its value.
    pub fn is_flag(&self) -> bool {
        self.0.is_flag
    }

    /// Where the fault is.
    pub fn path(&self) -> &Path {
        &self.0.path
    }

    /// What sort of fault it is.
    pub fn kind(&self) -> IssueKind {
        self.0.kind
    }

    /// A finer name for the fault than its kind, such as `float_parsing` or `too_short`.
    pub fn code(&self) -> &str {
        self.0.code.as_deref().unwrap_or(match self.kind() {
            IssueKind::NoAnswer => "no_answer",
            IssueKind::Syntax => "syntax",
            IssueKind::Incomplete => "incomplete",
            IssueKind::Ambiguous => "ambiguous",
            IssueKind::Limit => "limit",
            IssueKind::Missing => "missing",
            IssueKind::UnknownKey => "unknown_key",
            IssueKind::Type => "type",
            IssueKind::Enum => "enum",
            IssueKind::Length => "length",
            IssueKind::Range => "range",
            IssueKind::Pattern => "pattern",
            IssueKind::Invalid => "value_error",
            IssueKind::Invariant => "invariant",
            IssueKind::Ungrounded => "grounding",
            IssueKind::Absent => "absent",
        })
    }

    /// Gives the issue a code of your own, under which reports count it.
    #[must_use]
    pub fn with_code(mut self, code: impl Into<Cow<'static, str>>) -> Self {
        self.0.code = Some(code.into());
        self
    }

    /// The name of the type that was being read. Empty for an issue that you made.
    pub fn schema(&self) -> &str {
        &self.0.schema
    }

    /// Whether the reply as a whole could not be read, so that no field is at fault.
    pub fn is_about_the_reply(&self) -> bool {
        use IssueKind::{Ambiguous, Incomplete, Limit, NoAnswer, Syntax};
        self.path().is_root() && matches!(self.kind(), NoAnswer | Syntax | Incomplete | Ambiguous | Limit)
    }

    /// The cause, in words.
    pub fn message(&self) -> &str {
        &self.0.message
    }

    /// What the type asks for at this place, where that can be said.
    pub fn expected(&self) -> Option<&str> {
        self.0.expected.as_deref()
    }

    /// What stood at this place, cut to 120 characters.
    pub fn received(&self) -> Option<&str> {
        self.0.received.as_deref()
    }

    /// The attempt of a run in which the issue arose, from 1. Outside a run it is 0.
    pub fn attempt(&self) -> u32 {
        self.0.attempt
    }

    pub(crate) fn of(kind: IssueKind, message: impl Into<Cow<'static, str>>) -> Self {
        Self(Box::new(Details {
            path: Path::default(),
            kind,
            code: None,
            schema: String::new(),
            message: message.into(),
            expected: None,
            received: None,
            attempt: 0,
            is_flag: false,
        }))
    }

    pub(crate) fn expecting(kind: IssueKind, expected: String) -> Self {
        let lead = if kind == IssueKind::Missing { "missing, expected" } else { "expected" };
        let mut issue = Self::of(kind, format!("{lead} {expected}"));
        issue.0.expected = Some(expected);
        issue
    }

    pub(crate) fn receiving(mut self, received: &str) -> Self {
        self.set_received(received);
        self
    }

    pub(crate) fn set_received(&mut self, received: &str) {
        self.0.received = Some(excerpt(received, MAX_RECEIVED_CHARS));
    }

    /// Moves an issue from an item to its list, if the items no longer stand as in the reply.
    /// Otherwise a patch or a salvage would hit another item.
    pub(crate) fn leave_out_positions(&mut self, reordered: &PathSet) {
        if reordered.cut_positions(&mut self.0.path) {
            self.0.message = format!("in one of its items: {}", self.0.message).into();
        }
    }

    /// Whether the value was read as it was written, and only fails a limit, a hook or grounding.
    pub(crate) fn is_failed_check(&self) -> bool {
        use IssueKind::{Invalid, Invariant, Length, Pattern, Range, Ungrounded};
        matches!(self.kind(), Length | Range | Pattern | Invalid | Invariant | Ungrounded)
    }

    pub(crate) fn is_ungrounded(&self) -> bool {
        self.kind() == IssueKind::Ungrounded
    }

    pub(crate) fn is_absent(&self) -> bool {
        self.kind() == IssueKind::Absent
    }

    pub(crate) fn set_kind(&mut self, kind: IssueKind) {
        self.0.kind = kind;
    }

    pub(crate) fn set_origin(&mut self, schema: &str, attempt: u32) {
        (self.0.schema, self.0.attempt) = (schema.into(), attempt);
    }

    pub(crate) fn path_mut(&mut self) -> &mut Path {
        &mut self.0.path
    }
}

impl fmt::Display for Issue {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if !self.path().is_root() {
            write!(f, "{}: ", self.path())?;
        }
        f.write_str(self.message())
    }
}

impl std::error::Error for Issue {}
