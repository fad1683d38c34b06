//! The one loop: ask, read, check, and ask again.

mod ask;
mod ending;
mod hooks;
mod items;
mod judge;
mod made_up;
mod options;
mod run;
mod runners;
mod stream;
mod tool;
mod toolbox;
mod trace;

use std::fmt;
use std::sync::Arc;

use futures_util::future::BoxFuture;
pub use hooks::Candidate;
use hooks::Hooks;
pub use items::Items;
use options::Options;
pub use options::Reask;
pub use stream::{Event, Streaming};
pub use tool::{Infallibly, Returned, Tool};

use crate::decode::Decode;
use crate::outcome::{Error, Run};
use crate::prompt::{Input, Target};
use crate::provider::Provider;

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
            options: Arc::new(Options::new(Arc::new(client.clone()), Target::of::<Self>())),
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
    hooks: Arc<Hooks<T>>,
}

impl<T: Extract> Extractor<T> {
    /// Extracts a value. An error carries the run's stats.
    pub fn extract(&self, input: impl Into<Input>) -> BoxFuture<'static, Result<T, Error>> {
        let run = run::run(self.clone(), input.into(), None);
        Box::pin(async { run.await.result })
    }

    /// Extracts a value, and gives the stats too.
    pub fn run(&self, input: impl Into<Input>) -> BoxFuture<'static, Run<T>> {
        Box::pin(run::run(self.clone(), input.into(), None))
    }

    /// Extracts a value, and shows it as it arrives.
    pub fn stream(&self, input: impl Into<Input>) -> Streaming<T> {
        Streaming::new(self.clone(), input.into())
    }
}

impl<T: Extract> Extractor<Vec<T>> {
    /// Extracts a list, and gives each item as soon as it is complete and checked.
    pub fn stream_items(&self, input: impl Into<Input>) -> Items<T> {
        Items::new(self.clone(), input.into())
    }
}

impl<T> Clone for Extractor<T> {
    fn clone(&self) -> Self {
        Self { options: self.options.clone(), hooks: self.hooks.clone() }
    }
}

impl<T> fmt::Debug for Extractor<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Extractor")
            .field("schema", &self.options.target.title)
            .field("model", &self.options.models[0].provider.profile().model)
            .field("strategy", &self.options.strategy)
            .field("attempts", &self.options.models[0].attempts)
            .finish_non_exhaustive()
    }
}
