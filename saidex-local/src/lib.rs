//! A model that runs in this process, on the CPU.
//!
//! It knows the type that is asked for, and uses that: tokens that the grammar forces, and guesses
//! from the source text, go through the model together, as do the tokens of all calls that are waiting.

// Each module imports only those above it.
mod config;

mod files;

mod model;
mod text;

mod reply;

mod scheduler;

mod client;

pub use client::Local;

/// The libraries here each have an error type, and all of them end as a message.
type Fallible<T> = Result<T, Box<dyn std::error::Error + Send + Sync>>;
