//! Which fields fail, over three scripted runs.

use saidex::testing::Scripted;
use saidex::{Extract, summarize_field_issues};

#[derive(Debug, Extract)]
struct Invoice {
    total: f64,
    currency: Currency,
}

#[derive(Debug, Extract)]
#[serde(rename_all = "UPPERCASE")]
enum Currency {
    Eur,
    Usd,
}

#[tokio::main(flavor = "current_thread")]
async fn main() {
    let reply = |total: &str, currency: &str| format!(r#"{{"total": {total}, "currency": "{currency}"}}"#);
    let scripts = [
        vec![reply("80", "euros"), reply("80", "EUR")],
        vec![reply(r#""1.299,00""#, "EUR")],
        vec![reply(r#""forty-two""#, "USD")],
    ];
    let mut runs = Vec::new();
    for replies in scripts {
        // Outside strict mode, "1.299,00" would be read as 1299.
        let extractor = Invoice::extractor(&Scripted::new(&replies)).strict(true).attempts(replies.len() as u32);
        runs.push(extractor.run("An invoice.").await.stats);
    }
    print!("{}", summarize_field_issues(&runs).to_markdown());
}
