//! The saidex provider for OpenAI, and for the servers that speak its API.

mod batch;
mod chat;
mod client;
mod errors;
mod ollama;
mod responses;
mod server;

pub use client::{Api, OpenAi};
pub use server::Server;
