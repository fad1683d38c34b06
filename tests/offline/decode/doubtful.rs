//! Replies that are nearly right: those with two meanings are rejected, and those with one are read.

use futures_util::FutureExt;
use saidex::testing::Scripted;
use saidex::{Extract, IssueKind, RepairKind, Run};
use serde_json::{Value, json};

use crate::support::verdict::{reads, rejects};

#[derive(Clone, Debug, PartialEq, Extract)]
struct Holder<T> {
    v: T,
}

fn run<T: Extract>(reply: &str, document: &str) -> Run<T> {
    T::extractor(&Scripted::new([reply])).attempts(1).run(document).now_or_never().unwrap()
}

#[test]
fn brackets_around_one_value_are_no_tuple() {
    rejects::<Holder<f64>>(IssueKind::Syntax, &[r#"{"v": (12.50)}"#]);
    rejects::<Holder<Value>>(IssueKind::Syntax, &[r#"{"v": (75)}"#, r#"{"v": ([1, 2])}"#]);
    reads(Holder { v: json!([75]) }, &[r#"{"v": (75,)}"#]);
}

#[test]
fn a_comma_or_a_quote_that_may_have_moved_is_rejected() {
    rejects::<Vec<f64>>(IssueKind::Ambiguous, &["[1,200, 2,500]", "[\n  -1,200.50,\n  7\n]"]);
    reads(vec![1, 200, 2, 500], &["[1,200,2,500]", "[1, 200, 2, 500]", "[1,200,2, 500]"]);
    rejects::<Vec<String>>(IssueKind::Syntax, &[r#"["Route 66" Main Street", "Elm Road"]"#]);
}

#[test]
fn a_control_character_must_be_the_documents() {
    let reply = r#"{"v": "Gr\u0000f6\u0000dfe"}"#;
    let issues = run::<Holder<String>>(reply, "Größe").stats.issues;
    assert_eq!((issues[0].path().to_string(), issues[0].kind()), ("v".into(), IssueKind::Invalid));
    assert!(run::<Holder<String>>(reply, "Gr\0f6\0dfe").result.is_ok());
}

#[test]
fn a_word_for_nothing_is_none_unless_the_document_has_it() {
    for word in ["null", "None", "N/A"] {
        let reply = json!({"v": word}).to_string();
        let Run { result, stats } = run::<Holder<Option<String>>>(&reply, "No allergies are listed.");
        assert_eq!((result.unwrap().v, stats.repairs[0].kind), (None, RepairKind::Null));
        let stated = run::<Holder<Option<String>>>(&reply, &format!("Allergies: {word}"));
        assert_eq!(stated.result.unwrap().v.as_deref(), Some(word));
    }
}

#[test]
fn an_example_in_a_sentence_is_no_answer() {
    for lead in ["The text names nobody. An answer would look like", "Nobody is named. For example:\n"] {
        let reply = format!(r#"{lead} {{"v": "John Doe"}}"#);
        assert_eq!(run::<Holder<String>>(&reply, "It rained.").stats.issues[0].kind(), IssueKind::NoAnswer);
        assert!(run::<Holder<String>>(&reply, "John Doe rang.").result.is_ok());
    }
    assert!(run::<Holder<String>>(r#"Here is the summary: {"v": "Bad weather"}"#, "It rained.").result.is_ok());
}

#[test]
fn other_languages_quotes_and_literals_are_read() {
    let letter = Holder { v: "Dear \"all\",\nthe lift is \"mended\"".to_owned() };
    reads(letter.clone(), &[&format!(r#"{{"v": """{}"""}}"#, letter.v), &format!("{{'v': '''{}'''}}", letter.v)]);
    reads("Dear all,\nthe lift is mended.".to_owned(), &["\"\"\"Dear all,\nthe lift is mended.\"\"\""]);
    reads(Holder { v: None::<u8> }, &[r#"{"v": NULL}"#]);
    reads(json!([true, false]), &["[TRUE, FALSE]"]);
}

#[test]
fn an_unrelated_object_does_not_hide_a_list() {
    let fenced = |first| format!("```json\n{first}\n```\nAnd the list:\n```json\n[1, 2]\n```");
    reads(vec![1, 2], &[&fenced(r#"{"page": 3, "title": "Sizes"}"#)]);
    assert!(saidex::parse::<Vec<u32>>(&fenced(r#"{"sizes": [1, 2, 3]}"#)).is_err());
}

#[test]
fn accents_do_not_matter_where_only_one_name_fits() {
    #[derive(Clone, Debug, PartialEq, Extract)]
    enum Dish {
        #[serde(rename = "crème brûlée")]
        Custard,
        #[serde(rename = "chef's pie")]
        Pie,
        #[serde(rename = "pâte")]
        Dough,
        #[serde(rename = "pâté")]
        Terrine,
        True,
    }
    #[derive(Clone, Debug, PartialEq, Extract)]
    struct Menu {
        #[serde(rename = "Menü")]
        dish: Dish,
    }
    reads(Menu { dish: Dish::Custard }, &["{\"Menu\u{308}\": \"creme brulee\"}"]);
    reads(Menu { dish: Dish::Pie }, &[r#"{"menu": "chef’s pie"}"#]);
    reads(Menu { dish: Dish::True }, &[r#"{"Menü": TRUE}"#]);
    rejects::<Menu>(IssueKind::Enum, &[r#"{"Menü": "pate"}"#]);
}
