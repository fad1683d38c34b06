//! What can be set on an extractor.

use std::any::Any;
use std::sync::Arc;

use serde::Serialize;
use serde_json::{Value, json};

use super::toolbox::Toolbox;
use super::{Extract, Extractor};
use crate::check::Context;
use crate::decode::{Reading, read_answer};
use crate::outcome::{Error, ErrorKind, Stats, Strategy};
use crate::prompt::{Input, Prompt, Target};
use crate::provider::{Fingerprint, Profile, Provider, Sampling};
use crate::spelling::Locale;

const DEFAULT_ATTEMPTS: u32 = 3;

#[derive(Clone)]
pub(super) struct Options {
    /// The first, and then the fallbacks.
    pub models: Vec<Model>,
    pub target: Arc<Target>,
    pub strategy: Strategy,
    pub reask: Reask,
    pub efforts: Vec<String>,
    pub token_budget: u64,
    pub keeps_good_items: bool,
    pub toolbox: Toolbox,
    pub observers: Vec<Observer>,
    pub sampling: Sampling,
    instructions: String,
    examples: Vec<(Input, Value)>,
    pub strict: bool,
    locale: Locale,
    values: Vec<Arc<dyn Any + Send + Sync>>,
    /// The first option that was set wrongly. Every run fails with it.
    pub mistake: Option<Error>,
}

#[derive(Clone)]
pub(super) struct Model {
    pub provider: Arc<dyn Provider>,
    pub attempts: u32,
}

type Observer = Arc<dyn Fn(&Stats) + Send + Sync>;

/// What the model is asked for after a rejection.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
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
            models: vec![Model { provider, attempts: DEFAULT_ATTEMPTS }],
            target,
            strategy: Strategy::Auto,
            reask: Reask::Auto,
            efforts: Vec::new(),
            token_budget: u64::MAX,
            keeps_good_items: false,
            toolbox: Toolbox::default(),
            observers: Vec::new(),
            sampling: Sampling::default(),
            instructions: String::new(),
            examples: Vec::new(),
            strict: false,
            locale: Locale::new(),
            values: Vec::new(),
            mistake: None,
        }
    }

    pub fn prompt(&self, strategy: Strategy, profile: &Profile) -> Prompt<'_> {
        Prompt {
            target: &self.target,
            strategy,
            provider_shows_schema: profile.shows_schema,
            has_tools: !self.toolbox.tools.is_empty(),
            instructions: &self.instructions,
            examples: &self.examples,
        }
    }

    pub fn context(&self, input: &Input) -> Context {
        Context { sources: input.sources.clone(), values: self.values.clone(), locale: self.locale }
    }

    pub fn reading<'a>(&'a self, strategy: Strategy, context: Option<&'a Context>) -> Reading<'a> {
        let prompt = self.prompt(strategy, self.models[0].provider.profile());
        let (syntax, wrapper) = (prompt.syntax(), prompt.wrapper());
        Reading { syntax, wrapper, strict: self.strict, locale: self.locale, context, keeps_json: true }
    }

    /// Our own wording is left out, so that a new release does not make old results stale.
    pub fn fingerprint(&self) -> u64 {
        let mut hash = Fingerprint::default();
        let models: Vec<_> = self.models.iter().map(|model| &model.provider.profile().model).collect();
        let examples: Vec<_> = self.examples.iter().map(|(input, answer)| (input.fingerprint(), answer)).collect();
        let tools: Vec<_> =
            self.toolbox.schemas().iter().map(|tool| json!([tool.name, tool.description, tool.marked])).collect();
        let (Sampling { temperature, top_p, seed, .. }, Locale { day_first, decimal_mark }) =
            (&self.sampling, self.locale);
        let reading = json!([self.strict, day_first, decimal_mark]);
        hash.add(
            json!([
                self.target.title,
                self.target.schema.marked,
                self.target.bare.to_json(""),
                self.instructions,
                examples,
                tools
            ])
            .to_string(),
        );
        hash.add(json!([models, self.strategy, temperature, top_p, seed, self.efforts, reading]).to_string());
        hash.finish()
    }

    pub fn require(&mut self, holds: bool, message: &str) {
        if !holds {
            self.mistake.get_or_insert_with(|| Error::new(ErrorKind::Config, message));
        }
    }
}

/// Options. One that is set wrongly makes every run fail with [`ErrorKind::Config`], before any call.
impl<T: Extract> Extractor<T> {
    pub(super) fn set(mut self, change: impl FnOnce(&mut Options)) -> Self {
        change(Arc::make_mut(&mut self.options));
        self
    }

