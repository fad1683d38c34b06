use std::collections::BTreeMap;
use std::fmt;
use std::sync::{Arc, OnceLock};

use futures_util::{FutureExt, StreamExt, stream};
use reqwest::header::{CONTENT_TYPE, HeaderMap, HeaderName, HeaderValue};
use reqwest::{Client, redirect};
use saidex_core::provider::{Chunk, ChunkStream, Finish, Request, Response};
use saidex_core::{Error, ErrorKind};
use serde_json::value::{RawValue, to_raw_value};
use serde_json::{Map, Value};
use url::Url;

use crate::body::read_whole;
use crate::events::Events;
use crate::retry::{Clock, Pause};
use crate::secrets::{Issued, Secrets};
use crate::{Authorize, Call, Failure, Policy, Wire, env_var, refusals, secret_header};

/// Idle connections each hold a file descriptor, and a process often has only 1,024.
const MAX_IDLE_CONNECTIONS: usize = 128;

/// A server, with the headers and the policy for calling it.
#[derive(Clone)]
pub struct Endpoint {
    base: Url,
    headers: HeaderMap,
    secrets: Secrets,
    authorizer: Option<Arc<dyn Authorize>>,
    issued: Arc<Issued>,
    pub(crate) policy: Policy,
    pub(crate) pause: Arc<Pause>,
    extra_body: Map<String, Value>,
    own_client: Option<Client>,
    /// Built on first use, since loading the system's certificates is slow. Clones share its pool.
    client: Arc<OnceLock<Result<Client, String>>>,
    /// The first option that was set wrongly. Every call fails with it.
    mistake: Option<Error>,
}

impl Endpoint {
    /// The server at `base_url`. Credentials and a query in it are kept, and kept secret.
    ///
    /// # Errors
    ///
    /// If it is not an HTTP or HTTPS URL.
    pub fn new(base_url: &str) -> Result<Self, Error> {
        let invalid = |cause: &dyn fmt::Display| {
            Error::new(ErrorKind::Config, format!("the base URL must look like http://127.0.0.1:8080/v1: {cause}"))
        };
        let base = Url::parse(base_url.trim()).map_err(|error| invalid(&error))?;
        if !matches!(base.scheme(), "http" | "https") {
            return Err(invalid(&"it does not start with http:// or https://"));
        }
        let mut secrets = Secrets::default();
        secrets.add_from_url(&base);
        let headers = HeaderMap::from_iter([(CONTENT_TYPE, HeaderValue::from_static("application/json"))]);
        let (policy, extra_body) = (Policy::default(), Map::new());
        Ok(Self {
            base,
            headers,
            secrets,
            authorizer: None,
            issued: Arc::default(),
            policy,
            extra_body,
            pause: Arc::default(),
            own_client: None,
            client: Arc::default(),
            mistake: None,
        })
    }

    /// The server's host name.
    pub fn host(&self) -> &str {
        self.base.host_str().unwrap_or_default()
    }

    /// The server's port.
    pub fn port(&self) -> Option<u16> {
        self.base.port()
    }

    /// Sets a header whose value is no secret.
    pub fn set_public_header(&mut self, name: &'static str, value: &'static str) {
        self.headers.insert(name, HeaderValue::from_static(value));
    }

    /// Takes back a header.
    pub fn remove_header(&mut self, name: &str) {
        self.headers.remove(name);
    }

    /// Sets a header, whose value is kept secret.
    pub fn set_header(&mut self, name: &str, value: &str) {
        self.secrets.add(value);
        if let (Ok(name), Ok(value)) = (HeaderName::try_from(name), secret_header(value)) {
            self.headers.insert(name, value);
        } else {
            let message = "a key or header holds a character that HTTP does not allow";
            self.mistake.get_or_insert_with(|| Error::new(ErrorKind::Config, message));
        }
    }

    /// Sets the headers in an environment variable that has one `Name: value` to a line.
    pub fn set_headers_from_env(&mut self, variable: &str) {
        for (name, value) in env_var(variable).unwrap_or_default().lines().filter_map(|line| line.split_once(':')) {
            self.set_header(name.trim(), value);
        }
    }

