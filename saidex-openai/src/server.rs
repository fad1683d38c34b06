/// How one kind of server differs from the others.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Server {
    /// Its name in traces.
    pub name: &'static str,
    pub shows_schema: bool,
    /// The field that caps a reply's tokens.
    pub token_cap: &'static str,
    /// Whether it may turn `<|im_end|>` in a message into the control token.
    pub parses_control_tokens: bool,
}

impl Server {
    pub const OPENAI: Self =
        Self { name: "openai", shows_schema: true, token_cap: "max_completion_tokens", parses_control_tokens: false };

    /// Assumes the least.
    pub const UNKNOWN: Self =
        Self { name: "openai_compatible", shows_schema: false, token_cap: "max_tokens", parses_control_tokens: true };

    pub fn at(host: &str) -> Self {
        if host == "api.openai.com" || host.ends_with(".api.openai.com") { Self::OPENAI } else { Self::UNKNOWN }
    }
}
