//! A draft as JSON, and where each of its leaves was written.

use std::fmt;
use std::ops::Range;

use serde::{Deserialize, Serialize};
use serde_json::{Number, Value};

use super::{Draft, Form};
use crate::syntax::{Node, with_value};

/// Where the model wrote a value.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Origin {
    /// The attempt, from 1.
    pub attempt: u32,
    /// The value's bytes in that attempt's reply, without its quotes.
    pub range: Range<usize>,
}

/// The origins of the values in a JSON text.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Origins {
    #[default]
    Unknown,
    /// The text stands in a reply just as it is, from this byte on.
    Reply { attempt: u32, offset: usize },
    /// For each value in order: its byte in the text, and then its attempt, start and end.
    Leaves(Vec<(usize, u32, usize, usize)>),
}

impl Origins {
    pub(super) fn of(&self, node: Node<'_>) -> Option<Origin> {
        let (attempt, start, end) = match self {
            Self::Unknown => return None,
            Self::Reply { attempt, offset } => {
                let start = offset.saturating_add(node.offset());
                (*attempt, start, start.saturating_add(node.source().len()))
            }
            Self::Leaves(leaves) => {
                let (_, attempt, start, end) =
                    leaves[leaves.binary_search_by_key(&node.offset(), |leaf| leaf.0).ok()?];
                (attempt, start, end)
            }
        };
        (!node.is_absent()).then_some(Origin { attempt, range: start..end })
    }
}

/// A draft that is kept as JSON until its tree is needed, which for a good first answer is never.
#[derive(Clone, Debug, Default)]
pub(crate) struct LazyDraft {
    pub json: String,
    pub origins: Origins,
}

impl LazyDraft {
    /// None if the JSON cannot be read, as when it is nested too deeply.
    pub fn tree(&self) -> Option<Draft> {
        with_value(&self.json, |root| Some(Draft::build(root, &mut [], &self.origins)))
    }
}

impl From<String> for LazyDraft {
    fn from(json: String) -> Self {
        Self { json, origins: Origins::Unknown }
    }
}

impl Draft {
    /// Reads JSON that a program wrote. None if it is not one value.
    pub fn from_json(json: &str) -> Option<Self> {
        with_value(json, |root| Some(Self::of(root)))
    }

    pub fn to_lazy(&self) -> LazyDraft {
        let mut writer = Writer::default();
        writer.value(self);
        LazyDraft { json: String::from_utf8(writer.json).unwrap_or_default(), origins: Origins::Leaves(writer.leaves) }
    }

    pub fn to_value(&self) -> Value {
        match &self.form {
            Form::Null => Value::Null,
            Form::Bool(value) => (*value).into(),
            Form::Number(text) => {
                // The standard library reads a float exactly, and serde_json may be off in the last digit.
                let whole = text.parse::<Number>().ok().filter(|number| !number.is_f64());
                whole.map_or_else(|| text.parse::<f64>().ok().into(), Value::Number)
            }
            Form::Text(text) => text.as_str().into(),
            Form::List(items) => items.iter().map(Self::to_value).collect(),
            Form::Object(entries) => entries.iter().map(|(key, value)| (key.clone(), value.to_value())).collect(),
        }
    }
}

impl From<Value> for Draft {
    fn from(value: Value) -> Self {
        Self::from(match value {
            Value::Null => Form::Null,
            Value::Bool(value) => Form::Bool(value),
            Value::Number(number) => Form::Number(number.to_string()),
            Value::String(text) => Form::Text(text),
            Value::Array(items) => Form::List(items.into_iter().map(Self::from).collect()),
            Value::Object(entries) => {
                Form::Object(entries.into_iter().map(|(key, value)| (key, value.into())).collect())
            }
        })
    }
}

impl fmt::Display for Draft {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.to_lazy().json)
    }
}

#[derive(Default)]
struct Writer {
    json: Vec<u8>,
    leaves: Vec<(usize, u32, usize, usize)>,
}

impl Writer {
    fn value(&mut self, draft: &Draft) {
        if let Some(Origin { attempt, range }) = &draft.origin {
            // The reader places a string after its opening quote.
            let at = self.json.len() + usize::from(matches!(draft.form, Form::Text(_)));
            self.leaves.push((at, *attempt, range.start, range.end));
        }
        match &draft.form {
            Form::Null => self.json.extend(b"null"),
            Form::Bool(value) => self.json.extend(if *value { "true" } else { "false" }.bytes()),
            Form::Number(text) => self.json.extend(text.bytes()),
            Form::Text(text) => self.text(text),
            Form::List(items) => self.sequence(*b"[]", items, Self::value),
            Form::Object(entries) => self.sequence(*b"{}", entries, |writer, (key, value)| {
                writer.text(key);
                writer.json.push(b':');
                writer.value(value);
            }),
        }
    }

    fn text(&mut self, text: &str) {
        // Writing a string to a vector cannot fail.
        let _ = serde_json::to_writer(&mut self.json, text);
    }

    fn sequence<T>(&mut self, brackets: [u8; 2], members: &[T], write: impl Fn(&mut Self, &T)) {
        self.json.push(brackets[0]);
        for (position, member) in members.iter().enumerate() {
            self.json.extend((position > 0).then_some(b','));
            write(self, member);
        }
        self.json.push(brackets[1]);
    }
}
