use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use futures_util::{StreamExt, TryStreamExt, stream};
use saidex_core::provider::{Chunk, ChunkStream, Output, Profile, Provider, Request, Response, async_trait};
use saidex_core::{Error, ErrorKind};
use saidex_http::{Endpoint, Wire, env_var, model_name};

use crate::chat::Chat;
use crate::probabilities::Probabilities;
use crate::responses::Responses;
use crate::{Server, context, ollama};

const DEFAULT_BASE_URL: &str = "https://api.openai.com/v1";

/// A client for OpenAI or a compatible server. It is cheap to clone, and needs a Tokio runtime.
#[derive(Clone, Debug)]
pub struct OpenAi(pub(crate) Arc<Inner>);

#[derive(Clone, Debug)]
pub(crate) struct Inner {
    pub endpoint: Endpoint,
    pub api: Api,
    profile: Profile,
    chat: Chat,
    responses: Responses,
}

/// Which of OpenAI's formats to speak.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Api {
    /// Chat Completions, which nearly every server has.
    Chat,
    /// Responses, with `store: false`. The newest models call tools only here.
    Responses,
}

impl OpenAi {
    /// A client set up by the variables that OpenAI's SDK reads: `OPENAI_API_KEY`,
    /// `OPENAI_BASE_URL`, `OPENAI_ORG_ID`, `OPENAI_PROJECT_ID` and `OPENAI_CUSTOM_HEADERS`.
    ///
    /// It speaks Responses to OpenAI's own host, and Chat Completions to any other.
    ///
    /// # Errors
    ///
    /// If the model is blank, the base URL is not one, or OpenAI's own host is to be called with no key.
    pub fn from_env(model: impl Into<String>) -> Result<Self, Error> {
        let mut client = Self::from_variables(model.into(), env_var)?;
        client.endpoint_mut().set_headers_from_env("OPENAI_CUSTOM_HEADERS");
        Ok(client)
    }

    fn from_variables(model: String, variable: fn(&str) -> Option<String>) -> Result<Self, Error> {
        let mut client = Self::compatible(variable("OPENAI_BASE_URL").as_deref().unwrap_or(DEFAULT_BASE_URL), model)?;
        let is_openai = Server::at(client.0.endpoint.host(), None) == Server::OpenAi;
        match variable("OPENAI_API_KEY") {
            Some(key) => client = client.api_key(key),
            None if is_openai => {
                return Err(Error::new(
                    ErrorKind::Config,
                    "set OPENAI_API_KEY, or OPENAI_BASE_URL for a server that needs no key",
                ));
            }
            None => {}
        }
        for (name, header) in [("OPENAI_ORG_ID", "openai-organization"), ("OPENAI_PROJECT_ID", "openai-project")] {
            client = variable(name).into_iter().fold(client, |client, value| client.header(header, value));
        }
        Ok(client)
    }

    /// A client for a deployment on Azure's v1 API, set up by `AZURE_OPENAI_ENDPOINT`, and by
    /// `AZURE_OPENAI_API_KEY` or `AZURE_OPENAI_AD_TOKEN`.
    ///
    /// # Errors
    ///
    /// If the endpoint or the key is not set.
    pub fn azure_from_env(deployment: impl Into<String>) -> Result<Self, Error> {
        Self::azure_from_variables(deployment.into(), env_var)
    }

    fn azure_from_variables(deployment: String, variable: fn(&str) -> Option<String>) -> Result<Self, Error> {
        let key = variable("AZURE_OPENAI_AD_TOKEN").or_else(|| variable("AZURE_OPENAI_API_KEY"));
        let unset = || {
            Error::new(
                ErrorKind::Config,
                "set AZURE_OPENAI_ENDPOINT, and AZURE_OPENAI_API_KEY or AZURE_OPENAI_AD_TOKEN",
            )
        };
        let (endpoint, key) = variable("AZURE_OPENAI_ENDPOINT").zip(key).ok_or_else(unset)?;
        // The portal shows the endpoint with a path as well as without.
        let host = endpoint.trim_end_matches('/').trim_end_matches("/openai/v1").trim_end_matches("/openai");
        let client = Self::compatible(format!("{host}/openai/v1"), deployment)?;
        Ok(client.server(Server::Azure).api(Api::Responses).api_key(key))
    }

