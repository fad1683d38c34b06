//! Replies of many shapes, beside serde_json reading the same value into the same type.
//!
//! The two take turns, so that a busy machine slows both.

use std::collections::BTreeMap;
use std::fmt::Debug;
use std::hint::black_box;
use std::time::Instant;

use saidex::{Date, Extract};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::Value;

macro_rules! types {
    ($($item:item)*) => {$(#[derive(Debug, PartialEq, Extract, Serialize, Deserialize)] $item)*};
}

macro_rules! wide {
    ($($field:ident)*) => {
        types!(struct Wide { $($field: Option<u32>),* });

        fn wide(number: usize) -> Wide {
            Wide { $($field: (!(number + stringify!($field).len()).is_multiple_of(3)).then_some(number as u32)),* }
        }
    };
}

wide!(
    revenue cost_of_sales gross_profit wages rent depreciation interest tax net_income cash receivables inventory plant
    goodwill payables loans provisions share_capital reserves dividends headcount sites orders returns
);

types! {
    struct Tree { label: String, children: Vec<Tree> }

    struct Sale { item: String, day: Date, price: f64, is_paid: bool }

    #[serde(tag = "kind", rename_all = "snake_case")]
    enum Tagged { Click { x: u32, y: u32 }, Key { name: String }, Close }

    #[serde(untagged)]
    enum Untagged { Count(u64), Name(String), Point { x: f64, y: f64 } }
}

fn tree(depth: usize) -> Tree {
    Tree { label: format!("level {depth}"), children: (depth > 0).then(|| tree(depth - 1)).into_iter().collect() }
}

fn sale(number: usize) -> Sale {
    let day = Date::new(2020, 1 + (number % 12) as i8, 1 + (number % 28) as i8).unwrap();
    Sale { item: format!("lamp {number}"), day, price: number as f64 + 0.25, is_paid: number.is_multiple_of(2) }
}

fn tagged(number: usize) -> Tagged {
    match number % 3 {
        0 => Tagged::Click { x: number as u32, y: 40 },
        1 => Tagged::Key { name: format!("F{number}") },
        _ => Tagged::Close,
    }
}

fn untagged(number: usize) -> Untagged {
    match number % 3 {
        0 => Untagged::Count(number as u64),
        1 => Untagged::Name(format!("name {number}")),
        _ => Untagged::Point { x: number as f64 / 8.0, y: 0.5 },
    }
}

fn xml(name: &str, value: &Value) -> String {
    let content = match value {
        Value::Array(items) => items.iter().map(|item| xml("item", item)).collect(),
        Value::Object(entries) => entries.iter().map(|(key, value)| xml(key, value)).collect(),
        Value::String(text) => text.clone(),
        other => other.to_string(),
    };
    format!("<{name}>{content}</{name}>")
}

fn microseconds<T>(calls: usize, call: impl Fn() -> T) -> f64 {
    let started = Instant::now();
    (0..calls).for_each(|_| drop(black_box(call())));
    started.elapsed().as_secs_f64() * 1e6 / calls as f64
}

fn compare<T: Debug + PartialEq + DeserializeOwned>(name: &str, json: &str, ours: impl Fn() -> T) {
    // `cargo bench` passes `--bench`, and any filter before it.
    if std::env::args().skip(1).any(|filter| !filter.starts_with('-') && !name.contains(&filter)) {
        return;
    }
    let theirs = || serde_json::from_str::<T>(black_box(json)).unwrap();
    assert_eq!(ours(), theirs());
    let calls = 1 + 400_000 / json.len();
    let rounds = (0..100).map(|_| (microseconds(calls, &ours), microseconds(calls, theirs)));
    let (ours, theirs) = rounds.reduce(|a, b| (a.0.min(b.0), a.1.min(b.1))).unwrap();
    println!("{name:12} {:7} B {ours:9.2} µs, serde_json {theirs:9.2} µs: {:.2}x", json.len(), ours / theirs);
}

fn json<T: Debug + PartialEq + Extract + Serialize + DeserializeOwned>(name: &str, value: T) {
    let text = if name == "indented" { serde_json::to_string_pretty(&value) } else { serde_json::to_string(&value) };
    let text = text.unwrap();
    compare(name, &text, || saidex::parse::<T>(black_box(&text)).unwrap().value);
}

fn list<T>(len: usize, item: impl Fn(usize) -> T) -> Vec<T> {
    (0..len).map(item).collect()
}

fn main() {
    for scale in [1, 200] {
        json("wide", list(2 * scale, wide));
        json("deep", list(scale, |_| tree(30)));
        json("integers", list(120 * scale, |number| (number as i64 * 7919) % 1_000_003 - 5000));
        json("floats", list(100 * scale, |number| (number * 7919 % 1_000_003) as f64 / 100.0));
        json(
            "escapes",
            list(12 * scale, |number| format!("Line {number}:\n\t\"Yes,\" she said.\nSee C:\\logs\\today.\n")),
        );
        json("non-ASCII", list(12 * scale, |number| format!("契約書第{number}条 — Überprüfung, договор 🦀")));
        json("tagged", list(30 * scale, tagged));
        json("untagged", list(60 * scale, untagged));
        json("map", BTreeMap::from_iter(list(50 * scale, |number| (format!("account {number}"), number as u32))));
        json("indented", list(10 * scale, sale));

        let sales = serde_json::to_value(list(10 * scale, sale)).unwrap();
        let markup = xml("items", &sales);
        compare("XML", &sales.to_string(), || saidex::parse_xml::<Vec<Sale>>(black_box(&markup)).unwrap().value);
    }
}
