//! A job that is killed again and again, against a server that misbehaves.

use std::collections::HashMap;
use std::process::{Command, Stdio};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use futures_util::TryStreamExt;
use proptest::prelude::Rng;
use proptest::test_runner::{RngAlgorithm, TestRng};
use saidex::Extract;
use saidex::batch::{Document, Finished, Job};
use saidex::openai::OpenAi;

use crate::support::formats::{Format, Said, Trouble};
use crate::support::mock::Mock;

const DOCUMENTS: u32 = 600;
const CONCURRENCY: usize = 4;
const KILLS: usize = 8;

async fn run_job(url: &str, journal: &str) -> Vec<Finished<u32>> {
    let client = OpenAi::compatible(url, "m").unwrap().backoff(Duration::from_millis(1)).retries(9);
    let documents = (0..DOCUMENTS).map(|number| Document::new(number.to_string(), format!("~{number}~")));
    Job::new(u32::extractor(&client))
        .concurrency(CONCURRENCY)
        .journal(journal)
        .run(documents)
        .try_collect()
        .await
        .unwrap()
}

#[tokio::test]
#[ignore = "the process that the next test kills"]
async fn victim() {
    let variable = |name| std::env::var(name).expect("only the next test runs this");
    assert_eq!(run_job(&variable("VICTIM_URL"), &variable("VICTIM_JOURNAL")).await.len(), DOCUMENTS as usize);
}

#[tokio::test]
async fn only_calls_in_flight_are_repeated() {
    let answered = Arc::new(Mutex::new(HashMap::<String, usize>::new()));
    let count = answered.clone();
    let mock = Mock::answering(move |call, request| match call % 17 {
        3 => Format::Chat.failing(Trouble::RateLimit).header("retry-after-ms", 1),
        9 => Format::Chat.failing(Trouble::Overloaded),
        _ => {
            *count.lock().unwrap().entry(request.text.clone()).or_default() += 1;
            let number = request.text.split('~').nth(1).unwrap();
            let is_bad = number.ends_with(['0', '5']) && !request.text.contains("assistant");
            Format::Chat.whole(Said::Text(if is_bad { "no idea" } else { number }))
        }
    })
    .await;
    let file = tempfile::NamedTempFile::new().unwrap();
    let (journal, mut random) = (file.path().to_str().unwrap(), TestRng::deterministic_rng(RngAlgorithm::ChaCha));
    for _ in 0..KILLS {
        let moment = mock.received().len() + 1 + random.next_u32() as usize % 60;
        let mut command = Command::new(std::env::current_exe().unwrap());
        command
            .args(["--ignored", "--exact", "batch::crash::victim"])
            .env("VICTIM_URL", mock.url())
            .env("VICTIM_JOURNAL", journal);
        let mut victim = command.stdout(Stdio::null()).spawn().unwrap();
        while mock.received().len() < moment && victim.try_wait().unwrap().is_none() {
            tokio::time::sleep(Duration::from_millis(1)).await;
        }
        victim.kill().unwrap();
        assert!(!victim.wait().unwrap().success());
    }

    let results = run_job(&mock.url(), journal).await;
    assert!(results.iter().any(|done| done.is_resumed) && !results.iter().all(|done| done.is_resumed));
    let mut values: Vec<u32> = results.iter().map(|done| *done.result.as_ref().unwrap()).collect();
    assert!(results.iter().zip(&values).all(|(done, value)| done.id == value.to_string()));
    values.sort_unstable();
    assert_eq!(values, Vec::from_iter(0..DOCUMENTS));
    assert_eq!(std::fs::read_to_string(journal).unwrap().matches("{\"run\":").count(), DOCUMENTS as usize);
    assert!(answered.lock().unwrap().values().map(|times| times - 1).sum::<usize>() <= KILLS * CONCURRENCY);
}
