use std::sync::Arc;

use serde_json::Value;
use serde_json::value::RawValue;

use super::{Identity, Media, Message};
use crate::outcome::Price;
use crate::source::Context;

/// One call to a model. A later call of a conversation only adds turns, but a run may open a new one.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Request {
    /// The instructions. They never hold the document. If they are empty, send none.
    pub system: Arc<str>,
    /// The conversation, which starts and ends with a turn that is not the assistant's.
    pub turns: Vec<Turn>,
    /// How many of the first turns are examples, and so the same for every document.
    pub example_turns: usize,
    /// The sources that the answer will be checked against.
    pub context: Context,
    /// How the answer is to be given.
    pub output: Output,
    /// The tools that the model may call before it answers.
    pub tools: Vec<Arc<Schema>>,
    /// The options that the user set.
    pub sampling: Sampling,
    pub(crate) identity: Identity,
    /// The user's own price for the model.
    pub(crate) price: Option<Price>,
}

/// One turn of a conversation.
#[derive(Clone, Debug)]
pub enum Turn {
    /// A document, or the issues with the last reply.
    User {
        /// The words.
        text: String,
        /// The images and PDFs that come before them.
        media: Vec<Media>,
    },
    /// A reply of the model, or the answer of an example.
    Assistant(Message),
    /// What a tool call came to.
    ToolResult {
        /// The id of the call.
        call_id: String,
        /// The name of the tool.
        name: String,
        /// The result, or what went wrong.
        content: String,
        /// Whether it went wrong.
        is_error: bool,
    },
}

/// How the answer is to be given.
#[derive(Clone, Debug, Default)]
pub enum Output {
    /// As text, in the form that the prompt describes.
    #[default]
    Text,
    /// As text that the provider holds to the schema.
    Native(Arc<Schema>),
    /// As the arguments of a call to the tool with this schema. The model must call some tool.
    Tool(Arc<Schema>),
}

/// An answer's or a tool's JSON Schema. Its root is an object, in the keywords that providers take.
#[derive(Debug)]
#[non_exhaustive]
pub struct Schema {
    /// Matches `[A-Za-z0-9_-]{1,64}`.
    pub name: String,
    /// What a tool is for. Empty for an answer.
    pub description: String,
    /// Every property is required, and the optional ones are nullable.
    pub json: Box<RawValue>,
    /// The same, with `"x-grounded": true` on each string that must occur in the request's sources.
    /// Where null says that the sources lack a grounded value, `"x-required"` says whether the type needs one.
    /// It is for providers that do their own constrained decoding. Its properties keep their order
    /// only under serde_json's feature `preserve_order`.
    pub marked: Value,
    /// Whether it is within OpenAI's strict subset.
    pub strict: bool,
}

/// Sampling options. Send only those that are set: some models refuse even a default value.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Sampling {
    /// The temperature.
    pub temperature: Option<f64>,
    /// The nucleus.
    pub top_p: Option<f64>,
    /// The cap on a reply's tokens, reasoning included.
    pub max_tokens: Option<u32>,
    /// The seed of the sampler.
    pub seed: Option<i64>,
    /// The reasoning effort, in the provider's own word.
    pub effort: Option<String>,
}

impl Turn {
    /// A user's turn of text alone.
    pub fn user(text: impl Into<String>) -> Self {
        Self::User { text: text.into(), media: Vec::new() }
    }

    /// What the turn says.
    pub fn text(&self) -> &str {
        match self {
            Self::User { text, .. } | Self::ToolResult { content: text, .. } => text,
            Self::Assistant(message) => message.answer(),
        }
    }
}

impl Request {
    /// Every tool to declare: the user's, and then the answer's if it is one.
    pub fn all_tools(&self) -> impl Iterator<Item = &Schema> {
        self.tools.iter().chain(self.output.tool()).map(|schema| &**schema)
    }
}

impl Output {
    pub(crate) fn tool(&self) -> Option<&Arc<Schema>> {
        if let Self::Tool(schema) = self { Some(schema) } else { None }
    }
}
