//! The services that have a known address, as data.

use saidex_core::{Error, ErrorKind};
use saidex_http::env_var;

use crate::{OpenAi, Server};

struct Service {
    /// What [`OpenAi::service`] calls it.
    name: &'static str,
    server: Server,
    /// It starts the names of the variables `_API_KEY` and `_BASE_URL`.
    prefix: &'static str,
    base_url: &'static str,
}

const fn service(name: &'static str, server: Server, prefix: &'static str, base_url: &'static str) -> Service {
    Service { name, server, prefix, base_url }
}

const SERVICES: &[Service] = &[
    service("deepseek", Server::DeepSeek, "DEEPSEEK", "https://api.deepseek.com/v1"),
    service("groq", Server::Groq, "GROQ", "https://api.groq.com/openai/v1"),
    service("litellm", Server::LiteLlm, "LITELLM", "http://127.0.0.1:4000/v1"),
    service("llamacpp", Server::LlamaCpp, "LLAMACPP", "http://127.0.0.1:8080/v1"),
    service("mistral", Server::Mistral, "MISTRAL", "https://api.mistral.ai/v1"),
    service("ollama", Server::Ollama, "OLLAMA", "http://127.0.0.1:11434/v1"),
    service("openrouter", Server::OpenRouter, "OPENROUTER", "https://openrouter.ai/api/v1"),
    service("vllm", Server::Vllm, "VLLM", "http://127.0.0.1:8000/v1"),
];

impl OpenAi {
    /// The names that [`service`](Self::service) takes.
    pub fn services() -> impl Iterator<Item = &'static str> {
        SERVICES.iter().map(|service| service.name)
    }

    /// A client for a service that speaks Chat Completions, such as `openrouter` or `ollama`.
    ///
    /// It reads that service's own variables, such as `OPENROUTER_API_KEY` and `OPENROUTER_BASE_URL`,
    /// and for Ollama also `OLLAMA_HOST`.
    ///
    /// # Errors
    ///
    /// If the service is unknown, or is hosted and has no key.
    pub fn service(name: &str, model: impl Into<String>) -> Result<Self, Error> {
        Self::service_from_variables(name, model.into(), env_var)
    }

    pub(crate) fn service_from_variables(
        name: &str,
        model: String,
        variable: fn(&str) -> Option<String>,
    ) -> Result<Self, Error> {
        let unknown = || format!("{name:?} is none of the services {}", Vec::from_iter(Self::services()).join(", "));
        let service = SERVICES
            .iter()
            .find(|service| service.name == name)
            .ok_or_else(|| Error::new(ErrorKind::Config, unknown()))?;
        let base_url = variable(&format!("{}_BASE_URL", service.prefix)).map(|url| service.with_path(url));
        let base_url = base_url.or_else(|| {
            variable("OLLAMA_HOST").filter(|_| service.server == Server::Ollama).map(|host| ollama_url(&host))
        });
        let client = Self::compatible(base_url.as_deref().unwrap_or(service.base_url), model)?.server(service.server);
        let key_name = format!("{}_API_KEY", service.prefix);
        match variable(&key_name) {
            Some(key) => Ok(client.api_key(key)),
            None if base_url.is_none() && service.base_url.starts_with("https") => {
                Err(Error::new(ErrorKind::Config, format!("set {key_name}")))
            }
            None => Ok(client),
        }
    }
}

impl Service {
    /// Some SDKs take only a host in this variable, and add the usual path themselves.
    fn with_path(&self, url: String) -> String {
        let path = |url: &str| url.trim_end_matches('/').splitn(4, '/').nth(3).map(str::to_owned);
        match (path(&url), path(self.base_url)) {
            (None, Some(usual)) => format!("{}/{usual}", url.trim_end_matches('/')),
            _ => url,
        }
    }
}

/// `OLLAMA_HOST` may lack its scheme, its port or its host, and is often the address that the server binds.
fn ollama_url(host: &str) -> String {
    let host = host.trim_end_matches('/').trim_end_matches("/v1").replace("0.0.0.0", "127.0.0.1");
    match host.rsplit_once(':') {
        _ if host.contains("://") => format!("{host}/v1"),
        Some(("", port)) => format!("http://127.0.0.1:{port}/v1"),
        Some((_, port)) if !port.ends_with(']') => format!("http://{host}/v1"),
        _ => format!("http://{host}:11434/v1"),
    }
}
