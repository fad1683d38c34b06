//! Ollama cuts a conversation that is too long, and its OpenAI API gives no way to forbid that or
//! to notice it. Its own API has one, so each finished conversation is put to that as well.
//!
//! The probe must not send `shift: false`. From version 0.30 that is an option of the model's process,
//! so Ollama would load the model again for the probe, and again for the next call.

use saidex_core::provider::{MediaData, Request, Response, Turn};
use saidex_core::{Error, ErrorKind, Usage};
use saidex_http::control_tokens::defuse_if;
use saidex_http::lenient::count;
use saidex_http::reqwest::Method;
use saidex_http::{Call, Endpoint, base64};
use serde_json::{Value, json};

use crate::chat::Chat;
use crate::context::{self, Told};

const TEMPLATE_SLACK: u64 = 64;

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
    let messages: Value = (!request.system.is_empty())
        .then_some(system)
        .into_iter()
        .chain(request.turns.iter().map(message))
        .chain([reply])
        .collect();
    let tools = request.all_tools().map(|tool| chat.tool(tool)).collect::<Result<Vec<_>, _>>()?;
    let body = json!({
        "model": chat.model, "messages": messages, "tools": tools,
        "stream": false, "truncate": false, "options": {"num_predict": 1},
    });
    let overflow = || {
        Error::new(
            ErrorKind::ContextOverflow,
            "Ollama cut the input to fit its context: start it with a larger OLLAMA_CONTEXT_LENGTH",
        )
    };
    match endpoint.fetch_json(chat, Call::plain(Method::POST, "../api/chat", body.to_string().into())).await {
        Err(error) if error.kind() == ErrorKind::ContextOverflow => Err(overflow()),
        // A proxy that passes on only `/v1` leaves no way to tell.
        Err(error) => Err(Error::new(
            error.kind(),
            format!(
                "cannot tell whether Ollama cut the input, which needs its /api/chat (behind a proxy, name that with `server`): {error}"
            ),
        )),
        Ok(probe) => {
            let Some(counted) = count(&probe["prompt_eval_count"]) else { return Ok(()) };
            let size = context::tokens(Told::LoadedModels, &chat.model, endpoint, chat).await.ok().flatten();
            if was_cut(&response.usage, counted, size) { Err(overflow()) } else { Ok(()) }
        }
    }
}

/// `counted` is the prompt of the probe, which has the whole conversation and the reply.
fn was_cut(usage: &Usage, counted: u64, context: Option<u64>) -> bool {
    let total = usage.total_tokens();
    // One turn that is too long is cut to a fixed length, of half the context or more, whatever follows it.
    let is_clipped = counted == usage.input_tokens && context.is_none_or(|size| counted >= size / 2);
    // Whole turns are dropped from the first call, but not from the probe. Templates differ by far less.
    let has_lost_turns = counted > total.saturating_add(total / 4 + TEMPLATE_SLACK);
    usage.input_tokens > 0 && (is_clipped || has_lost_turns || context.is_some_and(|size| total > size))
}
