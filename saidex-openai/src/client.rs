use std::sync::Arc;

use saidex_core::provider::{ChunkStream, Profile, Provider, Request, Response, async_trait};
use saidex_core::{Error, ErrorKind};
use saidex_http::{Endpoint, env_var};

use crate::chat::Chat;
use crate::server::Server;

const DEFAULT_BASE_URL: &str = "https://api.openai.com/v1";

/// A client for OpenAI or a compatible server. It is cheap to clone, and needs a Tokio runtime.
#[derive(Clone, Debug)]
pub struct OpenAi(Arc<Inner>);

#[derive(Clone, Debug)]
struct Inner {
    endpoint: Endpoint,
    profile: Profile,
    chat: Chat,
}

impl OpenAi {
    /// A client set up by the variables that OpenAI's SDK reads: `OPENAI_API_KEY`,
    /// `OPENAI_BASE_URL`, `OPENAI_ORG_ID`, `OPENAI_PROJECT_ID` and `OPENAI_CUSTOM_HEADERS`.
    ///
    /// # Errors
    ///
    /// If the model is blank, the base URL is not one, or OpenAI's own host is to be called with no key.
    pub fn from_env(model: impl Into<String>) -> Result<Self, Error> {
        let mut client = Self::compatible(env_var("OPENAI_BASE_URL").as_deref().unwrap_or(DEFAULT_BASE_URL), model)?;
        match env_var("OPENAI_API_KEY") {
            Some(key) => client = client.api_key(key),
            None if client.0.chat.server == Server::OPENAI => {
                return Err(Error::new(
                    ErrorKind::Config,
                    "set OPENAI_API_KEY, or OPENAI_BASE_URL for a server that needs no key",
                ));
            }
            None => {}
        }
        for (variable, header) in [("OPENAI_ORG_ID", "openai-organization"), ("OPENAI_PROJECT_ID", "openai-project")] {
            client = env_var(variable).into_iter().fold(client, |client, value| client.header(header, value));
        }
        client.endpoint_mut().set_headers_from_env("OPENAI_CUSTOM_HEADERS");
        Ok(client)
    }

    /// A client for any server that speaks Chat Completions. `base_url` usually ends in `/v1`.
    ///
    /// It reads no key from the environment, so your OpenAI key cannot reach another host.
    ///
    /// # Errors
    ///
    /// If the model is blank, or the base URL is not an HTTP or HTTPS URL.
    pub fn compatible(base_url: impl AsRef<str>, model: impl Into<String>) -> Result<Self, Error> {
        let (endpoint, model) = (Endpoint::new(base_url.as_ref())?, model.into());
        if model.trim().is_empty() {
            return Err(Error::new(ErrorKind::Config, "the model's name is empty"));
        }
        let server = Server::at(endpoint.host());
        let mut profile = Profile::new(server.name, &model);
        (profile.native_output, profile.tool_output, profile.shows_schema) = (true, true, server.shows_schema);
        Ok(Self(Arc::new(Inner { endpoint, profile, chat: Chat { model, server } })))
    }

    /// Sends this key as a bearer token.
    #[must_use]
    pub fn api_key(self, key: impl AsRef<str>) -> Self {
        self.header("authorization", format!("Bearer {}", key.as_ref().trim()))
    }

    /// Says whether the server shows the model the schema that it enforces, as OpenAI does.
    /// If so, the prompt does not repeat it.
    #[must_use]
    pub fn shows_schema(mut self, shows_schema: bool) -> Self {
        Arc::make_mut(&mut self.0).profile.shows_schema = shows_schema;
        self
    }

    fn endpoint_mut(&mut self) -> &mut Endpoint {
        &mut Arc::make_mut(&mut self.0).endpoint
    }
}

saidex_http::transport_options!(OpenAi);

#[async_trait]
impl Provider for OpenAi {
    fn profile(&self) -> &Profile {
        &self.0.profile
    }

    async fn complete(&self, request: &Request) -> Result<Response, Error> {
        self.0.endpoint.complete(&self.0.chat, request).await
    }

    async fn stream<'a>(&'a self, request: &'a Request) -> Result<ChunkStream<'a>, Error> {
        self.0.endpoint.stream(&self.0.chat, request).await
    }
}

#[cfg(test)]
mod tests {
    use saidex_http::Wire;

    use super::*;

    #[test]
    fn the_default_request_goes_to_openai_with_the_key() {
        let client = OpenAi::compatible(DEFAULT_BASE_URL, "m").unwrap().api_key("sk-test\n");
        let request = client.0.endpoint.prepare(client.0.chat.call(&Request::default(), false).unwrap()).unwrap();
        assert_eq!(request.url().as_str(), "https://api.openai.com/v1/chat/completions");
        assert_eq!(request.headers()["authorization"], "Bearer sk-test");
        assert!(client.profile().shows_schema);
    }

    #[test]
    fn only_openai_s_own_hosts_are_taken_for_it() {
        assert_eq!(Server::at("eu.api.openai.com"), Server::OPENAI);
        assert_eq!(Server::at("api.openai.com.example.org"), Server::UNKNOWN);
    }
}
