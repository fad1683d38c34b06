//! The tokenizer that a GGUF file describes. candle's own reader lacks SentencePiece, and Llama 3's and SmolLM's
//! ways to split words.

use candle_core::quantized::gguf_file::Value;
use tokenizers::decoders::byte_fallback::ByteFallback;
use tokenizers::models::bpe::{BPE, Merges, Vocab};
use tokenizers::normalizers::{self, NFC, Prepend, Replace};
use tokenizers::pre_tokenizers::byte_level::ByteLevel;
use tokenizers::pre_tokenizers::sequence::Sequence;
use tokenizers::pre_tokenizers::split::{Split, SplitPattern};
use tokenizers::{AddedToken, SplitDelimiterBehavior, Tokenizer};

use super::vocabulary::SPACE;
use super::{Description, is_tag};
use crate::Fallible;
use crate::config::unsupported;
use crate::files::Gguf;

/// The kinds of token that can stand for text. The others are unknown, control and unused tokens.
const NORMAL: i32 = 1;
const ADDED: i32 = 4;
const BYTE: i32 = 6;

/// The file only names its way of splitting text into words. These are the models' own patterns.
const GPT2: &str = r"'s|'t|'re|'ve|'m|'ll|'d| ?\p{L}+| ?\p{N}+| ?[^\s\p{L}\p{N}]+|\s+(?!\S)|\s+";
const LLAMA3: &str = r"(?i:'s|'t|'re|'ve|'m|'ll|'d)|[^\r\n\p{L}\p{N}]?\p{L}+|\p{N}{1,3}| ?[^\s\p{L}\p{N}]+[\r\n]*|\s*[\r\n]+|\s+(?!\S)|\s+";
const QWEN2: &str =
    r"(?i:'s|'t|'re|'ve|'m|'ll|'d)|[^\r\n\p{L}\p{N}]?\p{L}+|\p{N}| ?[^\s\p{L}\p{N}]+[\r\n]*|\s*[\r\n]+|\s+(?!\S)|\s+";
const TEKKEN: &str = concat!(
    r"[^\r\n\p{L}\p{N}]?[\p{Lu}\p{Lt}\p{Lm}\p{Lo}\p{M}]*[\p{Ll}\p{Lm}\p{Lo}\p{M}]+|",
    r"[^\r\n\p{L}\p{N}]?[\p{Lu}\p{Lt}\p{Lm}\p{Lo}\p{M}]+[\p{Ll}\p{Lm}\p{Lo}\p{M}]*|",
    r"\p{N}| ?[^\s\p{L}\p{N}]+[\r\n/]*|\s*[\r\n]+|\s+(?!\S)|\s+",
);

pub(super) fn description(file: &Gguf) -> Fallible<Description> {
    let template = file.text("tokenizer.chat_template");
    let template = template.ok_or("it has no chat template: use an instruction-tuned model")?.into();
    let tokens = file.list("tokenizer.ggml.tokens", Value::to_string)?;
    let kinds = file.list("tokenizer.ggml.token_type", Value::to_i32)?;
    let listed = || (0..).zip(tokens.iter().copied()).zip(kinds.iter().copied());
    let is_text = |token: &str, kind| matches!(kind, NORMAL | BYTE) || (kind == ADDED && !is_tag(token));
    let vocabulary = listed().map(|((id, token), _)| (token.clone(), id)).collect();

    let kind = file.text("tokenizer.ggml.model").unwrap_or_default();
    let mut tokenizer = match kind {
        "gpt2" => byte_level(file, vocabulary)?,
        "llama" => {
            let scores = file.list("tokenizer.ggml.scores", Value::to_f32)?;
            let normal = listed().zip(scores).filter(|((_, kind), _)| *kind == NORMAL);
            sentence_piece(file, vocabulary, normal.map(|(((_, token), _), score)| (&**token, score)).collect())?
        }
        _ => return Err(unsupported(format_args!("its tokenizer {kind:?}"))),
    };
    let added = listed().filter(|&((_, token), kind)| kind == ADDED && is_text(token, kind));
    tokenizer.add_tokens(added.map(|((_, token), _)| AddedToken::from(token, false).normalized(false)))?;

    let id = |name| file.count(&format!("tokenizer.ggml.{name}_token_id"));
    let token = |name| id(name).and_then(|id| tokens.get(id)).map(ToString::to_string).unwrap_or_default();
    Ok(Description {
        tokenizer,
        controls: listed().filter(|&((_, token), kind)| !is_text(token, kind)).map(|((id, _), _)| id).collect(),
        ends: ["eot", "eom"].into_iter().filter_map(|name| id(name)?.try_into().ok()).collect(),
        template,
        bos_token: token("bos"),
        eos_token: token("eos"),
        adds_bos: file.flag("tokenizer.ggml.add_bos_token").unwrap_or(kind == "llama"),
    })
}

