//! Grounding on real documents: their labels must pass, and altered labels must not.

use std::collections::BTreeMap;

use futures_util::FutureExt;
use saidex::testing::Scripted;
use saidex::{Date, Extract, Locale};
use serde_json::{Value, json};

#[derive(Extract)]
struct Grounded<T>(#[extract(grounded)] T);

/// The words of `text` in which the value is found.
fn found<'t>(kind: &str, value: &Value, text: &'t str, locale: Locale) -> Option<&'t str> {
    fn run<T: Extract>(model: &Scripted, text: &str, locale: Locale) -> saidex::Stats {
        Grounded::<T>::extractor(model).locale(locale).attempts(1).run(text).now_or_never().unwrap().stats
    }
    let model = Scripted::new([json!({"value": value}).to_string()]);
    let stats = match kind {
        "date" => run::<Date>(&model, text, locale),
        "number" => run::<f64>(&model, text, locale),
        _ => run::<String>(&model, text, locale),
    };
    stats.spans.first().map(|span| &text[span.range.clone()])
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
    // For each kind of value: labels that passed, labels, alterations that passed, alterations.
    let mut counts: BTreeMap<&str, [u32; 4]> = BTreeMap::new();
    for (task, locale) in [("receipts", Locale::new().day_first()), ("contracts", Locale::new())] {
        for record in crate::shared(&format!("data/labelled/{task}.dev.jsonl")).lines() {
            let record: Value = record.parse().unwrap();
            let (id, text) = (&record["id"], record["text"].as_str().unwrap());
            for (field, gold) in record["gold"].as_object().unwrap().iter().filter(|(_, gold)| !gold.is_null()) {
                let kind = if field.ends_with("date") {
                    "date"
                } else if gold.is_number() {
                    "number"
                } else {
                    "text"
                };
                let count = counts.entry(kind).or_default();
                for value in gold.as_array().map_or(std::slice::from_ref(gold), |values| values) {
                    let passes = found(kind, value, text, locale).is_some();
                    (count[0], count[1]) = (count[0] + u32::from(passes), count[1] + 1);
                    if !passes {
                        println!("missed {id} {field}: {value}");
                    }
                    for altered in alterations(kind, value) {
                        let place = found(kind, &altered, text, locale)
                            .inspect(|place| println!("passed {id} {field}: {altered} as {place:?}"));
                        (count[2], count[3]) = (count[2] + u32::from(place.is_some()), count[3] + 1);
                    }
                }
            }
        }
    }
    println!("{counts:?}");
    let total = |column: usize| counts.values().map(|count| count[column]).sum::<u32>();
    assert!(total(0) * 100 >= total(1) * 95 && total(2) * 100 <= total(3));
}
