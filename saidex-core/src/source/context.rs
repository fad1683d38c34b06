use std::any::Any;
use std::fmt;
use std::sync::Arc;

use super::Cache;
use crate::outcome::ToolUse;
use crate::spelling::{Locale, is_blank};

/// What a hook can ask of the run that calls it: the sources, and the caller's own values.
///
/// A hook asks for it with `validate(path, context)` or `invariant(path, context)`.
#[derive(Clone, Default)]
pub struct Context {
    pub(crate) sources: Vec<Source>,
    pub(crate) values: Vec<Arc<dyn Any + Send + Sync>>,
    pub(crate) locale: Locale,
    source_bytes: usize,
    /// What has been found in these sources, kept for every attempt and every item of a stream.
    pub(crate) found: Arc<Cache>,
}

impl Context {
    pub(crate) fn new(sources: Vec<Source>, values: Vec<Arc<dyn Any + Send + Sync>>, locale: Locale) -> Self {
        Self { source_bytes: bytes_of(&sources), sources, values, locale, found: Arc::default() }
    }

    /// The texts that the value is extracted from: the input's, then the tools' results.
    pub fn sources(&self) -> &[Source] {
        &self.sources
    }

    /// The value of type `V` that was last given to the extractor's `context`.
    pub fn get<V: Any>(&self) -> Option<&V> {
        self.values.iter().rev().find_map(|value| value.downcast_ref())
    }

    /// Makes the results of tools sources too.
    pub(crate) fn add_results(&mut self, calls: &[ToolUse]) {
        let source = |call: &ToolUse| Some(Source::new(Some(call.name.clone()), call.result.as_deref().ok()?.into()));
        self.sources.extend(calls.iter().filter_map(source));
        (self.source_bytes, self.found) = (bytes_of(&self.sources), Arc::default());
    }

    pub(crate) fn source_bytes(&self) -> usize {
        self.source_bytes
    }

    pub(crate) fn has_text(&self) -> bool {
        self.sources.iter().any(|source| !source.is_blank())
    }
}

fn bytes_of(sources: &[Source]) -> usize {
    sources.iter().map(|source| source.text().len()).sum()
}

impl fmt::Debug for Context {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Context").field("sources", &self.sources).finish_non_exhaustive()
    }
}

/// A text that values can be checked against.
#[derive(Clone)]
pub struct Source(Arc<Parts>);

struct Parts {
    name: Option<String>,
    text: Arc<str>,
    index: Cache,
}

impl Source {
    pub(crate) fn new(name: Option<String>, text: Arc<str>) -> Self {
        Self(Arc::new(Parts { name, text, index: Cache::default() }))
    }

    /// The name of the passage, or of the tool that gave the text.
    pub fn name(&self) -> Option<&str> {
        self.0.name.as_deref()
    }

    /// The text, as it was supplied.
    pub fn text(&self) -> &str {
        &self.0.text
    }

    pub(crate) fn is_blank(&self) -> bool {
        self.text().chars().all(is_blank)
    }

    /// Room for the text's index, which every run on a clone of this source shares.
    pub(crate) fn index(&self) -> &Cache {
        &self.0.index
    }
}

/// Leaves out the text, which may be private.
impl fmt::Debug for Source {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Source").field("name", &self.0.name).field("bytes", &self.text().len()).finish()
    }
}
