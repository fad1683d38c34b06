//! The one loop: ask, read, check, and ask again.

mod attempts;
mod background;
mod cascade;
mod conversation;
mod driver;
mod ending;
mod fingerprints;
mod gate;
mod hooks;
mod items;
mod options;
mod plainer;
mod resume;
mod stream;
mod tool;
mod toolbox;
mod trace;
mod votes;

use std::fmt;
use std::marker::PhantomData;
use std::sync::Arc;

use futures_util::future::BoxFuture;
pub use hooks::Candidate;
use hooks::Hooks;
pub use items::Items;
use options::Options;
pub use options::Reask;
pub use stream::{Event, Streaming};
pub use tool::{Infallibly, Returned, Tool};

use crate::codec::{Codec, Derived};
use crate::decode::Decode;
use crate::outcome::{Error, Run};
use crate::prompt::Target;
use crate::provider::Provider;
use crate::source::Input;

/// A type that can be extracted from text. Derive it.
///
/// Lists, options, maps, tuples and scalars have it too.
#[diagnostic::on_unimplemented(note = "add `#[derive(Extract)]` to the type")]
pub trait Extract: Decode {
    /// Extracts a value with the default options.
    ///
    /// The future borrows neither argument.
    fn extract(client: &(impl Provider + Clone), input: impl Into<Input>) -> BoxFuture<'static, Result<Self, Error>> {
        Self::extractor(client).extract(input)
    }

    /// An extractor to set options on and use again.
    fn extractor(client: &(impl Provider + Clone)) -> Extractor<Self> {
        Extractor {
            options: Arc::new(Options::new(Arc::new(client.clone()), Target::of(Self::SHAPE))),
            codec: Arc::new(Derived(PhantomData)),
            hooks: Arc::default(),
        }
    }
}

#[diagnostic::do_not_recommend]
impl<T: Decode> Extract for T {}

/// Extracts values of one type, with one set of options. It is cheap to clone.
#[must_use]
pub struct Extractor<T> {
    options: Arc<Options>,
    codec: Arc<dyn Codec<T>>,
    hooks: Arc<Hooks<T>>,
}

impl<T: Send + Sync + 'static> Extractor<T> {
    /// Extracts a value. An error carries the run's stats.
    pub fn extract(&self, input: impl Into<Input>) -> BoxFuture<'static, Result<T, Error>> {
        let input = input.into();
        let run = driver::run(self.for_input(&input), input, None);
        Box::pin(async { run.await.result })
    }

    /// Extracts a value, and gives the stats too.
    pub fn run(&self, input: impl Into<Input>) -> BoxFuture<'static, Run<T>> {
        let input = input.into();
        Box::pin(driver::run(self.for_input(&input), input, None))
    }
}

impl<T: Extract> Extractor<T> {
    /// Extracts a value, and shows it as it arrives.
    pub fn stream(&self, input: impl Into<Input>) -> Streaming<T> {
        let input = input.into();
        Streaming::new(self.for_input(&input), input)
    }
}

impl<T: Extract> Extractor<Vec<T>> {
    /// Extracts a list, and gives each item as soon as it is complete and checked.
    pub fn stream_items(&self, input: impl Into<Input>) -> Items<T> {
        let input = input.into();
        Items::new(self.for_input(&input), input)
    }
}

impl<T> Extractor<T> {
    /// The extractor that reads this input: this one, under the input's own locale.
    fn for_input(&self, input: &Input) -> Self {
        let locale = input.locale.or(self.options.asking.locale);
        if locale == self.options.asking.locale { self.clone() } else { self.clone().locale(locale) }
    }
}

impl<T> Clone for Extractor<T> {
    fn clone(&self) -> Self {
        Self { options: self.options.clone(), codec: self.codec.clone(), hooks: self.hooks.clone() }
    }
}

impl<T> fmt::Debug for Extractor<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Extractor")
            .field("schema", &self.options.task.target.title)
            .field("model", &self.options.providers[0].profile().model)
            .field("strategy", &self.options.asking.strategy)
            .field("attempts", &self.options.limits.attempts[0])
            .finish_non_exhaustive()
    }
}
