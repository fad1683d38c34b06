//! One suite for every HTTP provider. Each test runs on whole replies and on streams.

use std::time::{Duration, Instant};

use futures_util::future::join_all;
use saidex::{ErrorKind, Event, Extract, Extractor, Input, Media, Run};
use serde_json::json;

use crate::support::formats::{FORMATS, Format, SIGNATURE, Said, Trouble};
use crate::support::mock::{Ending, Mock, Reply};
use crate::support::tools::double_tool;
use crate::support::types::Person;

const ZOE: &str = r#"{"name": "Zoë 🦀", "age": 30, "email": null, "tags": []}"#;

#[derive(Clone, Copy, Debug)]
struct Case {
    format: Format,
    is_streamed: bool,
}

impl Case {
    fn reply(self, said: Said<'_>) -> Reply {
        if self.is_streamed { self.format.streamed(said) } else { self.format.whole(said) }.byte_by_byte()
    }

    async fn run(self, replies: impl IntoIterator<Item = Reply>) -> (Run<Person>, Mock) {
        self.run_with(replies, |extractor| extractor).await
    }

    async fn run_with(
        self,
        replies: impl IntoIterator<Item = Reply>,
        set: fn(Extractor<Person>) -> Extractor<Person>,
    ) -> (Run<Person>, Mock) {
        let mock = Mock::start(replies).await;
        let extractor = set(Person::extractor(&self.format.client(&mock)));
        if !self.is_streamed {
            return (extractor.run("Zoë, 30").await, mock);
        }
        let (mut stream, mut shown) = (extractor.stream("Zoë, 30"), None);
        loop {
            match stream.next().await.unwrap() {
                Event::Partial(person) => shown.clone_from(&person.name),
                Event::Done(run) => {
                    run.result.iter().for_each(|person| assert_eq!(shown.as_ref(), Some(&person.name), "{self:?}"));
                    return (*run, mock);
                }
                _ => {}
            }
        }
    }

    /// The kind of failure, and how many calls were made.
    async fn failure(self, reply: Reply) -> (ErrorKind, usize) {
        let (run, mock) = self.run([reply]).await;
        (run.result.expect_err(&format!("{self:?}")).kind(), mock.received().len())
    }
}

async fn each(test: impl AsyncFn(Case)) {
    join_all(
        FORMATS.into_iter().flat_map(|format| [false, true].map(|is_streamed| test(Case { format, is_streamed }))),
    )
    .await;
}

#[tokio::test]
async fn success_split_at_every_byte() {
    each(async |case| {
        let (Run { result, stats }, mock) = case.run([case.reply(Said::Text(ZOE))]).await;
        assert_eq!(result.unwrap(), Person::new("Zoë 🦀", 30), "{case:?}");
        assert_eq!(
            (stats.usage.input_tokens, stats.usage.cache_read_tokens, stats.usage.output_tokens),
            (20, 8, 5),
            "{case:?}"
        );
        let head = &mock.received()[0].head;
        assert!(head.contains("sk-secret") && !head.lines().next().unwrap().contains("sk-secret"), "{head}");
    })
    .await;
}

