//! What can be set on an extractor.

use std::any::Any;
use std::collections::BTreeMap;
use std::sync::Arc;

use serde::Serialize;

use super::Extractor;
use super::toolbox::Toolbox;
use crate::decode::ReadOptions;
use crate::draft::Draft;
use crate::fingerprint::{combined, stable_hash};
use crate::issue::Path;
use crate::outcome::{DEFAULT_REVIEW_BELOW, Error, ErrorKind, Price, Stats, Strategy};
use crate::prompt::{Example, Prompt, Target, Task};
use crate::provider::{Profile, Provider, Sampling};
use crate::source::{Context, Input};
use crate::spelling::Locale;

#[derive(Clone)]
pub(super) struct Options {
    /// The first, and then the fallbacks.
    pub providers: Vec<Arc<dyn Provider>>,
    /// The models that take turns with the first in voting.
    pub voters: Vec<Arc<dyn Provider>>,
    /// The stronger models, in the order in which they are asked.
    pub cascade: Vec<Arc<dyn Provider>>,
    pub review_below: f64,
    pub task: Task,
    pub asking: Asking,
    pub limits: Limits,
    pub toolbox: Toolbox,
    pub observers: Vec<Observer>,
    values: Vec<Arc<dyn Any + Send + Sync>>,
    /// The user's own prices, by model.
    prices: BTreeMap<String, Price>,
    /// The first option that was set wrongly. Every run fails with it.
    pub mistake: Option<Error>,
}

type Observer = Arc<dyn Fn(&Stats) + Send + Sync>;

/// The options under which an answer may be another. Stored hashes cover the fields by name.
#[derive(Clone, Default, Serialize)]
pub(super) struct Asking {
    pub strategy: Strategy,
    pub temperature: Option<f64>,
    pub top_p: Option<f64>,
    pub seed: Option<i64>,
    pub efforts: Vec<String>,
    pub strict: bool,
    pub locale: Locale,
    pub votes: Option<u32>,
}

/// The options that only decide how far a run goes. Stored hashes cover the fields by name.
#[derive(Clone, Serialize)]
pub(super) struct Limits {
    /// Those of each provider.
    pub attempts: Vec<u32>,
    pub reask: Reask,
    pub max_tokens: Option<u32>,
    pub token_budget: u64,
    pub tool_turns: u32,
    pub keeps_good_items: bool,
    pub keeps_flagged: bool,
    pub has_salvage_hook: bool,
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            attempts: vec![3],
            reask: Reask::Auto,
            max_tokens: None,
            token_budget: u64::MAX,
            tool_turns: 12,
            keeps_good_items: false,
            keeps_flagged: false,
            has_salvage_hook: false,
        }
    }
}

/// What the model is asked for after a rejection.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub enum Reask {
    /// A patch where one can serve and is much the shorter, and otherwise the whole answer.
    #[default]
    Auto,
    /// Only the values at fault, wherever that can serve.
    Patch,
    /// Always the whole answer.
    Whole,
}

impl Options {
    pub fn new(provider: Arc<dyn Provider>, target: Arc<Target>) -> Self {
        Self {
            providers: vec![provider],
            voters: Vec::new(),
            cascade: Vec::new(),
            review_below: DEFAULT_REVIEW_BELOW,
            task: Task { target, instructions: String::new(), examples: Vec::new() },
            asking: Asking::default(),
            limits: Limits::default(),
            toolbox: Toolbox::default(),
            observers: Vec::new(),
            values: Vec::new(),
            prices: BTreeMap::new(),
            mistake: None,
        }
    }

