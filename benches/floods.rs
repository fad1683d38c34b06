//! Hostile replies, at two sizes, to show that rejecting them takes linear time.

mod contract;

use contract::Contract;
use divan::Bencher;

const UNITS: [&str; 13] = [
    "[",
    "{",
    "\"",
    "}",
    "see {this} and [that], ",
    "{}",
    "{\"title\": 1} or ",
    "<a>",
    "<a b=\"",
    "<think>",
    "[«]",
    "[/*]",
    "[\"a\"//]",
];

#[divan::bench(consts = [1_000_000, 10_000_000], args = UNITS, sample_count = 3)]
fn json<const BYTES: usize>(bencher: Bencher, unit: &str) {
    let flood = unit.repeat(BYTES / unit.len());
    bencher
        .bench(|| (saidex::parse::<Contract>(&flood).unwrap_err(), saidex::parse::<Vec<String>>(&flood).unwrap_err()));
}

#[divan::bench(consts = [1_000_000, 10_000_000], args = UNITS, sample_count = 3)]
fn xml<const BYTES: usize>(bencher: Bencher, unit: &str) {
    let flood = unit.repeat(BYTES / unit.len());
    bencher.bench(|| saidex::parse_xml::<Contract>(&flood).unwrap_err());
}

fn main() {
    divan::main();
}
