//! Validators, fallbacks, efforts and the budget.

use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};

use saidex::provider::Response;
use saidex::testing::Scripted;
use saidex::{Error, ErrorKind, Extract, Issue, Usage};

use crate::support::types::{ANN, Person};

#[tokio::test]
async fn async_validators_reject_flag_or_fail() {
    let extractor = |replies: &[&str]| {
        Person::extractor(&Scripted::new(replies.iter().copied())).context(vec!["Ann"]).validator(|person, context| {
            let (is_known, age) = (context.get::<Vec<&str>>().unwrap().contains(&&*person.name), person.age);
            async move {
                tokio::task::yield_now().await;
                match (is_known, age) {
                    (_, 0) => Err("the database is down".into()),
                    (true, _) => Ok(vec![Issue::new("unusual").at("age").flag()]),
                    (false, _) => Ok(vec![Issue::new("not a customer").at("name")]),
                }
            }
        })
    };
    let run = extractor(&[r#"{"name": "Bo", "age": 1}"#, ANN]).run("text").await;
    let issues: Vec<_> = run.stats.issues.iter().map(|issue| (issue.to_string(), issue.is_flag())).collect();
    assert_eq!(issues, [("name: not a customer".into(), false), ("age: unusual".into(), true)]);
    assert_eq!(
        extractor(&[r#"{"name": "Bo", "age": 0}"#, ANN]).extract("text").await.unwrap_err().kind(),
        ErrorKind::Hook
    );
}

#[tokio::test]
async fn a_validator_s_own_error_is_the_source() {
    let failing = Person::extractor(&Scripted::new([ANN])).validator(|_, _| async { Err(std::fmt::Error.into()) });
    let error = failing.extract("text").await.unwrap_err();
    assert!(std::error::Error::source(&error).unwrap().is::<std::fmt::Error>());
}

#[tokio::test]
async fn each_fallback_has_its_own_attempts_and_effort_rises() {
    let down = Scripted::default().then_fail(Error::new(ErrorKind::Server, "down"));
    let (weak, strong) = (Scripted::new(["a", "b", "c"]), Scripted::new([ANN]));
    let completed = Arc::new(AtomicU32::new(0));
    let counter = completed.clone();
    let extractor = Person::extractor(&down).fallback(&weak, 3).fallback(&strong, 1).efforts(["low", "high"]);
    let run =
        extractor.on_complete(move |stats| _ = counter.fetch_add(stats.attempts, Ordering::Relaxed)).run("text").await;
    assert_eq!(
        run.stats.fallbacks.iter().map(|fallback| fallback.kind).collect::<Vec<_>>(),
        [ErrorKind::Server, ErrorKind::Rejected]
    );
    let efforts = |model: &Scripted| {
        model.requests().into_iter().map(|request| request.sampling.effort.unwrap()).collect::<Vec<_>>()
    };
    assert_eq!([efforts(&weak), efforts(&strong)].concat(), ["low", "high", "high", "low"]);
    assert_eq!((run.result.is_ok(), completed.load(Ordering::Relaxed)), (true, 4));
}

#[tokio::test]
async fn a_call_that_would_pass_the_budget_is_not_made() {
    let mut costly = Response::text(r#"{"name": "A"}"#);
    costly.usage = Usage::new(50, 10);
    let model = Scripted::default().then(costly).then(Response::text(ANN));
    let error = Person::extractor(&model).token_budget(100).fallback(&model, 1).extract("text").await.unwrap_err();
    assert_eq!(
        (error.kind(), error.candidate(), model.requests().len()),
        (ErrorKind::Budget, Some(r#"{"name": "A"}"#), 1)
    );
}

#[tokio::test]
async fn a_repeated_answer_still_gets_the_higher_effort() {
    assert!(
        Person::extractor(&Scripted::new(["{}", "{}", ANN]))
            .efforts(["low", "medium", "high"])
            .extract("text")
            .await
            .is_ok()
    );
}
