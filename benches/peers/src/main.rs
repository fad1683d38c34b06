//! saidex beside its Rust peers, in CPU time of the calling thread and in tokens. Linux only.

#[path = "../../contract.rs"]
mod contract;
mod server;
mod theirs;

use std::hint::black_box;

use contract::Contract;
use rstructor::LLMClient;
use saidex::provider::{Output, Profile};
use saidex::testing::Scripted;
use saidex::{Extract, Strategy};

fn data(name: &str) -> String {
    std::fs::read_to_string(format!("{}/../data/{name}", env!("CARGO_MANIFEST_DIR"))).unwrap()
}

fn cpu_nanoseconds() -> f64 {
    // The kernel brings the count up to date when the thread yields.
    std::thread::sleep(std::time::Duration::from_micros(1));
    std::fs::read_to_string("/proc/thread-self/schedstat").unwrap().split(' ').next().unwrap().parse().unwrap()
}

/// Prints the least of seven batches.
async fn time<V>(name: &str, calls: u32, call: impl AsyncFn() -> V) {
    let mut least = f64::MAX;
    for _ in 0..7 {
        let started = cpu_nanoseconds();
        for _ in 0..calls {
            black_box(call().await);
        }
        least = least.min((cpu_nanoseconds() - started) / f64::from(calls) / 1000.0);
    }
    println!("  {name}: {least:.2} µs");
}

async fn parsing(clean: &str, dirty: &str, calls: u32) {
    let typed = |json: &str| serde_json::from_str::<Contract>(json).unwrap();
    time("serde_json", calls, async || typed(clean)).await;
    for (name, reply) in [("clean", clean), ("dirty", dirty)] {
        time(&format!("saidex, {name}"), calls, async || saidex::parse::<Contract>(reply).unwrap()).await;
        time(&format!("jsonrepair, {name}"), calls, async || {
            typed(&jsonrepair::repair_json(reply, &Default::default()).unwrap())
        })
        .await;
    }
}

async fn over_http(reply: &str, calls: u32) {
    let (url, http) = (server::start(reply), reqwest::Client::new());
    time("reqwest and serde_json", calls, async || {
        let body = http.post(&url).body("DOC").send().await.unwrap().bytes().await.unwrap();
        let body: serde_json::Value = serde_json::from_slice(&body).unwrap();
        serde_json::from_str::<Contract>(body["choices"][0]["message"]["content"].as_str().unwrap()).unwrap()
    })
    .await;
    let ours = saidex::openai::OpenAi::compatible(&url, "m").unwrap().api_key("key");
    time("saidex", calls, async || Contract::extract(&ours, "DOC").await.unwrap()).await;
    let client = instructors::Client::openai_compatible("key", &url);
    time("instructors", calls, async || client.extract::<theirs::Contract>("DOC").await.unwrap()).await;
    let client = rstructor::OpenAIClient::new("key").unwrap().base_url(&url);
    time("rstructor", calls, async || client.materialize::<theirs::Contract>("DOC").await.unwrap()).await;
}

async fn tokens() {
    let vocabulary = tiktoken_rs::o200k_base().unwrap();
    let count = |text: &str| vocabulary.encode_ordinary(text).len();
    let mut hosted = Profile::new("hosted", "m");
    (hosted.native_output, hosted.shows_schema) = (true, true);
    for strategy in [Strategy::Json, Strategy::Native] {
        let model = Scripted::new([data("contract-20.json")]).with_profile(hosted.clone());
        Contract::extractor(&model).strategy(strategy).extract("DOC").await.unwrap();
        let request = &model.requests()[0];
        let schema = if let Output::Native(schema) = &request.output { schema.json.get() } else { "" };
        println!(
            "prompt, {strategy}: {} tokens",
            count(&request.system) + count(schema) + count(&request.turns[0].text().replace("DOC", ""))
        );
    }

    let (faulty, right) = (data("contract-20-one-fault.json"), data("contract-20.json"));
    let path = saidex::parse::<Contract>(&faulty).unwrap_err().issues()[0].path().to_string();
    let pointer = format!("/{}", path.replace(['[', '.'], "/").replace(']', ""));
    let patch = serde_json::json!({path: right.parse::<serde_json::Value>().unwrap().pointer(&pointer)}).to_string();
    Contract::extract(&Scripted::new([&faulty, &patch]), "DOC").await.unwrap();
    println!("mending one field: {} tokens, against {} for the whole", count(&patch), count(&right));
}

#[tokio::main(flavor = "current_thread")]
async fn main() {
    for (size, calls) in [("small", 2000), ("large", 200)] {
        let (clean, dirty) = (data(&format!("contract-{size}.json")), data(&format!("contract-{size}-dirty.txt")));
        println!("reading {} bytes", clean.len());
        parsing(&clean, &dirty, calls).await;
        println!("extracting {} bytes over HTTP", clean.len());
        over_http(&clean, calls).await;
    }
    tokens().await;
}
