//! The saidex provider for Anthropic's Messages API.

mod batch;
mod client;
mod messages;
mod request;
mod response;
mod stream;
mod wire;

pub use client::Anthropic;
