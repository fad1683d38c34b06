//! A prompt and the reply that is being written to it.

use std::sync::Arc;

use llguidance::toktrie::TokenizerEnv;
use saidex_core::Usage;
use saidex_core::provider::{Finish, Response, Token};

use super::constraint::Constraint;
use super::draft::Drafter;
use super::sampler::{Distribution, Sampler};
use crate::Fallible;
use crate::text::Vocabulary;

/// How many tokens of a given reply are scored in one pass. Each takes a row of logits.
const SCORED_AT_ONCE: usize = 32;

/// Who chooses the reply's tokens.
pub(super) enum Writer {
    Model { constraint: Option<Box<Constraint>>, sampler: Sampler, drafter: Option<Drafter> },
    Given(Vec<u32>),
}

pub(crate) struct Sequence {
    /// The prompt, and the reply so far.
    tokens: Vec<u32>,
    prompt_len: usize,
    limit: usize,
    writer: Writer,
    vocabulary: Arc<Vocabulary>,
    /// The reply's whole characters so far, and the first bytes of the next.
    text: String,
    partial_character: Vec<u8>,
    written: Vec<Token>,
    has_ended: bool,
}

impl Sequence {
    pub(super) fn new(prompt: Vec<u32>, limit: usize, writer: Writer, vocabulary: Arc<Vocabulary>) -> Fallible<Self> {
        let (prompt_len, (text, partial_character, written)) = (prompt.len(), Default::default());
        let mut sequence = Self {
            tokens: prompt,
            prompt_len,
            limit,
            writer,
            vocabulary,
            text,
            partial_character,
            written,
            has_ended: false,
        };
        sequence.push_forced()?;
        Ok(sequence)
    }

    pub fn tokens(&self) -> &[u32] {
        &self.tokens
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    pub fn is_over(&self) -> bool {
        self.has_ended || self.tokens.len() >= self.limit
    }

    /// A guess at the next tokens, to be read in the same pass as the last. A model's has at most `most`.
    pub fn draft(&mut self, most: usize) -> Fallible<Vec<u32>> {
        let mut draft = match &mut self.writer {
            Writer::Given(reply) => reply.iter().skip(self.written.len()).take(SCORED_AT_ONCE).copied().collect(),
            Writer::Model { constraint, drafter: Some(drafter), .. } => {
                let mut draft = drafter.guess(&self.text, most, &*self.vocabulary);
                if let Some(constraint) = constraint {
                    draft.truncate(constraint.would_take(&draft)?);
                }
                draft
            }
            Writer::Model { .. } => Vec::new(),
        };
        draft.truncate(self.limit - self.tokens.len() - 1);
        Ok(draft)
    }

    /// Writes on, given the logits after the last token and after each of the draft's.
    ///
    /// Each token is chosen as it would be without the draft, whose logits hold for as long as the choices agree.
    pub fn advance<'a>(&mut self, logits: impl Iterator<Item = &'a [f32]>, draft: &[u32]) -> Fallible<()> {
        for (position, logits) in logits.enumerate() {
            let allowed = self.constraint().map(Constraint::allowed).transpose()?;
            let choices = Distribution::new(logits, allowed.as_ref()).ok_or("it gives no token that may come next")?;
            let token = match &mut self.writer {
                Writer::Model { sampler, .. } => sampler.pick(&choices),
                Writer::Given(reply) => reply[self.written.len()],
            };
            if self.vocabulary.tok_trie().eos_tokens().contains(&token) {
                self.has_ended = true;
                break;
            }
            self.push(token, choices.probability(token), &choices.alternatives(token))?;
            if self.is_over() || draft.get(position) != Some(&token) {
                break;
            }
        }
        self.push_forced()
    }

    /// `cached` is how many tokens of the prompt did not have to be read.
    pub fn into_response(self, cached: usize) -> Response {
        let mut response = Response::text(self.text);
        response.usage = Usage::new(self.prompt_len as u64, self.written.len() as u64);
        response.usage.cache_read_tokens = cached.min(self.prompt_len) as u64;
        response.tokens = self.written;
        if !self.has_ended {
            response.finish = Finish::Truncated("length".into());
        }
        response
    }

    fn constraint(&mut self) -> Option<&mut Constraint> {
        if let Writer::Model { constraint, .. } = &mut self.writer { constraint.as_deref_mut() } else { None }
    }

    fn push_forced(&mut self) -> Fallible<()> {
        let is_over = self.is_over();
        let forced = self.constraint().filter(|_| !is_over).map(Constraint::forced).unwrap_or_default();
        let room = self.limit.saturating_sub(self.tokens.len());
        forced.into_iter().take(room).try_for_each(|token| self.push(token, 1.0, &[]))
    }

    fn push(&mut self, token: u32, probability: f32, alternatives: &[(u32, f32)]) -> Fallible<()> {
        self.tokens.push(token);
        if let Some(constraint) = self.constraint() {
            constraint.push(token)?;
            self.has_ended = constraint.is_over();
        }
        let (trie, bytes) = (self.vocabulary.tok_trie(), &mut self.partial_character);
        bytes.extend(trie.decode(&[token]));
        let is_unfinished = |tail: &[u8]| str::from_utf8(tail).is_err_and(|error| error.error_len().is_none());
        let tail = bytes.utf8_chunks().last().map(|chunk| chunk.invalid()).filter(|tail| is_unfinished(tail));
        let whole = bytes.len() - tail.map_or(0, <[u8]>::len);
        let text = String::from_utf8_lossy(bytes.drain(..whole).as_slice()).into_owned();
        self.text.push_str(&text);

        let mut written = Token::new(text, probability);
        written.alternatives =
            alternatives.iter().map(|&(token, chance)| (trie.decode_str(&[token]), chance)).collect();
        self.written.push(written);
        Ok(())
    }
}
