//! Reads any bytes as a reply, whole and streamed. The first byte picks the type and the size of a delta.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Debug;

use futures_util::{FutureExt, StreamExt};
use saidex::testing::Scripted;
use saidex::{Date, Event, Extract, Strategy};
use serde_json::Value;

#[derive(Debug, PartialEq, Extract)]
struct Person {
    #[extract(trim)]
    name: String,
    age: u32,
    email: Option<String>,
    #[serde(default)]
    tags: Vec<String>,
}

#[derive(Debug, PartialEq, Extract)]
#[extract(allow_unknown)]
struct Tree {
    label: Option<Loose>,
    #[serde(default)]
    children: Vec<Tree>,
    #[serde(flatten)]
    verdict: Option<Verdict>,
    issued: Option<Date>,
    lines: Option<BTreeMap<String, (u8, BTreeSet<i8>)>>,
}

#[derive(Debug, PartialEq, Extract)]
#[serde(tag = "status", rename_all = "lowercase")]
enum Verdict {
    Approved { summary: String },
    Flagged { severity: Sentiment },
}

#[derive(Debug, PartialEq, Extract)]
#[serde(rename_all = "lowercase")]
enum Sentiment {
    Positive,
    Negative,
    Neutral(u8),
}

#[derive(Debug, PartialEq, Extract)]
#[serde(untagged)]
enum Loose {
    Number(f64),
    Text(String),
    Many(Vec<Loose>),
}

pub fn read(data: &[u8], strategy: Strategy) {
    let Some((&choice, reply)) = data.split_first() else { return };
    let reply = String::from_utf8_lossy(reply);
    let model = Scripted::new([&*reply; 3]).delta_chars(usize::from(choice / 8));
    match choice % 8 {
        0 => check::<Person>(&model, strategy),
        1 => check::<Tree>(&model, strategy),
        2 => check::<Sentiment>(&model, strategy),
        3 => check::<Value>(&model, strategy),
        4 => check::<Vec<String>>(&model, strategy),
        5 => check::<Option<f64>>(&model, strategy),
        6 => check::<Verdict>(&model, strategy),
        _ => {
            let items = Vec::<Person>::extractor(&model).strategy(strategy).attempts(1).stream_items("text");
            items.count().now_or_never().unwrap();
            check::<Vec<Person>>(&model, strategy);
        }
    }
}

fn check<T: Extract + PartialEq + Debug>(model: &Scripted, strategy: Strategy) {
    let extractor = T::extractor(model).strategy(strategy).attempts(1);
    let run = extractor.run("text").now_or_never().unwrap();
    let mut stream = extractor.stream("text");
    while let Some(event) = stream.next().now_or_never().unwrap() {
        if let Event::Done(streamed) = event {
            assert_eq!(streamed.result.as_ref().ok(), run.result.as_ref().ok());
        }
    }
    if let (Ok(_), Some(json)) = (run.result, run.stats.answer) {
        serde_json::from_str::<serde_json::Value>(&json).map(drop).or_else(|error| {
            if error.to_string().contains("recursion limit") { Ok(()) } else { Err(error) }
        }).unwrap();
        assert!(saidex::parse::<T>(&json).is_ok(), "the answer's JSON must read back: {json}");
    }
}
