//! A model's message, whole or as the deltas of a stream, in all the forms that servers give it.

use std::collections::BTreeMap;

use saidex_core::provider::{self, ToolCall};
use saidex_http::lenient::or_default;
use saidex_http::text_at;
use serde::de::{Error, IgnoredAny};
use serde::{Deserialize, Deserializer};
use serde_json::value::RawValue;
use serde_json::{Map, Value};

/// Where a message's opaque part keeps what must go back on each call, by the call's id.
pub(super) const CALL_EXTRAS: &str = "tool_calls";

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Message {
    #[serde(deserialize_with = "text_of_content")]
    pub content: Option<String>,
    #[serde(deserialize_with = "or_default")]
    pub refusal: Option<String>,
    #[serde(deserialize_with = "calls")]
    tool_calls: Option<Vec<Call>>,
    /// The form of a call before there could be several.
    function_call: Option<Function>,
    #[serde(deserialize_with = "or_default")]
    reasoning_content: Option<String>,
    #[serde(deserialize_with = "or_default")]
    reasoning_details: Option<Vec<Value>>,
    /// Google's signature of the model's reasoning.
    extra_content: Option<Box<Value>>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Call {
    #[serde(deserialize_with = "or_default")]
    index: Option<i64>,
    #[serde(deserialize_with = "or_default")]
    id: Option<String>,
    function: Option<Function>,
    extra_content: Option<Value>,
    #[serde(skip)]
    arguments: Arguments,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Function {
    name: Option<String>,
    #[serde(deserialize_with = "text_of_arguments")]
    arguments: Option<String>,
}

/// A call's arguments as they arrive. Most servers send what is new, and a few all that there is so far.
#[derive(Default)]
struct Arguments {
    joined: String,
    last: String,
    /// Whether some piece did not start with the one before it.
    is_incremental: bool,
}

impl Arguments {
    /// Adds a piece, and returns what is new in it.
    fn add(&mut self, piece: String) -> String {
        self.is_incremental |= !piece.starts_with(&self.last);
        self.joined.push_str(&piece);
        let new = piece[if self.is_incremental { 0 } else { self.last.len() }..].to_owned();
        self.last = piece;
        new
    }

    fn whole(self) -> String {
        // `{"a":` and then `{"a":1}}` only look like a repeat.
        let is_joined = self.is_incremental || serde_json::from_str::<IgnoredAny>(&self.joined).is_ok();
        if is_joined { self.joined } else { self.last }
    }
}

/// A text, or a list of parts of which some may be reasoning, as Mistral's is.
fn text_of_content<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<String>, D::Error> {
    let text = |part: &Value| match part {
        Value::String(text) => text.clone(),
        _ if part["thought"] == true => String::new(),
        _ if matches!(text_at(part, "type"), "text" | "output_text" | "") => text_at(part, "text").into(),
        _ => String::new(),
    };
    Ok(match Value::deserialize(deserializer)? {
        Value::Null => None,
        Value::String(text) => Some(text),
        Value::Array(parts) => Some(parts.iter().map(text).collect()),
        part => Some(text(&part)),
    })
}

/// A list that may have nulls in it, or an empty object for no calls.
fn calls<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<Vec<Call>>, D::Error> {
    let json = <&RawValue>::deserialize(deserializer)?.get();
    if json == "null" || json == "{}" {
        return Ok(None);
    }
    let calls: Vec<Option<Call>> = serde_json::from_str(json).map_err(D::Error::custom)?;
    Ok(Some(calls.into_iter().flatten().collect()))
}

/// JSON in a string, or the JSON itself, which is kept as written so that no number passes through a float.
fn text_of_arguments<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<String>, D::Error> {
    let json = <&RawValue>::deserialize(deserializer)?.get();
    Ok(serde_json::from_str(json).unwrap_or_else(|_| Some(json.to_owned())))
}

impl Message {
    /// The text, if the message has nothing else.
    pub fn only_text(&self) -> Option<&str> {
        let has_more = self.refusal.is_some()
            || self.tool_calls.is_some()
            || self.function_call.is_some()
            || self.reasoning_content.is_some()
            || self.reasoning_details.is_some();
        self.content.as_deref().filter(|_| !has_more)
    }

    /// Adds a message or a delta, and returns what is new of the first call's arguments.
    pub fn add(&mut self, other: Self, is_delta: bool) -> String {
        for (whole, piece) in [
            (&mut self.content, other.content),
            (&mut self.refusal, other.refusal),
            (&mut self.reasoning_content, other.reasoning_content),
        ] {
            match (whole.as_mut(), piece) {
                (Some(whole), Some(piece)) => whole.push_str(&piece),
                (None, piece) => *whole = piece,
                _ => {}
            }
        }
        self.extra_content = other.extra_content.or(self.extra_content.take());
        for detail in other.reasoning_details.into_iter().flatten() {
            add_detail(self.reasoning_details.get_or_insert_default(), detail, is_delta);
        }
        let old_style = other
            .function_call
            .filter(|call| other.tool_calls.is_none() && (call.name.is_some() || call.arguments.is_some()));
        let old_style = old_style.map(|function| Call { function: Some(function), ..Call::default() });
        other.tool_calls.into_iter().flatten().chain(old_style).map(|call| self.add_call(call, is_delta)).collect()
    }

    fn add_call(&mut self, delta: Call, is_delta: bool) -> String {
        let calls = self.tool_calls.get_or_insert_default();
        let id = delta.id.as_ref().filter(|id| !id.is_empty());
        let is_named =
            delta.function.as_ref().and_then(|function| function.name.as_ref()).is_some_and(|name| !name.is_empty());
        let continues = |call: &Call| {
            let is_same_id = id.is_some() && id == call.id.as_ref();
            // A delta with no name cannot start a call, whatever its id or index has become.
            if is_named {
                call.index == delta.index && (id.is_none() || is_same_id)
            } else {
                is_same_id || call.index == delta.index || delta.index.is_none()
            }
        };
        let by_id =
            calls.iter().rposition(|call| continues(call) && id == call.id.as_ref() && call.index == delta.index);
        let position = by_id.or_else(|| calls.iter().rposition(continues)).filter(|_| is_delta).unwrap_or_else(|| {
            calls.push(Call { index: delta.index, id: delta.id, ..Call::default() });
            calls.len() - 1
        });
        let (call, Function { name, arguments }) = (&mut calls[position], delta.function.unwrap_or_default());
        let function = call.function.get_or_insert_default();
        function.name = function.name.take().filter(|name| !name.is_empty()).or(name);
        call.extra_content = delta.extra_content.or(call.extra_content.take());
        let new = arguments.filter(|piece| !piece.is_empty()).map(|piece| call.arguments.add(piece));
        new.filter(|_| position == 0).unwrap_or_default()
    }

    /// `echoes_reasoning` says whether the server wants its reasoning back.
    pub fn finish(self, echoes_reasoning: bool) -> provider::Message {
        let (mut message, mut extras) = (provider::Message::default(), BTreeMap::new());
        message.text = self.content.unwrap_or_default();
        for (number, call) in self.tool_calls.into_iter().flatten().enumerate() {
            // Mistral takes only ids of nine letters and digits.
            let id = call.id.filter(|id| !id.is_empty()).unwrap_or_else(|| format!("call{number:05}"));
            extras.extend(call.extra_content.map(|extra| (id.clone(), extra)));
            let name = call.function.and_then(|function| function.name).unwrap_or_default();
            message.calls.push(ToolCall { id, name, arguments: call.arguments.whole() });
        }
        let opaque = saidex_http::set_fields([
            ("reasoning_content", self.reasoning_content.filter(|_| echoes_reasoning).map(Value::from)),
            ("reasoning_details", self.reasoning_details.filter(|details| !details.is_empty()).map(Value::from)),
            ("extra_content", self.extra_content.map(|extra| *extra)),
            (CALL_EXTRAS, (!extras.is_empty()).then(|| Map::from_iter(extras).into())),
        ]);
        message.opaque = (!opaque.is_empty()).then(|| opaque.into());
        message
    }
}

/// OpenRouter streams one block of reasoning as many details, and its signature holds only for them joined.
fn add_detail(details: &mut Vec<Value>, detail: Value, is_delta: bool) {
    let continues = |last: &&mut Value| {
        let is_unsigned = text_at(last, "signature").is_empty();
        is_delta
            && is_unsigned
            && detail["type"] != "reasoning.encrypted"
            && ["type", "index"].iter().all(|key| last[key] == detail[key])
    };
    let (Some(Value::Object(last)), Some(fields)) = (details.last_mut().filter(continues), detail.as_object()) else {
        return details.push(detail);
    };
    for (key, value) in fields.iter().filter(|(_, value)| !value.is_null()) {
        match (last.get_mut(key), value) {
            (Some(Value::String(whole)), Value::String(piece)) if key == "text" || key == "summary" => {
                whole.push_str(piece)
            }
            _ => drop(last.insert(key.clone(), value.clone())),
        }
    }
}
