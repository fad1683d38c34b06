use std::sync::Arc;

use saidex_core::provider::{ChunkStream, Profile, Provider, Request, Response, async_trait};
use saidex_core::{Error, ErrorKind};
use saidex_http::lenient::count;
use saidex_http::{Endpoint, env_var, model_name};

use crate::messages::{Messages, Platform};
use crate::wire::VERSION;

const DEFAULT_BASE_URL: &str = "https://api.anthropic.com";

/// A client for Anthropic. It is cheap to clone, and needs a Tokio runtime.
#[derive(Clone, Debug)]
pub struct Anthropic(pub(crate) Arc<Inner>);

#[derive(Clone, Debug)]
pub(crate) struct Inner {
    pub endpoint: Endpoint,
    profile: Profile,
    pub wire: Messages,
}

impl Anthropic {
    /// A client set up by the variables that Anthropic's SDK reads: `ANTHROPIC_API_KEY` or
    /// `ANTHROPIC_AUTH_TOKEN`, `ANTHROPIC_BASE_URL` and `ANTHROPIC_CUSTOM_HEADERS`.
    ///
    /// # Errors
    ///
    /// If the model is blank, the base URL is not one, or Anthropic's own host is to be called with no key.
    pub fn from_env(model: impl Into<String>) -> Result<Self, Error> {
        let base_url = env_var("ANTHROPIC_BASE_URL");
        let client = Self::compatible(base_url.as_deref().unwrap_or(DEFAULT_BASE_URL), model)?;
        let mut client = match (env_var("ANTHROPIC_API_KEY"), env_var("ANTHROPIC_AUTH_TOKEN"), base_url) {
            (Some(key), ..) => client.api_key(key),
            (_, Some(token), _) => client.header("authorization", format!("Bearer {token}")),
            (.., Some(_)) => client,
            _ => return Err(Error::new(ErrorKind::Config, "set ANTHROPIC_API_KEY")),
        };
        client.endpoint_mut().set_headers_from_env("ANTHROPIC_CUSTOM_HEADERS");
        Ok(client)
    }

    /// A client for any server that speaks the Messages API. `base_url` has no `/v1`. It reads no
    /// key from the environment.
    ///
    /// # Errors
    ///
    /// If the model is blank, or the base URL is not an HTTP or HTTPS URL.
    pub fn compatible(base_url: impl AsRef<str>, model: impl Into<String>) -> Result<Self, Error> {
        let (mut endpoint, model) = (Endpoint::new(base_url.as_ref())?, model_name(model)?);
        endpoint.set_public_header("anthropic-version", VERSION);
        let is_anthropic = endpoint.host() == "api.anthropic.com";
        let mut profile = Profile::new("anthropic", &model);
        (profile.native_output, profile.tool_output, profile.media) = (true, true, true);
        (profile.shows_schema, profile.tools_with_native) = (is_anthropic, is_anthropic);
        Ok(Self(Arc::new(Inner {
            endpoint,
            profile,
            wire: Messages { model, parses_control_tokens: !is_anthropic, platform: Platform::Anthropic },
        })))
    }

    /// Sends this key.
    #[must_use]
    pub fn api_key(self, key: impl AsRef<str>) -> Self {
        self.header("x-api-key", key)
    }

    #[doc(hidden)]
    #[must_use]
    pub fn on_bedrock(self) -> Self {
        self.on(Platform::Bedrock, "aws.bedrock")
    }

    /// `publisher` is the path before `/models`.
    #[doc(hidden)]
    #[must_use]
    pub fn on_vertex(mut self, publisher: String) -> Self {
        // The version goes in the body there.
        self.endpoint_mut().remove_header("anthropic-version");
        self.on(Platform::Vertex(publisher), "gcp.vertex_ai")
    }

    fn on(mut self, platform: Platform, name: &str) -> Self {
        let Inner { profile, wire, .. } = Arc::make_mut(&mut self.0);
        (wire.platform, wire.parses_control_tokens) = (platform, false);
        (profile.name, profile.shows_schema, profile.tools_with_native) = (name.into(), true, true);
        self
    }
}

saidex_http::transport_options!(Anthropic);

#[async_trait]
impl Provider for Anthropic {
    fn profile(&self) -> &Profile {
        &self.0.profile
    }

    async fn complete(&self, request: &Request) -> Result<Response, Error> {
        self.0.endpoint.complete(&self.0.wire, request).await
    }

    async fn stream<'a>(&'a self, request: &'a Request) -> Result<ChunkStream<'a>, Error> {
        self.0.endpoint.stream(&self.0.wire, request).await
    }

    async fn context_tokens(&self) -> Result<Option<u64>, Error> {
        let Inner { endpoint, wire, .. } = &*self.0;
        if wire.platform != Platform::Anthropic {
            return Ok(None);
        }
        Ok(count(&endpoint.get_if_there(wire, &format!("v1/models/{}", wire.model)).await?["max_input_tokens"]))
    }
}

#[cfg(test)]
mod tests {
    use saidex_http::Wire;

    use super::*;

    #[test]
    fn the_default_address_and_the_version_that_allows_sampling() {
        let client = Anthropic::compatible(DEFAULT_BASE_URL, "m").unwrap().api_key("key");
        let mut request = Request::default();
        for (temperature, version) in [(None, "2026-10-21"), (Some(0.0), "2023-06-01")] {
            request.sampling.temperature = temperature;
            let sent = client.0.endpoint.prepare(client.0.wire.call(&request, false).unwrap()).unwrap();
            assert_eq!(sent.url().as_str(), "https://api.anthropic.com/v1/messages");
            assert_eq!([&sent.headers()["x-api-key"], &sent.headers()["anthropic-version"]], ["key", version]);
        }
    }
}
