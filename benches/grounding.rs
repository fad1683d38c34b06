//! Grounding many values in a 1 MB source, beside normalising that source once.

use std::fmt::Write;

use divan::Bencher;
use futures_util::FutureExt;
use saidex::testing::Scripted;
use saidex::{Date, Extract};
use serde_json::{Value, json};

#[derive(Extract)]
#[extract(grounded)]
struct Values {
    names: Vec<String>,
    amounts: Vec<f64>,
    dates: Vec<Date>,
}

/// A ledger, and a reply with some of its names, amounts and dates, spread over all of it.
fn ledger(names: usize, amounts: usize, dates: usize) -> (String, String) {
    const SYLLABLES: [&str; 10] = ["ka", "lor", "mi", "sen", "tu", "vé", "bra", "don", "el", "fi"];
    let (mut text, mut rows) = (String::new(), Vec::new());
    while text.len() < 1_000_000 {
        let row = rows.len();
        let name: String =
            format!("{:05}", row * 7919 % 100_000).bytes().map(|digit| SYLLABLES[usize::from(digit - b'0')]).collect();
        let (cents, date) =
            (100_000 + row * 6151 % 900_000, Date::constant(1995, 1, 1) + jiff::Span::new().days(row as i64));
        let amount = format!("{},{:03}.{:02}", cents / 100_000, cents / 100 % 1000, cents % 100);
        let _ = writeln!(
            text,
            "On {}, {name} Trading Ltd paid the supplier EUR {amount} for goods that were delivered as agreed.",
            date.strftime("%-d %B %Y")
        );
        rows.push([json!(format!("{name} Trading Ltd")), json!(cents as f64 / 100.0), json!(date)]);
    }
    let some = |column: usize, count: usize| -> Value {
        rows.iter().step_by(rows.len() / count.max(1)).take(count).map(|row| row[column].clone()).collect()
    };
    (text, json!({"names": some(0, names), "amounts": some(1, amounts), "dates": some(2, dates)}).to_string())
}

/// One name, on the first line, costs nothing but the normalising.
#[divan::bench(args = [[1, 0, 0], [1000, 0, 0], [0, 1000, 0], [0, 0, 1000], [334, 333, 333]], min_time = 1)]
fn names_amounts_dates(bencher: Bencher, [names, amounts, dates]: [usize; 3]) {
    let (text, reply) = ledger(names, amounts, dates);
    bencher.bench(|| Values::extract(&Scripted::new([&reply]), &text).now_or_never().unwrap().unwrap());
}

fn main() {
    divan::main();
}
