//! From a conversation to tokens, through the model's own template.

use llguidance::toktrie::TokEnv;
use minijinja::Environment;
use saidex_core::provider::{Request, Turn};
use serde_json::{Value, json};
use tokenizers::Tokenizer;
use toktrie_hf_tokenizers::ByteTokenizer;

use crate::Fallible;
use crate::files::{Files, inline_template, read_json};

/// The template is filled with numbers between these marks, and never sees a user's text.
const MARK: char = '\u{E000}';

pub(crate) struct Chat {
    template: Environment<'static>,
    /// Reads control tokens as such. Only the template's own text goes through it.
    trusting: Tokenizer,
    plain: Tokenizer,
    marks: Value,
    pub vocabulary: TokEnv,
}

/// The template, with what the transformers library gives one: Python's methods and a few functions.
fn compiled(source: String) -> Fallible<Environment<'static>> {
    let mut template = Environment::new();
    template.set_syntax(minijinja::syntax::SyntaxConfig::builder().trim_blocks(true).lstrip_blocks(true).build()?);
    template.set_unknown_method_callback(minijinja_contrib::pycompat::unknown_method_callback);
    template.add_function("raise_exception", |message: String| -> Result<(), _> {
        Err(minijinja::Error::new(minijinja::ErrorKind::InvalidOperation, message))
    });
    template.add_template_owned("chat", source)?;
    Ok(template)
}

impl Chat {
    pub fn load(files: &Files) -> Fallible<Self> {
        let settings: Value = read_json(&files.tokenizer_config)?;
        let source = match &files.chat_template {
            Some(path) => std::fs::read_to_string(path)?,
            None => inline_template(&settings).unwrap_or_default().into(),
        };
        let template = compiled(source)?;
        let mark = |name: &str| settings[name].get("content").unwrap_or(&settings[name]).clone();

        let mut trusting = Tokenizer::from_file(&files.tokenizer)?;
        trusting.with_padding(None).with_truncation(None)?;
        let mut plain = trusting.clone();
        plain.set_encode_special_tokens(true);
        let mut bytes = ByteTokenizer::from_tokenizer(plain.clone())?;
        let ends = files
            .config
            .end_tokens()
            .into_iter()
            .chain(mark("eos_token").as_str().and_then(|end| trusting.token_to_id(end)));
        let ends: Vec<_> = ends.filter(|&end| end < bytes.tokrx_info().vocab_size).collect();
        if ends.is_empty() {
            return Err("it names no token that ends a reply".into());
        }
        bytes.set_eos_tokens(&ends);
        let marks = json!({"bos_token": mark("bos_token"), "eos_token": mark("eos_token")});
        Ok(Self { template, trusting, plain, marks, vocabulary: bytes.into_tok_env(Some(files.config.vocab_size))? })
    }

    pub fn tokens(&self, request: &Request) -> Fallible<Vec<u32>> {
        let role = |turn: &Turn| if matches!(turn, Turn::Assistant(_)) { "assistant" } else { "user" };
        let turns: Vec<_> = [("system", &*request.system)]
            .into_iter()
            .chain(request.turns.iter().map(|turn| (role(turn), turn.text())))
            .collect();
        let messages = turns
            .iter()
            .enumerate()
            .map(|(number, (role, _))| json!({"role": role, "content": format!("{MARK}{number}{MARK}")}));
        let mut variables = self.marks.clone();
        (variables["messages"], variables["add_generation_prompt"]) = (messages.collect(), true.into());
        let frame = self.template.get_template("chat")?.render(minijinja::value::Serde(&variables))?;
        if frame.matches(MARK).count() < 2 * turns.len() {
            return Err("the model's chat template leaves out a turn".into());
        }

        // The text between two control tokens is tokenised in one piece, as it was in training.
        let (mut tokens, mut text) = (Vec::new(), String::new());
        for (position, part) in frame.split(MARK).enumerate() {
            if position % 2 == 1 {
                text.push_str(turns.get(part.parse::<usize>()?).map_or("", |(_, content)| content));
                continue;
            }
            let (encoded, mut copied) = (self.trusting.encode(part, false)?, 0);
            for (&token, &(start, end)) in encoded.get_ids().iter().zip(encoded.get_offsets()) {
                if self
                    .trusting
                    .get_added_vocabulary()
                    .is_special_token(part.get(start..end).unwrap_or_default().trim())
                {
                    text.push_str(&part[std::mem::replace(&mut copied, end)..start]);
                    tokens.extend(self.encode(&std::mem::take(&mut text))?);
                    tokens.push(token);
                }
            }
            text.push_str(&part[copied..]);
        }
        tokens.extend(self.encode(&text)?);
        Ok(tokens)
    }

    fn encode(&self, text: &str) -> Fallible<Vec<u32>> {
        Ok(self.plain.encode_fast(text, false)?.get_ids().into())
    }
}

#[cfg(test)]
mod template_tests {
    use super::*;

    #[test]
    fn a_listed_template_may_use_python_methods_and_tojson() {
        let source = "{{ ' a b '.strip().split(' ') | tojson }}{{ 'ab'.startswith('a') }}";
        let settings =
            json!({"chat_template": [{"name": "tool_use", "template": ""}, {"name": "default", "template": source}]});
        let template = compiled(inline_template(&settings).unwrap().into()).unwrap();
        let text = template.get_template("chat").unwrap().render(()).unwrap();
        assert_eq!(text.replace(' ', "").to_lowercase(), r#"["a","b"]true"#);
    }
}
