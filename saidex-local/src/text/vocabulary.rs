//! Text as tokens, and each token's bytes.

use std::collections::HashSet;

use llguidance::toktrie::{TokRxInfo, TokTrie, TokenizerEnv};
use tokenizers::Tokenizer;

use crate::Fallible;
use crate::config::unsupported;

/// SentencePiece's sign for a space.
pub(super) const SPACE: char = '▁';

/// Some tokenizers put a space before a text. One that goes on from another is tokenised after this, which no
/// tokenizer joins to a word.
const LEAD: char = '\x02';

pub(crate) struct Vocabulary {
    tokenizer: Tokenizer,
    trie: TokTrie,
    /// The control tokens by their names, the longest first.
    controls: Vec<(String, u32)>,
}

impl Vocabulary {
    /// `size` is the number of the model's logits.
    pub(super) fn new(tokenizer: Tokenizer, controls: &[u32], ends: &[u32], size: usize) -> Fallible<Self> {
        let decoder = serde_json::to_string(&tokenizer.get_decoder())?;
        let is_byte_level = decoder.contains("ByteLevel");
        if !is_byte_level && !decoder.contains("ByteFallback") {
            return Err(unsupported("its kind of tokenizer"));
        }
        if tokenizer.get_vocab_size(false) > size {
            return Err("its tokenizer has more tokens than its weights".into());
        }
        let ends = Vec::from_iter(ends.iter().copied().filter(|&end| (end as usize) < size));
        let (is_control, added) = (HashSet::<_>::from_iter(controls), tokenizer.get_added_tokens_decoder());
        let bytes = |id| match tokenizer.id_to_token(id) {
            Some(name) if is_control.contains(&id) => [&[TokTrie::SPECIAL_TOKEN_MARKER], name.as_bytes()].concat(),
            Some(name) if !is_byte_level => piece_bytes(&name),
            Some(name) if added.contains_key(&id) => name.into_bytes(),
            Some(name) => name.chars().map(mapped_byte).collect::<Option<_>>().unwrap_or_default(),
            None => Vec::new(),
        };
        let info = TokRxInfo::new(size as u32, *ends.first().ok_or("it names no token that ends a reply")?);
        let trie = TokTrie::from(&info, &Vec::from_iter((0..size as u32).map(bytes))).with_eos_tokens(&ends);
        let named = controls.iter().filter_map(|&id| Some((tokenizer.id_to_token(id)?, id)));
        let mut controls = Vec::from_iter(named.filter(|(name, id)| !name.is_empty() && (*id as usize) < size));
        controls.sort_by_key(|(name, _)| std::cmp::Reverse(name.len()));
        Ok(Self { tokenizer, trie, controls })
    }

    /// The first control token that a text names, and where.
    pub(super) fn find_control(&self, text: &str) -> Option<(std::ops::Range<usize>, u32)> {
        let found = self.controls.iter().filter_map(|(name, id)| text.find(name).map(|at| (at..at + name.len(), *id)));
        found.min_by_key(|(range, _)| range.start)
    }

    /// A text's tokens, none of which is a control token, whatever the text says.
    pub(super) fn encode(&self, text: &str) -> Fallible<Vec<u32>> {
        let mut tokens = Vec::new();
        for &token in self.tokenizer.encode_fast(text, false)?.get_ids() {
            if (token as usize) < self.trie.vocab_size() && !self.trie.is_special_token(token) {
                tokens.push(token);
            } else {
                tokens.extend(
                    self.trie.greedy_tokenize(self.tokenizer.id_to_token(token).unwrap_or_default().as_bytes()),
                );
            }
        }
        Ok(tokens)
    }

    /// Tokens that spell exactly this text.
    fn encode_part(&self, text: &str) -> Vec<u32> {
        let is_exact = |tokens: &&[u32]| self.trie.decode(tokens) == text.as_bytes();
        for lead in [None, Some(LEAD)] {
            let tokens = self.encode(&String::from_iter(lead.into_iter().chain(text.chars()))).unwrap_or_default();
            // The lead and a space before it are at most two tokens.
            if let Some(exact) = (0..=2).filter_map(|start| tokens.get(start..)).find(is_exact) {
                return exact.into();
            }
        }
        self.trie.greedy_tokenize(text.as_bytes())
    }
}

impl TokenizerEnv for Vocabulary {
    fn tok_trie(&self) -> &TokTrie {
        &self.trie
    }

    fn tokenize_bytes(&self, bytes: &[u8]) -> Vec<u32> {
        self.trie.tokenize_with_greedy_fallback(bytes, |text| self.encode_part(text))
    }
}

/// A SentencePiece token is text, or one byte written as `<0x0A>`.
fn piece_bytes(name: &str) -> Vec<u8> {
    let byte = || u8::from_str_radix(name.strip_prefix("<0x")?.strip_suffix('>')?, 16).ok();
    byte().map_or_else(|| name.replace(SPACE, " ").into_bytes(), |byte| vec![byte])
}

/// A byte-level token writes each visible byte as itself, and the others, in order, as the characters from U+0100 on.
fn mapped_byte(c: char) -> Option<u8> {
    let mut invisible = (0..=b' ').chain(0x7F..=0xA0).chain([0xAD]);
    u8::try_from(c).ok().or_else(|| invisible.nth(c as usize - 0x100))
}
