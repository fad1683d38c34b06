//! A model can always say that a value is not there.

use saidex::provider::{Output, Request};
use saidex::testing::Scripted;
use saidex::{Date, ErrorKind, Extract, IssueKind, Outcome, Reask, RepairKind, Strategy};
use serde_json::{Value, json};

const TEXT: &str = "Hartley Joinery, 17/05/2018. Two oak shelves, 340.00. Status: unknown.";

#[derive(Debug, PartialEq, Extract)]
#[extract(grounded)]
struct Invoice {
    seller: String,
    total: f64,
    due: Date,
}

fn invoice(field: &str, value: Value) -> String {
    let mut answer = json!({"seller": "Hartley Joinery", "total": 340, "due": "2018-05-17"});
    answer[field] = value;
    answer.to_string()
}

fn takes(request: &Request, answer: &Value) -> bool {
    let (Output::Native(schema) | Output::Tool(schema)) = &request.output else { panic!("no schema") };
    jsonschema::is_valid(&schema.json.get().parse().unwrap(), answer)
}

#[tokio::test]
async fn null_for_a_required_value_ends_the_run_and_names_the_field() {
    for strategy in [Strategy::Native, Strategy::Tool, Strategy::Json] {
        for (field, said) in [
            ("seller", json!(null)),
            ("total", json!(null)),
            ("due", json!(null)),
            ("seller", json!("N/A")),
            ("seller", json!("")),
            ("total", json!("not stated")),
        ] {
            let model = Scripted::new([invoice(field, said.clone())]);
            let error = Invoice::extractor(&model).strategy(strategy).extract(TEXT).await.unwrap_err();
            assert_eq!(error.kind(), ErrorKind::Absent, "{field}: {said}");
            assert_eq!(
                error.to_string(),
                format!("the model finds no value for a required field: {field}: the document does not state it")
            );
            assert_eq!((error.issues()[0].kind(), model.requests().len()), (IssueKind::Absent, 1));
        }
    }
    let model = Scripted::new(["<invoice><seller/><total>340</total><due>2018-05-17</due></invoice>"]);
    assert_eq!(
        Invoice::extractor(&model).strategy(Strategy::Xml).extract(TEXT).await.unwrap_err().kind(),
        ErrorKind::Absent
    );
    assert!(model.requests()[0].system.contains("empty if not stated"));
}

#[tokio::test]
async fn a_word_for_null_that_the_document_has_is_a_value() {
    let model = Scripted::new([invoice("seller", json!("Unknown"))]);
    assert_eq!(Invoice::extract(&model, TEXT).await.unwrap().seller, "Unknown");
}

