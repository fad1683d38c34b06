//! The saidex provider for OpenAI, and for the servers that speak its API.

mod batch;
mod chat;
mod client;
mod context;
mod errors;
mod ollama;
mod probabilities;
mod responses;
mod server;
mod service;

pub use client::{Api, OpenAi};
pub use server::Server;
