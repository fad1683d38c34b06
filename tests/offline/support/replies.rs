//! The corpus of messy replies.

use serde::Deserialize;
use serde_json::Value;

#[derive(Deserialize)]
pub struct Case {
    pub id: String,
    #[serde(rename = "type")]
    pub type_name: String,
    pub format: String,
    pub reply: String,
    pub expect: Option<Value>,
}

pub fn cases() -> Vec<Case> {
    include_str!("../../data/replies.jsonl").lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

/// Calls a generic function with the type that a case names.
macro_rules! with_type {
    ($case:expr, $function:ident $arguments:tt $($tail:tt)*) => {
        match $case.type_name.as_str() {
            "Person" => $function::<Person> $arguments $($tail)*,
            "People" => $function::<Vec<Person>> $arguments $($tail)*,
            "Invoice" => $function::<Invoice> $arguments $($tail)*,
            "Moderation" => $function::<Moderation> $arguments $($tail)*,
            "Sentiment" => $function::<Sentiment> $arguments $($tail)*,
            "Tree" => $function::<Tree> $arguments $($tail)*,
            other => panic!("no type {other}"),
        }
    };
}

pub(crate) use with_type;
