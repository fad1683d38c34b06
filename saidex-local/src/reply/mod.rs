//! Writing one reply, from logits that others compute.

mod constraint;
mod dates;
mod draft;
mod grammar;
mod quotation;
mod sampler;
mod sequence;
mod trial;

use constraint::Grammars;
use draft::Drafter;
use llguidance::toktrie::{TokEnv, TokenizerEnv};
use saidex_core::provider::{Output, Request};
use saidex_core::{Error, ErrorKind};
use sampler::Sampler;
pub(crate) use sequence::Sequence;
use sequence::Writer;

use crate::Fallible;
use crate::text::Chat;

/// A small model can repeat itself for ever.
const DEFAULT_MAX_TOKENS: u32 = 2048;

/// No vocabulary's tokens are longer than this on average, so a longer text need not be tokenised to be refused.
const MAX_BYTES_PER_TOKEN: usize = 32;

/// What a call wants of the model.
pub(crate) enum Task {
    Write {
        drafts: bool,
    },
    /// The probabilities that it would give this reply.
    Score(String),
}

/// Makes sequences of requests.
pub(crate) struct Prompter {
    chat: Chat,
    grammars: Grammars,
}

impl Prompter {
    pub fn new(chat: Chat) -> Fallible<Self> {
        let vocabulary: TokEnv = chat.vocabulary.clone();
        Ok(Self { grammars: Grammars::new(&vocabulary)?, chat })
    }

    /// `context` is how many tokens the prompt and the reply may have together.
    pub fn sequence(&self, request: &Request, task: Task, context: usize) -> Result<Sequence, Error> {
        let overflow = |size: String| {
            let message =
                format!("the prompt has {size}, and the model's context and `cache_bytes` allow {context} tokens");
            Error::new(ErrorKind::ContextOverflow, message)
        };
        let bytes = request.system.len() + request.turns.iter().map(|turn| turn.text().len()).sum::<usize>();
        if bytes / MAX_BYTES_PER_TOKEN > context {
            return Err(overflow(format!("{bytes} bytes")));
        }
        let prompt = self.chat.tokens(request).map_err(|error| Error::new(ErrorKind::Request, error.to_string()))?;
        let (vocabulary, max_tokens) = (&self.chat.vocabulary, request.sampling.max_tokens);
        let (writer, least, most) = match task {
            Task::Write { drafts } => {
                let constraint = match &request.output {
                    Output::Native(schema) => {
                        Some(Box::new(self.grammars.constraint(&schema.marked, &request.context)?))
                    }
                    _ => None,
                };
                let (sampler, drafter) = (Sampler::new(&request.sampling), drafts.then(|| Drafter::new(request)));
                (Writer::Model { constraint, sampler, drafter }, 1, max_tokens.unwrap_or(DEFAULT_MAX_TOKENS) as usize)
            }
            Task::Score(reply) => {
                let tokens = vocabulary.tokenize(&reply);
                let count = tokens.len();
                (Writer::Given(tokens), count, count)
            }
        };
        if prompt.len() + least > context {
            return Err(overflow(format!("{} tokens", prompt.len())));
        }
        if prompt.is_empty() {
            return Err(Error::new(ErrorKind::Request, "the prompt is empty"));
        }
        let limit = context.min(prompt.len() + most);
        Sequence::new(prompt, limit, writer, vocabulary.clone()).map_err(failure)
    }
}

pub(crate) fn failure(cause: impl std::fmt::Display) -> Error {
    Error::new(ErrorKind::Request, format!("the model failed: {cause}"))
}