    /// Adds a paragraph to the system prompt.
    pub fn instructions(self, text: impl AsRef<str>) -> Self {
        self.set(|options| {
            options.instructions.extend((!options.instructions.is_empty()).then_some('\n'));
            options.instructions.push_str(text.as_ref());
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
        let (_, answer) = read_answer::<T>(json, &Reading::of_serialised());
        let value = answer.json.and_then(|json| serde_json::from_str(&json).ok());
        self.set(|options| match (answer.record.rejection, value) {
            (None, Some(value)) => options.examples.push((input.into(), value)),
            (rejection, _) => {
                let issues = rejection.map(|rejection| rejection.to_string()).unwrap_or_default();
                options.require(false, &format!("an example is not a valid {}: {issues}", options.target.title));
            }
        })
    }

    /// How many answers the model may give, the first included. The default is 3.
    pub fn attempts(self, attempts: u32) -> Self {
        self.set(|options| {
            options.require(attempts > 0, "`attempts` counts the first answer too, so it must be at least 1");
            options.models[0].attempts = attempts;
        })
    }

    /// Adds a provider to ask, with attempts of its own, when those before it have failed.
    pub fn fallback(self, client: &(impl Provider + Clone), attempts: u32) -> Self {
        self.set(|options| {
            options.require(attempts > 0, "a fallback needs at least 1 attempt");
            options.models.push(Model { provider: Arc::new(client.clone()), attempts });
        })
    }

    /// What the model is asked for after a rejection. The default is [`Reask::Auto`].
    pub fn reask(self, reask: Reask) -> Self {
        self.set(|options| options.reask = reask)
    }

    /// Makes no further call that, going by the last one, would take a run past this many tokens.
    /// The first call is always made.
    pub fn token_budget(self, tokens: u64) -> Self {
        self.set(|options| options.token_budget = tokens)
    }

    /// When the attempts are spent, drops the list items that have issues. The run is marked salvaged.
    pub fn keep_good_items(self) -> Self {
        self.set(|options| options.keeps_good_items = true)
    }

    /// Calls `observe` once at the end of each run.
    pub fn on_complete(self, observe: impl Fn(&Stats) + Send + Sync + 'static) -> Self {
        self.set(|options| options.observers.push(Arc::new(observe)))
    }

    /// How the model is told what to write. The default is [`Strategy::Auto`], and only that steps down.
    pub fn strategy(self, strategy: Strategy) -> Self {
        self.set(|options| options.strategy = strategy)
    }

    /// Converts nothing: each key, variant and value must be spelt as the schema says.
    ///
    /// Prose around the answer and faults of syntax are still forgiven, and what the type itself
    /// declares, such as aliases and defaults, still applies.
    pub fn strict(self, strict: bool) -> Self {
        self.set(|options| options.strict = strict)
    }

    /// How the documents write dates and numbers.
    pub fn locale(self, locale: Locale) -> Self {
        self.set(|options| options.locale = locale)
    }

    /// Gives hooks a value, which they get from [`Context::get`] by its type.
    pub fn context(self, value: impl Any + Send + Sync) -> Self {
        self.set(|options| options.values.push(Arc::new(value)))
    }

    /// The sampling temperature. Unset, none is sent.
    pub fn temperature(self, temperature: f64) -> Self {
        self.set(|options| {
            options.require((0.0..f64::INFINITY).contains(&temperature), "`temperature` must be 0 or more");
            options.sampling.temperature = Some(temperature);
        })
    }

    /// The share of probability to sample from. Unset, none is sent.
    pub fn top_p(self, top_p: f64) -> Self {
        self.set(|options| {
            options.require((0.0..=1.0).contains(&top_p), "`top_p` must be from 0 to 1");
            options.sampling.top_p = Some(top_p);
        })
    }

    /// The most tokens that one reply may take, reasoning included.
    pub fn max_tokens(self, max_tokens: u32) -> Self {
        self.set(|options| {
            options.require(max_tokens > 0, "`max_tokens` must be at least 1");
            options.sampling.max_tokens = Some(max_tokens);
        })
    }

    /// The seed of the sampler, where the provider has one.
    pub fn seed(self, seed: i64) -> Self {
        self.set(|options| options.sampling.seed = Some(seed))
    }

    /// The reasoning effort, in the provider's own word, such as `"low"`.
    pub fn effort(self, effort: impl Into<String>) -> Self {
        self.efforts([effort])
    }

    /// The reasoning effort of each provider's first attempt, second, and so on. The last repeats.
    pub fn efforts(self, efforts: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.set(|options| options.efforts = efforts.into_iter().map(Into::into).collect())
    }
}
