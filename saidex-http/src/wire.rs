use std::borrow::Cow;

use reqwest::Method;
use reqwest::header::{HeaderMap, HeaderValue};
use saidex_core::provider::{Chunk, Request, Response};
use saidex_core::{Error, ErrorKind};
use serde::de::IgnoredAny;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use crate::Failure;

/// The translation to and from one API's format.
pub trait Wire: Send + Sync {
    /// The HTTP call for a request.
    ///
    /// # Errors
    ///
    /// If the format cannot express the request.
    fn call(&self, request: &Request, stream: bool) -> Result<Call, Error>;

    /// Reads the body of a successful call.
    ///
    /// # Errors
    ///
    /// If the body holds an error, or is not in the format.
    fn response(&self, request: &Request, body: &[u8]) -> Result<Response, Failure>;

    /// Reads the body of a failed call. Now and then it holds a reply that can still be used.
    ///
    /// # Errors
    ///
    /// What the status and the body say went wrong.
    fn failure(&self, request: &Request, status: u16, body: &[u8]) -> Result<Response, Failure>;

    /// Whether the request's control tokens are [broken](crate::control_tokens), so that a stream's must be mended.
    fn parses_control_tokens(&self) -> bool {
        false
    }

    /// Starts to read a stream.
    fn assembler<'a>(&'a self, request: &'a Request) -> Box<dyn Assembler + 'a>;
}

/// Builds a response from the events of a stream.
pub trait Assembler: Send {
    /// Reads the data of one event. [`Chunk::End`] ends the stream.
    ///
    /// # Errors
    ///
    /// If the event is an error, or is not in the format.
    fn event(&mut self, data: &str) -> Result<Option<Chunk>, Failure>;

    /// The response, for a format whose stream ends with no event to say so.
    fn end(&mut self) -> Option<Response> {
        None
    }
}

/// An HTTP request, without what the endpoint adds to all.
#[derive(Debug)]
pub struct Call {
    pub(crate) path: String,
    pub(crate) method: Method,
    pub(crate) headers: HeaderMap,
    pub(crate) body: Vec<u8>,
    /// Whether the body is a model's request, which takes the user's extra fields.
    pub(crate) is_inference: bool,
}

impl Call {
    /// A request to a model: a POST of JSON to `path`, which is relative to the base URL and may have a query.
    ///
    /// # Errors
    ///
    /// If the body does not serialise.
    pub fn new(path: impl Into<String>, body: &impl Serialize) -> Result<Self, Error> {
        let mut bytes = Vec::with_capacity(4096);
        serde_json::to_writer(&mut bytes, body).map_err(|error| Error::new(ErrorKind::Config, error.to_string()))?;
        Ok(Self { is_inference: true, ..Self::plain(Method::POST, path, bytes) })
    }

    /// Any other request.
    pub fn plain(method: Method, path: impl Into<String>, body: Vec<u8>) -> Self {
        Self { path: path.into(), method, headers: HeaderMap::new(), body, is_inference: false }
    }

    /// Sets a header for this call alone.
    #[must_use]
    pub fn header(mut self, name: &'static str, value: &'static str) -> Self {
        self.headers.insert(name, HeaderValue::from_static(value));
        self
    }
}

/// Parses a body or an event.
///
/// # Errors
///
/// [`ErrorKind::Protocol`], in words that quote nothing from a reply.
pub fn from_json<'a, T: Deserialize<'a>>(body: &'a [u8]) -> Result<T, Failure> {
    // One pass over all the bytes is faster than serde_json's check of each string.
    str::from_utf8(body).map_or_else(|_| serde_json::from_slice(body), serde_json::from_str).map_err(|error| {
        let what = if body.trim_ascii_start().starts_with(b"<") { "an HTML page" } else { "not in the API's format" };
        let place = format!("line {}, column {}", error.line(), error.column());
        Failure::new(ErrorKind::Protocol, format!("the response is {what} ({place}): check the base URL"))
    })
}

/// The id of the request on a line of a batch.
pub fn request_id(line: &str) -> String {
    #[derive(Deserialize)]
    struct Line {
        custom_id: String,
    }
    serde_json::from_str(line).map_or_else(|_| String::new(), |Line { custom_id }| custom_id)
}

/// The string under `key`, or an empty one.
pub fn text_at<'a>(object: &'a Value, key: &str) -> &'a str {
    object[key].as_str().unwrap_or_default()
}

/// The fields that have a value. Some models refuse an option even at its default.
pub fn set_fields<'a>(fields: impl IntoIterator<Item = (&'a str, Option<Value>)>) -> Map<String, Value> {
    fields.into_iter().filter_map(|(name, value)| value.map(|value| (name.to_owned(), value))).collect()
}

/// A call's arguments for a format that takes only an object there, whatever the model wrote.
pub fn arguments_object(arguments: &str) -> Value {
    arguments.parse().ok().filter(Value::is_object).unwrap_or_else(|| json!({"value": arguments}))
}

/// The same, for a format that takes them as text, but may parse it. An object stays as it was written.
pub fn valid_arguments(arguments: Cow<'_, str>) -> Cow<'_, str> {
    let is_object = arguments.trim_start().starts_with('{') && serde_json::from_str::<IgnoredAny>(&arguments).is_ok();
    if is_object { arguments } else { arguments_object(&arguments).to_string().into() }
}
