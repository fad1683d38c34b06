//! Which occurrence of a value its span is.

use saidex::{Extract, Input, Locale};
use serde_json::{Value, json};

use crate::support::grounding::{Plain, run};

#[derive(Debug, Extract)]
#[extract(grounded)]
struct Invoice {
    total: Option<f64>,
    lines: Vec<Line>,
}

#[derive(Debug, Extract)]
struct Line {
    name: String,
    quantity: u32,
    price: f64,
    amount: Option<f64>,
}

/// The text with each span in brackets.
fn marked<T: Extract>(answer: Value, text: &str) -> String {
    let run = run::<T>(&answer, text, Locale::new());
    assert_eq!(run.stats.issues, []);
    let mut marks =
        Vec::from_iter(run.stats.spans.iter().flat_map(|span| [(span.range.start, '['), (span.range.end, ']')]));
    marks.sort_unstable();
    marks.into_iter().rev().fold(text.to_owned(), |mut text, (at, mark)| {
        text.insert(at, mark);
        text
    })
}

#[track_caller]
fn check<T: Extract>(answer: Value, expected: &str) {
    assert_eq!(marked::<T>(answer, &expected.replace(['[', ']'], "")), expected);
}

#[test]
fn a_value_is_placed_in_the_row_of_its_item() {
    let arm = json!({"name": "Monitor arm", "quantity": 1, "price": 120, "amount": 120});
    check::<Invoice>(
        json!({"total": 120, "lines": [arm]}),
        "Lamp 3 40.00\nPage 1 of 2\n\u{C}[Monitor arm] [1] [120.00] [120.00]\nTotal [120.00]",
    );
    check::<Invoice>(json!({"lines": [arm]}), "Lamp 120.00\nPage 1 of 2\n\u{C}[Monitor arm] [1] [120.00] [120.00]");
}

#[test]
fn a_repeated_value_takes_its_occurrences_in_order() {
    check::<Plain<Vec<String>>>(
        json!(["Mira", "Mira", "Mira"]),
        "[Mira] rang. Later [Mira] wrote, and then [Mira] came.",
    );
}

#[test]
fn in_a_sentence_a_value_goes_with_the_nearest_name() {
    let line = |name| json!({"name": name, "quantity": 3, "price": 40});
    let text = "We ordered 3 chairs at $40 and 3 tables at $40.";
    let run = run::<Invoice>(&json!({"lines": [line("chairs"), line("tables")]}), text, Locale::new());
    assert_eq!(Vec::from_iter(run.stats.spans.iter().map(|span| span.range.start)), [13, 11, 24, 33, 31, 44]);
}

#[test]
fn a_record_of_several_lines_keeps_to_itself() {
    let line = |name| json!({"name": name, "quantity": 2, "price": 5});
    check::<Invoice>(
        json!({"lines": [line("Cup"), line("Mug")]}),
        "Name: Pen\nQty: 2\nPrice: 5\nName: [Cup]\nQty: [2]\nPrice: [5]\nName: [Mug]\nQty: [2]\nPrice: [5]",
    );
}

#[test]
fn an_item_is_found_in_its_own_passage() {
    let input = Input::passages([("a", "Pen 2 5.00"), ("b", "Cup 2 5.00")]);
    let run = run::<Invoice>(&json!({"lines": [{"name": "Cup", "quantity": 2, "price": 5}]}), input, Locale::new());
    assert_eq!(Vec::from_iter(run.stats.spans.iter().filter_map(|span| span.source.as_deref())), ["b"; 3]);
}

#[test]
fn a_span_is_in_the_text_as_it_was_supplied() {
    check::<Plain<Vec<String>>>(
        json!(["Café Müller", "12 High St", "ann@example.org", "1250"]),
        "\u{FEFF}<p>[Caf&eacute; <b>M&uuml;ller]</b></p>\r\n> [１２ High\r\n> St] <a href=\"mailto:[ann@example.org]\">[١٬٢٥٠]</a>",
    );
}
