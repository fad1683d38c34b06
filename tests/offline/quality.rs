//! The summary of field issues.

use futures_util::FutureExt;
use saidex::quality::{FieldIssueSummary, Observed, code_span};
use saidex::testing::Scripted;
use saidex::{Extract, Issue, Stats, summarize_field_issues};

#[derive(Debug, Extract)]
#[extract(invariant = not_thirteen)]
struct Order {
    #[serde(default)]
    counts: Vec<u8>,
    #[extract(grounded(flag))]
    name: Option<String>,
    price: Option<f64>,
}

fn not_thirteen(order: &Order) -> Result<(), Issue> {
    if order.counts == [13] { Err(Issue::new("unlucky").with_code("unlucky")) } else { Ok(()) }
}

fn run(replies: &[&str]) -> Stats {
    let extractor =
        Order::extractor(&Scripted::new(replies.iter().copied())).attempts(replies.len() as u32).keep_good_items();
    extractor.run("text").now_or_never().unwrap().stats
}

fn runs() -> Vec<Stats> {
    let many = format!(r#"{{"counts": [{}]}}"#, "true,".repeat(30));
    vec![
        run(&["no", &many, &serde_json::json!({"counts": vec![1; 30], "price": "2,5"}).to_string()]),
        run(&[r#"{"price": "a|`b`\nc"}"#]),
        run(&[r#"{"counts": [1, "x"]}"#]),
        run(&[r#"{"counts": [13]}"#, r#"{"counts": [1], "name": "nobody"}"#]),
        run(&[r#"{"price": "dear"}"#]),
    ]
}

#[test]
fn the_report() {
    insta::assert_snapshot!("field_report", summarize_field_issues(runs()).to_markdown());
}

#[test]
fn every_metric() {
    let (runs, bare) = (runs(), saidex::parse::<Order>(r#"{"counts": ["bare"]}"#).unwrap_err());
    let mixed: [&dyn Observed; 4] = [&bare.issues()[0], &runs[0], &runs[1], &runs[2]];
    let schema = summarize_field_issues(mixed).schemas.remove(0);
    assert_eq!((schema.total_runs, schema.failed_runs, schema.salvaged_runs, schema.unreadable_replies), (3, 1, 1, 1));
    assert_eq!((schema.success_rate, schema.clean_success_rate), (2.0 / 3.0, 1.0 / 3.0));
    let counts = &schema.field_problems[0];
    assert_eq!(
        (&*counts.field_path, counts.total_occurrences, counts.occurrences_on_successful_runs),
        ("counts[]", 32, 30)
    );
    assert_eq!(
        (counts.runs_with_problem, counts.failed_runs_with_problem, counts.salvaged_runs_with_problem),
        (2, 0, 1)
    );
    assert_eq!((counts.recovery_rate, counts.first_error_attempt_avg), (0.5, 1.0 / 3.0));
    assert_eq!((counts.by_category["type"], counts.by_error_type["int_parsing"]), (32, 32));
    assert_eq!(counts.sample_received, ["true", "x", "bare"]);

    let only_bare = summarize_field_issues(bare.issues()).schemas.remove(0);
    assert_eq!(
        (only_bare.total_runs, only_bare.success_rate, only_bare.field_problems[0].runs_with_problem),
        (0, 0.0, 0)
    );
}

#[test]
fn summaries_merge_and_do_not_grow_with_the_runs() {
    let runs = runs();
    let mut merged: FieldIssueSummary =
        serde_json::from_value(serde_json::to_value(summarize_field_issues(&runs[..2])).unwrap()).unwrap();
    merged.merge(&summarize_field_issues(&runs[2..4]));
    merged.add(&runs[4]);
    assert_eq!(merged, summarize_field_issues(&runs));

    let invented = (0..1500).map(|number| run(&[&format!(r#"{{"key{number}": 1}}"#)]));
    assert_eq!(summarize_field_issues(invented).schemas[0].field_problems.len(), 1001);
}

#[test]
fn a_sample_stays_in_its_cell() {
    assert_eq!([code_span("a\\|b"), code_span("`"), code_span("a\r\n# b")], ["`a\\\\\\|b`", "`` ` ``", "`a # b`"]);
}
