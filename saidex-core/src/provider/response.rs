use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{Output, Request};
use crate::outcome::{Cost, Usage};

/// What one call to a model came to.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Response {
    /// What the model said.
    pub message: Message,
    /// Why it stopped.
    pub finish: Finish,
    /// Its tokens.
    pub usage: Usage,
    /// The provider's id for the response.
    pub id: Option<String>,
    /// The model that answered, as the provider names it.
    pub model: Option<String>,
    /// What the service says that it has charged, if it says.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub cost: Option<Cost>,
    /// Whether it came from a provider's batch, at that price.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_batch: bool,
    /// The tokens of the message's text, if the provider says how likely each was.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub tokens: Vec<Token>,
}

/// A token of a reply.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Token {
    /// The characters that it completes. The tokens count only if their texts, joined, hold the reply.
    pub text: String,
    /// Its probability at a temperature of 1. Some providers count only the tokens that the schema allowed.
    pub probability: f32,
    /// The likeliest of the others, with their probabilities, the likeliest first.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub alternatives: Vec<(String, f32)>,
}

impl Token {
    /// A token with no alternatives.
    pub fn new(text: impl Into<String>, probability: f32) -> Self {
        Self { text: text.into(), probability, alternatives: Vec::new() }
    }
}

/// A turn of the model.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Message {
    /// Its text, without any reasoning that the provider keeps apart.
    pub text: String,
    /// The tools that it calls.
    pub calls: Vec<ToolCall>,
    /// Whatever else the provider must send back unchanged, such as signed reasoning.
    pub opaque: Option<Value>,
}

/// A model's call of a tool.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ToolCall {
    /// What the result will refer to.
    pub id: String,
    /// The tool.
    pub name: String,
    /// The arguments as the model wrote them.
    pub arguments: String,
}

/// Why a model stopped. Only a complete reply is ever read.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Finish {
    /// It had finished.
    #[default]
    Complete,
    /// It ran into a token limit, or stopped for a reason that is not known to mean "finished".
    Truncated(String),
    /// It declined, in these words.
    Refused(String),
    /// A filter stopped it, for this reason.
    Filtered(String),
}

/// A piece of a streamed reply.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Chunk {
    /// More of the text or, under [`Output::Tool`], of the first call's arguments.
    Delta(String),
    /// The whole response. Send it only once the server has marked the end.
    End(Box<Response>),
}

impl Response {
    /// What the deltas of a stream add up to.
    pub(crate) fn shown(&self, request: &Request) -> &str {
        if matches!(request.output, Output::Tool(_)) { self.message.answer() } else { &self.message.text }
    }

    /// Whether the model finished, and yet there is no answer.
    pub(crate) fn is_empty(&self) -> bool {
        self.finish == Finish::Complete && self.message.calls.is_empty() && self.message.text.trim().is_empty()
    }

    /// A complete reply of text.
    pub fn text(text: impl Into<String>) -> Self {
        Self { message: Message { text: text.into(), ..Message::default() }, ..Self::default() }
    }
}

impl Message {
    /// The arguments of the first call if there is one, and otherwise the text.
    pub fn answer(&self) -> &str {
        self.calls.first().map_or(&self.text, |call| &call.arguments)
    }
}

impl Finish {
    pub(crate) fn name(&self) -> &'static str {
        match self {
            Self::Complete => "stop",
            Self::Truncated(_) => "length",
            Self::Refused(_) => "refusal",
            Self::Filtered(_) => "content_filter",
        }
    }
}
