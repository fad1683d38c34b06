//! The tests that need no model, no key and no data from outside the repository.

mod corpus;
mod types;
