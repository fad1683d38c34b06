//! Confidence in journals and reports.

use futures_util::TryStreamExt;
use saidex::batch::{Document, Job, summarize_journal};
use saidex::eval::{self, Comparison, Results, Share};
use saidex::testing::Scripted;
use saidex::{Doubt, Extract, Extractor};
use serde_json::json;

use crate::support::tokens::{doubtful, unsure_of};
use crate::support::types::Person;

fn reply(name: &str, age: &str) -> saidex::provider::Response {
    unsure_of(&format!(r#"{{"name": "{name}", "age": {age}, "email": null}}"#))
}

#[tokio::test]
async fn a_journal_keeps_the_signals_and_the_report_counts_them() {
    let journal = tempfile::NamedTempFile::new().unwrap();
    let run = async |extractor: Extractor<Person>| {
        let job = Job::new(extractor.votes(2)).journal(journal.path());
        job.run(vec![Document::new("a", "text")]).try_collect::<Vec<_>>().await.unwrap().remove(0)
    };
    let first =
        run(Person::extractor(&Scripted::default().then(reply("«Ann»", "30")).then(reply("«Ann»", "31")))).await;
    assert_eq!(doubtful(&first.stats), ["name", "age"]);
    let resumed = run(Person::extractor(&Scripted::default())).await;
    assert!(resumed.is_resumed && resumed.stats.fields() == first.stats.fields());
    assert!(doubtful(&run(Person::extractor(&Scripted::default()).review_below(0.0)).await.stats).is_empty());

    let summary = summarize_journal(journal.path()).unwrap();
    let age = &summary.schemas[0].field_doubts[0];
    assert_eq!((&*age.field_path, age.values, age.needing_review, age.by_reason[&Doubt::Disputed]), ("age", 1, 1, 1));
    assert!(summary.to_markdown().contains("the readings disagree"));
}

async fn results() -> Results {
    let gold = json!({"name": "Ann", "age": 30});
    let documents =
        ["a", "b", "c"].map(|id| eval::Document { id: id.into(), text: "text".into(), gold: Some(gold.clone()) });
    let replies = [reply("Ann", "«31»"), reply("«Ann»", "30"), reply("Ann", "32")];
    let model = replies.into_iter().fold(Scripted::default(), Scripted::then);
    Comparison::new("People", documents.into()).contender("<b>m</b>", Person::extractor(&model)).run().await
}

#[tokio::test]
async fn auroc_counts_a_tie_as_half() {
    let ranking = results().await.standings().remove(0).ranking.unwrap();
    // Of the four right fields, three are sure. Of the two wrong ones, one is.
    assert_eq!(ranking.auroc, Some((3.0 + 0.5 + 3.0 * 0.5) / 8.0));
    assert_eq!(
        (ranking.accepted, ranking.accepted_errors),
        (Share { count: 4, total: 6 }, Share { count: 1, total: 4 })
    );
    assert_eq!(ranking.errors_above, [Share { count: 1, total: 4 }, Share { count: 2, total: 6 }]);
}

#[tokio::test]
async fn the_reports_have_the_chart_and_the_table() {
    let (results, folder) = (results().await, tempfile::tempdir().unwrap());
    results.write(folder.path()).unwrap();
    let chart = std::fs::read_to_string(folder.path().join("confidence.svg")).unwrap();
    assert!(chart.contains("<circle") && !chart.contains("<b>") && results.to_html().contains(&chart));
    assert!(results.to_markdown().contains("| 0.62 |"));
    assert_eq!(Results::read(folder.path().join("results.json")).unwrap().standings(), results.standings());
}
