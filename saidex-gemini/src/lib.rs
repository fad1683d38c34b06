//! The saidex provider for Google's Gemini API.

mod client;
mod request;
mod response;
mod wire;

pub use client::Gemini;
