//! A financial contract: nested lists, enums, limits and an invariant.

mod common;
#[path = "common/contract.rs"]
mod contract;

use contract::FinancialContract;
use saidex::Extract;

fn main() -> std::process::ExitCode {
    common::run(async {
        let text = common::text(include_str!("texts/contract.txt"))?;
        let run = FinancialContract::extractor(&common::model().await?).run(text).await;
        println!("{}", run.stats);
        println!("{:#?}", run.result?);
        Ok(())
    })
}
