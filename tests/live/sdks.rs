//! The official Python SDKs and our clients, pointed at the same mocks. `SAIDEX_TEST_PYTHON` has the SDKs.

use std::process::Command;

use futures_util::TryStreamExt;
use saidex::anthropic::Anthropic;
use saidex::batch::{Document, Job};
use saidex::openai::OpenAi;
use saidex::provider::BatchApi;
use saidex::{Extract, Strategy};

use crate::batch_server::{self, Service};
use crate::formats::{Format, Said};
use crate::mock::Mock;
use crate::process::run;

fn sdk(case: &str, url: &str) -> Command {
    let mut command = Command::new(std::env::var("SAIDEX_TEST_PYTHON").expect("set SAIDEX_TEST_PYTHON"));
    command.args([concat!(env!("CARGO_MANIFEST_DIR"), "/tests/live/sdks.py"), case, url]);
    command
}

#[tokio::test]
#[ignore = "the process that the next test starts, with its own environment"]
async fn our_call() {
    let model = saidex::connect(std::env::var("MODEL").unwrap()).await.unwrap();
    assert_eq!(u8::extractor(&model).strategy(Strategy::Json).extract("text").await.unwrap(), 1);
}

#[cfg(all(feature = "bedrock", feature = "vertex"))]
#[tokio::test]
async fn the_clouds_get_the_same_request_from_us_as_from_their_sdks() {
    use std::collections::BTreeSet;

    use serde_json::json;

    use crate::mock::{Received, Reply};

    /// The request line, the headers that a service acts on, and the body's keys.
    fn outline(request: &Received) -> BTreeSet<String> {
        let is_meant = |line: &&str| {
            [
                "POST",
                "authorization",
                "x-amz-date",
                "x-amz-security",
                "anthropic-",
                "x-api-key",
                "api-key",
                "x-goog-user",
            ]
            .iter()
            .any(|start| line.to_lowercase().starts_with(&start.to_lowercase()))
        };
        // A signature differs with the time and the body.
        let fixed = |line: &str| {
            if line.to_lowercase().starts_with("x-amz-date") {
                "x-amz-date".into()
            } else {
                line.split(", Signed").next().unwrap().to_lowercase()
            }
        };
        let keys = request
            .body
            .as_object()
            .unwrap()
            .iter()
            .map(|(key, value)| if key == "anthropic_version" { value.to_string() } else { key.clone() });
        request.head.lines().filter(is_meant).map(fixed).chain(keys).filter(|key| key != "generationConfig").collect()
    }

    let signed = [
        ("AWS_ACCESS_KEY_ID", "AKIDMADEUP"),
        ("AWS_SECRET_ACCESS_KEY", "made-up"),
        ("AWS_SESSION_TOKEN", "made-up-session"),
    ];
    let keyed = [("AWS_BEARER_TOKEN_BEDROCK", "made-up")];
    for (model, format, credentials) in [
        ("azure/m", Format::Responses, &[("AZURE_OPENAI_API_KEY", "made-up")][..]),
        ("bedrock/openai.gpt-oss-20b", Format::Chat, &keyed),
        ("bedrock/openai.gpt-oss-20b", Format::Chat, &signed),
        ("bedrock/anthropic.claude-opus-5", Format::Messages, &keyed),
        ("bedrock/anthropic.claude-opus-5", Format::Messages, &signed),
        ("vertex/claude-opus-5", Format::Messages, &[]),
        ("vertex/gemini-3-flash", Format::Gemini, &[]),
    ] {
        let mock = Mock::answering(move |_, request| match request.head.starts_with("POST /token") {
            true => Reply::status(200, json!({"access_token": "made-up", "token_type": "Bearer", "expires_in": 3600})),
            false => format.whole(Said::Text("1")),
        })
        .await;
        let (url, file) = (mock.url().replace("/v1", ""), tempfile::NamedTempFile::new().unwrap());
        let login = json!({"type": "authorized_user", "client_id": "a", "client_secret": "b", "refresh_token": "c", "token_uri": format!("{url}/token")});
        std::fs::write(&file, login.to_string()).unwrap();
        let settings = [
            ("MODEL", model),
            ("AZURE_OPENAI_ENDPOINT", &url),
            ("AWS_REGION", "us-east-1"),
            ("AWS_EC2_METADATA_DISABLED", "true"),
            ("AWS_BEDROCK_BASE_URL", &format!("{url}/openai/v1")),
            ("ANTHROPIC_BEDROCK_MANTLE_BASE_URL", &format!("{url}/anthropic")),
            ("ANTHROPIC_VERTEX_BASE_URL", &format!("{url}/v1")),
            ("GOOGLE_VERTEX_BASE_URL", &url),
            ("GOOGLE_CLOUD_PROJECT", "p"),
            ("GOOGLE_CLOUD_LOCATION", "us-east5"),
            ("GOOGLE_APPLICATION_CREDENTIALS", file.path().to_str().unwrap()),
        ];
        let variables =
            Vec::from_iter(settings.iter().chain(credentials).map(|&(name, value)| (name, value.to_owned())));
        let mut ours = Command::new(std::env::current_exe().unwrap());
        ours.args(["--ignored", "--exact", "sdks::our_call"]);
        run(ours, variables.clone()).await;
        run(sdk(model, &url), variables).await;
        let sent = mock.received();
        let calls = Vec::from_iter(sent.iter().filter(|request| !request.head.starts_with("POST /token")).map(outline));
        assert!(calls.len() == 2 && calls[0] == calls[1], "{model}: {calls:#?}");
    }
}

#[tokio::test]
async fn the_sdks_read_the_batch_mocks() {
    async fn submit(client: impl BatchApi + Clone) {
        let journal = tempfile::NamedTempFile::new().unwrap();
        let job = Job::new(u32::extractor(&client)).batches(&client).journal(journal.path());
        job.run([Document::new("a", "~4321~")]).try_collect::<Vec<_>>().await.unwrap();
    }
    for (case, format) in [("openai batches", Format::Chat), ("anthropic batches", Format::Messages)] {
        let (mock, _) = batch_server::start(format, Service::default()).await;
        let url = mock.url().replace("/v1", "");
        match format {
            Format::Chat => submit(OpenAi::compatible(mock.url(), "m").unwrap()).await,
            _ => submit(Anthropic::compatible(&url, "m").unwrap()).await,
        }
        assert!(run(sdk(case, &url), Vec::new()).await.contains("4321"));
    }
}
