//! Objects that may be the answer, or only a wrapper around it.

use std::collections::BTreeMap;

use saidex::{Extract, IssueKind};
use serde_json::{Value, json};

use crate::support::types::{ANN, Person};
use crate::support::verdict::{answer, assert_issues, reads, rejects, repairs, value};

#[test]
fn an_envelope_comes_off_only_if_nothing_is_lost() {
    let call = |others: &str| format!(r#"{{{others}, "arguments": {ANN}}}"#);
    let all = r#""name": "Person", "type": "function", "id": "1", "tool": "t", "tool_name": "t", "function": "f", "call_id": "1""#;
    assert_eq!(value::<Person>(&call(all)).age, 30);
    rejects::<Person>(IssueKind::UnknownKey, &[&call(r#""remark": "she may be 31""#)]);
}

#[test]
fn a_wrapper_around_the_one_that_was_asked_for_is_a_conversion() {
    let run = |reply: &str, is_strict| answer::<Vec<Person>>(reply, |extractor| extractor.strict(is_strict)).is_some();
    let reply = format!(r#"{{"result": {{"items": [{ANN}]}}}}"#);
    assert_eq!([run(&reply, false), run(&reply, true)], [true, false]);
}

#[test]
fn a_type_that_any_object_fits_comes_only_out_of_a_wrapper_that_names_an_answer() {
    #[derive(Clone, Debug, Extract)]
    struct Contact {
        name: Option<String>,
    }
    let contact = Contact { name: Some("A".into()) };
    reads(vec![contact], &[r#"{"items": [{"name": "A"}]}"#]);
    rejects::<Vec<Contact>>(IssueKind::Type, &[r#"{"employers": [{"name": "A"}]}"#]);
    rejects::<Contact>(
        IssueKind::UnknownKey,
        &[r#"{"items": {"name": "A"}}"#, r#"{"type": "function", "arguments": {}}"#],
    );

    #[derive(Clone, Debug, Extract)]
    struct Age(u8);
    reads(Age(5), &[r#"{"age": 5}"#]);
}

#[test]
fn a_field_is_not_taken_for_the_name_of_a_tool() {
    let call = |name: &str, key: &str| format!(r#"{{"name": "{name}", "{key}": {ANN}}}"#);
    reads(Person::new("Ann", 30), &[&call("extract_person", "input"), &call("Save_data", "arguments")]);
    rejects::<Person>(IssueKind::UnknownKey, &[&call("Bo", "input"), &call("van Dyke", "input")]);
}

#[derive(Clone, Debug, Extract)]
struct Open<T> {
    name: T,
    #[serde(flatten)]
    others: BTreeMap<String, Value>,
}

fn open<T>(name: T, others: Value) -> Open<T> {
    Open { name, others: serde_json::from_value(others).unwrap() }
}

#[test]
fn a_wrapper_that_a_flattened_map_could_hold_comes_off_only_if_it_names_the_type() {
    let (wrapped, call) = (r#"{"result": {"name": "A"}}"#, r#"{"name": "web_search", "arguments": {"name": "A"}}"#);
    assert_issues::<Open<Option<char>>>(wrapped, &[("(root)", IssueKind::Ambiguous)]);
    rejects::<Open<Option<char>>>(
        IssueKind::Ambiguous,
        &[r#"{"type": "object", "properties": {"name": "A"}}"#, r#"{"open": {"x": 1}}"#],
    );
    rejects::<Open<String>>(
        IssueKind::Ambiguous,
        &[
            call,
            r#"{"name": "extract_open", "arguments": {"city": "Oslo"}}"#,
            r#"{"name": "extract_open", "arguments": {"name": "A"}, "caller": "x"}"#,
        ],
    );
    reads(open("Open".to_owned(), json!({"input": "none"})), &[r#"{"name": "Open", "input": "none"}"#]);
    rejects::<Vec<Open<String>>>(IssueKind::Ambiguous, &[call]);
    let kept = answer::<Open<String>>(call, |extractor| extractor.strict(true));
    assert_eq!(kept, call.parse().ok());

    reads(open('A', json!({})), &[wrapped, r#"{"name": "Open", "arguments": {"name": "A"}}"#]);
    reads(open(Some('A'), json!({"x": 1})), &[r#"{"Open": {"name": "A", "x": 1}}"#]);
    for others in [json!({"open": true}), json!({"employer": {"name": "A"}})] {
        reads(open(None::<char>, others.clone()), &[&others.to_string()]);
    }

    #[derive(Debug, Extract)]
    #[serde(tag = "type", rename_all = "lowercase")]
    enum Part {
        Object { properties: Value },
        Function(BTreeMap<String, Value>),
    }
    assert_eq!(repairs::<Part>(r#"{"type": "function", "parameters": {"city": "string"}}"#), []);
}

#[test]
fn an_answer_that_only_a_flattened_map_can_hold_is_not_passed_over() {
    rejects::<Open<Option<char>>>(IssueKind::Ambiguous, &["{\"name\": \"A\"}\nCorrection:\n{\"city\": \"Oslo\"}"]);
    reads(open(None::<char>, json!({"city": "Oslo"})), &["Here:\n```json\n{\"city\": \"Oslo\"}\n```"]);
    let both = vec![open(None, json!({"city": "Oslo"})), open(Some('B'), json!({}))];
    reads(both, &["{\"city\": \"Oslo\"}\n{\"name\": \"B\"}"]);
    let schema = r#"{"type": "object", "properties": {"name": {"type": "string"}}}"#;
    rejects::<Open<Option<char>>>(IssueKind::Ambiguous, &[schema]);
    reads(open(Some('A'), json!({})), &[&format!("{schema}\n{{\"name\": \"A\"}}")]);
}

#[test]
fn empty_properties_do_not_make_a_schema() {
    #[derive(Debug, Extract)]
    struct Feature {
        r#type: String,
        #[serde(flatten)]
        others: BTreeMap<String, Value>,
    }
    let feature = r#"{"type": "Feature", "properties": {}}"#;
    assert_eq!(value::<Feature>(&format!("Here: {feature}")).r#type, "Feature");
    rejects::<Feature>(IssueKind::Ambiguous, &[&format!("{{\"type\": \"Point\"}}\nCorrection:\n{feature}")]);
}

#[test]
fn an_unknown_key_is_not_dropped_if_it_may_hold_the_answer() {
    #[derive(Clone, Debug, Extract)]
    #[extract(allow_unknown)]
    struct Lax {
        name: Option<char>,
        age: Option<u8>,
    }
    reads(
        Lax { name: Some('A'), age: None },
        &[r#"{"name": "A", "employer": {"name": "B"}, "result": {"x": 1}, "output": "[no age]"}"#],
    );
    rejects::<Lax>(
        IssueKind::UnknownKey,
        &[
            r#"{"person": {"name": "A"}}"#,
            r#"{"error": {"name": "E"}}"#,
            r#"{"reasoning": "x", "answer": {"name": "A"}}"#,
            r#"{"age": null, "answer": {"name": "A"}}"#,
            r#"{"name": "f", "arguments": {"age": 3}}"#,
            r#"{"name": "F", "arguments": "\r\n{\"age\": 3}"}"#,
            r#"{"name": "F", "arguments": "{\"age\": 3}"}"#,
            r#"{"name": "F", "params": {"age": 3}}"#,
            r#"{"name": "F", "Arguments": {"age": 3}}"#,
            r#"{"name": "F", "tool_input": {"age": 3}}"#,
            r#"{"lax": {"name": "A"}, "age": 3}"#,
        ],
    );
    rejects::<Lax>(IssueKind::Ambiguous, &[r#"{"name": "f", "Input": {"name": "B"}}"#]);
    assert_issues::<Vec<Lax>>(r#"[{"error": "none found"}]"#, &[("[0].error", IssueKind::UnknownKey)]);
}

#[test]
fn a_call_in_an_unusual_spelling_is_neither_unwrapped_nor_taken_as_the_value() {
    #[derive(Debug, Extract)]
    struct Flat {
        name: String,
        #[serde(flatten)]
        rest: std::collections::BTreeMap<String, serde_json::Value>,
    }
    rejects::<Flat>(
        IssueKind::Ambiguous,
        &[
            r#"{"name": "extract_flat", "toolInput": {"name": "A"}}"#,
            r#"{"Name": "extract_flat", "Arguments": {"name": "A"}}"#,
            r#"{"name": "f", "toolInput": {"name": "A"}}"#,
        ],
    );
}

#[test]
fn a_call_is_unwrapped_only_if_it_holds_the_answer() {
    reads(Person::new("A", 1), &[r#"{"type": "tool_use", "name": "Save", "input": {"name": "A", "age": 1}}"#]);
    let issues = [("arguments", IssueKind::UnknownKey), ("age", IssueKind::Missing)];
    assert_issues::<Person>(r#"{"name": "save_person", "arguments": {"other": 1}}"#, &issues);

    #[derive(Clone, Debug, Extract)]
    #[extract(allow_unknown)]
    struct Lax {
        age: Option<u8>,
    }
    rejects::<Lax>(IssueKind::UnknownKey, &[r#"{"name": "save", "arguments": {}}"#]);

    #[derive(Clone, Debug, Extract)]
    struct Step {
        name: char,
        #[serde(flatten)]
        rest: serde_json::Map<String, serde_json::Value>,
    }
    let rest = [("input".into(), serde_json::json!({"x": 1}))].into_iter().collect();
    reads(Step { name: 'A', rest }, &[r#"{"name": "A", "input": {"x": 1}}"#]);
    let call = serde_json::json!({"name": "save", "arguments": {"x": 1}});
    reads(call.as_object().unwrap().clone(), &[&call.to_string()]);
}

#[test]
fn a_key_that_is_not_on_the_list_may_carry_meaning() {
    for key in ["spouse", "incorrect", "previous", "employer", "not_found"] {
        rejects::<Person>(
            IssueKind::UnknownKey,
            &[&format!(r#"{{"{key}": {ANN}}}"#), &format!(r#"{{"result": {{"{key}": {ANN}}}}}"#)],
        );
        rejects::<Vec<Person>>(IssueKind::Type, &[&format!(r#"{{"{key}": [{ANN}]}}"#)]);
        rejects::<Vec<Person>>(IssueKind::UnknownKey, &[&format!(r#"[{{"{key}": {ANN}}}]"#)]);
    }
    let ann = Person::new("Ann", 30);
    for key in ["person", "Person", "result", "data", "extracted_data"] {
        let wrapped = format!(r#"{{"{key}": {ANN}}}"#);
        reads(ann.clone(), &[&wrapped, &json!({"name": "save", "arguments": wrapped}).to_string()]);
        reads(vec![ann.clone(); 2], &[&format!("[{wrapped}, {wrapped}]")]);
    }
}

#[test]
fn no_wrapper_comes_off_inside_the_answer() {
    #[derive(Debug, Extract)]
    struct Sale {
        seller: Person,
    }
    rejects::<Sale>(IssueKind::UnknownKey, &[&format!(r#"{{"seller": {{"person": {ANN}}}}}"#)]);
    rejects::<Sale>(IssueKind::Type, &[&format!(r#"{{"seller": [{ANN}]}}"#)]);
}

#[test]
fn the_stored_answer_has_no_wrappers() {
    let (ann, item) = (ANN.parse::<Value>().unwrap(), json!({"person": ANN.parse::<Value>().unwrap()}));
    for reply in [json!({"items": [item]}), json!({"name": "save", "arguments": json!({"items": [item]}).to_string()})]
    {
        assert_eq!(answer::<Vec<Person>>(&reply.to_string(), |extractor| extractor), Some(json!([ann])));
    }
}
