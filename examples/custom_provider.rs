//! A provider on the public trait alone. Its "model" copies the document's `key: value` lines.

use saidex::provider::{Provider, Request, Response, async_trait};
use saidex::{Error, ErrorKind, Extract, Usage};

#[derive(Clone)]
struct Copyist;

#[async_trait]
impl Provider for Copyist {
    async fn complete(&self, request: &Request) -> Result<Response, Error> {
        let document = request.turns.first().ok_or_else(|| Error::new(ErrorKind::Input, "no turns"))?.text();
        let pairs = document.lines().filter_map(|line| line.split_once(": "));
        let reply = pairs.collect::<serde_json::Value>().to_string();
        let usage = Usage::new(document.len() as u64, reply.len() as u64);
        let mut response = Response::text(reply);
        response.usage = usage;
        Ok(response)
    }
}

#[derive(Debug, Extract)]
struct Parcel {
    recipient: String,
    weight_kg: f64,
    due: saidex::Date,
}

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<(), Error> {
    let parcel = Parcel::extract(&Copyist, "Recipient: Harbour Foods\nWeight kg: 2,5\nDue: 4 March 2026").await?;
    println!("{parcel:#?}");
    Ok(())
}
