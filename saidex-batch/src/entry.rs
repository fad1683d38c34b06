//! The lines of a journal.

use saidex_core::Stats;
use saidex_core::provider::{PendingBatch, Response, SubmittedBatch};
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
    /// A batch that is about to be submitted. Unless one of the next two follows, it may have been.
    Submitting(PendingBatch),
    NotSubmitted,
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
            Self::Submitting(_) | Self::NotSubmitted | Self::Submitted(_) | Self::Collected(_) | Self::Closed(_) => {
                None
            }
        }
    }
}

/// Version 0.1.0 stored an error only as it displays, which is with its issues after its message.
pub(crate) fn add_message(stats: &mut Stats, shown: Option<String>) {
    let Some(shown) = shown.filter(|_| stats.error.is_none()) else { return };
    let end = stats.issues.iter().filter_map(|issue| shown.find(&format!(": {issue}"))).min();
    stats.error = Some(shown[..end.unwrap_or(shown.len())].into());
}
