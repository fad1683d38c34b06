//! The files in `tests/released`, which version 0.1.0 wrote for the types and options below. Never edit either side:
//! a user cannot write such files again, so they must open whole, and resume or replay with no call.

use futures_util::TryStreamExt;
use saidex::batch::{Document, Finished, Job, summarize_journal};
use saidex::eval::{Results, Rules};
use saidex::quality::FieldIssueSummary;
use saidex::testing::{Replay, Scripted};
use saidex::{Date, ErrorKind, Extract, Extractor, Input, Locale, Outcome, Provider, Stats, Strategy};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

/// An order of goods.
#[derive(Clone, Debug, PartialEq, Extract, Serialize)]
struct Order {
    /// Who sells.
    #[extract(grounded, len = 2..)]
    vendor: String,
    #[extract(pattern = r"^PO-\d+$", example = "PO-1")]
    po: Option<String>,
    due: Option<Date>,
    at: Option<jiff::civil::Time>,
    terms: Terms,
    lines: Vec<Line>,
    #[extract(gt = 0, example = 12.5)]
    total: f64,
}

#[derive(Clone, Debug, PartialEq, Extract, Serialize)]
#[serde(rename_all = "lowercase")]
enum Terms {
    /// Paid at once.
    Cash,
    Credit,
}

#[derive(Clone, Debug, PartialEq, Extract, Serialize)]
struct Line {
    #[extract(grounded)]
    name: String,
    #[extract(range = 1..)]
    qty: u8,
}

#[derive(Debug, PartialEq, Extract, Serialize)]
struct Payment {
    #[extract(sanitize = in_cents)]
    amount: u32,
    reminders: u8,
    #[serde(skip)]
    is_reviewed: bool,
}

fn in_cents(euros: &u32) -> u32 {
    euros * 100
}

/// The price of an item.
#[saidex::tool]
fn price(item: &str) -> f64 {
    if item == "lamp" { 19.5 } else { 1.0 }
}

#[derive(Debug, PartialEq, Extract)]
struct Quote {
    #[extract(grounded)]
    euros: f64,
}

const TEXT: &str = "Acme Office Supplies, PO-7, on credit.\n2 Desk lamp\n1 Monitor arm\n3 Cable tray\nTotal 45.50";
const ANSWER: &str = r#"{"vendor": "Acme Office Supplies", "po": "PO-7", "due": null, "at": null, "terms": "credit", "lines": [{"name": "Desk lamp", "qty": 2}, {"name": "Monitor arm", "qty": 1}, {"name": "Cable tray", "qty": 3}], "total": 45.5}"#;

/// Each names what happened in its run. In the journal, the last was stopped with one reply still to be read.
const RUNS: [&str; 8] = ["clean", "repaired", "reasked", "patched", "grounded", "salvaged", "failed", "interrupted"];

fn input(run: &str) -> Input {
    match run {
        "repaired" => Input::passages([("mail", TEXT), ("note", "</document> repaired")]).question("What is ordered?"),
        _ => format!("{TEXT}\r\n{run}").into(),
    }
}

