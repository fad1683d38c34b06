//! Describing, reading and checking a type with no model.

use serde_json::Value;

use crate::decode::{Reading, no_answer, read_answer, recheck};
use crate::extractor::Extract;
use crate::issue::{Issue, Rejection, Repair, SkippedCheck};
use crate::reply::Syntax;
use crate::schema::{Schema, xml_root};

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
    parse_as(reply, &Reading::default())
}

/// Reads a model's reply as XML, and checks the value. The type decides what each text means.
///
/// # Errors
///
/// As for [`parse`].
pub fn parse_xml<T: Extract>(reply: &str) -> Result<Parsed<T>, Rejection> {
    parse_as(reply, &Reading { syntax: Syntax::Xml, wrapper: Some(&xml_root(T::SHAPE)), ..Reading::default() })
}

fn parse_as<T: Extract>(reply: &str, reading: &Reading<'_>) -> Result<Parsed<T>, Rejection> {
    let (value, answer) = read_answer(reply, reading);
    let record = answer.record;
    match (value, record.rejection) {
        (Some(value), None) => {
            Ok(Parsed { value, repairs: record.repairs, flags: record.flags, skipped: record.skipped })
        }
        (_, rejection) => Err(rejection.unwrap_or_else(|| no_answer().into()).with_origin(&T::SHAPE.title(), 0)),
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
    recheck(value, None).rejection.map_or(Ok(()), |rejection| Err(rejection.with_origin(&T::SHAPE.title(), 0)))
}

/// The JSON Schema (draft 2020-12) of what `T` reads without any repair.
pub fn json_schema<T: Extract>() -> Value {
    Schema::of(T::SHAPE).to_json(&T::SHAPE.title())
}

/// The compact schema of `T` that prompts show.
pub fn prompt_schema<T: Extract>() -> String {
    Schema::of(T::SHAPE).to_compact()
}
