//! Grounding one value in one text.

use futures_util::FutureExt;
use saidex::testing::Scripted;
use saidex::{Extract, Input, IssueKind, Locale, Run};
use serde_json::{Value, json};

#[derive(Debug, Extract)]
pub struct Plain<T>(#[extract(grounded)] pub T);

#[derive(Debug, Extract)]
pub struct Exact<T>(#[extract(grounded(exact))] T);

#[derive(Debug, Extract)]
pub struct Fuzzy(#[extract(grounded(fuzzy))] String);

/// What grounding makes of a value, with the words of the source in which it was found.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Found<'t> {
    Likely(&'t str),
    Flagged(&'t str),
    Rejected,
}

/// One attempt, with this answer.
pub fn run<T: Extract>(answer: &Value, input: impl Into<Input>, locale: Locale) -> Run<T> {
    T::extractor(&Scripted::new([answer.to_string()])).locale(locale).attempts(1).run(input).now_or_never().unwrap()
}

pub fn found<T: Extract>(answer: impl Into<Value>, source: &str, locale: Locale) -> Found<'_> {
    let Run { result, stats } = run::<T>(&json!({"value": answer.into()}), source, locale);
    assert!(
        stats.issues.iter().all(|issue| matches!(issue.kind(), IssueKind::Ungrounded | IssueKind::Absent)),
        "{:?}",
        stats.issues
    );
    match (result, stats.flags().next()) {
        (Err(_), _) => Found::Rejected,
        (Ok(_), None) => Found::Likely(&source[stats.spans[0].range.clone()]),
        (Ok(_), Some(_)) => Found::Flagged(&source[stats.spans[0].range.clone()]),
    }
}

#[track_caller]
pub fn check<T: Extract, V: Into<Value> + Copy + std::fmt::Debug>(cases: &[(V, &str, Found<'_>)]) {
    let wrong = cases.iter().filter_map(|&(answer, source, expected)| {
        let found = found::<T>(answer, source, Locale::new());
        (found != expected).then(|| format!("{answer:?} in {source:?}: {found:?}, not {expected:?}\n"))
    });
    let wrong: String = wrong.collect();
    assert!(wrong.is_empty(), "\n{wrong}");
}
