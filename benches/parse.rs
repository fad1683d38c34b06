//! A reply to a value, beside serde_json reading the clean reply into the same struct.

mod contract;

use contract::Contract;
use divan::{Bencher, black_box};

const SIZES: [&str; 3] = ["0.7 KB", "7 KB", "70 KB"];

fn clean(size: &str) -> &'static str {
    match size {
        "0.7 KB" => include_str!("data/contract-small.json"),
        "7 KB" => include_str!("data/contract-7kb.json"),
        _ => include_str!("data/contract-large.json"),
    }
}

#[divan::bench(args = SIZES, min_time = 1)]
fn serde_json_clean(bencher: Bencher, size: &str) {
    bencher.bench(|| serde_json::from_str::<Contract>(black_box(clean(size))).unwrap());
}

#[divan::bench(args = SIZES, min_time = 1)]
fn saidex_clean(bencher: Bencher, size: &str) {
    saidex(bencher, clean(size), size);
}

#[divan::bench(args = ["0.7 KB", "70 KB"], min_time = 1)]
fn saidex_dirty(bencher: Bencher, size: &str) {
    let small = include_str!("data/contract-small-dirty.txt");
    saidex(bencher, if size == "70 KB" { include_str!("data/contract-large-dirty.txt") } else { small }, size);
}

fn saidex(bencher: Bencher, reply: &str, size: &str) {
    assert_eq!(saidex::parse::<Contract>(reply).unwrap().value, serde_json::from_str(clean(size)).unwrap());
    bencher.bench(|| saidex::parse::<Contract>(black_box(reply)).unwrap());
}

fn main() {
    divan::main();
}
