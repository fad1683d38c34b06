//! Writing one reply.

use llguidance::{Matcher, ParserFactory};
use saidex_core::provider::{Cause, Finish, Output, Request, Response};
use saidex_core::{Error, ErrorKind, Usage};

use crate::chat::Chat;
use crate::draft::Drafter;
use crate::files::Files;
use crate::llama::Llama;
use crate::sampler::Sampler;
use crate::weights::Checkpoint;
use crate::{Fallible, grammar};

/// The prompt is read in pieces of this many tokens. A dropped call stops between two.
const PROMPT_BATCH: usize = 128;

/// A small model can repeat itself for ever.
const DEFAULT_MAX_TOKENS: u32 = 2048;

/// No vocabulary's tokens are longer than this on average, so a longer text need not be tokenised to be refused.
const MAX_BYTES_PER_TOKEN: usize = 32;

pub(crate) struct Engine {
    model: Llama,
    chat: Chat,
    parsers: ParserFactory,
}

/// Takes each new piece of the reply, which may be empty. False means that nobody is waiting any more.
pub(crate) type Listener<'a> = dyn FnMut(&str) -> bool + 'a;

impl Engine {
    pub fn load(files: &Files) -> Fallible<Self> {
        let chat = Chat::load(files)?;
        let mut parsers = ParserFactory::new_simple(&chat.vocabulary)?;
        // A long document makes a large automaton.
        let limits = parsers.quiet().limits_mut();
        (limits.initial_lexer_fuel, limits.step_lexer_fuel, limits.verbose_errors) = (50_000_000, 10_000_000, false);
        Ok(Self { model: Llama::load(files.config.clone(), &Checkpoint::open(&files.weights)?)?, chat, parsers })
    }

    pub fn context_tokens(&self) -> usize {
        self.model.context_tokens()
    }

    pub fn reply(&mut self, request: &Request, drafts: bool, listener: &mut Listener<'_>) -> Result<Response, Error> {
        let context = self.model.context_tokens();
        let overflow = |size: String| {
            Error::new(
                ErrorKind::ContextOverflow,
                format!("the prompt has {size}, and the model's context holds {context} tokens"),
            )
        };
        let bytes: usize = request.turns.iter().map(|turn| turn.text().len()).sum();
        if bytes / MAX_BYTES_PER_TOKEN > context {
            return Err(overflow(format!("{bytes} bytes")));
        }
        let prompt = self.chat.tokens(request).map_err(|error| Error::new(ErrorKind::Request, error.to_string()))?;
        if prompt.len() >= context {
            return Err(overflow(format!("{} tokens", prompt.len())));
        }
        let matcher = match &request.output {
            Output::Native(schema) => {
                Some(Matcher::new(self.parsers.create_parser(grammar::of(&schema.marked, &request.context))))
            }
            _ => None,
        };
        if let Some(cause) = matcher.as_ref().and_then(Matcher::get_error) {
            return Err(Error::new(
                ErrorKind::Unsupported,
                format!("no grammar can be made of the schema: {}", cause.lines().next().unwrap_or_default()),
            )
            .with_cause(Cause::Schema));
        }
        let limit = context.min(prompt.len() + request.sampling.max_tokens.unwrap_or(DEFAULT_MAX_TOKENS) as usize);
        let (sampler, drafter) = (Sampler::new(&request.sampling), drafts.then(|| Drafter::new(request)));
        let mut writing = Writing {
            prompt_len: prompt.len(),
            tokens: prompt,
            limit,
            matcher,
            sampler,
            drafter,
            text: String::new(),
            is_over: false,
        };
        writing
            .run(self, listener)
            .map_err(|error| Error::new(ErrorKind::Request, format!("the model failed: {error}")))
    }
}

struct Writing {
    /// The prompt, and the reply so far.
    tokens: Vec<u32>,
    prompt_len: usize,
    limit: usize,
    matcher: Option<Matcher>,
    sampler: Sampler,
    drafter: Option<Drafter>,
    /// The reply's whole characters so far.
    text: String,
    is_over: bool,
}

impl Writing {
    fn run(&mut self, engine: &mut Engine, listener: &mut Listener<'_>) -> Fallible<Response> {
        let cached = engine.model.rewind(&self.tokens[..self.prompt_len.saturating_sub(1)]);
        loop {
            if let Some(matcher) = self.matcher.as_mut().filter(|_| !self.is_over) {
                self.tokens.extend(matcher.consume_ff_tokens());
                self.is_over = matcher.is_stopped() && !matcher.is_error();
            }
            let bytes = engine.chat.vocabulary.tok_trie().decode(&self.tokens[self.prompt_len..]);
            let text = String::from_utf8_lossy(&bytes);
            let text = if self.is_over { &text } else { text.trim_end_matches(char::REPLACEMENT_CHARACTER) };
            let new = text.get(self.text.len()..).unwrap_or_default();
            self.text.push_str(new);
            if !listener(new) {
                return Err("the call was dropped".into());
            }
            if self.is_over || self.tokens.len() >= self.limit {
                break;
            }
            self.step(engine)?;
        }
        let mut response = Response::text(std::mem::take(&mut self.text));
        response.usage = Usage::new(self.prompt_len as u64, (self.tokens.len() - self.prompt_len) as u64);
        response.usage.cache_read_tokens = cached as u64;
        if !self.is_over {
            response.finish = Finish::Truncated("length".into());
        }
        Ok(response)
    }

    /// One pass through the model.
    fn step(&mut self, engine: &mut Engine) -> Fallible<()> {
        let unread = &self.tokens[engine.model.rewind(&self.tokens[..self.tokens.len() - 1])..];
        if unread.len() > PROMPT_BATCH + PROMPT_BATCH / 2 {
            engine.model.forward(&unread[..PROMPT_BATCH], 0)?;
            return Ok(());
        }
        let mut draft =
            self.drafter.as_ref().map(|drafter| drafter.guess(&self.text, &engine.chat.vocabulary)).unwrap_or_default();
        if let Some(matcher) = &mut self.matcher {
            draft.truncate(matcher.validate_tokens(&draft)?);
        }
        draft.truncate(self.limit - self.tokens.len() - 1);
        let logits = engine.model.forward(&[unread, &draft].concat(), draft.len() + 1)?;

        // Each token is chosen as it would be without the draft, whose logits hold for as long as the choices agree.
        for (position, logits) in logits.iter().enumerate() {
            let allowed = self.matcher.as_mut().map(Matcher::compute_mask).transpose()?;
            let token = self.sampler.pick(logits, allowed.as_ref()).ok_or("the grammar allows no token")?;
            self.is_over = engine.chat.vocabulary.tok_trie().eos_tokens().contains(&token);
            if self.is_over {
                break;
            }
            self.tokens.push(token);
            if let Some(matcher) = &mut self.matcher {
                matcher.consume_token(token)?;
                self.is_over = matcher.is_stopped();
            }
            if self.is_over || draft.get(position) != Some(&token) {
                break;
            }
        }
        Ok(())
    }
}