    /// A client for any server that speaks Chat Completions. `base_url` usually ends in `/v1`.
    /// To OpenAI's own host it speaks Responses.
    ///
    /// It reads no key from the environment, so your OpenAI key cannot reach another host.
    ///
    /// # Errors
    ///
    /// If the model is blank, or the base URL is not an HTTP or HTTPS URL.
    pub fn compatible(base_url: impl AsRef<str>, model: impl Into<String>) -> Result<Self, Error> {
        let (endpoint, model) = (Endpoint::new(base_url.as_ref())?, model_name(model)?);
        let server = Server::at(endpoint.host(), endpoint.port());
        let (profile, habits) = (Profile::new("", &model), server.habits());
        let (chat, responses) = (
            Chat {
                model: model.clone(),
                habits,
                is_unknown: true,
                is_ollama: Arc::default(),
                probabilities: Probabilities::default(),
            },
            Responses { model, habits, refuses_include: Arc::default(), probabilities: Probabilities::default() },
        );
        let api = if server == Server::OpenAi { Api::Responses } else { Api::Chat };
        Ok(Self(Arc::new(Inner { endpoint, api, profile, chat, responses })).server(server))
    }

    /// Sends this key as a bearer token.
    #[must_use]
    pub fn api_key(self, key: impl AsRef<str>) -> Self {
        self.header("authorization", format!("Bearer {}", key.as_ref().trim()))
    }

    /// Speaks this format.
    #[must_use]
    pub fn api(mut self, api: Api) -> Self {
        Arc::make_mut(&mut self.0).api = api;
        self
    }

    /// Says what kind of server this is, where its address does not.
    #[must_use]
    pub fn server(mut self, server: Server) -> Self {
        let (Inner { profile, chat, responses, .. }, habits) = (Arc::make_mut(&mut self.0), server.habits());
        (chat.habits, responses.habits, chat.is_ollama) = (habits, habits, Arc::new((server == Server::Ollama).into()));
        chat.is_unknown = server == Server::Unknown;
        chat.probabilities.are_offered = Arc::new(habits.gives_probabilities.into());
        *profile = Profile::new(habits.name, &chat.model);
        (profile.native_output, profile.tool_output, profile.shows_schema) =
            (habits.native_output, habits.forces_tools, habits.shows_schema);
        (profile.tools_with_native, profile.media) = (habits.tools_with_native, true);
        self
    }

    /// Whether to ask for the log-probabilities of tokens, which make a [confidence](saidex_core::Stats::fields) far
    /// better. By default only llama.cpp, Ollama and vLLM are asked, since many hosted models refuse such a call.
    #[must_use]
    pub fn log_probabilities(mut self, wanted: bool) -> Self {
        let Inner { chat, responses, .. } = Arc::make_mut(&mut self.0);
        (chat.probabilities.wanted, responses.probabilities.wanted) = (Some(wanted), Some(wanted));
        self
    }

    pub(crate) fn wire(&self) -> &dyn Wire {
        if self.0.api == Api::Chat { &self.0.chat } else { &self.0.responses }
    }

    /// What a call asks for that the user did not: a word by which a refusal of it is known, and where that is noted.
    fn extra(&self) -> Option<(&'static str, &AtomicBool)> {
        let Inner { api, chat, responses, .. } = &*self.0;
        match api {
            Api::Chat => {
                chat.probabilities.are_asked_for_unbidden().then(|| ("logprob", &*chat.probabilities.are_refused))
            }
            Api::Responses => responses.asks_for_reasoning().then(|| ("encrypted", &*responses.refuses_include)),
        }
    }

    /// Makes a call, and makes it again without the extra if the server refuses that.
    async fn dropping_extras<T, F: Future<Output = Result<T, Error>>>(&self, call: impl Fn() -> F) -> Result<T, Error> {
        let extra = self.extra();
        let error = match call().await {
            Ok(value) => return Ok(value),
            Err(error) => error,
        };
        let is_refused =
            |(word, _): &(&str, _)| error.status() == Some(400) && error.to_string().to_lowercase().contains(word);
        let Some((_, refused)) = extra.filter(is_refused) else { return Err(error) };
        refused.store(true, Ordering::Relaxed);
        Box::pin(call()).await.inspect_err(|_| refused.store(false, Ordering::Relaxed))
    }

