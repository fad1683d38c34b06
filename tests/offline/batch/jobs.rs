//! A corpus: limits, the journal and stopping.

use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::{Duration, Instant};

use futures_util::{StreamExt, TryStreamExt};
use saidex::batch::{Document, Finished, Job, JobError, summarize_journal};
use saidex::provider::Response;
use saidex::testing::Scripted;
use saidex::{Error, ErrorKind, Extract, Usage};

use crate::support::types::{ANN, Person};

fn documents(count: usize) -> impl Iterator<Item = Document> + Send {
    (0..count).map(|number| Document::new(number.to_string(), format!("text {number}")))
}

fn job(model: &Scripted, journal: &Path) -> Job<Person> {
    Job::new(Person::extractor(model).attempts(2)).concurrency(1).journal(journal)
}

async fn all(job: Job<Person>, count: usize) -> Result<Vec<Finished<Person>>, JobError> {
    job.run(documents(count)).try_collect().await
}

fn summary(results: &[Finished<Person>]) -> Vec<(bool, Result<u32, ErrorKind>)> {
    results
        .iter()
        .map(|done| (done.is_resumed, done.result.as_ref().map(|person| person.age).map_err(Error::kind)))
        .collect()
}

#[tokio::test]
async fn a_restart_retries_only_what_failed_for_a_passing_cause() {
    let journal = tempfile::NamedTempFile::new().unwrap();
    let first = Scripted::new([ANN, "{}", "[1]"]).then_fail(Error::new(ErrorKind::Server, "down"));
    let results = all(job(&first, journal.path()), 3).await.unwrap();
    assert_eq!(
        summary(&results),
        [(false, Ok(30)), (false, Err(ErrorKind::Rejected)), (false, Err(ErrorKind::Server))]
    );
    let results = all(job(&Scripted::new([ANN]), journal.path()), 3).await.unwrap();
    assert_eq!(summary(&results), [(true, Ok(30)), (true, Err(ErrorKind::Rejected)), (false, Ok(30))]);
    let expected = saidex::summarize_field_issues(results.iter().map(|done| &done.stats));
    assert_eq!(summarize_journal(journal.path()).unwrap().to_markdown(), expected.to_markdown());
}

#[tokio::test]
async fn a_bad_key_stops_the_job_and_no_call_is_paid_for_twice() {
    let journal = tempfile::NamedTempFile::new().unwrap();
    let first = Scripted::new([ANN, "{}"]).then_fail(Error::new(ErrorKind::Auth, "bad key"));
    assert_eq!(all(job(&first, journal.path()), 50).await.unwrap_err().to_string(), "bad key");
    assert_eq!(first.requests().len(), 3);
    let second = Scripted::new([ANN]);
    let results = all(job(&second, journal.path()), 2).await.unwrap();
    assert_eq!((results[1].stats.attempts, second.requests().len()), (2, 1));
}

#[tokio::test]
async fn changes_are_noticed() {
    let journal = tempfile::NamedTempFile::new().unwrap();
    let model = Scripted::new([ANN, ANN]);
    let run = async |text: &str| {
        job(&model, journal.path()).run([Document::new("a", text)]).next().await.unwrap().unwrap().is_resumed
    };
    assert_eq!([run("one\ntwo").await, run("\u{FEFF}one\r\ntwo\r\n").await, run("three").await], [false, true, false]);

    let extractor = || Person::extractor(&model).attempts(2);
    let other_model = Scripted::new([ANN]).with_profile(saidex::provider::Profile::new("other", "model"));
    for changed in [extractor().instructions("Be brief."), Person::extractor(&other_model).attempts(2)] {
        assert!(
            all(Job::new(changed).journal(journal.path()), 1).await.unwrap_err().to_string().contains("have changed")
        );
    }
    assert!(
        Job::new(u8::extractor(&model).attempts(2))
            .journal(journal.path())
            .run(documents(1))
            .next()
            .await
            .unwrap()
            .is_err()
    );
}

#[tokio::test]
async fn a_journal_cut_at_any_byte_loses_only_the_torn_line() {
    let journal = tempfile::NamedTempFile::new().unwrap();
    all(job(&Scripted::new([ANN; 2]), journal.path()), 2).await.unwrap();
    let whole = std::fs::read(journal.path()).unwrap();
    let line_ends: Vec<_> = (0..whole.len()).filter(|&at| whole[at] == b'\n').collect();
    for length in (0..whole.len()).step_by(23).chain(line_ends.iter().copied()) {
        std::fs::write(journal.path(), &whole[..length]).unwrap();
        let model = Scripted::new([ANN; 2]);
        all(job(&model, journal.path()), 2).await.unwrap();
        assert_eq!(model.requests().len(), line_ends[1..].iter().filter(|&&end| end > length).count(), "{length}");
        assert!(all(job(&model, journal.path()), 2).await.unwrap().iter().all(|done| done.is_resumed));
    }
}

#[tokio::test]
async fn another_file_is_refused_and_left_alone() {
    let file = tempfile::NamedTempFile::new().unwrap();
    for (text, cause) in [("my notes", "not a journal"), ("{\"format\":\"saidex-journal/9\"}\n", "this version reads")]
    {
        std::fs::write(file.path(), text).unwrap();
        assert!(all(job(&Scripted::new([ANN]), file.path()), 1).await.unwrap_err().to_string().contains(cause));
        assert_eq!(std::fs::read_to_string(file.path()).unwrap(), text);
    }
}

