/// The Messages format, for one model on one kind of server.
#[derive(Clone, Debug)]
pub(crate) struct Messages {
    pub model: String,
    /// True of the servers that only speak this format, such as llama.cpp.
    pub parses_control_tokens: bool,
    pub platform: Platform,
}

/// Who serves the model, where that changes the request.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Platform {
    Anthropic,
    Bedrock,
    /// With the path of the publisher.
    Vertex(String),
}
