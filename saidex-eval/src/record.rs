use saidex_core::Stats;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::Verdict;
use crate::documents::present;

/// One contender's run on one document.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Record {
    /// The contender.
    pub contender: String,
    /// The document.
    pub id: String,
    /// Its label.
    #[serde(default, skip_serializing_if = "Option::is_none", deserialize_with = "present")]
    pub gold: Option<Value>,
    /// The value, if one was returned.
    #[serde(default, skip_serializing_if = "Option::is_none", deserialize_with = "present")]
    pub extracted: Option<Value>,
    /// Why none was.
    pub error: Option<String>,
    /// How each field compares with the label.
    pub verdicts: Vec<Verdict>,
    /// The run's record, with its model and schema.
    pub stats: Stats,
}