#[tokio::test]
async fn two_jobs_cannot_write_one_journal() {
    let (journal, model) = (tempfile::NamedTempFile::new().unwrap(), Scripted::new([ANN; 2]));
    let mut first = job(&model, journal.path()).run(documents(2));
    first.next().await.unwrap().unwrap();
    assert!(all(job(&model, journal.path()), 1).await.unwrap_err().to_string().contains("another job"));
}

#[tokio::test]
async fn the_stored_format_still_opens() {
    let journal = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(journal.path(), include_str!("../../released/journal-people.jsonl")).unwrap();
    let results = all(job(&Scripted::new([""; 0]), journal.path()), 2).await.unwrap();
    assert_eq!(summary(&results), [(true, Ok(30)), (true, Err(ErrorKind::Rejected))]);
}

#[tokio::test]
async fn a_bad_file_and_a_repeated_id_fail_alone() {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(file.path(), b"caf\xe9").unwrap();
    let documents = [Document::read(file.path()), Document::new("a", "one"), Document::new("a", "two")];
    let results: Vec<_> =
        Job::new(Person::extractor(&Scripted::new([ANN]))).concurrency(1).run(documents).try_collect().await.unwrap();
    assert_eq!(summary(&results), [(false, Err(ErrorKind::Input)), (false, Ok(30)), (false, Err(ErrorKind::Input))]);
    assert!(results[0].result.as_ref().unwrap_err().to_string().contains("UTF-8"));
}

#[tokio::test]
async fn documents_are_taken_only_as_results_are() {
    let taken = Arc::new(AtomicUsize::new(0));
    let counted = documents(1000).inspect(|_| _ = taken.fetch_add(1, Ordering::Relaxed));
    Job::new(Person::extractor(&Scripted::new([ANN; 4]))).concurrency(4).run(counted).next().await.unwrap().unwrap();
    assert_eq!(taken.load(Ordering::Relaxed), 4);
}

fn costing(tokens: u64, replies: &[&str]) -> Scripted {
    replies.iter().fold(Scripted::new([""; 0]), |model, reply| {
        let mut response = Response::text(*reply);
        response.usage = Usage::new(tokens, 0);
        model.then(response)
    })
}

#[tokio::test]
async fn limits_count_reasks() {
    let job = || Job::new(Person::extractor(&costing(1200, &["{}", ANN])));
    // One request each second, and then 1,000 tokens each second.
    for (job, least) in [(job().requests_per_minute(60), 900), (job().tokens_per_minute(60_000), 200)] {
        let started = Instant::now();
        assert_eq!(all(job, 1).await.unwrap()[0].stats.attempts, 2);
        assert!(started.elapsed() >= Duration::from_millis(least));
    }
}

#[tokio::test]
async fn the_token_cap_stops_the_job() {
    let model = costing(100, &[ANN; 9]);
    let results: Vec<_> =
        Job::new(Person::extractor(&model)).concurrency(1).token_cap(250).run(documents(9)).collect().await;
    assert!(matches!(results[..], [Ok(_), Ok(_), Ok(_), Err(JobError::TokenCap(250))]));
    assert_eq!(model.requests().len(), 3);
}

#[tokio::test]
async fn a_stop_is_never_a_refusal_value_or_a_reason_to_fall_back() {
    #[derive(Debug, Extract)]
    #[extract(refusal = Self::none)]
    struct Count(u8);
    impl Count {
        fn none() -> Self {
            Self(0)
        }
    }
    let spare = Scripted::new(["7"; 2]);
    let model = costing(100, &["no idea"]);
    let results: Vec<_> = Job::new(Count::extractor(&model))
        .token_cap(50)
        .concurrency(1)
        .run(documents(2))
        .map_ok(|done| done.result.unwrap().0)
        .collect()
        .await;
    assert!(matches!(results[..], [Err(JobError::TokenCap(_))]));
    let model = Scripted::new([""; 0]).then_fail(Error::new(ErrorKind::Quota, "spent"));
    let first = Job::new(Count::extractor(&model).fallback(&spare, 1)).concurrency(1).run(documents(2)).next().await;
    assert!(matches!(first, Some(Err(JobError::Provider(_)))) && spare.requests().is_empty());
}

#[tokio::test]
async fn a_failure_is_tried_again_under_higher_limits() {
    let journal = tempfile::NamedTempFile::new().unwrap();
    all(job(&Scripted::new([ANN, "{}", "[1]"]), journal.path()), 2).await.unwrap();
    let patient =
        Job::new(Person::extractor(&Scripted::new(["[1]", ANN])).attempts(3)).concurrency(1).journal(journal.path());
    assert_eq!(summary(&all(patient, 2).await.unwrap()), [(true, Ok(30)), (false, Ok(30))]);
}

#[tokio::test]
async fn a_resumed_failure_keeps_its_details_and_salvage_follows_the_options() {
    let (journal, model) = (tempfile::NamedTempFile::new().unwrap(), Scripted::new(["[1, -1]"; 3]));
    let run = async |extractor: saidex::Extractor<Vec<u8>>| {
        let mut results = Job::new(extractor.attempts(1)).journal(journal.path()).run(documents(1));
        results.next().await.unwrap().unwrap()
    };
    let plain = Vec::<u8>::extractor(&model);
    let (first, again) = (run(plain.clone()).await.result.unwrap_err(), run(plain.clone()).await);
    assert!(again.is_resumed);
    let again = again.result.unwrap_err();
    assert_eq!(
        (again.to_string(), again.issues(), again.candidate()),
        (first.to_string(), first.issues(), Some("[1, -1]"))
    );
    assert_eq!(run(plain.clone().keep_good_items()).await.result.unwrap(), [1]);
    assert!(run(plain).await.result.is_err());
}
