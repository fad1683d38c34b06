use std::sync::Arc;

use futures_util::{StreamExt, TryStreamExt};
use saidex_core::provider::{Chunk, ChunkStream, Profile, Provider, Request, Response, async_trait};
use saidex_core::{Error, ErrorKind};
use saidex_http::lenient::count;
use saidex_http::{Endpoint, env_var, model_name};

use crate::continuation::finished;
use crate::wire::GenerateContent;

/// A long reply that is not streamed can take this long to begin.
const IDLE_TIMEOUT: std::time::Duration = std::time::Duration::from_secs(1200);
const DEFAULT_BASE_URL: &str = "https://generativelanguage.googleapis.com";

/// The one that has the `-latest` names of models.
const DEFAULT_VERSION: &str = "v1beta";

/// A client for Gemini. It is cheap to clone, and needs a Tokio runtime.
#[derive(Clone, Debug)]
pub struct Gemini(Arc<Inner>);

#[derive(Clone, Debug)]
struct Inner {
    endpoint: Endpoint,
    profile: Profile,
    wire: GenerateContent,
}

impl Gemini {
    /// A client set up by the variables that Google's SDK reads: `GOOGLE_API_KEY` or
    /// `GEMINI_API_KEY`, `GOOGLE_GEMINI_BASE_URL` and `GOOGLE_GENAI_API_VERSION`.
    ///
    /// # Errors
    ///
    /// If the model's name or the base URL is not one, or Google's own host is to be called with no key.
    pub fn from_env(model: impl Into<String>) -> Result<Self, Error> {
        let base_url = env_var("GOOGLE_GEMINI_BASE_URL");
        let mut client = Self::compatible(base_url.as_deref().unwrap_or(DEFAULT_BASE_URL), model)?;
        if let Some(version) = env_var("GOOGLE_GENAI_API_VERSION").filter(|version| version != "beta") {
            Arc::make_mut(&mut client.0).wire.version = version;
        }
        match (env_var("GOOGLE_API_KEY").or_else(|| env_var("GEMINI_API_KEY")), base_url) {
            (Some(key), _) => Ok(client.api_key(key)),
            (None, Some(_)) => Ok(client),
            (None, None) => Err(Error::new(ErrorKind::Config, "set GEMINI_API_KEY")),
        }
    }

    /// A client for any server that speaks Gemini's API. `base_url` has no version. It reads no key
    /// from the environment.
    ///
    /// # Errors
    ///
    /// If the model's name could not be part of a path, or the base URL is not an HTTP or HTTPS URL.
    pub fn compatible(base_url: impl AsRef<str>, model: impl Into<String>) -> Result<Self, Error> {
        let (endpoint, model) =
            (Endpoint::new(base_url.as_ref())?, model_name(model)?.trim_start_matches("models/").to_owned());
        if !model.chars().all(|c| c.is_ascii_alphanumeric() || "-._".contains(c)) {
            return Err(Error::new(ErrorKind::Config, format!("{model:?} is not the name of a Gemini model")));
        }
        let mut profile = Profile::new("gcp.gemini", &model);
        (profile.native_output, profile.tool_output, profile.media) = (true, true, true);
        profile.shows_schema = DEFAULT_BASE_URL.strip_prefix("https://") == Some(endpoint.host());
        Ok(Self(Arc::new(Inner {
            endpoint,
            profile,
            wire: GenerateContent { model, version: DEFAULT_VERSION.into(), paused: None },
        }))
        .idle_timeout(IDLE_TIMEOUT))
    }

    /// Sends this key.
    #[must_use]
    pub fn api_key(self, key: impl AsRef<str>) -> Self {
        self.header("x-goog-api-key", key)
    }

    /// `publisher` is the path before `/models`.
    #[doc(hidden)]
    #[must_use]
    pub fn on_vertex(mut self, publisher: String) -> Self {
        let Inner { profile, wire, .. } = Arc::make_mut(&mut self.0);
        (wire.version, profile.name, profile.shows_schema) = (publisher, "gcp.vertex_ai".into(), true);
        self
    }
}

saidex_http::transport_options!(Gemini);

#[async_trait]
impl Provider for Gemini {
    fn profile(&self) -> &Profile {
        &self.0.profile
    }

    async fn complete(&self, request: &Request) -> Result<Response, Error> {
        let Inner { endpoint, wire, .. } = &*self.0;
        finished(endpoint, wire, request, endpoint.complete(wire, request).await?).await
    }

    async fn stream<'a>(&'a self, request: &'a Request) -> Result<ChunkStream<'a>, Error> {
        let Inner { endpoint, wire, .. } = &*self.0;
        let continued = move |chunk| async move {
            match chunk {
                Chunk::End(response) => {
                    Ok(Chunk::End(Box::new(Box::pin(finished(endpoint, wire, request, *response)).await?)))
                }
                delta => Ok(delta),
            }
        };
        Ok(endpoint.stream(wire, request).await?.and_then(continued).boxed())
    }

    async fn context_tokens(&self) -> Result<Option<u64>, Error> {
        let Inner { endpoint, wire, .. } = &*self.0;
        Ok(count(
            &endpoint.get_if_there(wire, &format!("{}/models/{}", wire.version, wire.model)).await?["inputTokenLimit"],
        ))
    }
}

#[cfg(test)]
mod tests {
    use saidex_http::Wire;

    use super::*;

    #[test]
    fn the_default_addresses() {
        let client = Gemini::compatible(DEFAULT_BASE_URL, "models/m-1").unwrap().api_key("key");
        for (stream, method) in [(false, "generateContent"), (true, "streamGenerateContent?alt=sse")] {
            let sent = client.0.endpoint.prepare(client.0.wire.call(&Request::default(), stream).unwrap()).unwrap();
            assert_eq!(
                sent.url().as_str(),
                format!("https://generativelanguage.googleapis.com/v1beta/models/m-1:{method}")
            );
            assert_eq!(sent.headers()["x-goog-api-key"], "key");
        }
        assert!(Gemini::compatible(DEFAULT_BASE_URL, "../files").is_err());
    }
}
