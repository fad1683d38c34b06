//! The saidex provider for OpenAI, and for the servers that speak its API.

mod chat;
mod client;
mod control_tokens;
mod errors;
mod server;

pub use client::OpenAi;
