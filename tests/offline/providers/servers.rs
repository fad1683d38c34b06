//! What one provider or kind of server does differently.

use std::collections::BTreeMap;

use futures_util::TryStreamExt;
use saidex::openai::{OpenAi, Server};
use saidex::{ErrorKind, Extract, Run, Strategy};
use serde_json::{Value, json};

use crate::support::completion;
use crate::support::formats::{Format, SIGNATURE, Said, Trouble};
use crate::support::mock::{Mock, Reply};
use crate::support::tools::double_tool;
use crate::support::types::{ANN, Person};
use crate::support::verdict::streamed;

fn paused(text: &str, token: &str) -> Value {
    let mut body = Format::Gemini.body(Said::Text(text));
    body["candidates"][0]["finishReason"] = "CONTINUATION".into();
    body["candidates"][0]["continuationToken"] = token.into();
    body
}

#[tokio::test]
async fn gemini_is_continued_where_it_paused() {
    for is_streamed in [false, true] {
        let start = paused(&ANN[..5], "AQ==");
        let first = if is_streamed { Format::Gemini.events(vec![start]) } else { Reply::status(200, start) };
        let rest = [Reply::status(200, paused(&ANN[5..9], "Ag==")), Format::Gemini.whole(Said::Text(&ANN[9..]))];
        let mock = Mock::start([first].into_iter().chain(rest)).await;
        let Run { result, stats } = match is_streamed {
            true => streamed(Person::extractor(&Format::Gemini.client(&mock))).await,
            false => Person::extractor(&Format::Gemini.client(&mock)).run("text").await,
        };
        assert_eq!((result.unwrap().age, stats.attempts, stats.usage.output_tokens), (30, 1, 15));
        let sent = mock.received();
        let tokens: Value = sent.iter().map(|request| request.body["continuationToken"].clone()).collect();
        assert_eq!(tokens, json!([null, "AQ==", "Ag=="]));
        assert_eq!(sent[0].body["contents"], sent[2].body["contents"]);
    }
}

