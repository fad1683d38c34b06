//! A research paper: nested authors, a `sanitize` hook, and instructions.

mod common;

use saidex::Extract;

#[derive(Debug, Extract)]
struct Paper {
    title: String,
    #[extract(len = 1..)]
    authors: Vec<Author>,
    #[extract(range = 1600..=2100)]
    year: Option<u16>,
    #[extract(sanitize = lowercase)]
    keywords: Vec<String>,
}

#[derive(Debug, Extract)]
struct Author {
    name: String,
    /// Where the author works.
    affiliation: Option<String>,
}

fn lowercase(keywords: &[String]) -> Vec<String> {
    keywords.iter().map(|keyword| keyword.to_lowercase()).collect()
}

fn main() -> std::process::ExitCode {
    common::run(async {
        let text = common::text(include_str!("texts/paper.txt"))?;
        let extractor = Paper::extractor(&common::model().await?).instructions("List the authors in the order given.");
        println!("{:#?}", extractor.extract(text).await?);
        Ok(())
    })
}
