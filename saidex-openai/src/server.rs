//! How the servers that speak OpenAI's API differ.

use crate::context::Told;

/// A kind of server. The hosted ones are told by their host names, and Ollama by its port or its first response.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Server {
    /// OpenAI itself.
    OpenAi,
    /// Azure OpenAI.
    Azure,
    /// llama.cpp's `llama-server`.
    LlamaCpp,
    /// Ollama.
    Ollama,
    /// vLLM.
    Vllm,
    /// The LiteLLM proxy.
    LiteLlm,
    /// OpenRouter.
    OpenRouter,
    /// Groq.
    Groq,
    /// DeepSeek.
    DeepSeek,
    /// Mistral.
    Mistral,
    /// Amazon Bedrock.
    Bedrock,
    /// Any other, of which the least is assumed.
    Unknown,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Habits {
    /// Its name in traces.
    pub name: &'static str,
    pub native_output: bool,
    /// Whether it heeds `tool_choice`.
    pub forces_tools: bool,
    pub tools_with_native: bool,
    pub streams_native: bool,
    pub shows_schema: bool,
    /// The field that caps a reply's tokens.
    pub token_cap: &'static str,
    /// Whether it may turn `<|im_end|>` in a message into the control token.
    pub parses_control_tokens: bool,
    /// Whether a tool's parameters may use `$ref`.
    pub follows_tool_refs: bool,
    pub image_urls: bool,
    pub pdfs: bool,
    /// Whether it wants the model's reasoning back in later turns.
    pub needs_reasoning: bool,
    /// Whether it refuses a turn of the model that has no `reasoning_content`, such as an example.
    pub demands_reasoning: bool,
    /// Whether Responses leaves out the encrypted reasoning unless it is asked for.
    pub withholds_reasoning: bool,
    pub seed: &'static str,
    /// Whether a stream has its usage only if that is asked for. Those that always give it may refuse the option.
    pub usage_on_request: bool,
    pub states_cost: bool,
    /// Whether it cuts the middle out of a long prompt unless it is told not to.
    pub compresses: bool,
    pub context: Told,
    /// Whether every model gives log-probabilities. A hosted service has models that refuse a call which asks.
    pub gives_probabilities: bool,
}

const UNKNOWN: Habits = Habits {
    name: "openai_compatible",
    native_output: true,
    forces_tools: true,
    tools_with_native: false,
    streams_native: true,
    shows_schema: false,
    token_cap: "max_tokens",
    parses_control_tokens: true,
    follows_tool_refs: true,
    image_urls: true,
    pdfs: true,
    needs_reasoning: false,
    demands_reasoning: false,
    withholds_reasoning: false,
    seed: "seed",
    usage_on_request: true,
    states_cost: false,
    compresses: false,
    context: Told::ModelList,
    gives_probabilities: false,
};

const OPENAI: Habits = Habits {
    name: "openai",
    tools_with_native: true,
    shows_schema: true,
    token_cap: "max_completion_tokens",
    parses_control_tokens: false,
    context: Told::Nowhere,
    ..UNKNOWN
};

const HOSTS: [(&str, Server); 8] = [
    ("api.openai.com", Server::OpenAi),
    ("openai.azure.com", Server::Azure),
    ("cognitiveservices.azure.com", Server::Azure),
    ("services.ai.azure.com", Server::Azure),
    ("api.mistral.ai", Server::Mistral),
    ("openrouter.ai", Server::OpenRouter),
    ("api.groq.com", Server::Groq),
    ("api.deepseek.com", Server::DeepSeek),
];

const OLLAMA_PORT: u16 = 11434;

impl Server {
    pub(crate) fn at(host: &str, port: Option<u16>) -> Self {
        let is_under = |domain| host.strip_suffix(domain).is_some_and(|rest| rest.is_empty() || rest.ends_with('.'));
        let by_port = if port == Some(OLLAMA_PORT) { Self::Ollama } else { Self::Unknown };
        HOSTS.iter().find(|(domain, _)| is_under(domain)).map_or(by_port, |(_, server)| *server)
    }

    pub(crate) fn habits(self) -> Habits {
        match self {
            Self::OpenAi => OPENAI,
            Self::Azure => Habits { name: "azure.ai.openai", withholds_reasoning: true, ..OPENAI },
            Self::LlamaCpp => Habits {
                name: "llama.cpp",
                pdfs: false,
                context: Told::Properties,
                gives_probabilities: true,
                ..UNKNOWN
            },
            Self::Ollama => Habits {
                name: "ollama",
                forces_tools: false,
                follows_tool_refs: false,
                image_urls: false,
                context: Told::LoadedModels,
                gives_probabilities: true,
                pdfs: false,
                ..UNKNOWN
            },
            Self::Vllm => Habits { name: "vllm", pdfs: false, gives_probabilities: true, ..UNKNOWN },
            // With `drop_params` it drops a schema silently, so the prompt must show it.
            Self::LiteLlm => Habits { name: "litellm", context: Told::ModelInfo, ..UNKNOWN },
            Self::OpenRouter => {
                Habits { name: "openrouter", needs_reasoning: true, states_cost: true, compresses: true, ..UNKNOWN }
            }
            Self::Groq => {
                Habits { name: "groq", streams_native: false, token_cap: OPENAI.token_cap, pdfs: false, ..UNKNOWN }
            }
            Self::DeepSeek => Habits {
                name: "deepseek",
                native_output: false,
                forces_tools: false,
                pdfs: false,
                needs_reasoning: true,
                demands_reasoning: true,
                ..UNKNOWN
            },
            Self::Mistral => {
                Habits { name: "mistral_ai", seed: "random_seed", usage_on_request: false, pdfs: false, ..UNKNOWN }
            }
            Self::Bedrock => {
                Habits { name: "aws.bedrock", token_cap: OPENAI.token_cap, context: Told::Nowhere, ..UNKNOWN }
            }
            Self::Unknown => UNKNOWN,
        }
    }
}