fn byte_level(file: &Gguf, vocabulary: Vocab) -> Fallible<Tokenizer> {
    // With `takes_whole_words`, a word that is a token is not built up by merges.
    let (patterns, takes_whole_words) = match file.text("tokenizer.ggml.pre").unwrap_or_default() {
        "llama-bpe" | "llama3" | "llama-v3" | "smaug-bpe" => (&[LLAMA3][..], true),
        "qwen2" | "deepseek-r1-qwen" => (&[QWEN2][..], false),
        "tekken" => (&[TEKKEN][..], true),
        "smollm" => (&[r"\p{N}", GPT2][..], false),
        "gpt-2" => (&[GPT2][..], false),
        other => return Err(unsupported(format_args!("its pre-tokenizer {other:?}"))),
    };
    let merges = file.list("tokenizer.ggml.merges", Value::to_string)?;
    let merges = merges.iter().filter_map(|merge| merge.split_once(' ')).map(|(a, b)| (a.into(), b.into())).collect();
    let model = BPE::builder().vocab_and_merges(vocabulary, merges).ignore_merges(takes_whole_words).build()?;

    let split =
        |pattern: &&str| Split::new(SplitPattern::Regex((*pattern).into()), SplitDelimiterBehavior::Isolated, false);
    let mut steps = patterns.iter().map(|pattern| Ok(split(pattern)?.into())).collect::<Fallible<Vec<_>>>()?;
    steps.push(ByteLevel::new(false, false, false).into());
    let mut tokenizer = Tokenizer::new(model);
    tokenizer.with_pre_tokenizer(Some(Sequence::new(steps))).with_decoder(Some(ByteLevel::default()));
    tokenizer.with_normalizer((patterns == [QWEN2]).then_some(NFC))?;
    Ok(tokenizer)
}

/// SentencePiece joins the neighbours that make the piece with the highest score. That is a list of merges, in the
/// order of their results' scores.
fn sentence_piece(file: &Gguf, vocabulary: Vocab, mut pieces: Vec<(&str, f32)>) -> Fallible<Tokenizer> {
    pieces.sort_by(|a, b| b.1.total_cmp(&a.1));
    let halves = pieces.iter().flat_map(|(piece, _)| piece.char_indices().skip(1).map(|(at, _)| piece.split_at(at)));
    let merges: Merges = halves
        .filter(|(a, b)| vocabulary.contains_key(*a) && vocabulary.contains_key(*b))
        .map(|(a, b)| (a.into(), b.into()))
        .collect();
    let mut tokenizer =
        Tokenizer::new(BPE::builder().vocab_and_merges(vocabulary, merges).byte_fallback(true).build()?);
    let has_prefix = file.flag("tokenizer.ggml.add_space_prefix").unwrap_or(true);
    let prefix = has_prefix.then(|| Prepend::new(SPACE.into()).into());
    let steps = prefix.into_iter().chain([Replace::new(" ", SPACE)?.into()]).collect();
    tokenizer.with_normalizer(Some(normalizers::Sequence::new(steps)))?.with_decoder(Some(ByteFallback::new()));
    Ok(tokenizer)
}
