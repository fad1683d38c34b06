//! The tests that need no model, no key and no data from outside the repository.

mod agreement;
mod batches;
#[cfg(feature = "checked")]
mod checked;
mod checks;
mod conformance;
mod conversation;
mod corpus;
mod crash;
mod decoding;
mod derive;
mod eval;
mod extractor;
mod foreign;
#[path = "../common/formats.rs"]
mod formats;
mod grounding;
mod hygiene;
mod jobs;
mod limits;
mod mess;
#[path = "../common/mock.rs"]
mod mock;
mod openai;
mod options;
mod positions;
mod quality;
mod reading;
mod recovery;
mod released;
mod research;
mod schemas;
mod servers;
mod splitting;
mod streaming;
mod surroundings;
mod syntax;
mod tools;
mod tracing;
mod types;
mod unions;
mod verdict;
mod wrappers;
mod xml;
