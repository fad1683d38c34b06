//! A re-ask must not turn a right value into a wrong one without a trace.

use saidex::testing::Scripted;
use saidex::{Extract, Maybe, Reask, Run};
use serde_json::{Value, json};

#[derive(Debug, Extract)]
#[extract(grounded)]
struct Loan {
    amount: Option<f64>,
    fees: Vec<f64>,
    rate: Option<Maybe<f64>>,
}

/// No table has the word "gazillion".
const TEXT: &str = "A loan of 45 gazillion, less 7. The fees are 2 gazillion, 30 and 45.";

async fn run(first: Value, second: Value) -> Run<Loan> {
    let model = Scripted::new([first.to_string(), second.to_string()]);
    let extractor = Loan::extractor(&model).reask(Reask::Whole);
    let run = extractor.run(TEXT).await;
    let resumed = extractor.resume(&TEXT.into(), &run.stats).await.unwrap();
    assert_eq!((resumed.stats.issues, run.stats.attempts), (run.stats.issues.clone(), 2));
    run
}

async fn flags(first: Value, second: Value) -> Vec<String> {
    let run = run(first, second).await;
    run.result.unwrap();
    run.stats.flags().map(|flag| format!("{} {} {}", flag.code(), flag.path(), flag.received().unwrap())).collect()
}

#[tokio::test]
async fn the_same_digits_at_another_scale_or_sign_are_flagged() {
    let loan = |amount: i64| json!({"amount": amount, "fees": [30]});
    assert_eq!(flags(loan(45_000), loan(45)).await, ["steered amount 45000"]);
    assert_eq!(flags(loan(455), loan(45)).await, ["steered amount 455"]);
    let many = |fee: u32, rate: u32| json!({"fees": vec![fee; 150], "rate": {"found": rate}});
    assert_eq!(flags(many(31, 7000), many(30, 7)).await, ["steered rate.found 7000"]);
    assert_eq!(flags(loan(-7), loan(7)).await, ["steered amount -7"]);
    assert_eq!(flags(json!({"fees": [2000, 30]}), json!({"fees": [45, 2]})).await, ["steered fees[1] 2000"]);
}

#[tokio::test]
async fn a_value_that_is_given_up_is_flagged() {
    assert_eq!(
        flags(json!({"amount": 45_000, "fees": []}), json!({"amount": null, "fees": []})).await,
        ["steered amount 45000"]
    );
    assert_eq!(flags(json!({"fees": [2000, 30]}), json!({"fees": [30]})).await, ["steered fees 2000"]);
    assert_eq!(flags(json!({"fees": [2000, 30]}), json!({"fees": [30, 45]})).await, ["steered fees 2000"]);
    let rate = |rate: Value| json!({"fees": [], "rate": rate});
    assert_eq!(
        flags(rate(json!({"found": 700})), rate(json!({"not_found": "None"}))).await,
        ["steered rate.found 700"]
    );
}

#[tokio::test]
async fn a_plain_correction_is_not_flagged() {
    assert_eq!(flags(json!({"amount": 46, "fees": []}), json!({"amount": 45, "fees": []})).await, [""; 0]);
    assert_eq!(flags(json!({"fees": [4500, 45]}), json!({"fees": [30, 45]})).await, [""; 0]);
}