    /// Sets a top-level field of every request body. Objects are merged with what is there.
    pub fn set_body_field(&mut self, name: String, value: Value) {
        self.extra_body.insert(name, value);
    }

    /// Asks this for the credentials of each request.
    pub fn set_authorizer(&mut self, authorizer: impl Authorize) {
        self.authorizer = Some(Arc::new(authorizer));
    }

    /// Sends with this client.
    pub fn set_client(&mut self, client: Client) {
        self.own_client = Some(client);
    }

    /// The retries and timeouts.
    pub fn policy_mut(&mut self) -> &mut Policy {
        // The connect timeout is part of the client.
        self.client = Arc::default();
        &mut self.policy
    }

    /// The HTTP request that a call would send.
    ///
    /// # Errors
    ///
    /// If an option was set wrongly.
    pub fn prepare(&self, call: Call) -> Result<reqwest::Request, Error> {
        self.mistake.clone().map_or(Ok(()), Err)?;
        let (path, query) = call.path.split_once('?').unwrap_or((&call.path, ""));
        let mut url = self.base.clone();
        url.set_path(&format!("{}/{path}", self.base.path().trim_end_matches('/')));
        if !query.is_empty() {
            url.query_pairs_mut().extend_pairs(url::form_urlencoded::parse(query.as_bytes()));
        }
        let request = self
            .client()?
            .request(call.method.clone(), url)
            .headers(self.headers.clone())
            .headers(call.headers.clone())
            .body(self.body_of(call));
        request.build().map_err(|error| self.error(error.into()))
    }

    /// The call's body, with the user's extra fields.
    pub fn body_of(&self, call: Call) -> Vec<u8> {
        if self.extra_body.is_empty() || !call.is_inference {
            return call.body;
        }
        merged(&call.body, &self.extra_body).map_or(call.body, |body| body.get().into())
    }

    pub(crate) fn client(&self) -> Result<&Client, Error> {
        if let Some(client) = &self.own_client {
            return Ok(client);
        }
        let built = self.client.get_or_init(|| {
            let builder =
                Client::builder().redirect(redirect::Policy::none()).connect_timeout(self.policy.connect_timeout);
            builder
                .pool_max_idle_per_host(MAX_IDLE_CONNECTIONS)
                .user_agent(concat!("saidex/", env!("CARGO_PKG_VERSION")))
                .build()
                .map_err(|error| Failure::from(error).message)
        });
        built.as_ref().map_err(|cause| Error::new(ErrorKind::Config, format!("no HTTP client: {cause}")))
    }

    /// Makes one call, with retries.
    ///
    /// # Errors
    ///
    /// The last failure, with no secret in it.
    pub async fn complete(&self, wire: &dyn Wire, request: &Request) -> Result<Response, Error> {
        let (prepared, client, clock) =
            (self.prepare(wire.call(request, false)?)?, self.client()?, self.policy.start());
        let send = || async { read_whole(self.send(client, &prepared, clock).await?, clock, wire, request).await };
        self.policy
            .retry(clock, &self.pause, send)
            .await
            .map(|response| self.redacted(response))
            .map_err(|failure| self.error_about(request, failure))
    }

