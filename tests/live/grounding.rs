//! Grounding on real documents: their labels must pass, and altered labels must not.

use std::collections::BTreeMap;
use std::process::Command;

use futures_util::FutureExt;
use saidex::testing::Scripted;
use saidex::{Date, Extract, Locale};
use serde_json::{Value, json};

#[derive(Extract)]
struct Grounded<T>(#[extract(grounded)] T);

/// The words of `text` in which the value is found, and whether it is flagged there.
fn found<'t>(kind: &str, value: &Value, text: &'t str, locale: Locale) -> Option<(&'t str, bool)> {
    fn run<T: Extract>(model: &Scripted, text: &str, locale: Locale) -> saidex::Stats {
        Grounded::<T>::extractor(model).locale(locale).attempts(1).run(text).now_or_never().unwrap().stats
    }
    let model = Scripted::new([json!({"value": value}).to_string()]);
    let stats = match kind {
        "date" => run::<Date>(&model, text, locale),
        "number" => run::<f64>(&model, text, locale),
        _ => run::<String>(&model, text, locale),
    };
    stats.spans.first().map(|span| (&text[span.range.clone()], stats.flags().next().is_some()))
}

/// Each label of a record: its field, its kind and its value.
fn labels(record: &Value) -> impl Iterator<Item = (&str, &'static str, &Value)> {
    let fields = record["gold"].as_object().unwrap().iter().filter(|(_, gold)| !gold.is_null());
    fields.flat_map(|(field, gold)| {
        let kind = match gold {
            _ if field.ends_with("date") || field.starts_with("flight") => "date",
            Value::Number(_) => "number",
            _ => "text",
        };
        gold.as_array()
            .map_or(std::slice::from_ref(gold), |values| values)
            .iter()
            .map(move |value| (&**field, kind, value))
    })
}

#[derive(Debug, Default)]
struct Count {
    all: u32,
    accepted: u32,
    flagged: u32,
}

impl Count {
    fn add(&mut self, found: Option<(&str, bool)>) {
        self.all += 1;
        self.accepted += u32::from(found.is_some());
        self.flagged += u32::from(found.is_some_and(|(_, is_flagged)| is_flagged));
    }
}

/// The value with each digit raised by one in turn, and with each word replaced by one from another label.
fn alterations(kind: &str, value: &Value) -> Vec<Value> {
    let text = value.as_f64().map_or_else(|| value.as_str().unwrap().to_owned(), |number| format!("{number:.2}"));
    let raised = |(at, digit): (usize, &str)| {
        format!("{}{}{}", &text[..at], (digit.parse::<u8>().unwrap() + 1) % 10, &text[at + 1..])
    };
    let digits = text.match_indices(|c: char| c.is_ascii_digit()).map(raised);
    let words: Vec<_> = text.split(' ').collect();
    let other = |at: usize| {
        ["Trading", "Jalan", "Agreement", "Inc", "New"]
            .into_iter()
            .cycle()
            .skip(at)
            .find(|word| !words[at].to_lowercase().contains(&word.to_lowercase()))
    };
    let replaced =
        (0..words.len()).map(|at| [&words[..at], &[other(at).unwrap()], &words[at + 1..]].concat().join(" "));
    match kind {
        "number" => digits.map(|number| number.parse::<f64>().unwrap().into()).collect(),
        "date" => digits.filter(|date| date.parse::<Date>().is_ok()).map(Value::from).collect(),
        _ => digits.chain(replaced).map(Value::from).collect(),
    }
}

#[test]
fn labels_pass_and_altered_labels_do_not() {
    // For each kind of value: the labels, and their alterations.
    let mut counts: BTreeMap<&str, [Count; 2]> = BTreeMap::new();
    for (task, locale) in [("receipts", Locale::new().day_first()), ("contracts", Locale::new())] {
        for record in crate::shared(&format!("data/labelled/{task}.dev.jsonl")).lines() {
            let record: Value = record.parse().unwrap();
            let (id, text) = (&record["id"], record["text"].as_str().unwrap());
            for (field, kind, value) in labels(&record) {
                let ([labels, altered], place) = (counts.entry(kind).or_default(), found(kind, value, text, locale));
                labels.add(place);
                if place.is_none_or(|(_, is_flagged)| is_flagged) {
                    println!("missed or flagged {id} {field}: {value} as {place:?}");
                }
                for value in alterations(kind, value) {
                    let place = found(kind, &value, text, locale);
                    altered.add(place.inspect(|place| println!("passed {id} {field}: {value} as {place:?}")));
                }
            }
        }
    }
    println!("{counts:#?}");
    let total = |count: fn(&[Count; 2]) -> u32| counts.values().map(count).sum::<u32>();
    let labels = total(|[labels, _]| labels.all);
    assert!(total(|[labels, _]| labels.accepted) * 100 >= labels * 99);
    assert!(total(|[labels, _]| labels.flagged) * 100 < labels * 3);
    assert!(total(|[_, altered]| altered.accepted) * 200 <= total(|[_, altered]| altered.all));
}

#[test]
fn the_labels_of_orders_pass_in_the_text_of_their_pdfs() {
    for options in [&[][..], &["-layout"]] {
        let mut count = Count::default();
        for record in crate::shared("data/documents/orders.jsonl").lines() {
            let record: Value = record.parse().unwrap();
            let file =
                format!("{}/../shared/data/documents/{}", env!("CARGO_MANIFEST_DIR"), record["file"].as_str().unwrap());
            let output = Command::new("pdftotext").args(options).args([&file, "-"]).output().unwrap();
            let text = String::from_utf8(output.stdout).unwrap();
            for (field, kind, value) in labels(&record) {
                let place = found(kind, value, &text, Locale::new());
                count.add(place);
                if place.is_none_or(|(_, is_flagged)| is_flagged) {
                    println!("missed or flagged {options:?} {} {field}: {value} as {place:?}", record["id"]);
                }
            }
        }
        println!("{options:?}: {count:?}");
        assert!(count.accepted * 100 >= count.all * 98);
    }
}
