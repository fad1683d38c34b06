//! Runs an extractor over a whole corpus ([`Job`]), or over a document too long for one call ([`Splitter`]).

// A module imports only those above it.
mod error;

mod document;

mod entry;

mod journal;

mod pace;

mod shared;

mod rounds;

mod gate;

mod pieces;
mod progress;

mod worker;

mod job;

mod split;

pub use document::{Document, Finished};
pub use error::JobError;
pub use job::Job;
pub use journal::summarize_journal;
pub use split::{FailedPiece, Gathered, Located, Splitter};
