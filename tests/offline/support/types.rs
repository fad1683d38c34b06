//! The types that several tests use, most of them from the reply corpus.

use saidex::{Context, Date, Extract, Issue};
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Extract, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Person {
    pub name: String,
    pub age: u32,
    pub email: Option<String>,
    #[serde(default)]
    pub tags: Vec<String>,
}

impl Person {
    pub fn new(name: &str, age: u32) -> Self {
        Self { name: name.into(), age, email: None, tags: Vec::new() }
    }
}

#[derive(Clone, Debug, PartialEq, Extract, Serialize)]
pub struct Invoice {
    pub number: String,
    pub issued: Date,
    pub currency: Currency,
    pub total: f64,
    pub paid: bool,
    pub lines: Vec<Line>,
    pub note: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Extract, Serialize)]
pub struct Line {
    pub description: String,
    pub quantity: u32,
    pub unit_price: f64,
}

#[derive(Clone, Copy, Debug, PartialEq, Extract, Serialize)]
#[serde(rename_all = "UPPERCASE")]
pub enum Currency {
    Usd,
    Eur,
    Gbp,
    Brl,
}

#[derive(Clone, Debug, PartialEq, Extract, Serialize)]
#[serde(tag = "status", rename_all = "lowercase")]
pub enum Moderation {
    Approved { summary: String },
    Flagged { reason: String, severity: Severity },
}

#[derive(Clone, Copy, Debug, PartialEq, Extract, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    Low,
    Medium,
    High,
}

#[derive(Clone, Copy, Debug, PartialEq, Extract, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Sentiment {
    Positive,
    Negative,
    Neutral,
}

#[derive(Clone, Debug, PartialEq, Extract, Serialize)]
pub struct Tree {
    pub label: String,
    #[serde(default)]
    pub children: Vec<Tree>,
}

pub const ANN: &str = r#"{"name": "Ann", "age": 30}"#;

#[derive(Debug, Extract)]
pub struct Quoted {
    #[extract(validate(is_allowed, context))]
    pub word: String,
}

fn is_allowed(word: &str, context: &Context) -> Result<(), Issue> {
    let is_listed = context.get::<Vec<&str>>().is_some_and(|allowed| allowed.contains(&word));
    if is_listed && context.sources()[0].text().contains(word) { Ok(()) } else { Err(Issue::new("not allowed")) }
}
