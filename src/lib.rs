//! Checked Rust values from language models.
//!
//! Derive [`Extract`](derive@Extract), call [`extract`](Extract::extract), and get a value that fits your type
//! and passes your rules, or an [`Error`] that says why not. [`Extractor`] has the options.
//!
//! ```
//! use saidex::{Date, Extract, testing::Scripted};
//!
//! #[derive(Extract)]
//! #[extract(grounded)]
//! struct Invoice {
//!     /// The amount to pay, with tax.
//!     #[extract(gt = 0)]
//!     total: f64,
//!     due: Option<Date>,
//! }
//!
//! # #[tokio::main] async fn main() -> Result<(), saidex::Error> {
//! // A real client, such as `saidex::openai::OpenAi`, goes in the script's place.
//! let client = Scripted::new([r#"{"total": 1250, "due": "2026-03-04"}"#]);
//! let invoice = Invoice::extract(&client, "Please pay €1,250 by 4 March 2026.").await?;
//! assert_eq!(invoice.total, 1250.0);
//! # Ok(()) }
//! ```
//!
//! | Feature | Adds |
//! |---|---|
//! | `openai` (default), `anthropic`, `gemini` | A client, in the module of that name |
//! | `bedrock`, `vertex` | Clients with that cloud's credentials |
//! | `prices` | A table of prices, for [`Stats::cost`] |
//! | `local` | A model that runs in your process |
//! | `batch` | Jobs over many documents, and long documents |
//! | `eval` | Scoring against labels |
//! | `checked` | Types such as IBANs and phone numbers |
//! | `chrono`, `rust_decimal`, `time`, `url`, `uuid` | That crate's types as fields |
//!
//! The manual is the package's `docs` folder.
#![cfg_attr(docsrs, feature(doc_cfg))]

mod connect;

pub use connect::connect;
#[cfg(feature = "bedrock")]
#[doc(inline)]
pub use saidex_cloud::bedrock;
#[cfg(feature = "vertex")]
#[doc(inline)]
pub use saidex_cloud::vertex;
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
#[doc = include_str!("../README.md")]
#[doc = include_str!("../docs/batch.md")]
#[doc = include_str!("../docs/confidence.md")]
#[doc = include_str!("../docs/grounding.md")]
#[doc = include_str!("../docs/local.md")]
#[doc = include_str!("../docs/providers.md")]
#[doc = include_str!("../docs/quality.md")]
#[doc = include_str!("../docs/recovery.md")]
#[doc = include_str!("../docs/extractor.md")]
#[doc = include_str!("../docs/reading.md")]
#[doc = include_str!("../docs/streaming.md")]
struct Manual;

/// Compiles and runs the Rust blocks of the released manual against this code.
#[cfg(doctest)]
#[doc = include_str!("../tests/released/manual.md")]
struct ReleasedManual;
