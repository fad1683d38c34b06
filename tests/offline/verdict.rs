//! Short ways to say what a reply must come to.

use std::fmt::Debug;

use futures_util::FutureExt;
use saidex::testing::Scripted;
use saidex::{Event, Extract, Extractor, IssueKind, Rejection, RepairKind, Run};

#[track_caller]
pub fn value<T: Extract>(reply: &str) -> T {
    saidex::parse(reply).unwrap_or_else(|rejection| panic!("{reply:?} was rejected: {rejection}")).value
}

/// What the extractor makes of the reply to its own prompt, which may ask for a wrapper.
pub fn asked<T: Extract>(reply: &str) -> Option<T> {
    T::extractor(&Scripted::new([reply])).attempts(1).extract("text").now_or_never().unwrap().ok()
}

/// The run at the end of a stream.
pub async fn streamed<T: Extract>(extractor: Extractor<T>) -> Run<T> {
    let mut stream = extractor.stream("text");
    loop {
        if let Event::Done(run) = stream.next().await.unwrap() {
            return *run;
        }
    }
}

#[track_caller]
pub fn rejection<T: Extract + Debug>(reply: &str) -> Rejection {
    saidex::parse::<T>(reply).expect_err(reply)
}

#[track_caller]
pub fn rejects<T: Extract + Debug>(replies: &[&str]) {
    replies.iter().for_each(|reply| drop(rejection::<T>(reply)));
}

/// The path and kind of each issue.
pub fn places(rejection: &Rejection) -> Vec<(String, IssueKind)> {
    rejection.issues().iter().map(|issue| (issue.path().to_string(), issue.kind())).collect()
}

#[track_caller]
pub fn assert_issues<T: Extract + Debug>(reply: &str, expected: &[(&str, IssueKind)]) {
    let expected: Vec<_> = expected.iter().map(|(path, kind)| ((*path).to_owned(), *kind)).collect();
    assert_eq!(places(&rejection::<T>(reply)), expected);
}

#[track_caller]
pub fn repairs<T: Extract>(reply: &str) -> Vec<RepairKind> {
    saidex::parse::<T>(reply).unwrap().repairs.iter().map(|repair| repair.kind).collect()
}

/// Runs a property the same way every time.
pub fn seeded(cases: u32) -> proptest::test_runner::Config {
    let rng_seed = proptest::test_runner::RngSeed::Fixed(7);
    proptest::test_runner::Config { cases, rng_seed, failure_persistence: None, ..Default::default() }
}
