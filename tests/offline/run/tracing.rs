//! What a run puts in a trace.

use saidex::Extract;
use saidex::openai::OpenAi;
use saidex::testing::Scripted;

use crate::support::completion;
use crate::support::log::Log;
use crate::support::mock::{Mock, Reply};
use crate::support::types::Person;

#[tokio::test]
async fn spans_follow_the_genai_conventions_and_hold_no_document_or_key() {
    let (log, _guard) = Log::capture();
    let replies = [
        Reply::status(500, "bad key sk-private"),
        completion(r#"{"age": "private"}"#),
        completion(r#"{"name": "private", "age": 1}"#),
    ];
    let mock = Mock::start(replies).await;
    let client = OpenAi::compatible(mock.url(), "m1").unwrap().api_key("sk-private").backoff(std::time::Duration::ZERO);
    Person::extractor(&client).temperature(0.5).extract("a private document").await.unwrap();
    let trace = log.text();
    for field in [
        "otel.name=chat m1",
        r#"gen_ai.operation.name="chat""#,
        r#"gen_ai.provider.name="openai_compatible""#,
        r#"gen_ai.request.model="m1""#,
        "gen_ai.request.temperature=0.5",
        r#"gen_ai.response.finish_reasons=["stop"]"#,
        "gen_ai.usage.input_tokens=20",
        "gen_ai.usage.output_tokens=5",
        "saidex.attempts=2",
    ] {
        assert!(trace.contains(field), "no {field} in {trace}");
    }
    assert!(!trace.contains("private"), "{trace}");
}

#[tokio::test]
async fn a_failed_run_marks_its_span() {
    let (log, _guard) = Log::capture();
    assert!(Person::extractor(&Scripted::new(["no"])).attempts(1).extract("text").await.is_err());
    assert!(log.text().contains(r#"error.type=Rejected otel.status_code="ERROR""#), "{}", log.text());
}
