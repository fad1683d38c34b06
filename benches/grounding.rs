//! Grounding many values in a 1 MB source, beside normalising that source once, and a few in 1 KB,
//! beside not grounding them. Fuzzy quotations, a stream of items and many passages each run at two sizes, to
//! show that time is linear.

use std::fmt::Write;

use divan::Bencher;
use futures_util::StreamExt;
use saidex::testing::Scripted;
use saidex::{Date, Extract, Input};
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

#[derive(Extract)]
struct Quotations(#[extract(grounded(fuzzy))] Vec<String>);

/// Twenty quotations of 300 characters for each 300 KB, with one typo in each.
#[divan::bench(args = [300_000, 3_000_000], min_time = 1)]
fn fuzzy(bencher: Bencher, bytes: usize) {
    let (text, _) = ledger(bytes, [0; 3]);
    let lines = Vec::from_iter(text.lines());
    let quotation = |lines: &[&str]| lines[..3].join(" ").replacen("supplier", "suplier", 1);
    let reply = Value::from_iter(lines.chunks_exact(lines.len() * 15_000 / bytes).map(quotation));
    extract::<Quotations>(bencher, (text.clone(), reply.to_string()));
}

#[derive(Extract)]
#[extract(grounded)]
struct Item {
    name: String,
    quantity: u32,
    price: f64,
}

/// Lines of 100 bytes, and their items. All have the same first words, and a third of them the same quantity.
fn order(items: usize) -> (String, String) {
    let row =
        |row: usize| (format!("Stainless steel bolt, type {row}"), row % 3 + 1, (row * 37 % 9000 + 100) as f64 / 100.0);
    let line = |(name, quantity, price)| format!("{name:<70}{quantity:>10}{price:>19.2}\n");
    let item = |(name, quantity, price)| json!({"name": name, "quantity": quantity, "price": price});
    let text = String::from_iter((0..items).map(row).map(line));
    (text, Value::from_iter((0..items).map(row).map(item)).to_string())
}

#[divan::bench(args = [1000, 10_000], min_time = 1)]
fn passages(bencher: Bencher, items: usize) {
    let (text, reply) = order(items);
    let runtime = tokio::runtime::Builder::new_current_thread().build().unwrap();
    bencher.bench(|| {
        let input = Input::passages(text.lines().enumerate().map(|(row, line)| (row.to_string(), line)));
        runtime.block_on(Vec::<Item>::extract(&Scripted::new([&reply]), input)).unwrap()
    });
}

#[divan::bench(args = [1000, 10_000], min_time = 1)]
fn stream_items(bencher: Bencher, items: usize) {
    let (text, reply) = order(items);
    let runtime = tokio::runtime::Builder::new_current_thread().build().unwrap();
    bencher.bench(|| {
        let stream = Vec::<Item>::extractor(&Scripted::new([&reply]).delta_chars(16)).stream_items(&text);
        assert_eq!(runtime.block_on(stream.map(Result::unwrap).count()), items);
    });
}

fn extract<T: Extract>(bencher: Bencher, (text, reply): (String, String)) {
    let runtime = tokio::runtime::Builder::new_current_thread().build().unwrap();
    bencher.bench(|| runtime.block_on(T::extract(&Scripted::new([&reply]), &text)).unwrap());
}

fn main() {
    divan::main();
}
