use saidex_core::provider::{Cause, Media, MediaData, Message, Output, Request, Schema, Turn};
use saidex_core::{Error, ErrorKind};
use saidex_http::{arguments_object, base64, each_schema, is_recursive, move_to_description, set_fields};
use serde_json::{Value, json};

/// Marks the ids that we make for calls which came without one, and which are not sent back.
pub(crate) const OWN_ID: &str = "unnamed_";

/// What Google documents for a call that its model did not make, such as an example's.
const NO_SIGNATURE: &str = "skip_thought_signature_validator";

/// What Gemini does not list, and `maxItems`, which it unrolls until the schema is too large.
const UNLISTED: &[&str] = &[
    "maxItems",
    "pattern",
    "minLength",
    "maxLength",
    "exclusiveMinimum",
    "exclusiveMaximum",
    "propertyNames",
    "minProperties",
    "maxProperties",
];

pub(crate) fn body(request: &Request) -> Result<Value, Error> {
    let mut body = json!({});
    if !request.system.is_empty() {
        body["systemInstruction"] = json!({"parts": [{"text": &*request.system}]});
    }
    body["contents"] = contents(&request.turns).into();
    let declaration = |tool: &Schema| {
        let description = if tool.description.is_empty() { "Gives the answer." } else { &tool.description };
        Ok(json!({"name": tool.name, "description": description, "parametersJsonSchema": lowered(tool)?}))
    };
    let declarations = request.all_tools().map(declaration).collect::<Result<Vec<_>, Error>>()?;
    if !declarations.is_empty() {
        body["tools"] = json!([{"functionDeclarations": declarations}]);
    }
    match &request.output {
        Output::Native(schema) => {
            body["generationConfig"] =
                json!({"responseMimeType": "application/json", "responseJsonSchema": lowered(schema)?})
        }
        Output::Tool(_) => body["toolConfig"] = json!({"functionCallingConfig": {"mode": "ANY"}}),
        Output::Text => {}
    }
    let sampling = &request.sampling;
    let options = [
        ("temperature", sampling.temperature.map(Value::from)),
        ("topP", sampling.top_p.map(Value::from)),
        ("maxOutputTokens", sampling.max_tokens.map(Value::from)),
        ("seed", sampling.seed.map(Value::from)),
        ("thinkingConfig", sampling.effort.as_ref().map(|effort| json!({"thinkingLevel": effort.to_uppercase()}))),
    ];
    set_fields(options).into_iter().for_each(|(name, value)| body["generationConfig"][name] = value);
    Ok(body)
}

/// Gemini unrolls recursion only a few levels, which would cut a deeper value without a word.
fn lowered(schema: &Schema) -> Result<Value, Error> {
    let mut json: Value = schema.json.get().parse().unwrap_or_default();
    if is_recursive(&json) {
        return Err(
            Error::new(ErrorKind::Unsupported, "Gemini's schemas cannot express recursion").with_cause(Cause::Schema)
        );
    }
    each_schema(&mut json, &mut |keywords| move_to_description(keywords, |keyword, _| UNLISTED.contains(&keyword)));
    Ok(json)
}

/// The results of one turn's calls must be in one content, so they are joined.
fn contents(turns: &[Turn]) -> Vec<Value> {
    let are_results = |a: &Turn, b: &Turn| matches!((a, b), (Turn::ToolResult { .. }, Turn::ToolResult { .. }));
    let content = |turns: &[Turn]| {
        let role = if matches!(turns, [Turn::Assistant(_)]) { "model" } else { "user" };
        json!({"role": role, "parts": turns.iter().flat_map(parts).collect::<Value>()})
    };
    turns.chunk_by(are_results).map(content).collect()
}

fn parts(turn: &Turn) -> Vec<Value> {
    let with_id = |mut object: Value, id: &str| {
        if !id.starts_with(OWN_ID) {
            object["id"] = id.into();
        }
        object
    };
    match turn {
        Turn::User { text, media } => media.iter().map(media_part).chain([json!({"text": text})]).collect(),
        Turn::ToolResult { call_id, name, content, is_error } => {
            let response = json!({if *is_error { "error" } else { "output" }: content});
            vec![json!({"functionResponse": with_id(json!({"name": name, "response": response}), call_id)})]
        }
        Turn::Assistant(Message { opaque: Some(Value::Array(parts)), .. }) => parts.clone(),
        Turn::Assistant(Message { text, calls, .. }) => {
            let calls = calls.iter().map(|call| {
                let arguments = arguments_object(&call.arguments);
                json!({"functionCall": with_id(json!({"name": call.name, "args": arguments}), &call.id), "thoughtSignature": NO_SIGNATURE})
            });
            (!text.is_empty()).then(|| json!({"text": text})).into_iter().chain(calls).collect()
        }
    }
}

fn media_part(media: &Media) -> Value {
    match media.data() {
        MediaData::Bytes(bytes) => json!({"inlineData": {"mimeType": media.mime_type(), "data": base64(bytes)}}),
        MediaData::Url(url) => json!({"fileData": {"mimeType": media.mime_type(), "fileUri": url}}),
    }
}
