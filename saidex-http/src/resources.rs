//! Calls that are not to a model: files, batches and lists of models.

use saidex_core::provider::Request;
use saidex_core::{Error, ErrorKind};
use serde_json::Value;

use crate::body::read_body;
use crate::{Call, Endpoint, Failure, Wire};

impl Endpoint {
    /// Makes a call that is not to a model, and gives the body. `wire` reads any failure.
    ///
    /// A POST is repeated only after a rate limit, since any other failure may have come after it took effect.
    ///
    /// # Errors
    ///
    /// As for [`complete`](Self::complete).
    pub async fn fetch(&self, wire: &dyn Wire, call: Call) -> Result<Vec<u8>, Error> {
        let is_post = call.method == reqwest::Method::POST;
        let (prepared, client, clock) = (self.prepare(call)?, self.client()?, self.policy.start());
        let send = || async {
            let read = |status, body: Vec<u8>| {
                if status < 300 { Ok(body) } else { wire.failure(&Request::default(), status, &body).map(|_| body) }
            };
            let outcome =
                async { read_body(self.send(client, &prepared, clock).await?, clock, usize::MAX, read).await }.await;
            outcome.map_err(|failure| Failure {
                should_retry: (is_post && failure.kind != ErrorKind::RateLimit).then_some(false),
                ..failure
            })
        };
        self.policy.retry(clock, &self.pause, send).await.map_err(|failure| self.error(failure))
    }

    /// The same, for a body of JSON.
    ///
    /// # Errors
    ///
    /// Also if it is not JSON.
    pub async fn fetch_json(&self, wire: &dyn Wire, call: Call) -> Result<Value, Error> {
        crate::from_json(&self.fetch(wire, call).await?).map_err(|failure| self.error(failure))
    }

    /// The JSON at a path, or null if the server has no such route.
    ///
    /// # Errors
    ///
    /// As for [`complete`](Self::complete).
    pub async fn get_if_there(&self, wire: &dyn Wire, path: &str) -> Result<Value, Error> {
        match self.fetch_json(wire, Call::plain(reqwest::Method::GET, path, Vec::new())).await {
            Err(error) if matches!(error.kind(), ErrorKind::Request | ErrorKind::Protocol) => Ok(Value::Null),
            outcome => outcome,
        }
    }

    /// The newest entries of a list that comes in pages, for as long as `is_recent` holds. `path` is given the last id so far.
    ///
    /// # Errors
    ///
    /// As for [`complete`](Self::complete).
    pub async fn list(
        &self,
        wire: &dyn Wire,
        path: impl Fn(Option<&str>) -> String,
        is_recent: impl Fn(&Value) -> bool,
    ) -> Result<Vec<Value>, Error> {
        let (mut entries, mut last) = (Vec::new(), None::<String>);
        loop {
            let page =
                self.fetch_json(wire, Call::plain(reqwest::Method::GET, path(last.as_deref()), Vec::new())).await?;
            let data = page["data"].as_array().map_or(&[][..], Vec::as_slice);
            entries.extend(data.iter().filter(|entry| is_recent(entry)).cloned());
            let next = data
                .last()
                .filter(|entry| is_recent(entry) && page["has_more"] == true)
                .map(|entry| crate::text_at(entry, "id").to_owned());
            if next.is_none() || next == last {
                return Ok(entries);
            }
            last = next;
        }
    }

    /// Deletes something. It is no error if it is gone already.
    ///
    /// # Errors
    ///
    /// As for [`complete`](Self::complete).
    pub async fn delete(&self, wire: &dyn Wire, path: String) -> Result<(), Error> {
        match self.fetch(wire, Call::plain(reqwest::Method::DELETE, path, Vec::new())).await {
            Err(error) if error.status() != Some(404) => Err(error),
            _ => Ok(()),
        }
    }
}
