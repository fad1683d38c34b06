//! The options that see the typed value.

use std::sync::Arc;

use futures_util::FutureExt;
use futures_util::future::BoxFuture;
use serde::Serialize;

use super::Extractor;
use crate::issue::Issue;
use crate::source::Context;

type Verdict = Result<Vec<Issue>, Box<dyn std::error::Error + Send + Sync>>;
type Validator<T> = Arc<dyn Fn(&T, &Context) -> BoxFuture<'static, Verdict> + Send + Sync>;
type Review<T> = Arc<dyn Fn(&mut T, &Context) + Send + Sync>;
type Salvage<T> = Arc<dyn Fn(Candidate<T>) -> Option<T> + Send + Sync>;

pub(super) struct Hooks<T> {
    pub validators: Vec<Validator<T>>,
    pub reviews: Vec<Review<T>>,
    pub salvage: Option<Salvage<T>>,
    /// Set with a hook that can change the value, which is what needs `Serialize`.
    pub to_json: Option<fn(&T) -> serde_json::Result<String>>,
}

/// The last answer that could be read, when none has passed.
#[derive(Debug)]
#[non_exhaustive]
pub struct Candidate<T> {
    /// The value, if it has the type's form and only fails checks.
    pub value: Option<T>,
    /// The answer as JSON.
    pub json: String,
    /// Why it was rejected.
    pub issues: Vec<Issue>,
}

impl<T> Hooks<T> {
    pub fn acts_on_whole(&self) -> bool {
        !self.validators.is_empty() || !self.reviews.is_empty()
    }
}

impl<T> Default for Hooks<T> {
    fn default() -> Self {
        Self { validators: Vec::new(), reviews: Vec::new(), salvage: None, to_json: None }
    }
}

impl<T> Clone for Hooks<T> {
    fn clone(&self) -> Self {
        Self {
            validators: self.validators.clone(),
            reviews: self.reviews.clone(),
            salvage: self.salvage.clone(),
            ..*self
        }
    }
}

/// Hooks.
impl<T> Extractor<T> {
    fn hook(mut self, change: impl FnOnce(&mut Hooks<T>)) -> Self {
        change(Arc::make_mut(&mut self.hooks));
        self
    }

    /// Adds an async check, such as a database look-up. It runs once the type's own checks pass.
    ///
    /// Its issues reject the answer, unless they are [flags](Issue::flag). An `Err` means that the
    /// check itself failed, and ends the run with [`ErrorKind::Hook`](crate::ErrorKind::Hook).
    pub fn validator<F>(self, validate: impl Fn(&T, &Context) -> F + Send + Sync + 'static) -> Self
    where
        F: Future<Output = Result<Vec<Issue>, Box<dyn std::error::Error + Send + Sync>>> + Send + 'static,
    {
        self.hook(|hooks| hooks.validators.push(Arc::new(move |value, context| validate(value, context).boxed())))
    }

    /// Adds a hook that may amend an accepted value. What it changes is found by comparison and goes
    /// on record. The value must then pass every check again, grounding and the async validators included.
    pub fn review(self, review: impl Fn(&mut T, &Context) + Send + Sync + 'static) -> Self
    where
        T: Serialize,
    {
        self.hook(|hooks| {
            hooks.reviews.push(Arc::new(review));
            hooks.to_json = Some(serde_json::to_string);
        })
    }

    /// When the attempts are spent, lets `salvage` make a value of the last candidate. The value
    /// must pass every check, grounding and the async validators included. The run is marked salvaged.
    pub fn on_exhausted(self, salvage: impl Fn(Candidate<T>) -> Option<T> + Send + Sync + 'static) -> Self
    where
        T: Serialize,
    {
        self.set(|options| options.limits.has_salvage_hook = true).hook(|hooks| {
            hooks.salvage = Some(Arc::new(salvage));
            hooks.to_json = Some(serde_json::to_string);
        })
    }
}
