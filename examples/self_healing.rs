//! A re-ask, step by step. The model is scripted: its first reply lacks a field, and its second is right.

#[expect(dead_code, reason = "this example brings its own model")]
mod common;

use saidex::testing::Scripted;
use saidex::{Date, Extract};

#[derive(Debug, Extract)]
struct Invoice {
    number: String,
    due: Date,
    #[extract(gt = 0)]
    total: f64,
}

fn main() -> std::process::ExitCode {
    common::run(async {
        let model = Scripted::new([
            r#"{"number": "R-204", "total": 96.5}"#,
            r#"{"number": "R-204", "due": "2026-09-30", "total": 96.5}"#,
        ]);
        let text = common::text("Invoice R-204 for 96.50 is due on 30 September 2026.")?;
        let run = Invoice::extractor(&model).run(text).await;
        for turn in model.requests().iter().last().into_iter().flat_map(|request| &request.turns) {
            println!("{}\n", turn.text());
        }
        println!("{:#?}\n{}", run.result?, run.stats);
        Ok(())
    })
}
