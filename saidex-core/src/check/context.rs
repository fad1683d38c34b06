use std::any::Any;
use std::fmt;
use std::sync::Arc;

/// What a hook can ask of the run that calls it: the source text, and the caller's own values.
///
/// A hook asks for it with `validate(path, context)` or `invariant(path, context)`.
#[derive(Clone, Default)]
pub struct Context {
    pub(crate) source: Arc<str>,
    pub(crate) values: Vec<Arc<dyn Any + Send + Sync>>,
}

impl Context {
    /// The text that the value is extracted from.
    pub fn source(&self) -> &str {
        &self.source
    }

    /// The value of type `V` that was last given to the extractor's `context`.
    pub fn get<V: Any>(&self) -> Option<&V> {
        self.values.iter().rev().find_map(|value| value.downcast_ref())
    }
}

impl fmt::Debug for Context {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Context").finish_non_exhaustive()
    }
}
