//! What identifies an extractor and an input in a stored file.
//!
//! Each `released` hash is the one that version 0.1.0 stored, and must never change.

use std::sync::Arc;

use serde::Serialize;
use serde_json::{Value, json};

use super::Extractor;
use super::options::{Asking, Limits, Options};
use crate::draft::Draft;
use crate::fingerprint::{Fingerprint, combined, stable_hash};
use crate::prompt::document_turn;
use crate::provider::Provider;
use crate::source::Input;
use crate::spelling::Locale;

impl<T> Extractor<T> {
    /// Identifies what is asked, and of whom: the schema, instructions, examples, tools, models,
    /// strategy, sampling, votes and cascade. It cannot see inside hooks and tools.
    pub fn fingerprint(&self) -> Fingerprint {
        let options = &self.options;
        let current =
            combined([options.task_hash(), stable_hash(names(&options.providers)), hash_group(&options.asking)]);
        if options.readings() == 1 && options.cascade.is_empty() {
            return Fingerprint { current, released: options.released_hash() };
        }
        // The threshold decides what a cascade asks. Without one, it only marks values.
        let threshold = (!options.cascade.is_empty()).then_some(options.review_below);
        let others = json!([names(&options.voters), names(&options.cascade), threshold]);
        let current = combined([current, stable_hash([others.to_string()])]);
        Fingerprint { current, released: current }
    }

    /// Identifies the options that only limit a run, such as its attempts, tokens and salvage.
    /// Under other limits, a failed run may succeed.
    pub fn limits_fingerprint(&self) -> Fingerprint {
        let limits = &self.options.limits;
        let Limits { attempts, max_tokens, token_budget, tool_turns, .. } = limits;
        let salvage = (limits.keeps_good_items, limits.has_salvage_hook);
        let released = stable_hash([json!([attempts, (max_tokens, token_budget), tool_turns, salvage]).to_string()]);
        let current = hash_group(limits);
        Fingerprint { current, released: if limits.keeps_flagged { current } else { released } }
    }
}

impl Input {
    /// Identifies the content and its locale. A byte order mark and CRLF make no difference.
    pub fn fingerprint(&self) -> Fingerprint {
        let turn = document_turn(self, &[]);
        let released =
            stable_hash([turn.text().as_bytes()].into_iter().chain(self.media.iter().map(|media| media.identity())));
        let current = self.hash();
        Fingerprint { current, released: if self.locale == Locale::new() { released } else { current } }
    }
}

/// Hashes the options that differ from their defaults. So none can be forgotten, and a new one changes no stored hash.
fn hash_group<G: Serialize + Default>(group: &G) -> u64 {
    let [defaults, chosen] =
        [&G::default(), group].map(|group| Draft::from(serde_json::to_value(group).unwrap_or_default()));
    let changes = defaults.coarse_diff(&chosen);
    let mut parts =
        Vec::from_iter(changes.iter().filter_map(|change| Some(format!("{}={}", change.path, change.after?))));
    parts.sort();
    stable_hash(parts)
}

fn names(providers: &[Arc<dyn Provider>]) -> Vec<&String> {
    providers.iter().map(|provider| &provider.profile().model).collect()
}

impl Options {
    pub(super) fn task_hash(&self) -> u64 {
        let (task, tools) = (&self.task, self.toolbox.tools.iter().map(|tool| tool.hash));
        combined(
            [task.target.hash, stable_hash([&task.instructions])]
                .into_iter()
                .chain(task.examples.iter().map(|example| example.hash))
                .chain(tools),
        )
    }

    fn released_hash(&self) -> u64 {
        let (task, target) = (&self.task, &self.task.target);
        let list = |items: Vec<String>| format!("[{}]", items.join(","));
        let text = |text: &str| Value::from(text).to_string();
        let examples = task
            .examples
            .iter()
            .map(|example| format!("[{},{}]", example.input.fingerprint().released, example.answer));
        let tools = self.toolbox.tools.iter().map(|tool| {
            list(vec![
                text(&tool.schema.name),
                text(&tool.schema.description),
                tool.target.rooted.to_marked_json().to_string(),
            ])
        });
        let [marked, exact] =
            [target.rooted.to_marked_json(), target.bare.to_json("")].map(|schema| schema.to_string());
        let prompt = vec![
            text(&target.title),
            marked,
            exact,
            text(&task.instructions),
            list(examples.collect()),
            list(tools.collect()),
        ];
        let Asking {
            strategy,
            temperature,
            top_p,
            seed,
            efforts,
            strict,
            locale: Locale { day_first, decimal_mark },
            ..
        } = &self.asking;
        let asking = json!([
            names(&self.providers),
            strategy,
            temperature,
            top_p,
            seed,
            efforts,
            (strict, day_first, decimal_mark)
        ]);
        stable_hash([list(prompt), asking.to_string()])
    }
}
