//! The corpus of hard cases, which is model-written and model-labelled.

use saidex::{Date, Locale};
use serde_json::Value;

use crate::support::grounding::{Found, Fuzzy, Plain, found};

#[test]
fn what_a_text_says_passes_and_nothing_else_passes_unmarked() {
    let mut wrong = Vec::new();
    for line in include_str!("../../data/grounding.jsonl").lines() {
        let case: Value = line.parse().unwrap();
        let (value, text) = (case["value"].clone(), case["text"].as_str().unwrap());
        let find = match case["type"].as_str().unwrap() {
            "number" => found::<Plain<f64>>,
            "text" => found::<Plain<String>>,
            "fuzzy" => found::<Fuzzy>,
            "date" => found::<Plain<Date>>,
            #[cfg(feature = "checked")]
            "iban" => found::<Plain<saidex::checked::Iban>>,
            #[cfg(feature = "checked")]
            "phone" => found::<Plain<saidex::checked::Phone>>,
            #[cfg(feature = "checked")]
            "email" => found::<Plain<saidex::checked::Email>>,
            #[cfg(feature = "checked")]
            "currency" => found::<Plain<saidex::checked::CurrencyCode>>,
            _ if cfg!(feature = "checked") => panic!("unknown type: {line}"),
            _ => continue,
        };
        match (case["expect"].as_str().unwrap(), find(value, text, Locale::new())) {
            ("pass", Found::Flagged(_)) => println!("flagged: {line}"),
            ("pass", Found::Likely(_)) | ("doubt", Found::Flagged(_)) | ("doubt" | "fail", Found::Rejected) => {}
            (_, found) => wrong.push(format!("{line}: {found:?}\n")),
        }
    }
    assert!(wrong.is_empty(), "\n{}", wrong.concat());
}