#[tokio::test]
async fn no_schema_forces_a_value_that_must_be_stated() {
    #[derive(Debug, Extract)]
    struct Party {
        name: String,
    }
    #[derive(Debug, Extract)]
    struct Reference(#[extract(grounded)] String);
    #[derive(Debug, Extract)]
    struct Deal {
        // A type that is used twice is defined once.
        agent: Party,
        #[extract(grounded)]
        buyer: Party,
        #[extract(grounded, len = 1..)]
        goods: Vec<String>,
        #[extract(grounded(flag))]
        size: (u32, u32),
        #[extract(grounded)]
        is_signed: bool,
        reference: Reference,
        #[extract(grounded)]
        notes: Vec<String>,
        summary: String,
    }
    let full = json!({
        "agent": {"name": "A"}, "buyer": {"name": "Hartley"}, "goods": ["oak"], "size": [2, 340], "is_signed": true,
        "reference": "340", "notes": [], "summary": "s",
    });
    let places = ["/buyer/name", "/goods", "/size", "/is_signed", "/reference"].map(|place| (place, true));
    for (place, may_be_absent) in places.into_iter().chain([("/notes", false), ("/summary", false), ("/buyer", false)])
    {
        let mut answer = full.clone();
        *answer.pointer_mut(place).unwrap() = Value::Null;
        let model = Scripted::new([answer.to_string()]);
        let error = Deal::extractor(&model).attempts(1).extract(format!("{TEXT} Yes.")).await.unwrap_err();
        assert_eq!(takes(&model.requests()[0], &answer), may_be_absent, "{place}");
        assert_eq!(error.kind() == ErrorKind::Absent, may_be_absent, "{place}: {error}");
    }
    // What a program must write is as it was.
    assert!(!jsonschema::is_valid(&saidex::json_schema::<Reference>(), &Value::Null));
    let model = Scripted::new([r#"{"value": null}"#]);
    assert_eq!(Reference::extract(&model, TEXT).await.unwrap_err().kind(), ErrorKind::Absent);
    assert!(takes(&model.requests()[0], &json!({"value": null})));
}

#[tokio::test]
async fn a_patch_for_a_made_up_value_takes_null() {
    let model = Scripted::new([invoice("due", json!("2021-01-01")), r#"{"due": null}"#.into()]);
    let error = Invoice::extractor(&model).reask(Reask::Patch).extract(TEXT).await.unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Absent);
    assert!(takes(&model.requests()[1], &json!({"due": null})));
}

#[tokio::test]
async fn a_re_ask_shows_a_date_only_if_the_model_has_garbled_it() {
    for (given, is_shown) in [("1705-05-17", true), ("2018-05-07", true), ("2018-06-16", false), ("2021-01-01", false)]
    {
        let model = Scripted::new(vec![invoice("due", json!(given)); 2]);
        Invoice::extract(&model, TEXT).await.unwrap_err();
        assert_eq!(model.requests()[1].turns[2].text().contains("2018-05-17"), is_shown, "{given}");
    }
}

#[tokio::test]
async fn an_item_that_lacks_a_value_can_be_withdrawn_and_is_not_lost_in_silence() {
    let first = format!("[{}, {}]", invoice("total", json!(340)), invoice("total", json!(null)));
    let model = Scripted::new([&*first, r#"{"[1]": null}"#]);
    let run = Vec::<Invoice>::extractor(&model).reask(Reask::Patch).run(TEXT).await;
    assert_eq!(run.result.unwrap().len(), 1);
    assert!(run.stats.fields()[0].path.is_root() && run.stats.fields()[0].reasons.contains(&saidex::Doubt::Revised));

    let insisting = Scripted::new([&*first, &first]);
    assert_eq!(Vec::<Invoice>::extract(&insisting, TEXT).await.unwrap_err().kind(), ErrorKind::Absent);
}

#[tokio::test]
async fn an_absent_value_leads_to_the_fallback_and_then_to_the_refusal() {
    #[derive(Debug, PartialEq, Extract)]
    #[extract(grounded, refusal = nobody)]
    struct Seller {
        name: String,
    }
    fn nobody() -> Seller {
        Seller { name: String::new() }
    }
    let [first, second] = [(); 2].map(|()| Scripted::new([r#"{"name": null}"#]));
    let run = Seller::extractor(&first).fallback(&second, 3).run(TEXT).await;
    assert_eq!((run.result.unwrap(), run.stats.outcome), (nobody(), Outcome::Refusal));
    assert_eq!(run.stats.fallbacks[0].kind, ErrorKind::Absent);
}

#[tokio::test]
async fn a_word_for_null_or_the_schema_s_example_leaves_an_option_empty() {
    #[derive(Debug, Extract)]
    struct Wood {
        #[extract(grounded, example = "teak", example = "oak")]
        kind: Option<String>,
    }
    for (said, kind) in [("teak", None), ("Not specified", None), ("", None), ("oak", Some("oak"))] {
        let run = Wood::extractor(&Scripted::new([json!({"kind": said}).to_string()])).run(TEXT).await;
        assert_eq!(run.result.unwrap().kind.as_deref(), kind);
        assert_eq!(run.stats.repairs.iter().any(|repair| repair.kind == RepairKind::Null), kind.is_none());
        assert_eq!(run.stats.fields()[0].needs_review, kind.is_none());
    }
}
