//! What a run and a job cost in money.

use futures_util::StreamExt;
use saidex::batch::{Document, Job, JobError};
use saidex::openai::{OpenAi, Server};
use saidex::{Extract, Price};
use serde_json::json;

use crate::support::formats::{Format, Said};
use crate::support::mock::{Mock, Reply};

/// A reply has 12 tokens in, 8 more from the cache and 5 out, and so costs 12 + 4 + 10 dollars.
const PRICE: Price = Price::per_million(1e6, 2e6).cache_read(0.5e6);

async fn client(model: &str, server: Server, replies: &[Reply]) -> OpenAi {
    OpenAi::compatible(Mock::start(replies.to_vec()).await.url(), model).unwrap().server(server)
}

fn said(text: &str) -> Reply {
    Format::Chat.whole(Said::Text(text))
}

#[tokio::test]
async fn each_call_has_its_cost_and_the_run_their_sum() {
    let client = client("m", Server::Unknown, &[said("no idea"), said("1")]).await;
    let stats = u8::extractor(&client).price("m", PRICE).run("1").await.stats;
    assert_eq!(Vec::from_iter(stats.calls.iter().map(|call| call.cost.unwrap().dollars())), [26.0; 2]);
    assert_eq!(stats.cost().unwrap().to_string(), "$52");
}

#[tokio::test]
async fn an_unknown_price_or_count_is_never_zero() {
    let mut uncounted = Format::Chat.body(Said::Text("1"));
    uncounted["usage"]["prompt_tokens"] = json!(-3);
    let client = client("m", Server::OpenAi, &[said("1"), Reply::status(200, uncounted)]).await;
    assert_eq!(u8::extractor(&client).price("other", PRICE).run("1").await.stats.cost(), None);
    assert_eq!(u8::extractor(&client).price("m", PRICE).run("1").await.stats.cost(), None);
}

#[tokio::test]
async fn openrouter_says_what_it_charged() {
    let mut body = Format::Chat.body(Said::Text("1"));
    body["usage"]["cost"] = json!(0.25);
    let client = client("m", Server::OpenRouter, &[Reply::status(200, body)]).await;
    assert_eq!(u8::extractor(&client).run("1").await.stats.cost().unwrap().dollars(), 0.25);
}

#[cfg(feature = "prices")]
#[tokio::test]
async fn the_table_prices_a_hosted_model_and_not_its_namesake_at_home() {
    let cost = async |server| u8::extractor(&client("gpt-4o", server, &[said("1")]).await).run("1").await.stats.cost();
    // A million tokens cost $2.50 in, $1.25 from the cache and $10 out.
    assert_eq!(cost(Server::OpenAi).await.unwrap().dollars(), 0.000_09);
    assert_eq!([cost(Server::Vllm).await, cost(Server::Unknown).await], [None; 2]);
}

#[tokio::test]
async fn a_job_stops_at_its_cap_or_when_it_cannot_count() {
    let client = client("m", Server::Unknown, &[said("1")]).await;
    let run = async |priced| {
        let job = Job::new(u8::extractor(&client).price(priced, PRICE)).concurrency(1).cost_cap(60.0);
        let mut results: Vec<_> = job.run((0..9).map(|id| Document::new(id.to_string(), "1"))).collect().await;
        (results.pop().unwrap().unwrap_err(), results.len())
    };
    assert!(matches!(run("m").await, (JobError::CostCap(_), 3)));
    assert!(matches!(run("other").await, (JobError::UnknownCost(_), 1)));
}
