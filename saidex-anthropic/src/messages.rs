/// The Messages format, for one model on one kind of server.
#[derive(Clone, Debug)]
pub(crate) struct Messages {
    pub model: String,
    /// True of the servers that only speak this format, such as llama.cpp.
    pub parses_control_tokens: bool,
}
