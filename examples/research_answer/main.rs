//! A question answered from passages, with checked citations and a typed refusal.
//!
//! The optional file holds the question.

mod answer;
#[path = "../common/mod.rs"]
mod common;

use saidex::Input;

const LIBRARY: [(&str, &str); 3] = [
    ("returns", "Goods can be returned within 30 days of delivery. Refunds are paid within a week."),
    ("shipping", "Orders above 50 euros ship free. Delivery takes three working days."),
    ("warranty", "Every appliance has a warranty of two years."),
];

/// The passages that share a long word with the question.
fn retrieve(question: &str) -> Input {
    let shares_word =
        |text: &str| question.split(|c: char| !c.is_alphabetic()).any(|word| word.len() > 4 && text.contains(word));
    Input::passages(LIBRARY.into_iter().filter(|(_, text)| shares_word(text))).question(question)
}

fn main() -> std::process::ExitCode {
    common::run(async {
        let question = common::text("Within how many days can goods be returned?")?;
        let run = answer::researcher(&common::model().await?).run(retrieve(&question)).await;
        println!("{:#?}\noutcome: {:?}, amendments: {:?}", run.result?, run.stats.outcome, run.stats.amendments);
        Ok(())
    })
}
