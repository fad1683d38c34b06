//! A contract from each file in a folder. Stop it at any time: the journal lets it carry on.

#[expect(dead_code, reason = "the texts come from the folder")]
mod common;
#[path = "common/contract.rs"]
mod contract;

use std::io::{Write, stdout};
use std::path::PathBuf;

use clap::Parser;
use contract::FinancialContract;
use futures_util::TryStreamExt;
use saidex::Extract;
use saidex::batch::{Document, Job, summarize_journal};

#[derive(Parser)]
struct Arguments {
    /// The folder of text files.
    folder: PathBuf,
    /// The file that keeps the results.
    journal: PathBuf,
}

fn main() -> std::process::ExitCode {
    let Arguments { folder, journal } = Arguments::parse();
    common::run(async {
        let entries = std::fs::read_dir(&folder).map_err(|error| format!("{}: {error}", folder.display()))?;
        let mut paths = entries.map(|entry| Ok(entry?.path())).collect::<std::io::Result<Vec<_>>>()?;
        let own_file = journal.canonicalize().ok();
        paths.retain(|path| !path.is_dir() && (own_file.is_none() || path.canonicalize().ok() != own_file));
        paths.sort();

        let job = Job::new(FinancialContract::extractor(&common::model().await?)).journal(&journal);
        let mut results = job.run(paths.iter().map(Document::read));
        let (mut failed, mut resumed, mut tokens) = (0, 0, 0);
        while let Some(finished) = results.try_next().await? {
            resumed += usize::from(finished.is_resumed);
            tokens += finished.stats.usage.total_tokens();
            if let Err(error) = finished.result {
                failed += 1;
                eprintln!("{:?} failed: {error}", finished.id);
            }
        }
        let (extracted, report) = (paths.len() - failed, summarize_journal(&journal)?.to_markdown());
        Ok(writeln!(
            stdout(),
            "{extracted} extracted, {failed} failed, {resumed} from the journal, {tokens} tokens\n\n{report}"
        )?)
    })
}