    pub fn prompt(&self, strategy: Strategy, profile: &Profile) -> Prompt<'_> {
        Prompt {
            task: &self.task,
            strategy,
            provider_shows_schema: profile.shows_schema,
            has_tools: !self.toolbox.tools.is_empty(),
        }
    }

    pub fn context(&self, input: &Input) -> Context {
        Context::new(input.sources.clone(), self.values.clone(), self.asking.locale)
    }

    /// A price may name its model as `connect` does, after the provider.
    pub fn price(&self, model: &str) -> Option<Price> {
        let with_provider =
            || self.prices.iter().find(|(name, _)| name.split_once('/').is_some_and(|(_, rest)| rest == model));
        self.prices.get_key_value(model).or_else(with_provider).map(|(_, price)| *price)
    }

    pub fn sampling(&self) -> Sampling {
        let Asking { temperature, top_p, seed, .. } = self.asking;
        Sampling { temperature, top_p, seed, max_tokens: self.limits.max_tokens, effort: None }
    }

    pub fn read_options<'a>(&self, context: Option<&'a Context>) -> ReadOptions<'a> {
        let keeps_all_issues = self.limits.keeps_good_items || self.limits.keeps_flagged;
        ReadOptions {
            strict: self.asking.strict,
            locale: self.asking.locale,
            context,
            keeps_all_issues,
            ..ReadOptions::default()
        }
    }

    pub fn require(&mut self, holds: bool, message: &str) {
        if !holds {
            self.mistake.get_or_insert_with(|| Error::new(ErrorKind::Config, message));
        }
    }
}

/// Options. One that is set wrongly makes every run fail with [`ErrorKind::Config`], before any call.
impl<T> Extractor<T> {
    pub(super) fn set(mut self, change: impl FnOnce(&mut Options)) -> Self {
        change(Arc::make_mut(&mut self.options));
        self
    }

    /// Adds a paragraph to the system prompt.
    pub fn instructions(self, text: impl AsRef<str>) -> Self {
        self.set(|options| {
            options.task.instructions.extend((!options.task.instructions.is_empty()).then_some('\n'));
            options.task.instructions.push_str(text.as_ref());
        })
    }

    /// Adds an example for the model to follow. The value must pass the type's checks.
    pub fn example(self, input: impl Into<Input>, value: &T) -> Self
    where
        T: Serialize,
    {
        match serde_json::to_string(value) {
            Ok(json) => self.example_json(input, &json),
            Err(error) => {
                self.set(|options| options.require(false, &format!("an example does not serialise: {error}")))
            }
        }
    }

    /// The same, for a type that has no `Serialize`.
    pub fn example_json(self, input: impl Into<Input>, json: &str) -> Self {
        // Programs write a decimal point, also in the strings that decimals serialise to.
        let reading = ReadOptions { attempt: Some(0), locale: Locale::new().decimal_point(), ..ReadOptions::default() };
        let read = self.codec.read_reply(json, &reading);
        self.set(|options| match (read.tree(), read.report.rejection) {
            (Some(mut answer), None) => {
                // Numbers take one spelling, so that `1.50` and `1.5` make the same prompt.
                answer.each_leaf(&Path::default(), &mut |_, leaf| *leaf = Draft::from(leaf.to_value()));
                let input = input.into();
                let hash = combined([input.hash(), stable_hash([answer.to_string()])]);
                options.task.examples.push(Example { input, answer, hash });
            }
            (_, rejection) => {
                let issues = rejection.map(|rejection| rejection.to_string()).unwrap_or_default();
                options.require(false, &format!("an example is not a valid {}: {issues}", options.task.target.title));
            }
        })
    }

    /// How many answers the model may give, the first included. The default is 3.
    pub fn attempts(self, attempts: u32) -> Self {
        self.set(|options| {
            options.require(attempts > 0, "`attempts` counts the first answer too, so it must be at least 1");
            options.limits.attempts[0] = attempts;
        })
    }

    /// Adds a provider to ask, with attempts of its own, when those before it have failed.
    pub fn fallback(self, client: &(impl Provider + Clone), attempts: u32) -> Self {
        self.set(|options| {
            options.require(attempts > 0, "a fallback needs at least 1 attempt");
            options.providers.push(Arc::new(client.clone()));
            options.limits.attempts.push(attempts);
        })
    }

    /// Puts a layer, such as a rate limit, around the provider, and then each fallback, voter and stronger model.
    pub fn wrap_providers(self, mut wrap: impl FnMut(Arc<dyn Provider>) -> Arc<dyn Provider>) -> Self {
        self.set(|options| {
            for provider in options.providers.iter_mut().chain(&mut options.voters).chain(&mut options.cascade) {
                *provider = wrap(provider.clone());
            }
        })
    }

