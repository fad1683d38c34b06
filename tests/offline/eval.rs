//! Scoring against labels, and the reports.

use saidex::Extract;
use saidex::eval::{Compare, Comparison, Document, Results, Rules, Share, read_documents};
use saidex::testing::Scripted;
use serde_json::{Value, json};

use crate::support::types::Person;

const HOSTILE: &str = "<script>alert(1)</script>";

async fn results() -> Results {
    let document = |id: &str| Document {
        id: id.into(),
        text: "text".into(),
        gold: Some(json!({"name": "Ann", "age": 30, "email": null, "tags": ["a", "b"]})),
    };
    let right = r#"{"name": "ANN.", "age": 30, "tags": ["b", "a"]}"#;
    let wrong = format!(r#"{{"name": "{HOSTILE}", "age": 30, "tags": ["a", "x", "y"]}}"#);
    let model = Scripted::new(["no", right, &wrong, "{}", "{}"]);
    let comparison = Comparison::new(HOSTILE, ["right", HOSTILE, "failed"].map(document).into());
    comparison.rules(Rules::new(Compare::text())).contender("<i>m</i>", Person::extractor(&model)).run().await
}

#[tokio::test]
async fn failed_is_kept_apart_from_wrong() {
    let standing = results().await.standings().remove(0);
    assert_eq!(
        (standing.success, standing.syntax_errors, standing.schema_errors),
        (Share { count: 2, total: 3 }, 1, 2)
    );
    let accuracy = standing.accuracy.unwrap();
    assert_eq!((accuracy.right_records.count, accuracy.wrong_records, accuracy.failed_records), (1, 1, 1));
    assert_eq!(
        (accuracy.fields, accuracy.filled_fields),
        (Share { count: 6, total: 12 }, Share { count: 4, total: 9 })
    );
    let tags = &accuracy.by_field[3];
    assert_eq!(
        (tags.precision, tags.recall, tags.wrong, tags.failed),
        (Share { count: 3, total: 5 }, Share { count: 3, total: 6 }, 1, 1)
    );
    assert_eq!(accuracy.worst[0].fields.len(), 2);
}

#[tokio::test]
async fn the_reports_keep_text_as_text_and_the_json_can_be_summarised_again() {
    let (results, folder) = (results().await, tempfile::tempdir().unwrap());
    results.write(folder.path()).unwrap();
    let html = std::fs::read_to_string(folder.path().join("report.html")).unwrap();
    assert!(
        html.contains("<svg") && html.contains("&lt;script&gt;") && !html.contains("<script") && !html.contains("<i>")
    );
    assert!(results.to_markdown().contains("| Field | Category |") && results.to_string().contains("age: 2 issues"));
    assert_eq!(Results::read(folder.path().join("results.json")).unwrap(), results);
}

#[test]
fn rules_are_set_by_field() {
    let rules = Rules::default()
        .tag("kind")
        .field("sum", Compare::within(0.005))
        .field("firms[].name", Compare::text_ignoring(&["The"], &["Co", "LP"]));
    let gold = json!({"kind": "a", "sum": 1.5, "none": null, "firms": [{"name": "The Acme Co., L.P."}]});
    let right = |extracted: Value| {
        rules.judge(&gold, Some(&extracted)).into_iter().map(|verdict| verdict.is_right).collect::<Vec<_>>()
    };
    assert_eq!(right(json!({"kind": "a", "sum": 1.504, "firms": [{"name": "ACME"}]})), [true; 4]);
    assert_eq!(
        right(json!({"kind": "a", "sum": 1.51, "none": "", "firms": [{"name": "Acmeco"}], "more": 1})),
        [true, false, false, false, false]
    );
    assert_eq!(right(json!({"kind": "b", "sum": 1.5})), [false; 4]);
}

#[test]
fn wilson_s_interval() {
    assert_eq!([8, 0].map(|count| Share { count, total: 10 }.to_string()), ["80% (49–94)", "0% (0–28)"]);
}

#[test]
fn labelled_files_as_people_save_them() {
    let read = |text: &str| {
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, text).unwrap();
        read_documents(&file).map_err(|error| error.to_string())
    };
    let (first, second) = (r#"{"id": 1, "text": "a", "gold": {}}"#, r#"{"id": "2", "text": "b", "gold": {}}"#);
    assert_eq!(
        read(&format!("\u{FEFF}{first}\r\n\r\n{second}\r\n")).unwrap(),
        read(&format!("{first}\n{second}")).unwrap()
    );
    assert_eq!(read(&format!("{first}\n{}", second.replace("{}", "null"))).unwrap()[1].gold, Some(Value::Null));
    for (text, cause) in [
        (format!("{first}\n{{"), "line 2"),
        (format!("{first}\n{first}"), "two documents"),
        (format!("{first}\n{}", second.replace("gold", "Gold")), "all or none"),
    ] {
        assert!(read(&text).unwrap_err().contains(cause));
    }
}

#[test]
fn a_set_counts_repeats_once_and_items_that_the_label_lacks_count_against_precision() {
    let rules = Rules::new(Compare::text()).set("a");
    let verdicts = rules.judge(&json!({"a": ["x", "y"], "b": null}), Some(&json!({"a": ["X", "x", "y"], "b": ["z"]})));
    assert_eq!(
        Vec::from_iter(verdicts.iter().map(|verdict| (verdict.is_right, verdict.matched_items))),
        [(true, Some(2)), (false, Some(0))]
    );
}

#[test]
fn a_number_may_be_labelled_as_text() {
    assert!(Rules::new(Compare::exact()).judge(&json!("30.70"), Some(&json!(30.7)))[0].is_right);
    assert!(Rules::new(Compare::within(0.01)).judge(&json!("30.70"), Some(&json!("30.7")))[0].is_right);
    assert!(Rules::default().judge(&json!(12.5), Some(&json!("12.50")))[0].is_right);
}

#[test]
fn texts_of_marks_alone_are_told_apart() {
    let is_right = |text| Rules::new(Compare::text()).judge(&json!("$"), Some(&json!(text)))[0].is_right;
    assert_eq!(["$", "€", ""].map(is_right), [true, false, false]);
}
