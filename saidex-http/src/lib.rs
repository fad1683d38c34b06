//! Sending, retries, timeouts, server-sent events and secrets, for the saidex providers.
//!
//! A provider implements [`Wire`] for its format, and hands it to an [`Endpoint`].

mod endpoint;
mod envelope;
mod events;
mod failure;
mod options;
mod retry;
mod secrets;
mod wire;

pub use endpoint::{Endpoint, env_var};
pub use envelope::Envelope;
pub use failure::Failure;
pub use reqwest;
pub use retry::Policy;
pub use wire::{Assembler, Call, Wire, from_json};
