//! Short ways to say what a reply must come to.

use std::fmt::Debug;

use futures_util::FutureExt;
use saidex::testing::Scripted;
use saidex::{Event, Extract, Extractor, IssueKind, Parsed, Rejection, RepairKind, Run};
use serde_json::Value;

type Parse<T> = fn(&str) -> Result<Parsed<T>, Rejection>;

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

/// Fails with every reply that `parse` does not read as `meaning`. An `Err` is the kind of the first issue.
#[track_caller]
pub fn all_mean<T: Debug, R: AsRef<str>>(parse: Parse<T>, cases: impl IntoIterator<Item = (R, Result<T, IssueKind>)>) {
    let wrong = cases.into_iter().filter_map(|(reply, meaning)| {
        let read = parse(reply.as_ref()).map(|parsed| parsed.value);
        let is_right =
            format!("{:?}", read.as_ref().map_err(|rejection| rejection.issues()[0].kind())) == format!("{meaning:?}");
        (!is_right).then(|| format!("{:?} gave {read:?}\n", reply.as_ref()))
    });
    let wrong: String = wrong.collect();
    assert!(wrong.is_empty(), "{wrong}");
}

#[track_caller]
pub fn reads<T: Extract + Debug + Clone>(meaning: T, replies: &[&str]) {
    all_mean(saidex::parse, replies.iter().map(|reply| (reply, Ok(meaning.clone()))));
}

#[track_caller]
pub fn rejects<T: Extract + Debug>(kind: IssueKind, replies: &[&str]) {
    all_mean::<T, _>(saidex::parse, replies.iter().map(|reply| (reply, Err(kind))));
}

/// The accepted answer's clean JSON.
pub fn answer<T: Extract>(reply: &str, options: impl FnOnce(Extractor<T>) -> Extractor<T>) -> Option<Value> {
    let extractor = options(T::extractor(&Scripted::new([reply])).attempts(1));
    extractor.run("text").now_or_never().unwrap().stats.answer.map(|json| json.parse().unwrap())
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
