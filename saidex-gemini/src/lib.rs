//! The saidex provider for Google's Gemini API.

mod client;
mod continuation;
mod request;
mod response;
mod wire;

pub use client::Gemini;
