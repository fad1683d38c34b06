//! A prompt and the reply that is being written to it.

use std::sync::Arc;

use llguidance::toktrie::TokenizerEnv;
use saidex_core::Usage;
use saidex_core::provider::{Finish, Response, Token};

use super::constraint::Constraint;
use super::dates::SEPARATOR;
use super::draft::Drafter;
use super::sampler::{Distribution, Sampler};
use super::trial::Trial;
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
    /// A value that may yet give way to null.
    trial: Option<Trial>,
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
            trial: None,
            has_ended: false,
        };
        sequence.push_forced()?;
        Ok(sequence)
    }

    pub fn tokens(&self) -> &[u32] {
        &self.tokens
    }

    /// The reply so far, without what may yet be taken back.
    pub fn text(&self) -> &str {
        let open_date =
            if let Writer::Model { constraint: Some(all), .. } = &self.writer { all.open_date() } else { None };
        let before_date = self.text.len().saturating_sub(open_date.unwrap_or(0));
        let settled = self.trial.as_ref().map_or(before_date, |trial| trial.bytes.min(before_date));
        if self.is_over() { &self.text } else { &self.text[..self.text.floor_char_boundary(settled)] }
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
            let mut token = match &mut self.writer {
                Writer::Model { sampler, .. } => sampler.pick(&choices),
                Writer::Given(reply) => reply[self.written.len()],
            };
            if self.vocabulary.tok_trie().eos_tokens().contains(&token) {
                self.has_ended = true;
                break;
            }
            if let Some(separator) = self.constraint().and_then(|constraint| constraint.date_separator(token)) {
                self.push(separator, 1.0, &[])?;
                break;
            }
            let bytes = self.vocabulary.tok_trie().token(token);
            if let Some(trial) = self.trial.take_if(|trial| trial.is_lost(bytes, choices.probability(token))) {
                self.give_way_to_null(&trial)?;
                break;
            }
            if self.trial.is_none() {
                token = self.try_value(token, &choices);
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

    /// Starts a trial if the model is choosing between a grounded value and null. It gives the token to write.
    fn try_value(&mut self, chosen: u32, choices: &Distribution) -> u32 {
        let vocabulary = self.vocabulary.clone();
        let trie = vocabulary.tok_trie();
        let Some(null) = Trial::null_among(choices, trie) else { return chosen };
        let Some(is_required) = self.constraint().and_then(Constraint::next_is_required) else { return chosen };
        let bar = Trial::bar(null.1, is_required);
        let opening = if chosen == null.0 { Trial::opening(choices, trie).filter(|_| bar < 1.0) } else { Some(chosen) };
        self.trial = opening.map(|_| Trial { null, bar, tokens: self.written.len(), bytes: self.text.len() });
        opening.unwrap_or(chosen)
    }

    /// Takes a copied date out of the reply, so that its ISO form can follow. Its tokens keep their probabilities.
    fn drop_printed_date(&mut self) {
        let end = self.text.rfind(char::from(SEPARATOR)).map_or(0, |separator| separator + 1);
        let start = self.text[..end].rfind('"').map_or(0, |quote| quote + 1);
        let mut token_end = self.text.len();
        for token in self.written.iter_mut().rev() {
            let token_start = token_end - token.text.len();
            token.text.drain(start.saturating_sub(token_start)..end.clamp(token_start, token_end) - token_start);
            if token_start < start {
                break;
            }
            token.alternatives.clear();
            token_end = token_start;
        }
        self.text.drain(start..end);
        self.trial = None;
    }

    fn give_way_to_null(&mut self, trial: &Trial) -> Fallible<()> {
        let taken_back = self.written.split_off(trial.tokens);
        self.constraint().map_or(Ok(()), |constraint| constraint.rewind(taken_back.len()))?;
        self.tokens.truncate(self.prompt_len + trial.tokens);
        self.text.truncate(trial.bytes);
        self.partial_character.clear();
        self.push(trial.null.0, trial.null.1, &[])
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
        self.trial.take_if(|trial| trial.is_won(&self.text));

        let mut written = Token::new(text, probability);
        written.alternatives =
            alternatives.iter().map(|&(token, chance)| (trie.decode_str(&[token]), chance)).collect();
        self.written.push(written);
        // The grammar may force the separator, as a part of any token.
        if trie.token(token).contains(&SEPARATOR) && self.constraint().is_some() {
            self.drop_printed_date();
        }
        Ok(())
    }
}