#[tokio::test]
async fn a_signature_from_before_a_pause_is_echoed() {
    let mut start = paused("Doubling.", "AQ==");
    start["candidates"][0]["content"]["parts"][0]["thoughtSignature"] = "ZWFybHk=".into();
    let rest = [Said::Call("double", r#"{"number": 2}"#), Said::Text(ANN)].map(|said| Format::Gemini.whole(said));
    let mock = Mock::start([Reply::status(200, start)].into_iter().chain(rest)).await;
    Person::extractor(&Format::Gemini.client(&mock)).tool(double_tool()).extract("text").await.unwrap();
    let last = &mock.received()[2].body;
    let parts = &last["contents"][1]["parts"];
    assert_eq!([&parts[0]["thoughtSignature"], &parts[1]["thoughtSignature"]], ["ZWFybHk=", SIGNATURE]);
    assert!(last.get("continuationToken").is_none());
}

#[tokio::test]
async fn a_reply_that_never_stops_pausing_is_cut_short() {
    for (distinct_tokens, calls) in [(1, 2), (usize::MAX, 17)] {
        let mock =
            Mock::answering(move |number, _| Reply::status(200, paused(ANN, &(number % distinct_tokens).to_string())))
                .await;
        let error = Person::extract(&Format::Gemini.client(&mock), "text").await.unwrap_err();
        assert_eq!((error.kind(), mock.received().len()), (ErrorKind::Truncated, calls));
    }
}

#[tokio::test]
async fn gemini_may_end_a_stream_with_a_bare_error() {
    let piece = json!({"candidates": [{"content": {"parts": [{"text": "{\"name\":"}]}}]});
    let error = format!("{:#}\n", Format::Gemini.trouble(Trouble::Quota).1);
    for (events, end, kind) in
        [(0, &*error, ErrorKind::Quota), (400, &error, ErrorKind::Quota), (1, "{\n  \"err", ErrorKind::Connection)]
    {
        let mut reply = Format::Gemini.events(vec![piece.clone(); events]);
        reply.chunks.extend(end.bytes().map(|byte| vec![byte]));
        assert_eq!(
            streamed(Person::extractor(&Format::Gemini.client(&Mock::start([reply]).await)))
                .await
                .result
                .unwrap_err()
                .kind(),
            kind
        );
    }
}

#[tokio::test]
async fn what_groq_refused_is_read_unless_it_may_be_a_broken_call() {
    let refused = |text: &str| Reply::status(400, json!({"error": {"message": "no", "failed_generation": text}}));
    let groq = |mock: &Mock| OpenAi::compatible(mock.url(), "m").unwrap().server(Server::Groq);
    assert_eq!(Person::extract(&groq(&Mock::start([refused(ANN)]).await), "text").await.unwrap().age, 30);

    let mock = Mock::start([refused("<function=double>{"), completion("Four.")]).await;
    assert_eq!(String::extractor(&groq(&mock)).tool(double_tool()).extract("Double 2.").await.unwrap(), "Four.");
}

#[tokio::test]
async fn a_reply_of_reasoning_alone_is_not_sent_back_empty() {
    let mut thought = Format::Messages.body(Said::Call("double", "{}"));
    thought["content"].as_array_mut().unwrap().pop();
    thought["stop_reason"] = "end_turn".into();
    let mock = Mock::start([Reply::status(200, thought), Format::Messages.whole(Said::Text(ANN))]).await;
    Person::extractor(&Format::Messages.client(&mock)).strategy(Strategy::Native).extract("text").await.unwrap();
    assert!(mock.received()[1].body["messages"][1].to_string().contains("(no answer)"));
}

#[tokio::test]
async fn ollama_is_recognised_on_any_port() {
    let mock = Mock::answering(|_, request| {
        let mut body =
            Format::Chat.body(Said::Text(r#"{"value": [{"name": "a", "age": 1}, {"name": "b", "age": 2}]}"#));
        body["system_fingerprint"] = "fp_ollama".into();
        Reply::status(200, if request.head.starts_with("POST /api/chat") { json!({}) } else { body })
    })
    .await;
    let extractor = <(Person, Person)>::extractor(&Format::Chat.client(&mock)).strategy(Strategy::Tool).attempts(1);
    extractor.run("text").await;
    extractor.run("text").await;
    // It drops a `$ref` in a tool, so the definitions are written out.
    let sent: Vec<_> = mock.received().iter().map(|request| request.text.contains("$ref")).collect();
    assert_eq!(sent, [true, false, false, false]);
}

#[tokio::test]
async fn anthropic_gets_a_tool_for_more_optional_fields_than_its_schemas_take() {
    #[derive(Extract)]
    struct Many {
        a: Option<bool>,
        b: Option<bool>,
        c: Option<bool>,
        d: Option<bool>,
        e: Option<bool>,
        f: Option<bool>,
        g: Option<bool>,
        h: Option<bool>,
        i: Option<u8>,
        j: Option<u8>,
        k: Option<u8>,
        l: Option<u8>,
        m: Option<u8>,
        n: Option<u8>,
        o: Option<u8>,
        p: Option<u8>,
        q: Option<u8>,
    }
    let mock = Mock::start([Format::Messages.whole(Said::Call("Many", "{}"))]).await;
    let Run { result, stats } = Many::extractor(&Format::Messages.client(&mock)).run("text").await;
    assert_eq!((result.is_ok(), stats.strategy, mock.received().len()), (true, Strategy::Tool, 1));
}

#[tokio::test]
async fn a_named_proxy_is_not_probed_as_ollama() {
    let mut body = Format::Chat.body(Said::Text(ANN));
    body["system_fingerprint"] = "fp_ollama".into();
    let mock = Mock::start([Reply::status(200, body)]).await;
    Person::extract(&OpenAi::compatible(mock.url(), "m").unwrap().server(Server::LiteLlm), "text").await.unwrap();
    assert_eq!(mock.received().len(), 1);
}

#[tokio::test]
async fn a_list_of_complaints_is_understood_and_its_input_is_not_repeated() {
    let detail =
        json!([{"loc": ["body", "response_format"], "msg": "Extra inputs are not permitted", "input": "private"}]);
    let mock = Mock::start([Reply::status(422, json!({"detail": detail})), completion(ANN)]).await;
    let stats = Person::extractor(&Format::Chat.client(&mock)).run("text").await.stats;
    assert!(stats.step_downs[0].reason.ends_with("Extra inputs are not permitted"), "{:?}", stats.step_downs);
}

#[tokio::test]
async fn a_broken_call_in_a_stream_goes_back_to_the_model() {
    let mut broken = Format::Messages.streamed(Said::Call("double", r#"{"number": 2}"#));
    broken.chunks = vec![String::from_utf8(broken.chunks.concat()).unwrap().replace("2}\"", "two}\"").into()];
    let mock = Mock::start([broken, Format::Messages.streamed(Said::Text("Four."))]).await;
    let mut stream = String::extractor(&Format::Messages.client(&mock)).tool(double_tool()).stream("Double 2.");
    while stream.next().await.is_some() {}
    assert_eq!(mock.received()[1].body["messages"][2]["content"][0]["is_error"], true);
}

#[tokio::test]
async fn a_streamed_answer_with_a_slip_is_read_as_it_was_written() {
    let mut slipped = Format::Messages.streamed(Said::Call("Map", r#"{"a": 2}"#));
    slipped.chunks = vec![String::from_utf8(slipped.chunks.concat()).unwrap().replace("2}\"", "2,}\"").into()];
    let mock = Mock::start([slipped]).await;
    let run = streamed(BTreeMap::<String, String>::extractor(&Format::Messages.client(&mock))).await;
    assert_eq!(run.result.unwrap(), [("a".into(), "2".into())].into());
}

#[tokio::test]
async fn streamed_items_have_their_control_tokens_mended() {
    for (format, joiner) in [Format::Chat, Format::Chat, Format::Responses, Format::Messages]
        .into_iter()
        .zip(["\u{2060}", r"\u2060"].repeat(2))
    {
        let reply = format!(r#"{{"items": ["a <{joiner}s>b", "[{joiner}INST]", "c"]}}"#);
        let whole = format.streamed(Said::Text(&reply));
        let by_character =
            reply.chars().map(|c| json!({"choices": [{"delta": {"content": c}, "finish_reason": "stop"}]}));
        let split = (format == Format::Chat).then(|| format.events(by_character.collect()));
        for reply in split.into_iter().chain([whole]) {
            let items = Vec::<String>::extractor(&format.client(&Mock::start([reply]).await)).stream_items("text");
            assert_eq!(items.try_collect::<Vec<_>>().await.unwrap(), ["a <s>b", "[INST]", "c"], "{format:?}");
        }
    }
}
