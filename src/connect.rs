//! A client from a name such as `anthropic/claude-haiku-4-5`.

use std::sync::Arc;

use crate::{Error, ErrorKind, Provider};

/// Each provider, and the feature that it needs.
const PROVIDERS: &[(&str, &str)] = &[
    ("anthropic", "anthropic"),
    ("azure", "openai"),
    ("bedrock", "bedrock"),
    ("deepseek", "openai"),
    ("gemini", "gemini"),
    ("groq", "openai"),
    ("litellm", "openai"),
    ("llamacpp", "openai"),
    ("local", "local"),
    ("mistral", "openai"),
    ("ollama", "openai"),
    ("openai", "openai"),
    ("openrouter", "openai"),
    ("vertex", "vertex"),
    ("vllm", "openai"),
];

/// A client for `provider/model`, set up by the variables that the provider's own SDK reads. It calls no service.
///
/// ```no_run
/// # use saidex::Extract;
/// # async fn example() -> Result<(), saidex::Error> {
/// let model = saidex::connect("ollama/qwen3:4b").await?;
/// let total = f64::extract(&model, "The total is 45.").await?;
/// # Ok(()) }
/// ```
///
/// # Errors
///
/// [`ErrorKind::Config`] if the provider is unknown, its feature is off or its key is not set.
pub async fn connect(name: impl AsRef<str>) -> Result<Arc<dyn Provider>, Error> {
    let name = name.as_ref().trim();
    let (provider, model) = name.split_once('/').unwrap_or_default();
    let Some((provider, feature)) = PROVIDERS.iter().find(|(known, _)| known.eq_ignore_ascii_case(provider)) else {
        let choices = Vec::from_iter(PROVIDERS.iter().map(|(name, _)| *name)).join(", ");
        return Err(config(format!("{name:?} must be `provider/model`, where the provider is one of: {choices}")));
    };
    if model.is_empty() {
        return Err(config(format!("{name:?} names no model")));
    }
    match *provider {
        #[cfg(feature = "anthropic")]
        "anthropic" => Ok(Arc::new(crate::anthropic::Anthropic::from_env(model)?)),
        #[cfg(feature = "bedrock")]
        "bedrock" if model.contains("anthropic.") => Ok(Arc::new(crate::bedrock::anthropic(model).await?)),
        #[cfg(feature = "bedrock")]
        "bedrock" => Ok(Arc::new(crate::bedrock::openai(model).await?)),
        #[cfg(feature = "gemini")]
        "gemini" => Ok(Arc::new(crate::gemini::Gemini::from_env(model)?)),
        #[cfg(feature = "local")]
        "local" => Ok(Arc::new(crate::local::Local::load(model).await?)),
        #[cfg(feature = "vertex")]
        "vertex" if model.starts_with("claude") => Ok(Arc::new(crate::vertex::anthropic(model)?)),
        #[cfg(feature = "vertex")]
        "vertex" => Ok(Arc::new(crate::vertex::gemini(model)?)),
        #[cfg(feature = "openai")]
        "azure" => Ok(Arc::new(crate::openai::OpenAi::azure_from_env(model)?)),
        #[cfg(feature = "openai")]
        "openai" => Ok(Arc::new(crate::openai::OpenAi::from_env(model)?)),
        #[cfg(feature = "openai")]
        service if *feature == "openai" => Ok(Arc::new(crate::openai::OpenAi::service(service, model)?)),
        _ => Err(config(format!("the provider `{provider}` needs saidex's feature `{feature}`"))),
    }
}

fn config(message: String) -> Error {
    Error::new(ErrorKind::Config, message)
}
