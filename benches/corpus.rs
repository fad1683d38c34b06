//! A job beside a bare HTTP loop, against a loopback server that takes 50 ms. The argument is the number of documents.

use std::time::{Duration, Instant};

use futures_util::{StreamExt, stream};
use saidex::Extract;
use saidex::batch::{Document, Job};
use saidex::openai::OpenAi;
use serde_json::json;
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::net::{TcpListener, TcpStream};

const LATENCY: Duration = Duration::from_millis(50);
const CONCURRENCY: usize = 256;

#[derive(Extract)]
struct Person {
    name: String,
    age: u8,
}

/// Unlike the tests' server it keeps nothing, so that the process's memory is the job's.
async fn answer(socket: TcpStream) -> std::io::Result<()> {
    let body = json!({"choices": [{"message": {"content": r#"{"name":"Ann","age":30}"#}, "finish_reason": "stop"}]})
        .to_string();
    let reply =
        format!("HTTP/1.1 200 OK\r\ncontent-type: application/json\r\ncontent-length: {}\r\n\r\n{body}", body.len());
    let (mut socket, mut line, mut length) = (BufReader::new(socket), String::new(), 0);
    while socket.read_line(&mut line).await? > 0 {
        if let Some(value) = line.strip_prefix("content-length: ") {
            length = value.trim().parse().unwrap();
        } else if line == "\r\n" {
            socket.read_exact(&mut vec![0; length]).await?;
            tokio::time::sleep(LATENCY).await;
            socket.write_all(reply.as_bytes()).await?;
        }
        line.clear();
    }
    Ok(())
}

#[tokio::main]
async fn main() {
    let count = std::env::args().find_map(|argument| argument.parse().ok()).unwrap_or(10_000_usize);
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let url = format!("http://{}/v1", listener.local_addr().unwrap());
    tokio::spawn(async move {
        while let Ok((socket, _)) = listener.accept().await {
            tokio::spawn(answer(socket));
        }
    });
    let text = |number: usize| format!("Record {number}. {}", "Ann is 30 years old. ".repeat(50));
    let report = |name: &str, started: Instant| {
        let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
        let peak = status.lines().find_map(|line| line.strip_prefix("VmHWM:")).unwrap_or("unknown").trim();
        println!(
            "{name}: {:.2?}, {:.0} documents/s, peak memory {peak}",
            started.elapsed(),
            count as f64 / started.elapsed().as_secs_f64()
        );
    };
    println!("ideal: {:.0} documents/s", CONCURRENCY as f64 / LATENCY.as_secs_f64());

    let (folder, started) = (tempfile::tempdir().unwrap(), Instant::now());
    let job = Job::new(Person::extractor(&OpenAi::compatible(&url, "m").unwrap()))
        .concurrency(CONCURRENCY)
        .journal(folder.path().join("journal"));
    let mut results = job.run((0..count).map(|number| Document::new(number.to_string(), text(number))));
    while let Some(finished) = results.next().await {
        let Person { name, age } = finished.unwrap().result.unwrap();
        assert_eq!((&*name, age), ("Ann", 30));
    }
    report("job with a journal", started);

    let (client, started) = (saidex_http::reqwest::Client::new(), Instant::now());
    let call = async |number| client.post(&url).body(text(number)).send().await.unwrap().bytes().await.unwrap();
    assert_eq!(stream::iter(0..count).map(call).buffer_unordered(CONCURRENCY).count().await, count);
    report("bare loop", started);
}
