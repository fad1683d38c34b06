//! Replies that are too large, too deep or too tangled.

use saidex::provider::{Finish, Response};
use saidex::testing::Scripted;
use saidex::{ErrorKind, Extract, IssueKind};
use serde_json::Value;

use crate::support::types::{ANN, Person, Tree};
use crate::support::verdict::{assert_issues, rejection, streamed, value};

const ROOT_LIMIT: &[(&str, IssueKind)] = &[("(root)", IssueKind::Limit)];

#[test]
fn nesting_stops_at_128() {
    let nested = |depth: usize| "[".repeat(depth) + &"]".repeat(depth);
    assert!(value::<Value>(&nested(128)).is_array());
    assert_issues::<Value>(&nested(129), ROOT_LIMIT);
    assert_issues::<Tree>(&"[".repeat(100_000), ROOT_LIMIT);
    assert_eq!(saidex::parse_xml::<Tree>(&"<tree>".repeat(100_000)).unwrap_err().issues()[0].kind(), IssueKind::Limit);
    let elements = |depth: usize| saidex::parse_xml::<Value>(&("<value>".repeat(depth) + &"</value>".repeat(depth)));
    assert!(elements(128).is_ok());
    assert_eq!(elements(129).unwrap_err().issues()[0].kind(), IssueKind::Limit);
    assert_issues::<Person>(&format!("{}\n{ANN}", nested(129)), ROOT_LIMIT);
    let deep = r#"{"label": "a", "children": ["#.repeat(64) + &"]}".repeat(64);
    assert_eq!(value::<Tree>(&deep).label, "a");
}

#[test]
fn a_reply_stops_at_16_mib() {
    assert_issues::<Value>(&" ".repeat((16 << 20) + 1), ROOT_LIMIT);
}

#[test]
fn a_hundred_issues_are_kept_and_the_rest_counted() {
    let rejection = rejection::<Vec<u8>>(&format!("[{}]", "true,".repeat(250)));
    assert_eq!((rejection.issues().len(), rejection.omitted()), (100, 150));
    assert!(rejection.to_string().ends_with("and 150 more"));
}

#[test]
fn floods_are_rejected() {
    for unit in ["{", "\"", "}", "see {a} and [b] ", "{}", "{\"name\": 1} x ", "<think>", "<a b=\"", "'"] {
        let flood = unit.repeat(200_000 / unit.len());
        assert!(saidex::parse::<Person>(&flood).is_err() && saidex::parse::<Vec<String>>(&flood).is_err(), "{unit}");
        assert!(saidex::parse_xml::<Person>(&flood).is_err(), "{unit}");
    }
}

#[test]
fn unions_that_would_take_for_ever_are_refused() {
    #[derive(Debug, Extract)]
    #[serde(untagged)]
    enum Twisted {
        A { next: Option<Box<Twisted>>, mark: u8 },
        B { next: Option<Box<Twisted>>, mark: bool },
    }
    let reply = r#"{"mark": true, "next": "#.repeat(60) + "null" + &"}".repeat(60);
    assert!(rejection::<Twisted>(&reply).issues().iter().any(|issue| issue.kind() == IssueKind::Limit));

    #[derive(Debug, Extract)]
    struct Nest(Vec<Nest>);
    rejection::<Nest>("[5]");
}

#[test]
fn pieces_that_each_read_to_the_end_are_refused() {
    for (unit, end) in [("[«]", ""), ("[/*]", ""), ("[//]", "\n"), ("[// etc]", "\n"), ("[«C:\\x\\n\\\"]", "»")] {
        assert_issues::<Person>(&(unit.repeat(20_000) + end), ROOT_LIMIT);
    }
    let unclosed = saidex::parse_xml::<Person>(&"<a><![CDATA[</a>".repeat(20_000)).unwrap_err();
    assert_eq!(unclosed.issues()[0].kind(), IssueKind::Limit);
    assert_eq!(value::<Person>(&format!("{} {{\"name\": \"A\", \"age\": 1}}", "[«] ".repeat(50))).age, 1);
}

#[test]
fn a_thousand_possible_answers_are_weighed() {
    assert_eq!(value::<Person>(&format!("{ANN} or ").repeat(1000)).age, 30);
    assert_issues::<Person>(&format!("{ANN} or ").repeat(1001), ROOT_LIMIT);
    assert_issues::<u8>(&format!("```\n5\n```\n{}", "5\n".repeat(1000)), ROOT_LIMIT);
}

#[tokio::test]
async fn a_provider_s_reply_stops_at_16_mib_streamed_or_not() {
    let too_long = "x".repeat((16 << 20) + 1);
    assert_eq!(Person::extract(&Scripted::new([&too_long]), "text").await.unwrap_err().kind(), ErrorKind::TooLarge);
    // The stream is left before its end can say why it stopped.
    let mut endless = Response::text(too_long);
    endless.finish = Finish::Truncated("length".into());
    let model = Scripted::default().then(endless).delta_chars(6 << 20);
    assert_eq!(streamed(Person::extractor(&model)).await.result.unwrap_err().kind(), ErrorKind::TooLarge);
}
