//! What a client makes of a name, a host and its variables.

use std::process::Command;

use saidex::Extract;
use saidex::openai::{Api, OpenAi};
use saidex::provider::{BatchApi, Request};

use crate::support::formats::{Format, Said};
use crate::support::mock::{Mock, Reply};
use crate::support::types::{ANN, Person};
use crate::support::verdict::streamed;

/// A batch's line shows the request that a host would get, without sending it.
#[test]
fn a_host_is_known_by_its_name() {
    let client = |url| OpenAi::compatible(url, "m").unwrap();
    let line = |client: OpenAi| client.encode("id", &Request::default()).unwrap();
    assert!(line(client("https://api.openai.com/v1")).contains(r#""url":"/v1/responses""#));
    assert!(line(client("https://api.openai.com.example/v1")).contains(r#""url":"/v1/chat/completions""#));
    let azure = client("https://r.services.ai.azure.com/openai/v1").api(Api::Responses);
    assert!(line(azure).contains("reasoning.encrypted_content"));
}

#[tokio::test]
#[ignore = "the next test runs this with its variables set"]
async fn gemini_from_its_variables() {
    let client = saidex::gemini::Gemini::from_env("m").unwrap();
    Person::extract(&client, "text").await.unwrap();
    streamed(Person::extractor(&client)).await.result.unwrap();
}

#[tokio::test(flavor = "multi_thread")]
async fn geminis_version_beta_means_v1beta() {
    for (version, start) in [("beta", "POST /v1beta/models/m:"), ("v1", "POST /v1/models/m:")] {
        let body = Format::Gemini.body(Said::Text(ANN));
        let mock = Mock::start([Reply::status(200, &body), Format::Gemini.events_of(&body)]).await;
        let mut child = Command::new(std::env::current_exe().unwrap());
        child.args(["--ignored", "--exact", "providers::setup::gemini_from_its_variables"]).env_clear();
        child
            .env("GOOGLE_GEMINI_BASE_URL", mock.url().trim_end_matches("/v1"))
            .env("GOOGLE_GENAI_API_VERSION", version);
        assert!(child.output().unwrap().status.success());
        assert_eq!(Vec::from_iter(mock.received().iter().map(|request| request.head.starts_with(start))), [true; 2]);
    }
}

#[tokio::test]
async fn connect_lists_the_providers_or_names_the_feature() {
    let error = async |name| saidex::connect(name).await.err().unwrap().to_string();
    let unknown = error("gpt-5").await;
    assert!(OpenAi::services().chain(["anthropic", "vertex"]).all(|name| unknown.contains(name)), "{unknown}");
    assert!(cfg!(feature = "local") || error("local/model").await.contains("feature `local`"));
    assert_eq!(saidex::connect("vllm/org/model:8b").await.unwrap().profile().model, "org/model:8b");
}
