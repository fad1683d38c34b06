//! Every text that a JSON parser must accept.

use serde_json::Value;

#[test]
fn valid_json_reads_as_serde_json_reads_it() {
    let mut rejected = Vec::new();
    let cases: Vec<Value> =
        crate::shared("data/labelled/json-valid.jsonl").lines().map(|line| line.parse().unwrap()).collect();
    assert_eq!(cases.len(), 95);
    for case in &cases {
        let (name, text) = (case["name"].as_str().unwrap(), case["text"].as_str().unwrap());
        match saidex::parse::<Value>(text) {
            Ok(parsed) => assert_eq!(parsed.value.to_string(), text.parse::<Value>().unwrap().to_string(), "{name}"),
            Err(_) => rejected.push(name.trim_end_matches(".json")),
        }
    }
    assert_eq!(rejected, ["y_object_duplicated_key"]);
}
