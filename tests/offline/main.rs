//! The tests that need no model, no key and no data from outside the repository.

mod agreement;
mod checks;
mod corpus;
mod derive;
mod extractor;
mod foreign;
mod hygiene;
mod limits;
mod mess;
#[path = "../common/mock.rs"]
mod mock;
mod openai;
mod reading;
mod schemas;
mod streaming;
mod tracing;
mod types;
mod verdict;
mod xml;
