//! The providers' Batch APIs, against a mock that speaks both.

use std::time::Duration;

use futures_util::{StreamExt, TryStreamExt};
use saidex::anthropic::Anthropic;
use saidex::batch::{Document, Finished, Job};
use saidex::openai::OpenAi;
use saidex::provider::BatchApi;
use saidex::{Extract, Price};
use serde_json::json;

use crate::support::batch_server::{Service, start};
use crate::support::formats::Format;
use crate::support::mock::{Mock, Reply};

/// Runs three documents. With `until`, a first job is abandoned once the server has had a request that starts so.
async fn run_job(format: Format, service: Service, until: Option<&str>) -> Service {
    async fn run(client: impl BatchApi + Clone, has_happened: Option<impl Fn() -> bool>) -> Vec<Finished<u32>> {
        let journal = tempfile::NamedTempFile::new().unwrap();
        let run = || {
            let job = Job::new(u32::extractor(&client).price("m", Price::per_million(1e6, 0.0))).batches(&client);
            let job = job.poll_interval(Duration::from_millis(5)).journal(journal.path());
            job.run((0..3).map(|number| Document::new(number.to_string(), format!("~{number}~"))))
        };
        let mut first = run();
        while has_happened.as_ref().is_some_and(|has_happened| !has_happened()) {
            assert!(tokio::time::timeout(Duration::from_millis(20), first.next()).await.is_err());
        }
        drop(first);
        run().try_collect().await.unwrap()
    }
    let (mock, service) = start(format, service).await;
    let has_happened = until.map(|start| {
        let (mock, service) = (&mock, &service);
        move || {
            let has_happened = mock.received().iter().any(|request| request.head.starts_with(start));
            service.lock().unwrap().is_running &= !has_happened;
            has_happened
        }
    });
    let finished = match format {
        Format::Messages => {
            run(Anthropic::compatible(mock.url().trim_end_matches("/v1"), "m").unwrap(), has_happened).await
        }
        _ => run(OpenAi::compatible(mock.url(), "m").unwrap(), has_happened).await,
    };
    // Twenty tokens a call, at half of a dollar each.
    let results =
        finished.into_iter().map(|done| (done.id, done.result.unwrap(), done.stats.cost().unwrap().dollars()));
    assert_eq!(Vec::from_iter(results), [("0".into(), 0, 10.0), ("2".into(), 2, 10.0), ("1".to_owned(), 1, 20.0)]);
    std::mem::take(&mut service.lock().unwrap())
}

fn sizes(service: &Service) -> Vec<usize> {
    service.batches.iter().map(|(_, requests)| requests.len()).collect()
}

fn service(set: impl FnOnce(&mut Service)) -> Service {
    let mut service = Service::default();
    set(&mut service);
    service
}

#[tokio::test]
async fn a_restart_collects_what_was_submitted() {
    for (format, deletions) in [(Format::Chat, 4), (Format::Messages, 2)] {
        let service = run_job(format, service(|service| service.is_running = true), Some("GET")).await;
        assert_eq!((sizes(&service), service.deleted.len()), (vec![3, 1], deletions));
    }
}

#[tokio::test]
async fn a_batch_that_was_made_just_before_a_crash_is_not_paid_twice() {
    for (format, creation) in [(Format::Chat, "POST /v1/batches"), (Format::Messages, "POST /v1/messages/batches")] {
        let crashing = service(|service| {
            service.stalls_on = Some(creation);
            // Another job's batch, of the same size.
            service.batches.push((json!({}), vec![json!({"custom_id": "theirs", "text": "~9~"}); 3]));
        });
        let service = run_job(format, crashing, Some(creation)).await;
        assert_eq!(sizes(&service), [3, 3, 1]);
        assert!(!service.deleted.iter().any(|id| id == "b0" || id == "o0"));
    }
}

#[tokio::test]
async fn a_batch_whose_reply_is_garbled_keeps_its_file_and_is_found() {
    let garbled = async |format, body| {
        let service = run_job(format, service(|service| service.garbled_reply = Some(body)), None).await;
        assert_eq!(sizes(&service), [3, 1]);
        assert!(service.deleted.iter().filter(|id| *id == "f0").count() <= 1, "{:?}", service.deleted);
    };
    tokio::join!(garbled(Format::Chat, "<html>"), garbled(Format::Chat, "{}"), garbled(Format::Messages, "{}"));
}

#[tokio::test]
async fn a_file_that_never_became_a_batch_is_deleted() {
    let service =
        run_job(Format::Chat, service(|service| service.stalls_on = Some("POST /v1/files")), Some("POST")).await;
    assert_eq!((sizes(&service), &*service.deleted[0]), (vec![3, 1], "f0"));
}

#[tokio::test]
async fn a_batch_takes_no_more_than_the_cap_in_money_allows() {
    let ((mock, service), journal) =
        (start(Format::Chat, Service::default()).await, tempfile::NamedTempFile::new().unwrap());
    let client = OpenAi::compatible(mock.url(), "m").unwrap();
    // A call costs 10 dollars.
    let job =
        Job::new(u32::extractor(&client).price("m", Price::per_million(1e6, 0.0))).batches(&client).cost_cap(25.0);
    let documents = (2..50).map(|number| Document::new(number.to_string(), format!("~{number}~")));
    let error = job.journal(journal.path()).run(documents).try_collect::<Vec<_>>().await.unwrap_err();
    assert_eq!(
        (error.to_string(), sizes(&service.lock().unwrap()).iter().sum()),
        ("the cap of $25 is spent".into(), 3)
    );
}

#[tokio::test]
async fn azure_is_given_time_to_process_a_file() {
    assert_eq!(sizes(&run_job(Format::Chat, service(|service| service.is_azure = true), None).await), [3, 1]);
}

#[tokio::test]
async fn a_batch_that_is_too_large_for_the_queue_is_split() {
    assert_eq!(
        sizes(&run_job(Format::Chat, service(|service| service.max_requests = Some(2)), None).await),
        [3, 2, 1, 1]
    );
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
    assert!(submissions == 1 && !mock.received().iter().any(|request| request.head.starts_with("DELETE")));
}
