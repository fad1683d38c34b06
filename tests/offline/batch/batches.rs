//! The providers' Batch APIs, against a mock that speaks both.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use futures_util::{StreamExt, TryStreamExt};
use saidex::Extract;
use saidex::anthropic::Anthropic;
use saidex::batch::{Document, Job};
use saidex::openai::OpenAi;
use saidex::provider::BatchApi;
use serde_json::{Value, json};

use crate::support::formats::{Format, Said};
use crate::support::mock::{Mock, Reply};

/// Each document is a number. The first answer for 1 is bad.
fn result(format: Format, request: &Value) -> String {
    let text = request.to_string();
    let number = text.split('~').nth(1).unwrap();
    let body = format.body(Said::Text(if number == "1" && !text.contains("assistant") { "no idea" } else { number }));
    let line = match format {
        Format::Messages => {
            json!({"custom_id": request["custom_id"], "result": {"type": "succeeded", "message": body}})
        }
        _ => json!({"custom_id": request["custom_id"], "response": {"status_code": 200, "body": body}, "error": null}),
    };
    format!("{line}\n")
}

async fn server(format: Format, has_ended: Arc<AtomicBool>) -> Mock {
    let requests = Mutex::new(Vec::<Value>::new());
    Mock::answering(move |_, received| {
        let (mut requests, has_ended) = (requests.lock().unwrap(), has_ended.load(Ordering::Relaxed));
        let body = match received.head.split(" HTTP").next().unwrap() {
            "POST /v1/files" => {
                *requests = received
                    .text
                    .lines()
                    .filter(|line| line.starts_with('{'))
                    .map(|line| line.parse().unwrap())
                    .collect();
                json!({"id": "in"})
            }
            "POST /v1/batches" => json!({"id": "b"}),
            "POST /v1/messages/batches" => {
                requests.clone_from(received.body["requests"].as_array().unwrap());
                json!({"id": "b"})
            }
            "GET /v1/batches/b" => {
                json!({"status": if has_ended { "completed" } else { "in_progress" }, "output_file_id": "out"})
            }
            "GET /v1/messages/batches/b" => {
                json!({"processing_status": if has_ended { "ended" } else { "in_progress" }})
            }
            "GET /v1/files/out/content" | "GET /v1/messages/batches/b/results" => {
                return Reply::status(
                    200,
                    requests.iter().rev().map(|request| result(format, request)).collect::<String>(),
                );
            }
            "DELETE /v1/files/in" | "DELETE /v1/files/out" | "DELETE /v1/messages/batches/b" => json!({}),
            other => panic!("{other}"),
        };
        Reply::status(200, body)
    })
    .await
}

/// Abandons a job once its batch is submitted, then runs it again. Gives each submission's size.
async fn interrupt_and_resume(client: impl BatchApi + Clone, mock: &Mock, has_ended: &AtomicBool) -> Vec<usize> {
    let journal = tempfile::NamedTempFile::new().unwrap();
    let run = || {
        let job = Job::new(u32::extractor(&client))
            .batches(&client)
            .poll_interval(Duration::from_millis(5))
            .journal(journal.path());
        job.run((0..3).map(|number| Document::new(number.to_string(), format!("~{number}~"))))
    };
    let mut first = run();
    while !mock.received().iter().any(|request| request.head.starts_with("GET")) {
        assert!(tokio::time::timeout(Duration::from_millis(20), first.next()).await.is_err());
    }
    drop(first);
    has_ended.store(true, Ordering::Relaxed);
    let results: Vec<_> =
        run().map_ok(|done| (done.id, done.result.unwrap(), done.stats.attempts)).try_collect().await.unwrap();
    assert_eq!(results, [("0".into(), 0, 1), ("2".into(), 2, 1), ("1".to_owned(), 1, 2)]);
    mock.received().iter().map(|request| request.text.matches("custom_id").count()).filter(|&size| size > 0).collect()
}

fn deletions(mock: &Mock) -> usize {
    mock.received().iter().filter(|request| request.head.starts_with("DELETE")).count()
}

#[tokio::test]
async fn openai() {
    let has_ended = Arc::new(AtomicBool::new(false));
    let mock = server(Format::Chat, has_ended.clone()).await;
    assert_eq!(interrupt_and_resume(OpenAi::compatible(mock.url(), "m").unwrap(), &mock, &has_ended).await, [3, 1]);
    assert_eq!(deletions(&mock), 4);
}

#[tokio::test]
async fn anthropic() {
    let has_ended = Arc::new(AtomicBool::new(false));
    let mock = server(Format::Messages, has_ended.clone()).await;
    let client = Anthropic::compatible(mock.url().trim_end_matches("/v1"), "m").unwrap();
    assert_eq!(interrupt_and_resume(client, &mock, &has_ended).await, [3, 1]);
    assert_eq!(deletions(&mock), 2);
}

#[tokio::test]
async fn a_batch_whose_results_cannot_be_fetched_is_kept() {
    let mock = Mock::answering(|_, received| match received.head.split(" HTTP").next().unwrap() {
        "GET /v1/batches/b" => Reply::status(200, json!({"status": "completed", "output_file_id": "out"})),
        "GET /v1/files/out/content" => Reply::status(403, json!({"error": {"message": "no"}})),
        _ => Reply::status(200, json!({"id": "b"})),
    })
    .await;
    let (client, journal) = (OpenAi::compatible(mock.url(), "m").unwrap(), tempfile::NamedTempFile::new().unwrap());
    for _ in 0..2 {
        let job = Job::new(u32::extractor(&client)).batches(&client).journal(journal.path());
        let error = job.run([Document::new("a", "1")]).try_collect::<Vec<_>>().await.unwrap_err();
        assert!(error.to_string().contains("cannot collect batch b"), "{error}");
    }
    let submissions = mock.received().iter().filter(|request| request.head.starts_with("POST /v1/batches")).count();
    assert_eq!((submissions, deletions(&mock)), (1, 0));
}