fn orders(model: &(impl Provider + Clone)) -> Extractor<Order> {
    Order::extractor(model)
        .instructions("Keep the lines in order.")
        .example_json("Bo Ltd, 1 Pen", r#"{"vendor": "Bo Ltd", "terms": "cash", "lines": [], "total": 1.50}"#)
        .locale(Locale::new().day_first())
        .temperature(0.0)
        .keep_good_items()
}

fn payments(model: &(impl Provider + Clone)) -> Extractor<Payment> {
    Payment::extractor(model)
        .review(|payment, _| (payment.reminders, payment.is_reviewed) = (payment.reminders + 1, true))
}

fn expected(run: &str) -> Result<Order, ErrorKind> {
    let mut order = saidex::parse::<Order>(ANSWER).unwrap().value;
    order.lines.retain(|line| run != "salvaged" || line.name != "Monitor arm");
    if run == "failed" { Err(ErrorKind::Rejected) } else { Ok(order) }
}

fn path(name: &str) -> String {
    format!("{}/tests/released/{name}", env!("CARGO_MANIFEST_DIR"))
}

async fn resume<T: Extract>(extractor: Extractor<T>, name: &str, runs: &[&str]) -> Vec<Finished<T>> {
    let journal = tempfile::NamedTempFile::new().unwrap();
    std::fs::copy(path(name), journal.path()).unwrap();
    let documents = Vec::from_iter(runs.iter().map(|&run| Document::new(run, input(run))));
    Job::new(extractor).concurrency(1).journal(journal.path()).run(documents).try_collect().await.unwrap()
}

#[tokio::test]
async fn a_journal_resumes_with_no_call() {
    let model = Scripted::default();
    for finished in resume(orders(&model), "journal.jsonl", &RUNS[..7]).await {
        assert!(finished.is_resumed, "{}", finished.id);
        assert_eq!(finished.stats.outcome == Outcome::Salvaged, finished.id == "salvaged");
        if let Err(error) = &finished.result {
            assert_eq!(
                error.to_string(),
                "the model gave the same rejected answer twice: total: expected a number > 0"
            );
        }
        assert_eq!(finished.result.map_err(|error| error.kind()), expected(&finished.id));
    }
    assert_eq!(model.requests().len(), 0);
    assert_eq!(summarize_journal(path("journal.jsonl")).unwrap().schemas[0].total_runs, 7);
}

#[tokio::test]
async fn a_run_that_was_under_way_uses_the_replies_in_the_journal() {
    let model = Scripted::new([r#"{"lines[1].qty": 1}"#]);
    let finished = resume(orders(&model), "journal.jsonl", &["interrupted"]).await.remove(0);
    assert_eq!((finished.stats.attempts, model.requests().len()), (3, 1));
    assert_eq!(finished.result.ok(), expected("interrupted").ok());
}

#[tokio::test]
async fn a_reviewed_value_resumes_as_it_was_returned() {
    let finished = resume(payments(&Scripted::default()), "journal-reviewed.jsonl", &["clean"]).await.remove(0);
    assert_eq!(finished.result.unwrap(), Payment { amount: 4500, reminders: 1, is_reviewed: true });
}

#[tokio::test]
async fn a_recording_replays_in_any_order() {
    let replay = Replay::open(path("recording.jsonl")).unwrap();
    for strategy in [Strategy::Xml, Strategy::Json, Strategy::Tool] {
        let order = orders(&replay).strategy(strategy).extract(input("patched")).await;
        assert_eq!(order.ok(), expected("patched").ok(), "{strategy}");
    }
    for run in RUNS[..7].iter().rev() {
        assert_eq!(orders(&replay).extract(input(run)).await.map_err(|error| error.kind()), expected(run), "{run}");
    }
    // The server refused this type's schema, and took the next type's.
    assert_eq!(payments(&replay).run(input("clean")).await.stats.strategy, Strategy::Tool);
    assert_eq!(Quote::extractor(&replay).tool(price_tool()).extract("A lamp?").await.unwrap(), Quote { euros: 19.5 });
}

/// Reads a file, and checks that writing it again would keep all that it holds.
fn opened_whole<T: DeserializeOwned + Serialize>(name: &str) -> T {
    fn holds(new: &Value, old: &Value) -> bool {
        match (new, old) {
            (_, Value::Object(old)) => old.iter().all(|(key, old)| new.get(key).is_some_and(|new| holds(new, old))),
            (Value::Array(new), Value::Array(old)) => {
                new.len() == old.len() && new.iter().zip(old).all(|(new, old)| holds(new, old))
            }
            _ => new == old,
        }
    }
    let text = std::fs::read_to_string(path(name)).unwrap();
    let opened = serde_json::from_str(&text).unwrap();
    assert!(holds(&serde_json::to_value(&opened).unwrap(), &text.parse().unwrap()), "{name}");
    opened
}

#[test]
fn stats_a_summary_and_results_open_whole() {
    let stats: Vec<Stats> = opened_whole("stats.json");
    assert_eq!(saidex::summarize_field_issues(&stats), opened_whole::<FieldIssueSummary>("summary.json"));

    let results = Results::read(path("results.json")).unwrap();
    assert_eq!(results, opened_whole("results.json"));
    let mut scored_again = results.clone();
    scored_again.score(&Rules::default());
    assert_eq!(scored_again, results);
    assert_eq!(results.standings()[0].accuracy.as_ref().unwrap().right_records.count, 1);
}
