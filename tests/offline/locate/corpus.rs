//! The corpus of messy replies: each is read as its one meaning, or rejected.

use saidex::{Extract, Rejection};
use serde::Serialize;
use serde_json::Value;

use crate::support::replies::{Case, cases, with_type};
use crate::support::types::{Invoice, Moderation, Person, Sentiment, Tree};

fn read<T: Extract + Serialize>(case: &Case) -> Result<(Value, usize), Rejection> {
    let parsed =
        if case.format == "xml" { saidex::parse_xml::<T>(&case.reply) } else { saidex::parse::<T>(&case.reply) }?;
    Ok((serde_json::to_value(parsed.value).unwrap(), parsed.repairs.len()))
}

fn by_value(value: &Value) -> Value {
    match value {
        Value::Number(number) => number.as_f64().into(),
        Value::Array(items) => items.iter().map(by_value).collect(),
        Value::Object(entries) => entries.iter().map(|(key, value)| (key.clone(), by_value(value))).collect(),
        other => other.clone(),
    }
}

#[test]
fn every_case_is_recovered_or_rejected_as_labelled() {
    let cases = cases();
    assert_eq!(cases.len(), 255);
    let mut misses = Vec::new();
    for case in &cases {
        let read = with_type!(case, read(case));
        if read.as_ref().ok().map(|(value, _)| by_value(value)) != case.expect.as_ref().map(by_value) {
            misses.push(format!("{}: {:?} gave {read:?}", case.id, case.reply));
        }
    }
    assert!(misses.is_empty(), "{}", misses.join("\n"));
}

#[test]
fn only_clean_replies_are_read_without_a_repair() {
    for case in cases().iter().filter(|case| case.expect.is_some() && case.format == "json") {
        let (_, repairs) = with_type!(case, read(case)).unwrap();
        if case.id.starts_with("clean") {
            assert_eq!(repairs, 0, "{}", case.id);
        } else if serde_json::from_str::<Value>(&case.reply).is_err() {
            assert!(repairs > 0, "{}", case.id);
        }
    }
}
