//! Describing, reading and checking a type with no model.

use serde_json::Value;

use crate::codec::{CheckedAnswer, derived};
use crate::decode::ReadOptions;
use crate::issue::{Issue, Rejection, Repair, SkippedCheck};
use crate::locate::no_answer;
use crate::run::Extract;
use crate::schema::{Schema, xml_root};
use crate::syntax::Syntax;

/// A value read from a reply, and every change made on the way.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Parsed<T> {
    /// The value, which passed every check that ran.
    pub value: T,
    /// Empty if the reply was exactly the value.
    pub repairs: Vec<Repair>,
    /// What hooks flagged.
    pub flags: Vec<Issue>,
    /// The checks that need a source text, and so did not run.
    pub skipped: Vec<SkippedCheck>,
}

/// Reads a model's reply as JSON, and checks the value.
///
/// # Errors
///
/// Every issue found, if the reply has no meaning as a `T`, has two, or fails a check.
pub fn parse<T: Extract>(reply: &str) -> Result<Parsed<T>, Rejection> {
    parse_as(reply, &ReadOptions::default())
}

/// Reads a model's reply as XML, and checks the value. The type decides what each text means.
///
/// # Errors
///
/// As for [`parse`].
pub fn parse_xml<T: Extract>(reply: &str) -> Result<Parsed<T>, Rejection> {
    parse_as(reply, &ReadOptions { syntax: Syntax::Xml, wrapper: Some(&xml_root(T::SHAPE)), ..ReadOptions::default() })
}

fn parse_as<T: Extract>(reply: &str, options: &ReadOptions<'_>) -> Result<Parsed<T>, Rejection> {
    let CheckedAnswer { value, report, .. } = derived().read_reply(reply, options);
    match (value, report.rejection) {
        (Some(value), None) => {
            Ok(Parsed { value, repairs: report.repairs, flags: report.flags, skipped: report.skipped })
        }
        (_, rejection) => Err(rejection.unwrap_or_else(|| no_answer().into()).published(&T::SHAPE.title(), 0)),
    }
}

/// Runs the limits, `validate` hooks and invariants on a value built in code.
///
/// What needs a source is not run, and neither are the limits of a `wire` type.
///
/// # Errors
///
/// Every issue found.
pub fn validate<T: Extract>(value: &T) -> Result<(), Rejection> {
    derived().recheck(value, None).rejection.map_or(Ok(()), |rejection| Err(rejection.published(&T::SHAPE.title(), 0)))
}

/// The JSON Schema (draft 2020-12) of what `T` reads without any repair.
pub fn json_schema<T: Extract>() -> Value {
    Schema::of(T::SHAPE).to_json(&T::SHAPE.title()).to_value()
}

/// The compact schema of `T` that prompts show.
pub fn prompt_schema<T: Extract>() -> String {
    Schema::of(T::SHAPE).allowing_absence().to_compact()
}
