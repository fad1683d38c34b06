//! Grounding many values in a 1 MB source, beside normalising that source once, and a few in 1 KB,
//! beside not grounding them.

use std::fmt::Write;

use divan::Bencher;
use futures_util::FutureExt;
use saidex::testing::Scripted;
use saidex::{Date, Extract};
use serde_json::{Value, json};

macro_rules! values {
    ($($(#[$option:meta])* $name:ident),*) => {$(
        #[derive(Extract)]
        $(#[$option])*
        struct $name {
            names: Vec<String>,
            amounts: Vec<f64>,
            dates: Vec<Date>,
        }
    )*};
}

values!(
    Ungrounded,
    #[extract(grounded)]
    Grounded,
    #[extract(grounded(exact))]
    Exact
);

/// A ledger, and a reply with some of its names, amounts and dates, spread over all of it.
fn ledger(bytes: usize, [names, amounts, dates]: [usize; 3]) -> (String, String) {
    const SYLLABLES: [&str; 10] = ["ka", "lor", "mi", "sen", "tu", "vé", "bra", "don", "el", "fi"];
    let (mut text, mut rows) = (String::new(), Vec::new());
    while text.len() < bytes {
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
fn large(bencher: Bencher, names_amounts_dates: [usize; 3]) {
    extract::<Grounded>(bencher, ledger(1_000_000, names_amounts_dates));
}

#[divan::bench(types = [Ungrounded, Grounded, Exact], min_time = 1)]
fn small<T: Extract>(bencher: Bencher) {
    extract::<T>(bencher, ledger(1000, [3, 3, 3]));
}

fn extract<T: Extract>(bencher: Bencher, (text, reply): (String, String)) {
    bencher.bench(|| T::extract(&Scripted::new([&reply]), &text).now_or_never().unwrap().unwrap());
}

fn main() {
    divan::main();
}
