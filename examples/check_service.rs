//! Checks a service from end to end, with about ten small calls, and prints a table.
//!
//! `cargo run --example check_service -- openrouter/anthropic/claude-haiku-4.5`

use std::process::ExitCode;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use saidex::{Error, Event, Extract, Extractor, Input, Issue, Media, Provider, Reask, Run, Strategy};

const TEXT: &str = "Please send 4 hinges. The part is called hinge.";

/// A red square, 64 pixels wide.
const IMAGE: &[u8] = include_bytes!("texts/red.png");

// It has an unsigned number, a bounded list and an option, which are what services most often refuse.
#[derive(Debug, Extract)]
struct Part {
    name: String,
    quantity: u32,
    #[extract(len = ..=3)]
    colours: Vec<String>,
    note: Option<String>,
}

/// Tells how many of a part are in stock.
#[saidex::tool]
async fn stock(name: String) -> u32 {
    name.len() as u32 + 12
}

/// An extractor that rejects the first answer, whatever it is.
fn doubting(model: &Arc<dyn Provider>, reask: Reask) -> Extractor<Part> {
    let has_doubted = AtomicBool::new(false);
    Part::extractor(model).reask(reask).validator(move |_, _| {
        let doubt = (!has_doubted.swap(true, Ordering::Relaxed))
            .then(|| Issue::new("give it again, as the text has it").at("name"));
        async { Ok(Vec::from_iter(doubt)) }
    })
}

async fn streamed(extractor: Extractor<Part>) -> Option<Run<Part>> {
    let mut stream = extractor.stream(TEXT);
    loop {
        if let Event::Done(run) = stream.next().await? {
            return Some(*run);
        }
    }
}

/// Prints a row, and says whether the check passed. `shortfall` is what a run that gave a value did not do.
fn report(check: &str, Run { result, stats }: &Run<Part>, shortfall: Option<&str>) -> bool {
    let (verdict, detail) = match (result, shortfall) {
        (Err(error), _) => ("FAILED", error.to_string()),
        (Ok(_), Some(shortfall)) => ("unused", shortfall.into()),
        (Ok(Part { name, quantity, colours, note }), None) => {
            ("ok", format!("{name:?}, {quantity}, {colours:?}, {note:?}"))
        }
    };
    let cost = stats.cost().map_or("unknown".into(), |cost| cost.to_string());
    let (strategy, calls, tokens) = (stats.strategy.to_string(), stats.calls.len(), stats.usage.total_tokens());
    println!("{check:<14} {verdict:<7} {strategy:<9} {calls:>5} {tokens:>7} {cost:>12}  {detail}");
    result.is_ok()
}

async fn check(name: &str) -> Result<bool, Error> {
    let model = saidex::connect(name).await?;
    let plain = || Part::extractor(&model);
    println!(
        "{:<14} {:<7} {:<9} {:>5} {:>7} {:>12}  Value or cause",
        "Check", "Result", "Strategy", "Calls", "Tokens", "Cost"
    );

    let run = plain().run(TEXT).await;
    let why_not = run.stats.step_downs.first().map_or("the service does not offer it", |step| &step.reason);
    let mut passed = report("native schema", &run, (run.stats.strategy != Strategy::Native).then_some(why_not));
    for (check, reask) in [("re-ask", Reask::Whole), ("patch", Reask::Patch)] {
        passed &= report(check, &doubting(&model, reask).run(TEXT).await, None);
    }
    passed &= streamed(plain()).await.is_some_and(|run| report("stream", &run, None));

    let run = plain().tool(stock_tool()).run("Order as many of the part `hinge` as are in stock. Ask the tool.").await;
    passed &= report("tools", &run, run.stats.tool_calls.is_empty().then_some("the model called no tool"));
    passed &= report("image", &plain().run(Input::from(TEXT).with(Media::from_bytes(IMAGE)?)).await, None);

    match model.context_tokens().await {
        Ok(Some(tokens)) => println!("The context holds {tokens} tokens."),
        Ok(None) => println!("The service does not say how large the context is."),
        Err(error) => println!("The size of the context could not be asked for: {error}"),
    }
    Ok(passed)
}

#[tokio::main]
async fn main() -> ExitCode {
    match check(&std::env::args().nth(1).unwrap_or_default()).await {
        Ok(passed) => u8::from(!passed).into(),
        Err(error) => {
            eprintln!("{error}");
            2.into()
        }
    }
}
