//! The tests that need no model, no key and no data from outside the repository.

mod agreement;
#[cfg(feature = "checked")]
mod checked;
mod checks;
mod corpus;
mod derive;
mod eval;
mod extractor;
mod foreign;
mod grounding;
mod hygiene;
mod limits;
mod mess;
#[path = "../common/mock.rs"]
mod mock;
mod openai;
mod quality;
mod reading;
mod recovery;
mod research;
mod schemas;
mod streaming;
mod tools;
mod tracing;
mod types;
mod verdict;
mod xml;
