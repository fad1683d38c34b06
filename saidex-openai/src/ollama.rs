//! Ollama cuts a conversation that is too long, and its OpenAI API gives no way to forbid that or
//! to notice it. Its own API has one, so each finished conversation is put to that as well.

use saidex_core::provider::{MediaData, Request, Response, Turn};
use saidex_core::{Error, ErrorKind};
use saidex_http::control_tokens::defuse_if;
use saidex_http::reqwest::Method;
use saidex_http::{Call, Endpoint, base64};
use serde_json::{Value, json};

use crate::chat::Chat;

/// Fails if the request and its reply do not fit the context together. Ollama has nearly all of
/// it in its cache, so this costs about one token.
pub(crate) async fn check_fit(
    endpoint: &Endpoint,
    chat: &Chat,
    request: &Request,
    response: &Response,
) -> Result<(), Error> {
    let message = |turn: &Turn| {
        let (role, media) = match turn {
            Turn::User { media, .. } => ("user", &media[..]),
            Turn::Assistant(_) => ("assistant", &[][..]),
            Turn::ToolResult { .. } => ("tool", &[][..]),
        };
        let images = media
            .iter()
            .filter_map(|media| if let MediaData::Bytes(bytes) = media.data() { Some(base64(bytes)) } else { None });
        json!({"role": role, "content": defuse_if(true, turn.text()), "images": images.collect::<Value>()})
    };
    let system = json!({"role": "system", "content": &*request.system});
    let reply = json!({"role": "assistant", "content": response.message.answer()});
    let messages: Value = [system].into_iter().chain(request.turns.iter().map(message)).chain([reply]).collect();
    let tools = request.all_tools().map(|tool| chat.tool(tool)).collect::<Result<Vec<_>, _>>()?;
    let body = json!({
        "model": chat.model, "messages": messages, "tools": tools,
        "stream": false, "truncate": false, "shift": false, "options": {"num_predict": 1},
    });
    match endpoint.fetch(chat, Call::plain(Method::POST, "../api/chat", body.to_string().into())).await {
        Err(error) if error.kind() == ErrorKind::ContextOverflow => Err(Error::new(
            ErrorKind::ContextOverflow,
            "Ollama cut the input to fit its context: start it with a larger OLLAMA_CONTEXT_LENGTH",
        )),
        // A proxy that passes on only `/v1` leaves no way to tell.
        Err(error) => Err(Error::new(
            error.kind(),
            format!(
                "cannot tell whether Ollama cut the input, which needs its /api/chat (behind a proxy, name that with `server`): {error}"
            ),
        )),
        Ok(_) => Ok(()),
    }
}
