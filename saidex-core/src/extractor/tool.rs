//! A function that a model can call.

use std::fmt::{self, Display};
use std::sync::Arc;

use futures_channel::oneshot;
use futures_util::FutureExt;
use futures_util::future::BoxFuture;
use serde::Serialize;

use super::Extract;
use crate::decode::{Reading, read_answer};
use crate::prompt::{Target, for_provider};
use crate::provider::Schema;

/// What a model is told: the result, or what went wrong.
pub(super) type Told = Result<String, String>;

/// Reads the arguments. It gives them as clean JSON, and the call, which starts when first polled.
type Start = dyn Fn(&str, &Reading<'_>) -> Result<(String, BoxFuture<'static, Told>), String> + Send + Sync;

/// A function that a model can call. Make one with `#[saidex::tool]`, or from a closure.
///
/// Its arguments are read and checked as an answer is. A `String` result is sent as it is, and
/// any other as JSON. Bad arguments, an error and a panic go back to the model.
#[derive(Clone)]
pub struct Tool {
    pub(super) schema: Arc<Schema>,
    /// The name as it was given, which a provider may not allow.
    pub(super) name: String,
    pub(super) start: Arc<Start>,
}

impl Tool {
    /// A tool from an async closure, which can hold state.
    pub fn new<A, R, E, F>(name: &str, description: &str, call: impl Fn(A) -> F + Send + Sync + 'static) -> Self
    where
        A: Extract,
        R: Serialize + 'static,
        E: Display + 'static,
        F: Future<Output = Result<R, E>> + Send + 'static,
    {
        Self::with_told(name, description, move |arguments| call(arguments).map(told).boxed())
    }

    /// A tool from a closure that may block. Each call runs on a thread of its own, which is left
    /// to finish if the call times out.
    pub fn blocking<A, R, E>(
        name: &str,
        description: &str,
        call: impl Fn(A) -> Result<R, E> + Send + Sync + 'static,
    ) -> Self
    where
        A: Extract,
        R: Serialize,
        E: Display,
    {
        let call = Arc::new(call);
        Self::with_told(name, description, move |arguments| {
            let (call, (sender, receiver)) = (call.clone(), oneshot::channel());
            drop(std::thread::Builder::new().spawn(move || sender.send(told(call(arguments)))));
            receiver.map(|outcome| outcome.unwrap_or_else(|_| Err("the tool crashed".into()))).boxed()
        })
    }

    fn with_told<A: Extract>(
        name: &str,
        description: &str,
        call: impl Fn(A) -> BoxFuture<'static, Told> + Send + Sync + 'static,
    ) -> Self {
        let target = Target::of::<A>();
        let description = description.lines().map(str::trim).collect::<Vec<_>>().join("\n");
        let (schema, wrapper) = (Arc::new(for_provider(&target.rooted, name, description.trim())), target.wrapper);
        let call = Arc::new(call);
        let start = move |arguments: &str, reading: &Reading<'_>| {
            // Some servers send nothing at all for a call without arguments.
            let arguments = if arguments.trim().is_empty() { "{}" } else { arguments };
            match read_answer::<A>(arguments, &Reading { wrapper, keeps_json: true, ..*reading }) {
                (Some(arguments), answer) if answer.record.rejection.is_none() => {
                    let call = call.clone();
                    Ok((answer.json.unwrap_or_default(), async move { call(arguments).await }.boxed()))
                }
                (_, answer) => Err(format!(
                    "bad arguments:\n{}",
                    answer.record.rejection.map(|issues| issues.to_string()).unwrap_or_default()
                )),
            }
        };
        Self { schema, name: name.into(), start: Arc::new(start) }
    }
}

fn told<R: Serialize, E: Display>(outcome: Result<R, E>) -> Told {
    let json =
        serde_json::to_string(&outcome.map_err(|error| error.to_string())?).map_err(|error| error.to_string())?;
    Ok(serde_json::from_str(&json).unwrap_or(json))
}

impl fmt::Debug for Tool {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Tool").field("name", &self.name).finish_non_exhaustive()
    }
}

/// What a `#[tool]` function returned. Method lookup tells a `Result` from any other type, under any alias.
#[derive(Debug)]
pub struct Returned<T>(pub T);

/// Found first, for a `Result`.
impl<R, E> Returned<Result<R, E>> {
    /// The result itself.
    pub fn into_outcome(self) -> Result<R, E> {
        self.0
    }
}

/// Found for every other type.
pub trait Infallibly<T> {
    /// The value as a success.
    fn into_outcome(self) -> Result<T, std::convert::Infallible>;
}

impl<T> Infallibly<T> for Returned<T> {
    fn into_outcome(self) -> Result<T, std::convert::Infallible> {
        Ok(self.0)
    }
}
