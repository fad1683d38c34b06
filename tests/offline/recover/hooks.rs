//! What `review` and `on_exhausted` hooks make goes through the gate too.

use std::future::ready;

use saidex::testing::Scripted;
use saidex::{ErrorKind, Extract, Issue, IssueKind, Outcome};
use serde::Serialize;
use serde_json::json;

#[tokio::test]
async fn a_salvaged_or_reviewed_value_must_pass_the_checks() {
    #[derive(Debug, Extract, Serialize)]
    struct Score {
        #[extract(range = ..=10)]
        points: u8,
    }
    let salvage = |points| {
        let extractor = Score::extractor(&Scripted::new([r#"{"points": 11}"#])).attempts(1);
        extractor
            .on_exhausted(move |candidate| {
                candidate.value.filter(|_| candidate.issues.len() == 1).map(|_| Score { points })
            })
            .run("text")
    };
    let run = salvage(10).await;
    assert_eq!((run.stats.outcome, run.stats.answer.unwrap()), (Outcome::Salvaged, r#"{"points":10}"#.into()));
    assert_eq!((&run.stats.amendments[0].before, &run.stats.amendments[0].after), (&json!(11), &json!(10)));
    assert_eq!(salvage(12).await.result.unwrap_err().kind(), ErrorKind::Hook);
    let spoilt =
        Score::extractor(&Scripted::new([r#"{"points": 1}"#])).review(|score, _| score.points = 99).extract("text");
    assert!(spoilt.await.unwrap_err().to_string().contains("points: expected a number <= 10"));
}

#[tokio::test]
async fn a_salvage_cannot_keep_what_the_model_made_up() {
    #[derive(Debug, PartialEq, Extract, Serialize)]
    struct Names(#[extract(grounded)] Vec<String>);
    let salvaged = async |names: &'static [&str]| {
        let extractor = Names::extractor(&Scripted::new([r#"["Ann", "Zed"]"#])).attempts(1);
        let salvage = move |_| Some(Names(names.iter().map(|&name| name.into()).collect()));
        extractor.on_exhausted(salvage).extract("Ann").await.map(|names| names.0).map_err(|error| error.kind())
    };
    assert_eq!(salvaged(&["Zed"]).await, Err(ErrorKind::Hook));
    assert_eq!(salvaged(&["Ann", "unknown"]).await, Err(ErrorKind::Hook));
    assert_eq!(salvaged(&["Ann"]).await.unwrap(), ["Ann"]);

    #[derive(Debug, Extract, Serialize)]
    #[extract(grounded)]
    struct Guest {
        name: Option<String>,
        #[serde(skip_serializing)]
        alias: Option<String>,
        #[serde(default)]
        tip: u8,
        #[serde(skip_deserializing)]
        id: u8,
    }
    let cleared = async |reply| {
        let extractor = Guest::extractor(&Scripted::new([reply])).attempts(1);
        let extractor = extractor.on_exhausted(|candidate| Some(Guest { name: None, ..candidate.value? }));
        extractor.extract("Ann").await.map(|guest| guest.name).map_err(|error| error.kind())
    };
    assert_eq!(cleared(r#"{"name": "Zed"}"#).await, Ok(None));
    assert_eq!(cleared(r#"{"name": "Zed", "alias": "Zed"}"#).await, Err(ErrorKind::Hook));
    assert_eq!(cleared(r#"{"name": "Zed", "tip": 5}"#).await, Err(ErrorKind::Hook));
}

#[tokio::test]
async fn a_salvage_cannot_move_an_ungrounded_value_to_another_field() {
    #[derive(Debug, Extract, Serialize)]
    #[extract(grounded)]
    struct Guest {
        name: Option<String>,
        alias: Option<String>,
        #[serde(rename(serialize = "place"))]
        city: Option<String>,
    }
    let salvaged = async |name: Option<&'static str>, city: Option<&'static str>| {
        let guest = move |_| Some(Guest { name: name.map(Into::into), alias: None, city: city.map(Into::into) });
        let extractor = Guest::extractor(&Scripted::new([r#"{"alias": "Zed"}"#])).attempts(1);
        extractor.on_exhausted(guest).extract("Ann, Rome").await.is_ok()
    };
    assert!(salvaged(Some("Ann"), Some("Rome")).await);
    assert!(!salvaged(Some("Zed"), None).await && !salvaged(Some("Bo"), None).await);
    assert!(!salvaged(None, Some("Zed")).await);
}

#[tokio::test]
async fn a_salvage_cannot_keep_an_ungrounded_value_past_the_limit_of_issues() {
    #[derive(Debug, Extract, Serialize)]
    struct Party {
        #[extract(grounded)]
        guests: Vec<String>,
        #[extract(grounded)]
        host: Option<String>,
    }
    let salvaged = async |host: &str, kept| {
        let reply = serde_json::json!({"guests": vec!["Zed"; 150], "host": host}).to_string();
        let extractor = Party::extractor(&Scripted::new([reply])).attempts(1).on_exhausted(move |candidate| {
            let mut party = candidate.value?;
            party.guests.truncate(kept);
            Some(party)
        });
        extractor.extract("Ann").await.is_ok()
    };
    assert_eq!([salvaged("Ann", 0).await, salvaged("Bo", 0).await, salvaged("Ann", 120).await], [true, false, false]);
}

#[derive(Debug, Extract, Serialize)]
struct Names(#[extract(grounded)] Vec<String>);

#[tokio::test]
async fn what_a_hook_writes_is_grounded_and_gets_its_own_span() {
    let reviewed = |name: &'static str| {
        Names::extractor(&Scripted::new([r#"["a", "b"]"#]))
            .review(move |names, _| names.0[1] = name.into())
            .run("a b c")
    };
    let stats = reviewed("c").await.stats;
    assert_eq!(Vec::from_iter(stats.amendments.iter().map(|amendment| amendment.path.to_string())), ["[1]"]);
    assert_eq!(Vec::from_iter(stats.spans.iter().map(|span| span.range.start)), [0, 4]);
    assert_eq!(Vec::from_iter(stats.origins().iter().map(|(path, _)| path.to_string())), ["[0]"]);
    assert_eq!(reviewed("b").await.stats.amendments, []);
    let error = reviewed("d").await.result.unwrap_err();
    assert_eq!((error.kind(), error.issues()[0].kind()), (ErrorKind::Hook, IssueKind::Ungrounded));

    let placeholder =
        Names::extractor(&Scripted::new(["[true]"])).attempts(1).on_exhausted(|_| Some(Names(vec!["unknown".into()])));
    assert_eq!(placeholder.extract("a").await.unwrap_err().kind(), ErrorKind::Hook);
}

#[tokio::test]
async fn the_async_validators_see_what_a_hook_makes() {
    let even = |reply| {
        u8::extractor(&Scripted::new([reply]))
            .attempts(1)
            .validator(|number, _| ready(Ok(Vec::from_iter((number % 2 == 1).then(|| Issue::new("is odd"))))))
    };
    for odd in [even("1").on_exhausted(|candidate| candidate.value), even("2").review(|number, _| *number += 1)] {
        let error = odd.extract("text").await.unwrap_err();
        assert_eq!((error.kind(), error.issues()[0].message()), (ErrorKind::Hook, "is odd"));
    }
    assert_eq!(even("1").on_exhausted(|candidate| Some(candidate.value? + 1)).extract("text").await.unwrap(), 2);
}

#[tokio::test]
async fn a_default_or_a_sanitized_value_that_a_hook_leaves_alone_need_not_be_in_the_source() {
    #[derive(Debug, Extract, Serialize)]
    #[extract(grounded)]
    #[serde(rename_all(serialize = "camelCase"))]
    struct Line {
        item_name: String,
        #[extract(sanitize = in_cents)]
        unit_price: u32,
        #[serde(default)]
        discount: u8,
    }
    fn in_cents(euros: &u32) -> u32 {
        euros * 100
    }
    let reply = json!(
        [("pen", 3), ("ink", 9), ("cap", 4)].map(|(name, price)| json!({"item_name": name, "unit_price": price}))
    );
    let extractor = Vec::<Line>::extractor(&Scripted::new([reply.to_string()])).review(|lines, _| {
        lines.retain(|line| line.item_name != "pen");
        lines.reverse();
    });
    let run = extractor.run("pen 3, ink 9, cap 4").await;
    assert_eq!(Vec::from_iter(run.result.unwrap().iter().map(|line| line.unit_price)), [400, 900]);
    assert_eq!(run.stats.answer.unwrap(), json!([reply[2], reply[1]]).to_string());
}

#[tokio::test]
async fn a_hook_may_move_and_change_an_item_whose_grounded_value_was_sanitized() {
    fn to_cents(euros: &u32) -> u32 {
        euros * 100
    }
    #[derive(Debug, Extract, Serialize)]
    struct Price {
        name: String,
        #[extract(grounded, sanitize = to_cents)]
        cents: u32,
        note: Option<String>,
    }
    let model = Scripted::new([r#"[{"name": "Pen", "cents": 45}, {"name": "Ink", "cents": 12}]"#]);
    let extractor = Vec::<Price>::extractor(&model).review(|prices, _| {
        prices.remove(0);
        prices[0].note = Some("checked".into());
    });
    assert_eq!(extractor.extract("Pen 45, Ink 12").await.unwrap()[0].cents, 1200);
}
