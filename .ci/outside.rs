#![deny(warnings)]

use std::future::Future;
use std::task::{Context, Poll, Waker};

use saidex::provider::{BatchApi, Output};
use saidex::{openai::OpenAi, testing::Scripted, Date, Extract, Issue, Strategy};

/// A signed commercial agreement.
#[derive(Debug, Extract)]
#[extract(invariant(dates_in_order, on(effective_date, expiration_date)))]
struct Contract {
    /// The agreement's own reference number.
    #[extract(grounded, len = 3..)]
    contract_id: String,
    #[extract(len = 1..)]
    parties: Vec<Party>,
    #[extract(grounded, gt = 0.0)]
    total_value: f64,
    currency: Currency,
    #[extract(grounded)]
    effective_date: Date,
    #[extract(grounded)]
    expiration_date: Option<Date>,
}

#[derive(Debug, Extract)]
struct Party {
    name: String,
}

#[derive(Debug, Extract)]
#[serde(rename_all = "UPPERCASE")]
enum Currency { Usd, Eur, Gbp, Brl }

fn dates_in_order(contract: &Contract) -> Result<(), Issue> {
    match contract.expiration_date {
        Some(end) if end < contract.effective_date => Err(Issue::new("the contract ends before it starts")),
        _ => Ok(()),
    }
}

/// Compiled, and never called.
pub async fn hosted(model: &str, text: &str) -> Result<(), saidex::Error> {
    let client = OpenAi::from_env(model)?;
    let contract = Contract::extract(&client, text).await?;
    let extractor = Contract::extractor(&client).attempts(2).strategy(Strategy::Json);
    let run = extractor.run(text).await;
    println!("{contract:?} {:?} {}", run.result, run.stats);
    Ok(())
}

fn main() {
    let model = Scripted::new([r#"{"contract_id": "C-17", "parties": [{"name": "Acme"}], "total_value": 950,
        "currency": "EUR", "effective_date": "2026-03-04"}"#]);
    let extraction = Contract::extract(&model, "C-17 with Acme, for EUR 950, from 4 March 2026.");
    let Poll::Ready(contract) = std::pin::pin!(extraction).poll(&mut Context::from_waker(Waker::noop())) else {
        panic!("a script never waits");
    };
    assert_eq!(contract.unwrap().total_value, 950.0);

    // The default build leaves serde_json as it is, and still keeps the fields in their order.
    assert_eq!(serde_json::json!({"b": 1, "a": 2}).to_string(), r#"{"a":2,"b":1}"#);
    let request = &model.requests()[0];
    let client = OpenAi::compatible("http://127.0.0.1:1", "m").unwrap().body_field("top_k", 20);
    let mut as_tool = request.clone();
    let Output::Native(schema) = request.output.clone() else { panic!("a script offers every strategy") };
    as_tool.output = Output::Tool(schema);
    for request in [request, &as_tool] {
        let body = client.encode("id", request).unwrap();
        let places = ["contract_id", "parties", "total_value", "currency"].map(|key| body.find(&format!("\"{key}\":")).unwrap());
        assert!(places.is_sorted(), "{body}");
    }
    // The same in every build, whatever features serde_json has.
    assert_eq!(Contract::extractor(&model).seed(1).strict(true).fingerprint().spellings(), ["6ccb8d9c4105efbe", "1d15668d45f87abf"]);
    println!("a crate outside the workspace extracted a contract");
}
