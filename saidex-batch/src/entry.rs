//! The lines of a journal.

use saidex_core::Stats;
use saidex_core::provider::{Response, SubmittedBatch};
use serde::{Deserialize, Serialize};

pub(crate) const FORMAT: &str = "saidex-journal/1";

/// The first line.
#[derive(Serialize, Deserialize)]
pub(crate) struct Header {
    pub format: String,
    #[serde(default)]
    pub extractor: String,
}

/// Any later line. Of those with one key, the last holds.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Entry {
    Run {
        id: String,
        document: String,
        limits: String,
        error: Option<String>,
        stats: Box<Stats>,
    },
    /// A reply that led to another call.
    Reply {
        request: String,
        response: Box<Response>,
    },
    Submitted(SubmittedBatch),
    /// A line of a batch's results, as the provider wrote it.
    Result {
        request: String,
        line: String,
    },
    /// A batch whose results are all above.
    Collected(SubmittedBatch),
    /// The id of a batch whose files are deleted.
    Closed(String),
}

#[derive(Clone, Copy, Hash, PartialEq)]
pub(crate) enum Key<'a> {
    Run(&'a str),
    Reply(&'a str),
    Result(&'a str),
}

impl Entry {
    pub fn key(&self) -> Option<Key<'_>> {
        match self {
            Self::Run { id, .. } => Some(Key::Run(id)),
            Self::Reply { request, .. } => Some(Key::Reply(request)),
            Self::Result { request, .. } => Some(Key::Result(request)),
            Self::Submitted(_) | Self::Collected(_) | Self::Closed(_) => None,
        }
    }
}

/// As text, since many readers of JSON round a 64-bit number.
pub(crate) fn hex(fingerprint: u64) -> String {
    format!("{fingerprint:016x}")
}