    /// What the model is asked for after a rejection. The default is [`Reask::Auto`].
    pub fn reask(self, reask: Reask) -> Self {
        self.set(|options| options.limits.reask = reask)
    }

    /// Makes no further call that, going by the last one, would take a run past this many tokens.
    /// The first call is always made.
    pub fn token_budget(self, tokens: u64) -> Self {
        self.set(|options| options.limits.token_budget = tokens)
    }

    /// Your own price for any of the models, by the name that its client was given. See [`Stats::cost`].
    pub fn price(self, model: impl Into<String>, price: Price) -> Self {
        self.set(|options| {
            options.require(price.is_valid(), "a price must be 0 or more");
            options.prices.insert(model.into(), price);
        })
    }

    /// When the attempts are spent, drops the list items that have issues. The run is marked salvaged.
    pub fn keep_good_items(self) -> Self {
        self.set(|options| options.limits.keeps_good_items = true)
    }

    /// When the attempts are spent, returns the last answer if it only fails checks, for a person to
    /// look at. Its issues become [flags](Stats::flags), and the outcome is [`Flagged`](crate::Outcome::Flagged).
    pub fn keep_flagged(self) -> Self {
        self.set(|options| options.limits.keeps_flagged = true)
    }

    /// Calls `observe` once at the end of each run.
    pub fn on_complete(self, observe: impl Fn(&Stats) + Send + Sync + 'static) -> Self {
        self.set(|options| options.observers.push(Arc::new(observe)))
    }

    /// How the model is told what to write. The default is [`Strategy::Auto`], and only that steps down.
    pub fn strategy(self, strategy: Strategy) -> Self {
        self.set(|options| options.asking.strategy = strategy)
    }

    /// Converts nothing: each key, variant and value must be spelt as the schema says.
    ///
    /// Prose around the answer and faults of syntax are still forgiven, and what the type itself
    /// declares, such as aliases and defaults, still applies.
    pub fn strict(self, strict: bool) -> Self {
        self.set(|options| options.asking.strict = strict)
    }

    /// How the documents write dates and numbers. [`Input::locale`] says so for one of them.
    pub fn locale(self, locale: Locale) -> Self {
        self.set(|options| options.asking.locale = locale)
    }

    /// Gives hooks a value, which they get from [`Context::get`] by its type.
    pub fn context(self, value: impl Any + Send + Sync) -> Self {
        self.set(|options| options.values.push(Arc::new(value)))
    }

    /// The sampling temperature. Unset, none is sent.
    pub fn temperature(self, temperature: f64) -> Self {
        self.set(|options| {
            options.require((0.0..f64::INFINITY).contains(&temperature), "`temperature` must be 0 or more");
            options.asking.temperature = Some(temperature);
        })
    }

    /// The share of probability to sample from. Unset, none is sent.
    pub fn top_p(self, top_p: f64) -> Self {
        self.set(|options| {
            options.require((0.0..=1.0).contains(&top_p), "`top_p` must be from 0 to 1");
            options.asking.top_p = Some(top_p);
        })
    }

    /// The most tokens that one reply may take, reasoning included.
    pub fn max_tokens(self, max_tokens: u32) -> Self {
        self.set(|options| {
            options.require(max_tokens > 0, "`max_tokens` must be at least 1");
            options.limits.max_tokens = Some(max_tokens);
        })
    }

    /// The seed of the sampler, where the provider has one.
    pub fn seed(self, seed: i64) -> Self {
        self.set(|options| options.asking.seed = Some(seed))
    }

    /// The reasoning effort, in the provider's own word, such as `"low"`.
    pub fn effort(self, effort: impl Into<String>) -> Self {
        self.efforts([effort])
    }

    /// The reasoning effort of each provider's first attempt, second, and so on. The last repeats.
    pub fn efforts(self, efforts: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.set(|options| options.asking.efforts = efforts.into_iter().map(Into::into).collect())
    }
}
