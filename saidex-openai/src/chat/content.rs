//! Images, PDFs and tool parameters, as each server takes them.

use saidex_core::provider::{Media, MediaData, Schema};
use saidex_core::{Error, ErrorKind};
use saidex_http::{data_url, each_schema, is_recursive};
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

pub(super) fn tool(schema: &Schema, habits: &Habits) -> Result<Value, Error> {
    let mut parameters: Value = schema.json.get().parse().unwrap_or_default();
    if !habits.follows_tool_refs {
        if is_recursive(&parameters) {
            return Err(Error::new(
                ErrorKind::Unsupported,
                format!("{} cannot express recursion in a tool's parameters", habits.name),
            ));
        }
        let definitions = parameters.as_object_mut().and_then(|root| root.shift_remove("$defs")).unwrap_or_default();
        each_schema(&mut parameters, &mut |keywords| {
            let name = keywords.get("$ref").and_then(Value::as_str).and_then(|reference| reference.rsplit('/').next());
            if let Some(Value::Object(definition)) = name.map(|name| &definitions[name]) {
                keywords.clone_from(definition);
            }
        });
    }
    let mut function = json!({"name": schema.name, "strict": schema.strict, "parameters": parameters});
    if !schema.description.is_empty() {
        function["description"] = schema.description.as_str().into();
    }
    Ok(json!({"type": "function", "function": function}))
}
