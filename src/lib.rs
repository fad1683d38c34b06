#![doc = include_str!("../README.md")]

#[doc(inline)]
pub use saidex_core::*;
#[doc = include_str!("../docs/derive.md")]
pub use saidex_derive::Extract;

/// OpenAI, and the servers that speak its API.
#[cfg(feature = "openai")]
pub mod openai {
    pub use saidex_openai::*;
}
