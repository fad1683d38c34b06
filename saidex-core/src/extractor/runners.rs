//! For code that runs an extractor over many documents, and keeps the results.

use std::sync::Arc;

use super::{Extract, Extractor};
use crate::decode::{Reading, read_answer};
use crate::outcome::{Outcome, Stats};
use crate::prompt::Input;
use crate::provider::{Fingerprint, Provider};

/// For runners such as `saidex::batch`.
impl<T: Extract> Extractor<T> {
    /// Puts a layer, such as a rate limit, around the provider and each fallback.
    pub fn wrap_providers(self, mut wrap: impl FnMut(Arc<dyn Provider>) -> Arc<dyn Provider>) -> Self {
        self.set(|options| options.models.iter_mut().for_each(|model| model.provider = wrap(model.provider.clone())))
    }

    /// A hash of the schema, the prompt, the options and the models, which is the same in every
    /// process. It cannot see inside hooks and tools.
    pub fn fingerprint(&self) -> u64 {
        self.options.fingerprint()
    }

    /// A hash of the options that only limit a run: attempts, tokens and turns. Under others, a
    /// failed run may succeed.
    pub fn limits_fingerprint(&self) -> u64 {
        let options = &self.options;
        let attempts: Vec<_> = options.models.iter().map(|model| model.attempts).collect();
        let mut hash = Fingerprint::default();
        hash.add(
            serde_json::json!([attempts, options.sampling.max_tokens, options.token_budget, options.toolbox.max_turns])
                .to_string(),
        );
        hash.finish()
    }

    /// The value of an earlier run, from its stats. None if it had none, or if it no longer passes
    /// the checks that need no source.
    pub fn restore(&self, stats: &Stats) -> Option<T> {
        if stats.outcome == Outcome::Refusal {
            return T::refusal_value();
        }
        let (value, answer) = read_answer(stats.answer.as_deref()?, &Reading::default());
        value.filter(|_| answer.record.rejection.is_none())
    }
}

impl Input {
    /// A hash of the content, which is the same in every process. A BOM and CRLF do not change it.
    pub fn fingerprint(&self) -> u64 {
        let mut hash = Fingerprint::default();
        let turn = crate::prompt::document_turn(self, &[]);
        hash.add(turn.text());
        self.media.iter().for_each(|media| hash.add(media.identity()));
        hash.finish()
    }
}