    async fn check_fit(&self, request: &Request, response: &Response) -> Result<(), Error> {
        if self.0.chat.is_ollama.load(Ordering::Relaxed) {
            Box::pin(ollama::check_fit(&self.0.endpoint, &self.0.chat, request, response)).await?;
        }
        Ok(())
    }
}

saidex_http::transport_options!(OpenAi);

#[async_trait]
impl Provider for OpenAi {
    fn profile(&self) -> &Profile {
        &self.0.profile
    }

    async fn complete(&self, request: &Request) -> Result<Response, Error> {
        let response = self.dropping_extras(|| self.0.endpoint.complete(self.wire(), request)).await?;
        self.check_fit(request, &response).await?;
        Ok(response)
    }

    async fn stream<'a>(&'a self, request: &'a Request) -> Result<ChunkStream<'a>, Error> {
        if matches!(request.output, Output::Native(_)) && !self.0.chat.habits.streams_native {
            return Ok(stream::iter([Ok(Chunk::End(Box::new(self.complete(request).await?)))]).boxed());
        }
        let chunks = self.dropping_extras(|| self.0.endpoint.stream(self.wire(), request)).await?;
        if !self.0.chat.is_ollama.load(Ordering::Relaxed) {
            return Ok(chunks);
        }
        let checked = move |chunk| async move {
            if let Chunk::End(response) = &chunk {
                self.check_fit(request, response).await?;
            }
            Ok(chunk)
        };
        Ok(chunks.and_then(checked).boxed())
    }

    async fn context_tokens(&self) -> Result<Option<u64>, Error> {
        let chat = &self.0.chat;
        context::tokens(chat.habits().context, &chat.model, &self.0.endpoint, chat).await
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The URL and the key of a call, which is never sent.
    fn addressed(client: &OpenAi) -> (String, String) {
        let request = client.0.endpoint.prepare(client.wire().call(&Request::default(), false).unwrap()).unwrap();
        (request.url().to_string(), request.headers()["authorization"].to_str().unwrap().into())
    }

    #[test]
    fn the_defaults() {
        let openai =
            OpenAi::from_variables("m".into(), |name| (name == "OPENAI_API_KEY").then(|| "sk-test\n".into())).unwrap();
        assert_eq!(addressed(&openai), ("https://api.openai.com/v1/responses".into(), "Bearer sk-test".into()));
        assert!(openai.profile().shows_schema);
        assert!(OpenAi::from_variables("m".into(), |_| None).unwrap_err().to_string().contains("OPENAI_API_KEY"));

        let azure = OpenAi::azure_from_variables("m".into(), |name| {
            Some(if name.ends_with("ENDPOINT") { "https://r.openai.azure.com/" } else { "k" }.into())
        });
        assert_eq!(addressed(&azure.unwrap()).0, "https://r.openai.azure.com/openai/v1/responses");
    }

    #[test]
    fn each_service_has_its_address_and_its_own_key() {
        let key = |name: &str| name.ends_with("_API_KEY").then(|| name.to_owned());
        let service = |name, variable| addressed(&OpenAi::service_from_variables(name, "m".into(), variable).unwrap());
        assert_eq!(
            service("openrouter", key),
            ("https://openrouter.ai/api/v1/chat/completions".into(), "Bearer OPENROUTER_API_KEY".into())
        );
        assert_eq!(service("ollama", key).0, "http://127.0.0.1:11434/v1/chat/completions");
        let host = |name: &str| (!name.ends_with("URL")).then(|| "0.0.0.0".to_owned());
        assert_eq!(service("ollama", host).0, "http://127.0.0.1:11434/v1/chat/completions");
        assert_eq!(service("groq", |_| Some("http://proxy/".into())).0, "http://proxy/openai/v1/chat/completions");
        let unset = OpenAi::service_from_variables("groq", "m".into(), |_| None).unwrap_err();
        assert_eq!(unset.to_string(), "set GROQ_API_KEY");
        assert_eq!(OpenAi::compatible(DEFAULT_BASE_URL, "m").unwrap().0.api, Api::Responses);
        assert_eq!(Server::at("r.services.ai.azure.com", None), Server::Azure);
    }

    #[test]
    fn a_server_is_told_by_its_whole_domain() {
        assert_eq!(Server::at("eu.api.openai.com", None), Server::OpenAi);
        assert_eq!(
            [Server::at("api.openai.com.example.org", None), Server::at("myopenrouter.ai", None)],
            [Server::Unknown; 2]
        );
    }
}
