//! Two tools that count, which a model cannot do well, and then a typed result. Both hold the text as state.

mod common;

use std::collections::BTreeMap;
use std::convert::Infallible;
use std::sync::Arc;

use saidex::{Extract, Tool};

#[derive(Extract)]
struct NoArguments {}

#[derive(Extract)]
struct Top {
    /// How many words to list.
    #[extract(range = 1..=10)]
    count: usize,
}

#[derive(Debug, Extract)]
struct Analysis {
    #[extract(grounded)]
    word_count: usize,
    #[extract(grounded)]
    most_frequent_word: String,
    topic: String,
}

fn words(text: &str) -> impl Iterator<Item = String> {
    text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).map(str::to_lowercase)
}

fn most_frequent(text: &str, count: usize) -> Vec<(String, usize)> {
    let mut counts = BTreeMap::new();
    words(text).for_each(|word| *counts.entry(word).or_default() += 1);
    let mut counts: Vec<(String, usize)> = counts.into_iter().collect();
    counts.sort_by_key(|(_, uses)| std::cmp::Reverse(*uses));
    counts.into_iter().take(count).collect()
}

fn main() -> std::process::ExitCode {
    common::run(async {
        let text: Arc<str> =
            common::text("Bees dance to tell other bees where flowers are. Young bees learn it.")?.into();
        let (counted, ranked) = (text.clone(), text.clone());
        let extractor = Analysis::extractor(&common::model().await?)
            .tool(Tool::blocking("count_words", "Counts the document's words.", move |NoArguments {}| {
                Ok::<_, Infallible>(words(&counted).count())
            }))
            .tool(Tool::blocking("top_words", "Lists the document's most frequent words.", move |Top { count }| {
                Ok::<_, Infallible>(most_frequent(&ranked, count))
            }));
        let run = extractor.run(text).await;
        run.stats.tool_calls.iter().for_each(|call| println!("{}({}) -> {:?}", call.name, call.arguments, call.result));
        println!("{:#?}", run.result?);
        Ok(())
    })
}
