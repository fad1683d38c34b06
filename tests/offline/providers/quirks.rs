//! What real servers do beside their specifications. Each test runs on whole replies and on streams.

use std::time::Duration;

use saidex::openai::{Api, OpenAi, Server};
use saidex::{ErrorKind, Extract, Extractor, Media, Provider, Run, Strategy};
use serde_json::{Value, json};

use crate::support::formats::{FORMATS, Format, SIGNATURE, Said};
use crate::support::mock::{Mock, Received, Reply};
use crate::support::tools::double_tool;
use crate::support::verdict::streamed;

#[derive(Debug, PartialEq, Extract)]
struct Part {
    name: String,
    qty: u32,
}

const A: &str = r#"{"name": "hinge", "qty": 4}"#;

fn is_stream(request: &Received) -> bool {
    request.body["stream"] == true || request.head.contains(":stream")
}

/// A body of the format, as the request wants it sent.
fn sent(format: Format, request: &Received, body: Value) -> Reply {
    if is_stream(request) { format.events_of(&body) } else { Reply::status(200, body) }
}

fn good(format: Format, request: &Received) -> Reply {
    sent(format, request, format.body(Said::Text(A)))
}

/// A completion with the answer, and this value at one place.
fn chat_with(pointer: &str, value: Value) -> Value {
    let mut body = Format::Chat.body(Said::Text(A));
    *body.pointer_mut(pointer).unwrap() = value;
    body
}

fn openai(mock: &Mock, model: &str, server: Server) -> OpenAi {
    OpenAi::compatible(mock.url(), model).unwrap().server(server).backoff(Duration::from_millis(1))
}

fn chat(mock: &Mock) -> Extractor<Part> {
    Part::extractor(&Format::Chat.client(mock))
}

/// Runs whole and then streamed, each against a new server. Gives each run, and what its server was sent.
async fn both(
    answer: impl Fn(usize, &Received) -> Reply + Clone + Send + Sync + 'static,
    extractor: impl Fn(&Mock) -> Extractor<Part>,
) -> Vec<(Run<Part>, Vec<Received>)> {
    let mut runs = Vec::new();
    for is_streamed in [false, true] {
        let mock = Mock::answering(answer.clone()).await;
        let run = if is_streamed { streamed(extractor(&mock)).await } else { extractor(&mock).run("text").await };
        runs.push((run, mock.received()));
    }
    runs
}

/// The same, where each run must give the part. Gives what each server was sent.
async fn gives_part(
    answer: impl Fn(usize, &Received) -> Reply + Clone + Send + Sync + 'static,
    extractor: impl Fn(&Mock) -> Extractor<Part>,
) -> Vec<Vec<Received>> {
    let check = |(run, sent): (Run<Part>, _)| {
        assert_eq!(run.result.unwrap(), Part { name: "hinge".into(), qty: 4 });
        sent
    };
    both(answer, extractor).await.into_iter().map(check).collect()
}

async fn fails(
    answer: impl Fn(usize, &Received) -> Reply + Clone + Send + Sync + 'static,
    extractor: impl Fn(&Mock) -> Extractor<Part>,
) -> Vec<(saidex::Error, usize)> {
    both(answer, extractor).await.into_iter().map(|(run, sent)| (run.result.unwrap_err(), sent.len())).collect()
}

fn refusal(status: u16, message: &str) -> Reply {
    Reply::status(status, json!({"error": {"message": message}}))
}

fn has_schema(request: &Received) -> bool {
    ["json_schema", "responseJsonSchema", "\"tools\""].iter().any(|sign| request.text.contains(sign))
}

