//! Sending, retries, timeouts, server-sent events and secrets, for the saidex providers.
//!
//! A provider implements [`Wire`] for its format, and hands it to an [`Endpoint`].

mod authorize;
mod body;
mod claude;
pub mod control_tokens;
mod dialect;
mod endpoint;
mod envelope;
mod events;
mod failure;
pub mod lenient;
mod media;
mod options;
mod refusals;
mod resources;
mod retry;
mod secrets;
mod settings;
mod wire;

pub use authorize::{Authorize, TokenSource, secret_header};
pub use claude::claude_schema;
pub use dialect::{InFieldOrder, each_schema, is_recursive, move_to_description};
pub use endpoint::Endpoint;
pub use envelope::Envelope;
pub use failure::Failure;
pub use media::{base64, data_url};
pub use refusals::is_overflow;
pub use reqwest;
pub use retry::Policy;
pub use settings::{env_var, model_name};
pub use wire::{Assembler, Call, Wire, arguments_object, from_json, request_id, set_fields, text_at, valid_arguments};
