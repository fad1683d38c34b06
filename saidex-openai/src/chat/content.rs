//! Images, PDFs and tool parameters, as each server takes them.

use saidex_core::provider::{Cause, Media, MediaData, Schema};
use saidex_core::{Error, ErrorKind};
use saidex_http::{InFieldOrder, data_url, each_schema, is_recursive};
use serde::Serialize;
use serde_json::value::{RawValue, to_raw_value};
use serde_json::{Value, json};

use crate::server::Habits;

pub(super) fn media_part(media: &Media, habits: &Habits) -> Result<Value, Error> {
    let is_url = matches!(media.data(), MediaData::Url(_));
    let refused = match (media.is_pdf(), is_url) {
        (true, _) if !habits.pdfs => "PDFs: extract their text first",
        (true, true) => "a PDF by URL on Chat Completions: pass its bytes",
        (true, false) => {
            return Ok(json!({"type": "file", "file": {"filename": "document.pdf", "file_data": data_url(media)}}));
        }
        (false, true) if !habits.image_urls => "an image by URL: pass its bytes",
        (false, _) => return Ok(json!({"type": "image_url", "image_url": {"url": data_url(media)}})),
    };
    Err(Error::new(ErrorKind::Input, format!("{} does not take {refused}", habits.name)))
}

#[derive(Serialize)]
#[serde(tag = "type", rename = "function")]
struct Tool<'a> {
    function: Function<'a>,
}

#[derive(Serialize)]
struct Function<'a> {
    name: &'a str,
    strict: bool,
    parameters: InFieldOrder<'a>,
    #[serde(skip_serializing_if = "str::is_empty")]
    description: &'a str,
}

pub(super) fn tool(schema: &Schema, strict: bool, habits: &Habits) -> Result<Box<RawValue>, Error> {
    let mut parameters: Value = schema.json.get().parse().unwrap_or_default();
    if !habits.follows_tool_refs {
        if is_recursive(&parameters) {
            return Err(Error::new(
                ErrorKind::Unsupported,
                format!("{} cannot express recursion in a tool's parameters", habits.name),
            )
            .with_cause(Cause::Schema));
        }
        let definitions = parameters.as_object_mut().and_then(|root| root.remove("$defs")).unwrap_or_default();
        each_schema(&mut parameters, &mut |keywords| {
            let name = keywords.get("$ref").and_then(Value::as_str).and_then(|reference| reference.rsplit('/').next());
            if let Some(Value::Object(definition)) = name.map(|name| &definitions[name]) {
                keywords.clone_from(definition);
            }
        });
    }
    let Schema { name, description, .. } = schema;
    let function = Function { name, strict, parameters: InFieldOrder(&parameters), description };
    to_raw_value(&Tool { function }).map_err(|error| Error::new(ErrorKind::Config, error.to_string()))
}
