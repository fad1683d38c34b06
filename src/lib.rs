#![doc = include_str!("../README.md")]
#![cfg_attr(docsrs, feature(doc_cfg))]

#[doc(inline)]
pub use saidex_core::*;
#[doc = include_str!("../docs/derive.md")]
pub use saidex_derive::Extract;

#[doc = include_str!("../docs/tools.md")]
pub use saidex_derive::tool;

#[cfg(feature = "checked")]
pub mod checked;

/// Whole corpora and long documents.
#[cfg(feature = "batch")]
pub mod batch {
    pub use saidex_batch::*;
}

/// Scoring against labels, and comparing strategies, models and prompts.
#[cfg(feature = "eval")]
pub mod eval {
    pub use saidex_eval::*;
}

/// Anthropic's Messages API.
#[cfg(feature = "anthropic")]
pub mod anthropic {
    pub use saidex_anthropic::*;
}

/// Google's Gemini API.
#[cfg(feature = "gemini")]
pub mod gemini {
    pub use saidex_gemini::*;
}

/// A model that runs in this process.
#[cfg(feature = "local")]
pub mod local {
    pub use saidex_local::*;
}

/// OpenAI, and the servers that speak its API.
#[cfg(feature = "openai")]
pub mod openai {
    pub use saidex_openai::*;
}

/// Compiles and runs the Rust blocks of the manual.
#[cfg(doctest)]
#[doc = include_str!("../docs/batch.md")]
#[doc = include_str!("../docs/grounding.md")]
#[doc = include_str!("../docs/local.md")]
#[doc = include_str!("../docs/providers.md")]
#[doc = include_str!("../docs/quality.md")]
#[doc = include_str!("../docs/recovery.md")]
#[doc = include_str!("../docs/extractor.md")]
#[doc = include_str!("../docs/reading.md")]
#[doc = include_str!("../docs/streaming.md")]
struct Manual;