#[tokio::test]
async fn an_odd_envelope_costs_no_reply() {
    let thinking = json!({"type": "thinking", "thinking": [{"type": "text", "text": r#"{"name": "no"}"#}]});
    let call =
        json!({"tool_calls": [{"id": 7, "function": {"name": "Part", "arguments": {"name": "hinge", "qty": 4}}}]});
    let mut oddities = vec![
        ("/choices/0/message/content", json!([thinking, {"type": "text", "text": A}])),
        ("/choices/0/message", call),
        ("/usage", json!("none")),
        ("/id", json!(7)),
    ];
    oddities.extend([json!(-3), json!(40.0), json!("40")].map(|count| ("/usage/prompt_tokens", count)));
    oddities.extend(["STOP", "stop_sequence", "tool_use"].map(|reason| ("/choices/0/finish_reason", json!(reason))));
    for (pointer, value) in oddities {
        let body = chat_with(pointer, value);
        for sent in gives_part(move |_, request| sent(Format::Chat, request, body.clone()), chat).await {
            assert_eq!(sent.len(), 1, "{pointer}");
        }
    }
    let body = chat_with("/usage/prompt_tokens", json!("40"));
    for (run, _) in both(move |_, request| sent(Format::Chat, request, body.clone()), chat).await {
        assert_eq!(run.stats.usage.input_tokens, 40);
    }
}

#[tokio::test]
async fn an_unknown_finish_reason_passes_nothing() {
    for reason in [json!("MAX_TOKENS"), json!("model_length"), json!("time_limit"), json!(2)] {
        let body = chat_with("/choices/0/finish_reason", reason);
        for (error, _) in fails(move |_, request| sent(Format::Chat, request, body.clone()), chat).await {
            assert_eq!(error.kind(), ErrorKind::Truncated);
        }
    }
}

#[tokio::test]
async fn a_good_ending_does_not_take_back_a_cut_or_an_error() {
    let stop = |reason: &str| json!({"type": "message_delta", "delta": {"stop_reason": reason}});
    for (format, event, kind) in [
        (
            Format::Gemini,
            format!("data: {}", json!({"candidates": [{"finishReason": "MAX_TOKENS"}]})),
            ErrorKind::Truncated,
        ),
        (Format::Messages, format!("data: {}", stop("max_tokens")), ErrorKind::Truncated),
        (Format::Chat, r#"data: {"choices": [{"index": 1, "finish_reason": "length"}]}"#.into(), ErrorKind::Truncated),
        (Format::Chat, r#"data: {"choices": [{"native_finish_reason": "MAX_TOKENS"}]}"#.into(), ErrorKind::Truncated),
        (Format::Chat, "event: error\ndata: {\"message\": \"chunk lost\"}".into(), ErrorKind::Server),
        (Format::Chat, r#"data: {"object": "error", "message": "died", "code": 503}"#.into(), ErrorKind::Server),
        (Format::Messages, r#"data: {"type": "error", "error": "overloaded"}"#.into(), ErrorKind::Server),
    ] {
        let mut reply = format.streamed(Said::Text(A));
        reply.chunks.insert(1, format!("{event}\n\n").into());
        let run = streamed(Part::extractor(&format.client(&Mock::start([reply]).await))).await;
        assert_eq!(run.result.err().map(|error| error.kind()), Some(kind), "{event}");
    }
    let mut body = Format::Responses.body(Said::Text(A));
    body["output"][0]["status"] = "incomplete".into();
    let answer = move |_, request: &Received| sent(Format::Responses, request, body.clone());
    for (error, _) in fails(answer, |mock| Part::extractor(&Format::Responses.client(mock))).await {
        assert_eq!(error.kind(), ErrorKind::Truncated);
    }
}

#[tokio::test]
async fn the_text_of_another_choice_is_not_spliced_in() {
    let mut reply = Format::Chat.streamed(Said::Text(A));
    reply.chunks.insert(2, "data: {\"choices\": [{\"index\": 1, \"delta\": {\"content\": \"7\"}}]}\n\n".into());
    assert_eq!(streamed(chat(&Mock::start([reply]).await)).await.result.unwrap().name, "hinge");
}

#[tokio::test]
async fn a_key_that_is_shortened_or_escaped_twice_is_not_in_an_error() {
    for echo in [r"SK-AB\\u002fCD12345678zz", "sk-Ab%2fcd12345678"] {
        let client = |mock: &Mock| Part::extractor(&openai(mock, "m", Server::Unknown).api_key("sk-Ab/cd12345678ZZ"));
        for (error, _) in fails(move |_, _| refusal(401, &format!("bad key {echo} given")), client).await {
            assert!(error.to_string().ends_with("bad key [redacted] given"), "{error}");
        }
    }
}

#[tokio::test]
async fn keep_alives_are_passed_over() {
    for format in FORMATS {
        let answer = move |_, request: &Received| {
            let mut reply = good(format, request);
            if is_stream(request) {
                reply
                    .chunks
                    .splice(1..1, ["data:\n\n", "data: ping\n\n", "event: ping\ndata: 12:00\n\n"].map(Vec::from));
            }
            reply
        };
        gives_part(answer, |mock| Part::extractor(&format.client(mock))).await;
    }
}

#[tokio::test]
async fn no_choices_is_retried() {
    for choices in [json!(null), json!([])] {
        let answer = move |number, request: &Received| match number {
            0 => Reply::status(200, chat_with("/choices", choices.clone())),
            _ => good(Format::Chat, request),
        };
        gives_part(answer, chat).await;
    }
}

#[tokio::test]
async fn a_plainer_request_is_tried_and_remembered_if_it_works() {
    let bare = json!({"error": {"code": 400, "message": "Request contains an invalid argument.", "status": "INVALID_ARGUMENT"}});
    let upstream = json!({"error": {"message": "Provider returned error", "code": 400, "metadata": {"raw": r#"{"error": {"message": "Invalid schema"}}"#}}});
    let vanished = chat_with("/choices/0/message", json!({"content": "", "reasoning_content": A}));
    for (format, refusal) in [
        (Format::Gemini, Reply::status(400, bare)),
        (
            Format::Chat,
            Reply::status(500, json!({"error": {"message": "failed to load vocabulary", "type": "api_error"}})),
        ),
        (Format::Chat, Reply::status(400, upstream)),
        (Format::Chat, Reply::status(200, vanished)),
    ] {
        let answer =
            move |_, request: &Received| if has_schema(request) { refusal.clone() } else { good(format, request) };
        gives_part(answer.clone(), |mock| Part::extractor(&format.client(mock))).await;
        let extractor = Part::extractor(&format.client(&Mock::answering(answer).await));
        let calls = [extractor.run("text").await, extractor.run("text").await].map(|run| run.stats.calls.len());
        assert!(calls[0] > 1 && calls[1] == 1, "{calls:?}");
    }
    let mock =
        Mock::answering(|number, request| if number < 3 { refusal(400, "no") } else { good(Format::Chat, request) })
            .await;
    let extractor = chat(&mock);
    assert_eq!(extractor.extract("text").await.unwrap_err().kind(), ErrorKind::Request);
    assert_eq!(extractor.run("text").await.stats.strategy, Strategy::Native);
}

#[tokio::test]
async fn a_model_that_takes_no_system_text_gets_it_in_the_first_turn() {
    for format in FORMATS {
        let answer = move |_, request: &Received| {
            let has_system =
                ["\"system\"", "systemInstruction", "\"instructions\""].iter().any(|key| request.text.contains(key));
            if has_system { refusal(400, "Developer instruction is not enabled") } else { good(format, request) }
        };
        for sent in
            gives_part(answer, |mock| Part::extractor(&format.client(mock)).instructions("Mind the hinges.")).await
        {
            assert!(sent.len() == 2 && sent[1].text.contains("Mind the hinges.") && has_schema(&sent[1]));
        }
    }
}

#[tokio::test]
async fn a_broken_call_goes_back_as_json_with_its_signature() {
    let answer = |number, request: &Received| {
        let mut body = Format::Chat.body(Said::Call("Part", if number == 0 { "{oops" } else { A }));
        body["choices"][0]["message"]["tool_calls"][0]["extra_content"] =
            json!({"google": {"thought_signature": SIGNATURE}});
        sent(Format::Chat, request, body)
    };
    for sent in gives_part(answer, |mock| chat(mock).strategy(Strategy::Tool)).await {
        let call = &sent[1].body["messages"][2]["tool_calls"][0];
        assert!(call["function"]["arguments"].as_str().unwrap().parse::<Value>().unwrap().is_object());
        assert_eq!(call["extra_content"]["google"]["thought_signature"], SIGNATURE);
    }
}

#[tokio::test]
async fn a_call_may_repeat_its_arguments_or_stand_in_a_second_choice() {
    let call = |arguments: &str| json!({"tool_calls": [{"index": 0, "id": "c", "function": {"name": "Part", "arguments": arguments}}]});
    let answer = move |_, request: &Received| {
        let choices = |key: &str, end| json!({"choices": [{key: {"content": "Here."}}, {key: call(&A[..end]), "finish_reason": "tool_calls"}]});
        match is_stream(request) {
            true => Format::Chat.events([5, 12, A.len()].map(|end| choices("delta", end)).into()),
            false => Reply::status(200, choices("message", A.len())),
        }
    };
    for sent in gives_part(answer, |mock| chat(mock).strategy(Strategy::Tool)).await {
        assert_eq!(sent.len(), 1);
    }
}

#[tokio::test]
async fn an_error_is_understood_wherever_it_stands() {
    let raw = json!({"error": {"message": "Provider returned error", "metadata": {"raw": "prompt is too long: 210000 tokens"}}});
    for (reply, kind) in [
        (Reply::status(400, raw), ErrorKind::ContextOverflow),
        (
            Reply::status(400, json!([{"error": {"message": "The input exceeds the maximum number of tokens"}}])),
            ErrorKind::ContextOverflow,
        ),
        (refusal(400, "The prompt is longer than the maximum model length of 2048"), ErrorKind::ContextOverflow),
        (refusal(400, "Input length exceeds the max_model_len"), ErrorKind::ContextOverflow),
        (refusal(400, "the input is longer than the context length"), ErrorKind::ContextOverflow),
        (Reply::status(200, json!({"error": {"code": "image_too_large", "message": "no"}})), ErrorKind::Request),
        (
            Reply::status(
                400,
                json!({"error": {"failed_generation": "max completion tokens reached before a valid document"}}),
            ),
            ErrorKind::Truncated,
        ),
    ] {
        for (error, calls) in fails(move |_, _| reply.clone(), chat).await {
            assert_eq!((error.kind(), calls), (kind, 1), "{error}");
        }
    }
    let answer = |_, request: &Received| {
        let mut body = Format::Chat.body(Said::Text(A));
        body["x_groq"] = json!({"error": "over capacity"});
        if is_stream(request) { Format::Chat.events(vec![body]) } else { Reply::status(200, body) }
    };
    for (error, _) in fails(answer, chat).await {
        assert!(error.to_string().contains("over capacity"));
    }
}

#[tokio::test]
async fn a_refused_option_is_named() {
    for format in FORMATS {
        let answer =
            |_, _: &Received| refusal(400, "Unsupported parameter: 'temperature' is not supported with this model.");
        for (error, calls) in fails(answer, |mock| Part::extractor(&format.client(mock)).temperature(0.0)).await {
            assert!(calls == 1 && error.to_string().contains("does not take this `temperature`"), "{error}");
        }
        let bare = |_, _: &Received| refusal(400, "Bad request");
        for (error, _) in fails(bare, |mock| Part::extractor(&format.client(mock)).top_p(0.5)).await {
            assert!(error.to_string().ends_with("(the request set: top_p)"), "{error}");
        }
    }
}

#[tokio::test]
async fn no_spelling_of_a_key_or_a_token_is_in_an_error() {
    for body in [r#"{"said": ["ab\/cd+ef"]}"#, r#"{"said": "ab\u002fcd+ef"}"#, r#"bad key ab\/cd+ef or ab%2Fcd%2Bef"#] {
        let keyed = |mock: &Mock| Part::extractor(&openai(mock, "m", Server::Unknown).api_key("ab/cd+ef"));
        let token = || async { Ok::<_, String>("ab/cd+ef".to_owned()) };
        let renewed = |mock: &Mock| {
            Part::extractor(&saidex::gemini::Gemini::compatible(mock.url(), "m").unwrap().token_source(token))
        };
        let answer = move |_, _: &Received| Reply::status(401, body);
        for (error, _) in [fails(answer, keyed).await, fails(answer, renewed).await].concat() {
            assert!(
                error.to_string().contains("[redacted]") && !format!("{error} {error:?}").contains("cd"),
                "{error}"
            );
        }
    }
}

#[tokio::test]
async fn each_retry_has_a_fresh_token() {
    let mock = Mock::start([refusal(503, "busy"), Format::Chat.whole(Said::Text(A))]).await;
    let issued = std::sync::atomic::AtomicU8::new(0);
    let token = move || {
        std::future::ready(Ok::<_, String>(format!(
            "token-{}",
            issued.fetch_add(1, std::sync::atomic::Ordering::Relaxed)
        )))
    };
    Part::extract(&openai(&mock, "m", Server::Azure).token_source(token), "text").await.unwrap();
    assert!(mock.received()[1].head.contains("authorization: Bearer token-1"));
}

#[tokio::test]
async fn openrouter_gets_claudes_schema_and_its_reasoning_whole() {
    let detail = |fields: Value| json!({"choices": [{"delta": {"reasoning_details": [fields]}}]});
    let whole = json!({"type": "reasoning.text", "index": 0, "text": "Let me see.", "signature": SIGNATURE});
    let expected = json!([whole]);
    let answer = move |number, request: &Received| {
        let mut body = Format::Chat.body(Said::Text(r#"{"name": "hinge", "qty": -4}"#));
        body["choices"][0]["message"]["reasoning_details"] = json!([whole]);
        let pieces = [("text", "Let me"), ("text", " see."), ("signature", SIGNATURE)];
        let pieces = pieces.map(|(key, piece)| detail(json!({"type": "reasoning.text", "index": 0, key: piece})));
        let end = json!({"choices": [{"delta": {"content": body["choices"][0]["message"]["content"]}, "finish_reason": "stop"}]});
        match (number, is_stream(request)) {
            (0, true) => Format::Chat.events(pieces.into_iter().chain([end]).collect()),
            (0, false) => Reply::status(200, body),
            _ => good(Format::Chat, request),
        }
    };
    for sent in
        gives_part(answer, |mock| Part::extractor(&openai(mock, "anthropic/claude-x", Server::OpenRouter))).await
    {
        let quantity = &sent[0].body["response_format"]["json_schema"]["schema"]["properties"]["qty"];
        assert_eq!((&quantity["type"], quantity.get("minimum")), (&json!("integer"), None));
        assert_eq!(sent[0].body["plugins"], json!([{"id": "context-compression", "enabled": false}]));
        assert_eq!(sent[1].body["messages"][2]["reasoning_details"], expected);
    }
}

#[tokio::test]
async fn azure_is_asked_for_its_reasoning_and_never_sent_a_bare_id() {
    let azure =
        |mock: &Mock| Part::extractor(&openai(mock, "m", Server::Azure).api(Api::Responses)).tool(double_tool());
    for withholds in [false, true] {
        let answer = move |number, request: &Received| {
            let mut call = Format::Responses.body(Said::Call("double", r#"{"number": 2}"#));
            if withholds {
                call["output"][0]["encrypted_content"] = Value::Null;
            }
            if number == 0 { sent(Format::Responses, request, call) } else { good(Format::Responses, request) }
        };
        for sent in gives_part(answer, azure).await {
            assert_eq!(sent[0].body["include"], json!(["reasoning.encrypted_content"]));
            assert_eq!(["rs_1", "fc_1"].map(|id| sent[1].text.contains(id)), [!withholds; 2]);
        }
    }
    let answer = |_, request: &Received| match request.body.get("include") {
        Some(_) => refusal(400, "Encrypted content is not supported with this model."),
        None => good(Format::Responses, request),
    };
    gives_part(answer, azure).await;
}

#[tokio::test]
async fn each_service_gets_the_request_that_it_takes() {
    let answer = |_, request: &Received| good(Format::Chat, request);
    let image = || Media::from_bytes(*b"\x89PNG\r\n\x1a\n").unwrap();
    let deepseek = |mock: &Mock| {
        Part::extractor(&openai(mock, "m", Server::DeepSeek)).example_json(image(), A).tool(double_tool())
    };
    for sent in gives_part(answer, deepseek).await {
        assert!(sent[0].text.contains("image_url") && sent[0].body["messages"][2]["reasoning_content"] == " ");
    }
    for sent in gives_part(answer, |mock| Part::extractor(&openai(mock, "m", Server::Mistral)).seed(1)).await {
        assert!(sent[0].body["random_seed"] == 1 && !sent[0].text.contains("stream_options"));
    }
    let mock = Mock::start([Format::Gemini.whole(Said::Text(r#"[[1, 2]]"#))]).await;
    <Vec<[u8; 2]>>::extract(&Format::Gemini.client(&mock), "text").await.unwrap();
    assert!(!mock.received()[0].text.contains("\"maxItems\""));
}

#[tokio::test]
async fn ollama_is_probed_without_loading_its_model_again() {
    // The tokens that the call and the probe count, in a context of 512.
    for (called, probed, is_cut) in [(200, 207, false), (258, 258, true), (90, 400, true), (510, 258, true)] {
        let answer = move |_, request: &Received| match request.head.split(' ').nth(1).unwrap() {
            "/api/chat" => Reply::status(200, json!({"prompt_eval_count": probed})),
            "/api/ps" => Reply::status(200, json!({"models": [{"name": "m:latest", "context_length": 512}]})),
            _ => sent(Format::Chat, request, chat_with("/usage/prompt_tokens", json!(called))),
        };
        for (run, sent) in both(answer, |mock| Part::extractor(&openai(mock, "m", Server::Ollama))).await {
            assert_eq!(run.result.err().map(|error| error.kind()), is_cut.then_some(ErrorKind::ContextOverflow));
            assert!(sent[1].body["truncate"] == false && sent[1].body.get("shift").is_none());
        }
    }
}

#[tokio::test]
async fn a_service_says_how_large_its_context_is() {
    let mock = Mock::answering(|_, request| match request.head.split(' ').nth(1).unwrap() {
        "/v1/models" => {
            Reply::status(200, json!({"data": [{"id": "other", "max_model_len": 1}, {"id": "m", "max_model_len": 10}]}))
        }
        "/v1/models/m" => Reply::status(200, json!({"max_input_tokens": 20})),
        "/v1beta/models/m" => Reply::status(200, json!({"inputTokenLimit": 30})),
        _ => refusal(404, "no"),
    })
    .await;
    for (format, tokens) in [(Format::Chat, 10), (Format::Messages, 20), (Format::Gemini, 30)] {
        assert_eq!(format.client(&mock).context_tokens().await.unwrap(), Some(tokens));
    }
    assert_eq!(openai(&mock, "unlisted", Server::Unknown).context_tokens().await.unwrap(), None);
}

#[cfg(target_os = "linux")]
#[tokio::test]
async fn idle_connections_do_not_keep_every_descriptor() {
    let mock = Mock::start([Format::Chat.whole(Said::Text(A))]).await;
    let extractor = chat(&mock);
    futures_util::future::try_join_all((0..300).map(|_| extractor.extract("text"))).await.unwrap();
    tokio::time::sleep(Duration::from_millis(200)).await;
    let port: u16 = mock.url().split([':', '/']).nth(4).unwrap().parse().unwrap();
    let is_open = |row: &&str| matches!(Vec::from_iter(row.split_whitespace())[2..4], [to, "01"] if to.ends_with(&format!(":{port:04X}")));
    let open = std::fs::read_to_string("/proc/net/tcp").unwrap().lines().filter(is_open).count();
    assert!((1..=128).contains(&open), "{open}");
}
