//! What the stats say of each call, and of where each value was written.

use saidex::provider::{Profile, Response};
use saidex::testing::Scripted;
use saidex::{Error, ErrorKind, Extract, Reask, Stats, Strategy, Usage};

use crate::support::types::{ANN, Person};

#[tokio::test]
async fn each_call_has_its_model_and_usage() {
    let priced = |text, tokens| {
        let mut response = Response::text(text);
        response.usage = Usage::new(tokens, 1);
        response
    };
    let small = Scripted::default().then_fail(Error::new(ErrorKind::Unsupported, "no")).then(priced("{}", 10));
    let large = Scripted::default().then(priced(ANN, 20)).with_profile(Profile::new("other", "large"));
    let stats = Person::extractor(&small).attempts(1).fallback(&large, 1).run("text").await.stats;
    let calls = stats.calls.iter().map(|call| (&*call.model, call.attempt, call.usage.input_tokens, call.error));
    let expected =
        [("scripted", 1, 0, Some(ErrorKind::Unsupported)), ("scripted", 1, 10, None), ("large", 2, 20, None)];
    assert_eq!((Vec::from_iter(calls), stats.usage), (expected.into(), Usage::new(30, 2)));
}

/// Each leaf as `path@attempt=text`, from stats that have been stored and read again.
async fn written(replies: &[&str], strategy: Strategy) -> String {
    let extractor = Person::extractor(&Scripted::new(replies.to_vec())).strategy(strategy).reask(Reask::Patch);
    let stats: Stats = serde_json::from_value(serde_json::json!(extractor.run("text").await.stats)).unwrap();
    let leaves = stats.origins().into_iter().map(|(path, origin)| {
        format!("{path}@{}={}", origin.attempt, &replies[origin.attempt as usize - 1][origin.range])
    });
    Vec::from_iter(leaves).join(" ")
}

#[tokio::test]
async fn each_leaf_keeps_its_place_in_its_own_reply() {
    for (replies, expected) in [
        (&[ANN][..], "name@1=Ann age@1=30"),
        (&[&format!("Here:\n```json\n{{\"person\": {ANN}}}\n```")], "name@1=Ann age@1=30"),
        (&["{name: 'Zoë', age: '3.0', tags: x}"], "name@1=Zoë age@1=3.0 tags[0]@1=x"),
        (
            &[r#"{"name": "A\"", "age": -1, "email": null}"#, r#"So: {"age": "7"}"#],
            r#"name@1=A\" age@2=7 email@1=null"#,
        ),
        (&["no idea", ANN], "name@2=Ann age@2=30"),
    ] {
        assert_eq!(written(replies, Strategy::Json).await, expected);
    }
    assert_eq!(written(&["<person><name>A</name><age>1</age></person>"], Strategy::Xml).await, "name@1=A age@1=1");
}
