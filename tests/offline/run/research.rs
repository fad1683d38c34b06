//! The behaviours of the `research_answer` example.

#[path = "../../../examples/research_answer/answer.rs"]
mod answer;

use answer::{CAPPED_CONFIDENCE, ResearchAnswer, researcher};
use saidex::testing::Scripted;
use saidex::{Error, ErrorKind, Input, IssueKind, Outcome};
use serde_json::json;

use crate::support::log::Log;

fn input() -> Input {
    Input::passages([("returns", "Goods can be returned within 30 days.")]).question("How long?")
}

fn reply(sources: &[&str]) -> String {
    let citations: Vec<_> = sources.iter().map(|source| json!({"source": source, "quote": "within 30 days"})).collect();
    json!({"text": "30 days", "citations": citations, "confidence": 0.9, "needs_human_review": false}).to_string()
}

#[tokio::test]
async fn a_supported_answer_is_left_alone() {
    let model = Scripted::new([reply(&["returns"])]);
    let run = researcher(&model).run(input()).await;
    assert_eq!(
        (run.result.unwrap().confidence, run.stats.outcome, run.stats.amendments),
        (0.9, Outcome::Accepted, vec![])
    );
    assert_eq!(
        model.requests()[0].turns[0].text(),
        "<document id=\"returns\">\nGoods can be returned within 30 days.\n</document>\nHow long?"
    );
}

#[tokio::test]
async fn no_passages_give_the_refusal_with_no_call() {
    let ((log, _guard), model) = (Log::capture(), Scripted::default());
    let run = researcher(&model).run(Input::passages([("", ""); 0]).question("How long?")).await;
    assert_eq!(
        (run.result.unwrap(), run.stats.outcome, model.requests().len()),
        (ResearchAnswer::refusal(), Outcome::Refusal, 0)
    );
    assert!(log.text().contains(r#"decision="refuse" cause="no evidence""#) && !log.text().contains("chat"));
}

#[tokio::test]
async fn an_extra_key_rejects_the_whole_reply() {
    let model = Scripted::new([reply(&[]).replace("confidence", "source_url"), reply(&[])]);
    let issues = researcher(&model).run(input()).await.stats.issues;
    let issues: Vec<_> = issues.iter().map(|issue| (issue.path().to_string(), issue.kind())).collect();
    assert_eq!(issues, [("source_url".into(), IssueKind::UnknownKey), ("confidence".into(), IssueKind::Missing)]);
}

#[tokio::test]
async fn two_bad_replies_give_the_refusal_and_no_third_call() {
    let model = Scripted::new(["no".into(), "{}".into(), reply(&[])]);
    let run = researcher(&model).run(input()).await;
    let answer = run.result.unwrap();
    assert!(answer.needs_human_review && answer.citations.is_empty() && answer.confidence == 0.0);
    assert_eq!((run.stats.outcome, model.requests().len()), (Outcome::Refusal, 2));
}

#[tokio::test]
async fn a_made_up_citation_is_stripped_on_record() {
    let run = researcher(&Scripted::new([reply(&["invented", "returns"])])).run(input()).await;
    let answer = run.result.unwrap();
    assert_eq!((answer.citations.len(), answer.confidence, answer.needs_human_review), (1, CAPPED_CONFIDENCE, true));
    let amended: Vec<_> = run.stats.amendments.iter().map(|amendment| amendment.path.to_string()).collect();
    assert_eq!(amended, ["citations", "confidence", "needs_human_review"]);
    assert_eq!(run.stats.amendments[0].before[0]["source"], "invented");
    assert_eq!(run.stats.flags().next().unwrap().received(), Some("invented"));
    assert_eq!(saidex::parse::<ResearchAnswer>(&run.stats.answer.unwrap()).unwrap().value, answer);
}

#[tokio::test]
async fn the_refusal_never_hides_a_failed_call() {
    let broken = || Scripted::default().then_fail(Error::new(ErrorKind::Auth, "bad key"));
    assert_eq!(researcher(&broken()).extract(input()).await.unwrap_err().kind(), ErrorKind::Auth);
    assert!(researcher(&broken()).fallback(&Scripted::new(["no"]), 1).extract(input()).await.is_err());
}
