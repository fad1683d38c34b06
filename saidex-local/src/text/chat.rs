//! From a conversation to tokens, through the model's own template.

use std::sync::Arc;

use minijinja::{Environment, ErrorKind};
use saidex_core::provider::{Request, Turn};
use serde_json::{Value, json};

use super::{Description, Vocabulary};
use crate::Fallible;

/// The template is filled with numbers between these marks, and never sees a user's text.
const MARK: char = '\u{E000}';

/// The tokens that end a turn in the families' templates. Many files name only the one that ends a whole text.
const TURN_ENDS: [&str; 3] = ["<|im_end|>", "<|eot_id|>", "<end_of_turn>"];

/// A template comes with a downloaded file, so it may take only so many steps.
const TEMPLATE_FUEL: u64 = 10_000_000;

pub(crate) struct Chat {
    template: Environment<'static>,
    /// What the template gets besides the messages.
    variables: Value,
    /// What a prompt starts with, whether or not the template says so.
    opening: String,
    pub vocabulary: Arc<Vocabulary>,
}

impl Chat {
    pub(super) fn new(description: Description, vocabulary_size: usize) -> Fallible<Self> {
        let Description { tokenizer, controls, mut ends, template, bos_token, eos_token, adds_bos } = description;
        ends.extend(TURN_ENDS.into_iter().chain([&*eos_token]).filter_map(|name| tokenizer.token_to_id(name)));
        let chat = Self {
            template: compiled(template).map_err(|error| format!("its chat template cannot be read: {error}"))?,
            variables: json!({
                "bos_token": bos_token, "eos_token": eos_token, "add_generation_prompt": true, "enable_thinking": false,
            }),
            opening: if adds_bos { bos_token } else { String::new() },
            vocabulary: Arc::new(Vocabulary::new(tokenizer, &controls, &ends, vocabulary_size)?),
        };
        chat.frame(&[("user", 0..1)]).map_err(|error| format!("its chat template does not work: {error}"))?;
        Ok(chat)
    }

    pub fn tokens(&self, request: &Request) -> Fallible<Vec<u32>> {
        let role = |turn: &Turn| if matches!(turn, Turn::Assistant(_)) { "assistant" } else { "user" };
        let system = Some(("system", &*request.system)).filter(|(_, text)| !text.is_empty());
        let turns =
            Vec::from_iter(system.into_iter().chain(request.turns.iter().map(|turn| (role(turn), turn.text()))));
        let mut messages = Vec::from_iter(turns.iter().enumerate().map(|(turn, (role, _))| (*role, turn..turn + 1)));
        let frame = match self.frame(&messages) {
            // A template that takes no system turn gets the instructions at the start of the first.
            Err(_) if system.is_some() && turns.len() > 1 => {
                messages.splice(..2, [("user", 0..2)]);
                self.frame(&messages)?
            }
            frame => frame?,
        };

        // The text between two control tokens is tokenised in one piece, as it was in training.
        let (mut tokens, mut text) = (Vec::new(), String::new());
        for (position, mut part) in frame.split(MARK).enumerate() {
            if position % 2 == 1 {
                text.push_str(turns.get(part.parse::<usize>()?).map_or("", |(_, content)| content));
                continue;
            }
            while let Some((range, control)) = self.vocabulary.find_control(part) {
                text.push_str(&part[..range.start]);
                tokens.extend(self.vocabulary.encode(&std::mem::take(&mut text))?);
                tokens.push(control);
                part = &part[range.end..];
            }
            text.push_str(part);
        }
        tokens.extend(self.vocabulary.encode(&text)?);
        Ok(tokens)
    }

    /// The prompt with a marked number for each turn's text. Each message has a role, and the numbers of its turns.
    fn frame(&self, messages: &[(&str, std::ops::Range<usize>)]) -> Fallible<String> {
        let marked = |turn| format!("{MARK}{turn}{MARK}");
        let mut variables = self.variables.clone();
        variables["messages"] = Value::from_iter(messages.iter().map(
            |(role, turns)| json!({"role": role, "content": Vec::from_iter(turns.clone().map(marked)).join("\n\n")}),
        ));
        let frame = self.template.get_template("chat")?.render(minijinja::value::Serde(&variables))?;
        if !messages.iter().flat_map(|(_, turns)| turns.clone()).all(|turn| frame.contains(&marked(turn))) {
            return Err("the model's chat template leaves out a turn".into());
        }
        Ok(format!("{}{}", self.opening, frame.strip_prefix(&self.opening).unwrap_or(&frame)))
    }
}

/// The template, with what the transformers library gives one: Python's methods, a few functions and a tag.
fn compiled(mut source: String) -> Fallible<Environment<'static>> {
    let failure = |message: String| minijinja::Error::new(ErrorKind::InvalidOperation, message);
    let mut template = Environment::new();
    template.set_syntax(minijinja::syntax::SyntaxConfig::builder().trim_blocks(true).lstrip_blocks(true).build()?);
    template.set_unknown_method_callback(minijinja_contrib::pycompat::unknown_method_callback);
    template.set_fuel(Some(TEMPLATE_FUEL));
    template.add_function("raise_exception", move |message: String| Err::<(), _>(failure(message)));
    template.add_function("strftime_now", move |format: String| {
        jiff::fmt::strtime::format(format, &jiff::ZonedDateTime::now()).map_err(|error| failure(error.to_string()))
    });
    // The tag only marks the assistant's words for training.
    for opening in ["{% ", "{%- "] {
        for (tag, plain) in [("generation ", "if true "), ("endgeneration ", "endif ")] {
            source = source.replace(&format!("{opening}{tag}"), &format!("{opening}{plain}"));
        }
    }
    template.add_template_owned("chat", source)?;
    Ok(template)
}
