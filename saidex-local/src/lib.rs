//! A model that runs in this process, on the CPU.
//!
//! It knows the type that is asked for, and uses that: tokens that the grammar forces, and guesses
//! from the source text, go through the model together, which costs little more than one.

mod chat;
mod client;
mod config;
mod draft;
mod engine;
mod files;
mod grammar;
mod llama;
mod progress;
mod quotation;
mod releasable;
mod sampler;
mod weights;

pub use client::Local;

/// The libraries here each have an error type, and all of them end as a message.
type Fallible<T> = Result<T, Box<dyn std::error::Error + Send + Sync>>;
