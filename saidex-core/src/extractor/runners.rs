//! For code that runs an extractor over many documents, and keeps the results.

use std::sync::Arc;

use super::{Extract, Extractor};
use crate::decode::{Reading, read_answer};
use crate::outcome::{Error, Outcome, Stats};
use crate::provider::{Fingerprint, Provider};

impl<T: Extract> Extractor<T> {
    /// Puts a layer, such as a rate limit, around the provider and each fallback.
    pub fn wrap_providers(self, mut wrap: impl FnMut(Arc<dyn Provider>) -> Arc<dyn Provider>) -> Self {
        self.set(|options| options.models.iter_mut().for_each(|model| model.provider = wrap(model.provider.clone())))
    }
}

/// For `saidex::batch`.
#[doc(hidden)]
impl<T: Extract> Extractor<T> {
    /// A hash of the schema, the prompt, the options and the models, which is the same in every
    /// process. It cannot see inside hooks and tools.
    pub fn fingerprint(&self) -> u64 {
        self.options.fingerprint()
    }

    /// A hash of the options that only limit a run: attempts, tokens, turns and salvage. Under others, a
    /// failed run may succeed.
    pub fn limits_fingerprint(&self) -> u64 {
        let options = &self.options;
        let attempts: Vec<_> = options.models.iter().map(|model| model.attempts).collect();
        let mut hash = Fingerprint::default();
        let (tokens, salvage) = (
            (options.sampling.max_tokens, options.token_budget),
            (options.keeps_good_items, self.hooks.salvage.is_some()),
        );
        hash.add(serde_json::json!([attempts, tokens, options.toolbox.max_turns, salvage]).to_string());
        hash.finish()
    }

    /// The result of an earlier run, from its stats and from what its error displayed. None if its
    /// value no longer passes the checks that need no source.
    pub fn restore(&self, stats: &Stats, error: Option<&str>) -> Option<Result<T, Error>> {
        match stats.outcome {
            Outcome::Refusal => return T::refusal_value().map(Ok),
            Outcome::Failed(kind) => return Some(Err(Error::restored(kind, error?, stats))),
            _ => {}
        }
        let (value, answer) =
            read_answer(stats.answer.as_deref()?, &Reading { strict: self.options.strict, ..Reading::default() });
        value.filter(|_| answer.record.rejection.is_none()).map(Ok)
    }
}
