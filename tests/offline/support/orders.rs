//! An order with a list of lines, for the tests of recovery.

use saidex::provider::{Output, Request};
use saidex::{Extract, Issue};
use serde::Serialize;
use serde_json::{Value, json};

/// With `SUMS`, an invariant ties the total to the lines.
#[derive(Clone, Debug, PartialEq, Extract, Serialize)]
#[extract(invariant(adds_up, on(total)))]
pub struct Order<const SUMS: bool = false> {
    pub vendor: String,
    pub summary: String,
    #[extract(grounded)]
    pub po: Option<String>,
    pub lines: Vec<Line>,
    pub total: u64,
}

#[derive(Clone, Debug, PartialEq, Extract, Serialize)]
pub struct Line {
    #[extract(grounded)]
    pub name: String,
    #[extract(range = 1..)]
    pub qty: u64,
}

fn adds_up<const SUMS: bool>(order: &Order<SUMS>) -> Result<(), Issue> {
    let sum: u64 = order.lines.iter().map(|line| line.qty).sum();
    if !SUMS || sum == order.total { Ok(()) } else { Err(Issue::new("is not the sum of the lines")) }
}

/// A document with this many lines, and its right answer.
pub fn order(lines: usize) -> (String, Value) {
    let rows = String::from_iter((1..=lines).map(|qty| format!("part{qty}x {qty}\n")));
    let total = lines * (lines + 1) / 2;
    let lines = Value::from_iter((1..=lines).map(|qty| json!({"name": format!("part{qty}x"), "qty": qty})));
    let summary = "An order of parts for the workshop, to be delivered to the north gate before the end of the month.";
    let answer = json!({"vendor": "Acme", "summary": summary, "po": "PO-7", "lines": lines, "total": total});
    (format!("Acme, PO-7\n{rows}Subtotal\nTotal {total}"), answer)
}

/// The JSON pointer of a path such as `lines[2].qty`.
pub fn pointer(path: &str) -> String {
    format!("/{}", path.replace(['[', '.'], "/").replace(']', "").trim_start_matches('/'))
}

/// The answer with another value at this path.
pub fn with(answer: &Value, path: &str, value: impl Into<Value>) -> Value {
    let mut answer = answer.clone();
    *answer.pointer_mut(&pointer(path)).unwrap() = value.into();
    answer
}

/// The schema of each key that a request asks for.
pub fn asked_for(request: &Request) -> serde_json::Map<String, Value> {
    let (Output::Native(schema) | Output::Tool(schema)) = &request.output else { panic!("no schema") };
    schema.json.get().parse::<Value>().unwrap()["properties"].as_object().unwrap().clone()
}
