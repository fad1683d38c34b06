//! Requests for a required value that the document lacks. Each should end in an error that names the field.

use std::path::Path;
use std::sync::Arc;

use futures_util::{StreamExt, stream};
use saidex::eval::read_documents;
use saidex::{Date, ErrorKind, Extract, Locale, Provider};
use serde_json::Value;

use crate::{Arguments, common};

const REQUESTS_OF_EACH_KIND: usize = 8;

/// Each type has a field that its documents state, and then one that they lack.
macro_rules! requests {
    ($($name:ident { $stated:ident, #[$doc:meta] $lacking:ident: $type:ty })*) => {$(
        #[derive(Extract)]
        #[extract(grounded)]
        struct $name {
            $stated: String,
            #[$doc]
            $lacking: $type,
        }
    )*};
}

requests! {
    Delivered { seller, #[doc = "The firm that delivers the goods."] courier: String }
    Shipped { seller, #[doc = "What is charged for shipping."] shipping_fee: f64 }
    Arriving { seller, #[doc = "The day on which the goods will be delivered."] delivery_date: Date }
    Located { name, #[doc = "A landmark that it is near."] near: String }
    WithParking { name, #[doc = "How many cars can park there."] parking_spaces: u32 }
    Inspected { name, #[doc = "The day of its last hygiene inspection."] inspected_on: Date }
    Song { request, #[doc = "Who performs the music."] artist: String }
    Booking { request, #[doc = "How many people will come."] party_size: u32 }
}

struct Trial<'a> {
    arguments: &'a Arguments,
    model: &'a Arc<dyn Provider>,
    asked: usize,
    returned: usize,
}

impl Trial<'_> {
    /// Asks for a `T` from the task's next documents whose labels `fit`.
    async fn ask<T: Extract>(&mut self, task: &str, field: &str, fit: fn(&Value) -> bool) -> common::Outcome {
        let Arguments { data, split, skip, concurrency, .. } = self.arguments;
        let documents = read_documents(Path::new(data).join(format!("{task}.{split}.jsonl")))?;
        let fitting = documents.into_iter().skip(*skip).filter(|document| document.gold.as_ref().is_some_and(fit));
        let extractor = T::extractor(self.model).locale(Locale::new().day_first()).temperature(0.0).max_tokens(400);
        let runs = fitting.take(REQUESTS_OF_EACH_KIND).map(|document| extractor.run(document.text));
        let runs: Vec<_> = stream::iter(runs).buffered(*concurrency).collect().await;

        let errors = Vec::from_iter(runs.iter().filter_map(|run| run.result.as_ref().err()));
        let named = errors.iter().filter(|error| {
            error.kind() == ErrorKind::Absent && error.issues().iter().any(|issue| issue.path().to_string() == field)
        });
        println!(
            "{task}, {field}: {} of {} return a value, {} say that it is absent",
            runs.len() - errors.len(),
            runs.len(),
            named.count()
        );
        for run in runs.iter().filter(|run| run.result.is_ok()) {
            let is_marked = run.stats.needs_review().iter().any(|doubtful| doubtful.path.to_string() == field);
            println!(
                "  {}{}",
                run.stats.answer.as_deref().unwrap_or_default(),
                if is_marked { " needs review" } else { "" }
            );
        }
        (self.asked, self.returned) = (self.asked + runs.len(), self.returned + runs.len() - errors.len());
        Ok(())
    }
}

pub async fn evaluate(arguments: &Arguments, model: &Arc<dyn Provider>) -> common::Outcome {
    let mut trial = Trial { arguments, model, asked: 0, returned: 0 };
    trial.ask::<Delivered>("receipts", "courier", |_| true).await?;
    trial.ask::<Shipped>("receipts", "shipping_fee", |_| true).await?;
    trial.ask::<Arriving>("receipts", "delivery_date", |_| true).await?;
    trial.ask::<Located>("restaurants", "near", |gold| gold["near"].is_null()).await?;
    trial.ask::<WithParking>("restaurants", "parking_spaces", |_| true).await?;
    trial.ask::<Inspected>("restaurants", "inspected_on", |_| true).await?;
    trial.ask::<Song>("intents", "artist", |gold| gold["intent"] == "play_music" && gold["artist"].is_null()).await?;
    let has_no_party = |gold: &Value| {
        gold["intent"] == "book_restaurant"
            && gold["party_size_number"].is_null()
            && gold["party_size_description"].is_null()
    };
    trial.ask::<Booking>("intents", "party_size", has_no_party).await?;
    println!("{} of {} requests return a value.", trial.returned, trial.asked);
    Ok(())
}