    /// Makes one call and streams its reply. It is retried until a first piece has arrived.
    ///
    /// # Errors
    ///
    /// As for [`complete`](Self::complete).
    pub async fn stream<'a>(&'a self, wire: &'a dyn Wire, request: &'a Request) -> Result<ChunkStream<'a>, Error> {
        let (prepared, client, clock) = (self.prepare(wire.call(request, true)?)?, self.client()?, self.policy.start());
        let open = || async {
            let response = self.send(client, &prepared, clock).await?;
            let is_document =
                |kind: &HeaderValue| kind.to_str().is_ok_and(|kind| kind.contains("json") || kind.contains("html"));
            if !response.status().is_success() || response.headers().get(CONTENT_TYPE).is_some_and(is_document) {
                return Ok((Chunk::End(Box::new(read_whole(response, clock, wire, request).await?)), None));
            }
            let mut events = Events::new(response, clock, wire, request);
            Ok((events.next().await?, Some(events)))
        };
        let (first, events) =
            self.policy.retry(clock, &self.pause, open).await.map_err(|failure| self.error_about(request, failure))?;
        let events = events.filter(|_| matches!(first, Chunk::Delta(_))).map(Box::new);
        let rest = stream::unfold(events, |events| async {
            let mut events = events?;
            let chunk = events.next().await;
            let goes_on = matches!(chunk, Ok(Chunk::Delta(_)));
            Some((chunk, goes_on.then_some(events)))
        });
        let chunks = stream::iter([Ok(first)]).chain(rest).map(|chunk| match chunk {
            Ok(Chunk::End(response)) => Ok(Chunk::End(Box::new(self.redacted(*response)))),
            other => other.map_err(|failure| self.error_about(request, failure)),
        });
        Ok(chunks.boxed())
    }

    /// The words in a finish reason end up in an error.
    fn redacted(&self, mut response: Response) -> Response {
        if let Finish::Truncated(words) | Finish::Refused(words) | Finish::Filtered(words) = &mut response.finish {
            *words = self.redact(words);
        }
        response
    }

    /// The same as [`error`](Self::error), and without the signature of a URL that the request had.
    pub fn error_about(&self, request: &Request, mut failure: Failure) -> Error {
        failure.message = Secrets::of_media(request).redact(&failure.message);
        self.error(refusals::explained(failure, request))
    }

    /// The failure as an error, with no secret in it.
    pub fn error(&self, failure: Failure) -> Error {
        let (server, cause) = (self.base.origin().ascii_serialization(), self.redact(&failure.message));
        let cause = cause.replace(char::is_control, " ");
        let error = match failure.status {
            Some(status) => {
                Error::new(failure.kind, format!("{server} answered {status}: {cause}")).with_status(status)
            }
            None => Error::new(failure.kind, format!("{server}: {cause}")),
        };
        let error = failure.cause.into_iter().fold(error, Error::with_cause);
        failure.retry_after.into_iter().fold(error, Error::with_retry_after)
    }

    pub(crate) async fn send(
        &self,
        client: &Client,
        request: &reqwest::Request,
        clock: Clock,
    ) -> Result<reqwest::Response, Failure> {
        let mut request =
            request.try_clone().ok_or_else(|| Failure::new(ErrorKind::Config, "the request cannot be repeated"))?;
        if let Some(authorizer) = &self.authorizer {
            // Boxed, so that the calls of other clients stay small.
            let authorized = Box::pin(clock.wait(authorizer.authorize(&mut request).map(Ok))).await?;
            authorized.map_err(|error| Failure::new(error.kind(), error.to_string()))?;
            self.issued.add(request.headers());
        }
        clock.wait(client.execute(request)).await
    }

    fn redact(&self, text: &str) -> String {
        self.issued.redact(self.secrets.redact(text))
    }
}

/// None unless `json` is an object. Its other fields stay as written, so that a schema keeps the order of its
/// properties.
fn merged(json: &[u8], extra: &Map<String, Value>) -> Option<Box<RawValue>> {
    let mut fields: BTreeMap<String, Box<RawValue>> = serde_json::from_slice(json).ok()?;
    for (name, value) in extra {
        let inner =
            fields.get(name).zip(value.as_object()).and_then(|(old, extra)| merged(old.get().as_bytes(), extra));
        fields.insert(name.clone(), inner.or_else(|| to_raw_value(value).ok())?);
    }
    to_raw_value(&fields).ok()
}

impl fmt::Debug for Endpoint {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Endpoint")
            .field("url", &format_args!("{}{}", self.base.origin().ascii_serialization(), self.base.path()))
            .field("headers", &self.headers.keys().collect::<Vec<_>>())
            .field("policy", &self.policy)
            .finish_non_exhaustive()
    }
}