#[tokio::test]
async fn a_reask_says_what_was_wrong() {
    each(async |case| {
        let (run, mock) =
            case.run([Said::Text(r#"{"name": "Zoë", "age": -4}"#), Said::Text(ZOE)].map(|said| case.reply(said))).await;
        assert_eq!(
            (run.result.unwrap().age, run.stats.attempts, run.stats.usage.input_tokens),
            (30, 2, 40),
            "{case:?}"
        );
        assert_eq!(mock.received()[1].text.matches("-4").count(), 2, "{case:?}");
    })
    .await;
}

#[tokio::test]
async fn a_tool_is_called_and_reasoning_is_echoed() {
    each(async |case| {
        let replies = [Said::Call("double", r#"{"number": 4321}"#), Said::Text(ZOE)].map(|said| case.reply(said));
        let (run, mock) = case.run_with(replies, |extractor| extractor.tool(double_tool())).await;
        assert_eq!((run.result.unwrap().age, run.stats.tool_calls.len()), (30, 1), "{case:?}");
        let second = &mock.received()[1].text;
        assert!(second.contains("8642") && second.contains("Doubles a number."), "{second}");
        assert_eq!(second.contains(SIGNATURE), case.format != Format::Chat, "{second}");
    })
    .await;
}

#[tokio::test]
async fn a_reply_that_was_cut_short_or_refused_is_never_a_value() {
    each(async |case| {
        assert_eq!(case.failure(case.reply(Said::CutShort(ZOE))).await, (ErrorKind::Truncated, 1), "{case:?}");
        let refused = if case.format == Format::Gemini { ErrorKind::Filtered } else { ErrorKind::Refused };
        assert_eq!(case.failure(case.reply(Said::Refusal)).await, (refused, 1), "{case:?}");
    })
    .await;
}

#[tokio::test]
async fn an_error_inside_a_200() {
    each(async |case| {
        let (_, mut body) = case.format.trouble(Trouble::Overloaded);
        if case.format == Format::Responses && case.is_streamed {
            body =
                json!({"type": "error", "code": "server_error", "message": "no", "param": null, "sequence_number": 0});
        }
        let reply = if case.is_streamed { case.format.events(vec![body]) } else { Reply::status(200, body) };
        assert_eq!(case.failure(reply).await.0, ErrorKind::Server, "{case:?}");
    })
    .await;
}

#[tokio::test]
async fn a_rate_limit_is_waited_out() {
    each(async |case| {
        let (limited, started) = (case.format.failing(Trouble::RateLimit), Instant::now());
        let limited = if case.format == Format::Gemini { limited } else { limited.header("retry-after", "0.2") };
        let (run, _) = case.run([limited, case.reply(Said::Text(ZOE))]).await;
        assert!(
            run.result.is_ok() && run.stats.attempts == 1 && started.elapsed() >= Duration::from_millis(200),
            "{case:?}"
        );
    })
    .await;
}

#[tokio::test]
async fn a_spent_quota_and_a_bad_key_are_not_retried() {
    each(async |case| {
        assert_eq!(case.failure(case.format.failing(Trouble::Quota)).await, (ErrorKind::Quota, 1), "{case:?}");
        assert_eq!(case.failure(case.format.failing(Trouble::BadKey)).await, (ErrorKind::Auth, 1), "{case:?}");
    })
    .await;
}

#[tokio::test]
async fn a_dropped_connection_and_a_stalled_server() {
    each(async |case| {
        for (ending, kind) in [(Ending::Drop, ErrorKind::Connection), (Ending::Stall, ErrorKind::Timeout)] {
            let mut reply = case.reply(Said::Text(ZOE)).ending(ending);
            reply.chunks.truncate(reply.chunks.len() * 2 / 3);
            assert_eq!(case.failure(reply).await.0, kind, "{case:?}");
        }
    })
    .await;
}

#[tokio::test]
async fn an_html_page() {
    each(async |case| {
        let page = "<html><body>Bad gateway</body></html>";
        assert_eq!(case.failure(Reply::status(502, page)).await.0, ErrorKind::Server, "{case:?}");
        assert_eq!(case.failure(Reply::status(200, page)).await.0, ErrorKind::Protocol, "{case:?}");
    })
    .await;
}

#[tokio::test]
async fn images_and_pdfs_are_sent_or_refused() {
    let (png, pdf) = (&b"\x89PNG\r\n\x1a\n1234"[..], &b"%PDF-1.7\n"[..]);
    for format in FORMATS {
        let mock = Mock::start([format.whole(Said::Text(ZOE))]).await;
        let input = Input::from(Media::from_bytes(png).unwrap()).with(Media::from_bytes(pdf).unwrap());
        Person::extract(&format.client(&mock), input).await.unwrap();
        let sent = &mock.received()[0].text;
        assert!(
            ["image/png", "iVBORw0KGgoxMjM0", "application/pdf", "JVBERi0xLjcK"].iter().all(|part| sent.contains(part)),
            "{sent}"
        );
    }
    let error = Person::extract(
        &saidex::testing::Scripted::new([ZOE]).with_profile(saidex::provider::Profile::new("text", "m")),
        Media::from_bytes(png).unwrap(),
    )
    .await
    .unwrap_err();
    assert!(error.to_string().contains("image"), "{error}");
    assert!(Media::from_bytes(&b"plain text"[..]).is_err());
}

#[tokio::test]
async fn the_signature_of_a_url_stays_out_of_errors() {
    let url = "https://files.example/a.png?sig=hush-hush";
    for format in FORMATS {
        let mock = Mock::start([Reply::status(400, format!("cannot download {url}"))]).await;
        let error = Person::extract(&format.client(&mock), Media::image_url(url)).await.unwrap_err();
        assert!(error.to_string().ends_with("a.png?sig=[redacted]"), "{error}");
    }
}

#[tokio::test]
async fn a_recording_replays_without_the_server_and_holds_no_key() {
    use saidex::testing::{Recorder, Replay};
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("calls.jsonl");
    let mock = Mock::start([Said::Text("{}"), Said::Text(ZOE)].map(|said| Format::Messages.whole(said))).await;
    let live =
        Person::extract(&Recorder::new(Format::Messages.client(&mock), &path).unwrap(), "Zoë, 30").await.unwrap();
    assert!(!std::fs::read_to_string(&path).unwrap().contains("sk-secret"));
    let replay = Replay::open(&path).unwrap();
    assert_eq!(Person::extract(&replay, "Zoë, 30").await.unwrap(), live);
    assert!(Person::extract(&replay, "another text").await.is_err());
    assert_eq!(mock.received().len(), 2);
}
