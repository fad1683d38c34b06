//! Amazon Bedrock and Google Vertex AI, through the wire formats of the other saidex providers.
//!
//! Each function gives an ordinary client, with the cloud's address and credentials.

#[cfg(feature = "bedrock")]
pub mod bedrock;
#[cfg(feature = "vertex")]
pub mod vertex;
