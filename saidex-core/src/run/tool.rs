//! A function that a model can call.

use std::fmt::{self, Display};
use std::sync::Arc;

use futures_channel::oneshot;
use futures_util::FutureExt;
use futures_util::future::BoxFuture;
use serde::Serialize;

use super::Extract;
use crate::codec::{CheckedAnswer, derived};
use crate::decode::ReadOptions;
use crate::fingerprint::{combined, stable_hash};
use crate::prompt::{Target, for_provider};
use crate::provider::Schema;

/// What a model is told: the result, or what went wrong.
pub(super) type ToolOutput = Result<String, String>;

/// Reads the arguments. It gives them as clean JSON, and the call, which starts when first polled.
type Start = dyn Fn(&str, &ReadOptions<'_>) -> Result<(String, BoxFuture<'static, ToolOutput>), String> + Send + Sync;

/// A function that a model can call. Make one with `#[saidex::tool]`, or from a closure.
///
/// Its arguments are read and checked as an answer is. A `String` result is sent as it is, and
/// any other as JSON. Bad arguments, an error and a panic go back to the model.
#[derive(Clone)]
pub struct Tool {
    pub(super) schema: Arc<Schema>,
    /// The name as it was given, which a provider may not allow.
    pub(super) name: String,
    /// The type of its arguments.
    pub(super) target: Arc<Target>,
    /// A hash of that, its name and its description.
    pub(super) hash: u64,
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
        Self::with_output(name, description, move |arguments| call(arguments).map(output).boxed())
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
        Self::with_output(name, description, move |arguments| {
            let (call, (sender, receiver)) = (call.clone(), oneshot::channel());
            drop(std::thread::Builder::new().spawn(move || sender.send(output(call(arguments)))));
            receiver.map(|outcome| outcome.unwrap_or_else(|_| Err("the tool crashed".into()))).boxed()
        })
    }

    fn with_output<A: Extract>(
        name: &str,
        description: &str,
        call: impl Fn(A) -> BoxFuture<'static, ToolOutput> + Send + Sync + 'static,
    ) -> Self {
        let target = Target::of(A::SHAPE);
        let description = description.lines().map(str::trim).collect::<Vec<_>>().join("\n");
        let (schema, wrapper) = (for_provider(&target.rooted, name, description.trim()), target.wrapper);
        let call = Arc::new(call);
        let start = move |arguments: &str, reading: &ReadOptions<'_>| {
            // Some servers send nothing at all for a call without arguments.
            let arguments = if arguments.trim().is_empty() { "{}" } else { arguments };
            match derived::<A>().read_reply(arguments, &ReadOptions { wrapper, attempt: Some(0), ..*reading }) {
                CheckedAnswer { value: Some(arguments), draft, report } if report.rejection.is_none() => {
                    let call = call.clone();
                    Ok((draft.unwrap_or_default().json, async move { call(arguments).await }.boxed()))
                }
                answer => Err(format!(
                    "bad arguments:\n{}",
                    answer.report.rejection.map(|issues| issues.to_string()).unwrap_or_default()
                )),
            }
        };
        let hash = combined([target.hash, stable_hash([name, &schema.description])]);
        Self { schema, name: name.into(), target, hash, start: Arc::new(start) }
    }
}

fn output<R: Serialize, E: Display>(outcome: Result<R, E>) -> ToolOutput {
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
