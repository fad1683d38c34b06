//! Scores a model on four labelled tasks, under several strategies, and writes a report for each task.

mod absent;
#[path = "../common/mod.rs"]
#[expect(dead_code, reason = "the texts come from the labelled files")]
mod common;
mod layers;
mod tasks;

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Instant;

use clap::{Parser, ValueEnum};
use saidex::eval::{Comparison, Rules, read_documents};
use saidex::testing::{Recorder, Replay};
use saidex::{Extract, Extractor, Locale, Provider, Reask, Strategy};

#[derive(Parser)]
struct Arguments {
    /// The folder that has receipts.dev.jsonl and the like.
    data: PathBuf,
    /// The tasks to score. The default is all.
    #[arg(long, value_delimiter = ',')]
    task: Vec<Task>,
    /// How many records of each task. The default is all.
    #[arg(long)]
    records: Option<usize>,
    /// How many records to pass over first.
    #[arg(long, default_value_t = 0)]
    skip: usize,
    /// The ways of asking to compare.
    #[arg(long, value_delimiter = ',', default_value = "auto")]
    strategy: Vec<Way>,
    /// How many documents are read at once.
    #[arg(long, default_value_t = 1)]
    concurrency: usize,
    /// Which file of each task: `<task>.<split>.jsonl`.
    #[arg(long, default_value = "dev")]
    split: String,
    /// How many readings of each document vote.
    #[arg(long, default_value_t = 1)]
    votes: u32,
    /// A stronger model for the doubtful fields, such as `local/HuggingFaceTB/SmolLM2-1.7B-Instruct`.
    #[arg(long)]
    cascade: Option<String>,
    /// Hides the tokens' probabilities, as most hosted models do.
    #[arg(long)]
    no_probabilities: bool,
    /// Keeps the model's replies in this file.
    #[arg(long)]
    record: Option<PathBuf>,
    /// Takes the replies from such a file, and calls no model.
    #[arg(long, conflicts_with = "record")]
    replay: Option<PathBuf>,
    /// Where the reports go.
    #[arg(long, default_value = "target/evaluation")]
    out: PathBuf,
}

#[derive(Clone, Copy, Debug, ValueEnum)]
enum Task {
    Receipts,
    Restaurants,
    Intents,
    Contracts,
    /// Required values that the documents of the first three lack.
    Absent,
}

#[derive(Clone, Copy, Debug, ValueEnum)]
enum Way {
    Auto,
    Native,
    Tool,
    Json,
    Xml,
    /// Field names only, and one attempt.
    Raw,
    /// Auto, always asking again for a patch.
    Patch,
    /// Auto, always asking again for the whole answer.
    Whole,
    /// Native with a JSON Schema in the prompt, and one attempt, whose answer is kept if it fits the schema.
    Baseline,
}

fn extractor<T: Extract>(model: &Arc<dyn Provider>, way: Way) -> Extractor<T> {
    let extractor = T::extractor(model);
    match way {
        Way::Auto => extractor,
        Way::Native => extractor.strategy(Strategy::Native),
        Way::Tool => extractor.strategy(Strategy::Tool),
        Way::Json => extractor.strategy(Strategy::Json),
        Way::Xml => extractor.strategy(Strategy::Xml),
        Way::Raw => extractor.strategy(Strategy::Raw).attempts(1),
        Way::Patch => extractor.reask(Reask::Patch),
        Way::Whole => extractor.reask(Reask::Whole),
        Way::Baseline => T::extractor(&layers::SchemaPrompt(model.clone())).strategy(Strategy::Native).attempts(1),
    }
}

async fn evaluate<T: Extract>(
    arguments: &Arguments,
    model: &Arc<dyn Provider>,
    task: Task,
    rules: Rules,
    locale: Locale,
) -> common::Outcome {
    let name = format!("{task:?}").to_lowercase();
    let documents = read_documents(arguments.data.join(format!("{name}.{}.jsonl", arguments.split)))?;
    let documents: Vec<_> =
        documents.into_iter().skip(arguments.skip).take(arguments.records.unwrap_or(usize::MAX)).collect();
    let mut comparison = Comparison::new(format!("{} {name}, {}", documents.len(), model.profile().model), documents);
    for &way in &arguments.strategy {
        let mut extractor = extractor::<T>(model, way).locale(locale).votes(arguments.votes);
        if let Some(name) = &arguments.cascade {
            extractor = extractor.cascade(&saidex::connect(name).await?);
        }
        if arguments.no_probabilities {
            extractor = extractor.wrap_providers(|provider| Arc::new(layers::WithoutProbabilities(provider)));
        }
        // Hosted reasoning models refuse a temperature, and spend tokens on their reasoning.
        if !model.profile().shows_schema {
            extractor = extractor.temperature(0.0).max_tokens(400);
        }
        comparison = comparison.contender(format!("{way:?}"), extractor);
    }
    let started = Instant::now();
    let mut results = comparison.concurrency(arguments.concurrency).run().await;
    let seconds_each = started.elapsed().as_secs_f64() / results.records.len() as f64;
    for record in
        results.records.iter_mut().filter(|record| record.contender == "Baseline" && record.extracted.is_none())
    {
        // The baseline has no checks of its own to fail.
        record.extracted = record.stats.candidate.as_deref().and_then(|json| json.parse().ok());
    }
    results.score(&rules);
    results.write(arguments.out.join(&name))?;
    println!("{results}One run ended every {seconds_each:.2} s.");
    Ok(())
}

fn main() -> std::process::ExitCode {
    let arguments = Arguments::parse();
    common::run(async {
        let model: Arc<dyn Provider> = match (&arguments.record, &arguments.replay) {
            (_, Some(path)) => Arc::new(Replay::open(path)?),
            (Some(path), _) => Arc::new(Recorder::new(common::model().await?, path)?),
            _ => common::model().await?,
        };
        for &task in if arguments.task.is_empty() { Task::value_variants() } else { &arguments.task } {
            let plain = Locale::new();
            match task {
                Task::Receipts => {
                    evaluate::<tasks::Receipt>(&arguments, &model, task, tasks::receipt_rules(), plain.day_first())
                        .await
                }
                Task::Restaurants => {
                    evaluate::<tasks::Restaurant>(&arguments, &model, task, tasks::restaurant_rules(), plain).await
                }
                Task::Intents => {
                    evaluate::<tasks::Intent>(&arguments, &model, task, tasks::intent_rules(), plain).await
                }
                Task::Contracts => {
                    evaluate::<tasks::Contract>(&arguments, &model, task, tasks::contract_rules(), plain).await
                }
                Task::Absent => absent::evaluate(&arguments, &model).await,
            }?;
        }
        println!("The reports are in {}", arguments.out.display());
        Ok(())
    })
}
