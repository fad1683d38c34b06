//! Streaming 70 KB over HTTP in 4-byte deltas, beside the least that a client could do with it.
//!
//! The server runs on a thread of its own and writes the whole body at once, so the time is the client's.

mod contract;

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpListener;

use contract::Contract;
use divan::{Bencher, black_box};
use saidex::openai::OpenAi;
use saidex::{Event, Extract};
use serde::Deserialize;
use serde_json::json;

const SIZES: [&str; 2] = ["7 KB", "70 KB"];

const END: &str = "data: {\"choices\": [{\"delta\": {}, \"finish_reason\": \"stop\"}]}\n\ndata: [DONE]\n\n";

fn serve(size: &str) -> String {
    let reply =
        if size == "7 KB" { include_str!("data/contract-7kb.json") } else { include_str!("data/contract-large.json") };
    let event = |delta: &[u8]| {
        let choice = json!({"index": 0, "delta": {"content": str::from_utf8(delta).unwrap()}, "finish_reason": null});
        format!(
            "data: {}\n\n",
            json!({"id": "c1", "object": "chat.completion.chunk", "model": "m", "choices": [choice]})
        )
    };
    let body = reply.as_bytes().chunks(4).map(event).collect::<String>() + END;
    let response =
        format!("HTTP/1.1 200 OK\r\ncontent-type: text/event-stream\r\ncontent-length: {}\r\n\r\n{body}", body.len());
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://{}/v1", listener.local_addr().unwrap());
    std::thread::spawn(move || {
        for mut socket in listener.incoming().flatten().map(BufReader::new) {
            loop {
                let head: Vec<_> =
                    socket.by_ref().lines().map_while(Result::ok).take_while(|line| !line.is_empty()).collect();
                let Some(length) = head.iter().find_map(|line| line.strip_prefix("content-length: ")?.parse().ok())
                else {
                    break;
                };
                socket.read_exact(&mut vec![0; length]).unwrap();
                socket.get_mut().write_all(response.as_bytes()).unwrap();
            }
        }
    });
    url
}

fn runtime() -> tokio::runtime::Runtime {
    tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap()
}

#[derive(Deserialize)]
struct Chunk {
    choices: [Choice; 1],
}

#[derive(Deserialize)]
struct Choice {
    delta: Delta,
}

#[derive(Deserialize)]
struct Delta {
    content: String,
}

/// Decodes the events, joins the deltas, and parses once.
#[divan::bench(args = SIZES, min_time = 1)]
fn floor(bencher: Bencher, size: &str) {
    let (url, runtime, client) = (serve(size), runtime(), saidex_http::reqwest::Client::new());
    bencher.bench_local(|| {
        runtime.block_on(async {
            let mut response = client.post(&url).body("{}").send().await.unwrap();
            let (mut decoder, mut reply) = (sse_core::SseDecoder::new(), String::new());
            while let Some(mut bytes) = response.chunk().await.unwrap() {
                while let Some(Ok(sse_core::SseEvent::Message(event))) = decoder.next(&mut bytes) {
                    reply.extend(
                        serde_json::from_str::<Chunk>(&event.data)
                            .map(|Chunk { choices: [choice] }| choice.delta.content),
                    );
                }
            }
            serde_json::from_str::<Contract>(&reply).unwrap()
        })
    });
}

/// Reads the typed partial value after every delta.
#[divan::bench(args = SIZES, min_time = 1)]
fn saidex_partials(bencher: Bencher, size: &str) {
    let (extractor, runtime) = (Contract::extractor(&OpenAi::compatible(serve(size), "m").unwrap()), runtime());
    bencher.bench_local(|| {
        runtime.block_on(async {
            let mut stream = extractor.stream("DOC");
            loop {
                match stream.next().await.unwrap() {
                    Event::Partial(contract) => black_box(contract.obligations.as_ref().and_then(|all| all.last())),
                    Event::Done(run) => break run.result.unwrap(),
                    other => panic!("{other:?}"),
                };
            }
        })
    });
}

fn main() {
    divan::main();
}
