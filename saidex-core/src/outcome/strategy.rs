use std::fmt;

use serde::{Deserialize, Serialize};

/// How the model is told what to write.
///
/// Whichever is used, the reply is read and checked here.
// Stored hashes cover a variant's position, so a new one goes last.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Strategy {
    /// The first of `Native`, `Tool` and `Json` that the provider offers and its server accepts.
    #[default]
    Auto,
    /// The provider enforces the schema.
    Native,
    /// The model must call a tool whose arguments are the answer.
    Tool,
    /// The prompt shows the schema and asks for JSON.
    Json,
    /// The prompt shows a template and asks for XML.
    Xml,
    /// The prompt gives the field names only. A baseline for comparisons.
    Raw,
}

impl fmt::Display for Strategy {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Debug::fmt(self, f)
    }
}
