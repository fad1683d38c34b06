use std::collections::HashSet;
use std::sync::atomic::AtomicBool;
use std::sync::{Arc, LazyLock, Mutex, PoisonError};

use serde::{Deserialize, Serialize};

use crate::outcome::Strategy;

/// What a provider is and what it can do.
///
/// It also remembers what the server has refused. Clones share that memory.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Profile {
    /// The provider's name in traces, such as `openai`.
    pub name: String,
    /// The model that it asks.
    pub model: String,
    /// Whether it takes [`Output::Native`](super::Output::Native).
    pub native_output: bool,
    /// Whether it takes [`Output::Tool`](super::Output::Tool).
    pub tool_output: bool,
    /// Whether the model can still call tools under native output.
    pub tools_with_native: bool,
    /// Whether it takes images and PDFs at all. If not, such input is refused before any call.
    pub media: bool,
    /// Whether the model is known to see the schema of those two. If not, the prompt shows it too.
    pub shows_schema: bool,
    #[serde(skip)]
    refused: Arc<Mutex<HashSet<Refusal>>>,
    #[serde(skip)]
    pub(crate) refuses_system_text: Arc<AtomicBool>,
}

/// A strategy that was refused for the schema with this hash, or for all.
type Refusal = (Strategy, Option<u64>);

impl Profile {
    /// A provider that can only be prompted. Set the fields for what else it can do.
    pub fn new(name: impl Into<String>, model: impl Into<String>) -> Self {
        Self {
            name: name.into(),
            model: model.into(),
            native_output: false,
            tool_output: false,
            tools_with_native: false,
            media: false,
            shows_schema: false,
            refused: Arc::default(),
            refuses_system_text: Arc::default(),
        }
    }

    pub(super) fn plain() -> &'static Self {
        static PLAIN: LazyLock<Profile> = LazyLock::new(|| Profile::new("custom", ""));
        &PLAIN
    }

    pub(crate) fn offers(&self, strategy: Strategy) -> bool {
        match strategy {
            Strategy::Native => self.native_output,
            Strategy::Tool => self.tool_output,
            _ => true,
        }
    }

    pub(crate) fn has_refused(&self, strategy: Strategy, schema: u64) -> bool {
        let refused = self.refused.lock().unwrap_or_else(PoisonError::into_inner);
        !refused.is_empty() && (refused.contains(&(strategy, None)) || refused.contains(&(strategy, Some(schema))))
    }

    pub(crate) fn remember(&self, refusals: impl IntoIterator<Item = Refusal>) {
        self.refused.lock().unwrap_or_else(PoisonError::into_inner).extend(refusals);
    }
}
