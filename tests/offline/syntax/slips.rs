//! The rarer slips of syntax.

use saidex::IssueKind;
use serde_json::{Value, json};

use crate::support::verdict::{all_mean, rejection, rejects, value};

#[test]
fn slips_with_one_meaning() {
    let cases = [
        ("｛\"a\"：False｝", json!({"a": false})),
        (r#"[{{"a": 1}}, {"b": 2}]"#, json!([{"a": 1}, {"b": 2}])),
        ("{'a': 'the boys' room'}", json!({"a": "the boys' room"})),
        (r#"{"a": ""Cap" Ruiz"}"#, json!({"a": "\"Cap\" Ruiz"})),
        (r#"{"a": "a pipe of 5"", "b": 1}"#, json!({"a": "a pipe of 5\"", "b": 1})),
        ("{\"a\": 1, // additional charge\n\"b\": 2}", json!({"a": 1, "b": 2})),
        ("{a: O'Neil}", json!({"a": "O'Neil"})),
        ("［1，2］", json!([1, 2])),
        ("[([1], 2), [3]]", json!([[[1], 2], [3]])),
        ("{(a): 1}", json!({"(a)": 1})),
        ("{‘a’: 「b」}", json!({"a": "b"})),
        ("[true , false , True , 1 ]", json!([true, false, true, 1])),
        ("{a: 1 b: C#, c: boys', d: ab'}", json!({"a": 1, "b": "C#", "c": "boys'", "d": "ab'"})),
        ("{a: a b//c\n}", json!({"a": "a b//c"})),
        (r#"[1 "a", b,2]"#, json!([1, "a", "b", 2])),
        ("{a: b //c\n, d: e// f\n}", json!({"a": "b", "d": "e"})),
        (r#"{"a": "x" _b: 1}"#, json!({"a": "x", "_b": 1})),
        (r#"["pipe (5") long", "a 5" pipe"]"#, json!(["pipe (5\") long", "a 5\" pipe"])),
        (r#"["他说"你好"就走了"]"#, json!(["他说\"你好\"就走了"])),
        (r#"{"a": "say "hi", then go", "b": "5" 6: x"}"#, json!({"a": "say \"hi\", then go", "b": "5\" 6: x"})),
        ("{\"a\": \"x\" // a \"quoted\" note\n, 'b': 'y' // it's one\n}", json!({"a": "x", "b": "y"})),
        (r#"["see C:\data and D:\x"]"#, json!([r"see C:\data and D:\x"])),
    ];
    all_mean(saidex::parse, cases.map(|(reply, meaning)| (reply, Ok(meaning))));
}

#[test]
fn slips_with_none_or_two() {
    rejects::<Value>(IssueKind::Incomplete, &["[1, // others omitted\n2]", "[a, ⋯]", "[a, b…]", "[1, // ⋯\n2]"]);
    rejects::<Value>(
        IssueKind::Syntax,
        &[
            "{'a': 'the boy' room'}",
            r#"{"a": "say "b": now"}"#,
            r#"{{{"a": 1}}"#,
            r#"{"a": 1, {"b": 2}}}"#,
            "{a: u'b'}",
            "{a: b), c: 1}",
            r#"{"a" "b"}"#,
            r#"{"a": [red green]}"#,
            r#"["ab"cd"]"#,
            r#"["a"你好"。"]"#,
            r#"["说"abc"。"]"#,
            r#"["说"。好"。"]"#,
            r#"["a "" b"]"#,
            r#"["a,"b" c"]"#,
            r#"["5"" "b"]"#,
            r#"["say "hi " there"]"#,
            r#"{"a": "say "hi", b: 1"}"#,
            r#"{"a": "say "hi"} x"}"#,
            "{\"a\": \"x\" // odd\" note\n}",
            r#"["C:\data\new \"x\""]"#,
            r#"["a\nb C:\data"]"#,
        ],
    );
    rejects::<Value>(IssueKind::Type, &["{a: 1st}"]);
}

#[test]
fn every_escape_of_json_is_decoded() {
    assert_eq!(value::<String>(r#""\b\f\n\r\t\/\\\"\u00e9\ud83e\udd80""#), "\u{8}\u{C}\n\r\t/\\\"é🦀");
}

#[test]
fn a_repair_has_its_place_and_the_text_that_was_dropped() {
    for (reply, expected) in [
        ("[1,,, 2,]", &[(3, ",,"), (7, ",")][..]),
        ("[1 , ]", &[(3, ",")]),
        (r#"[{{"a": 1}}]"#, &[(2, "{")]),
        ("［1］", &[(0, "［"), (4, "］")]),
    ] {
        let repairs = saidex::parse::<Value>(reply).unwrap().repairs;
        assert_eq!(Vec::from_iter(repairs.iter().map(|repair| (repair.offset, &*repair.original))), expected);
    }
}

#[test]
fn a_fault_has_its_place_and_the_text_around_it() {
    let (early, late) = (" ".repeat(40), " ".repeat(80));
    let rejection = rejection::<Vec<u8>>(&format!("[{early}1,\n\n2 + 3{late}]"));
    let issue = &rejection.issues()[0];
    assert_eq!(issue.to_string(), "unexpected text (line 3, byte 45)");
    assert_eq!(issue.received().map(|around| (around.len(), around.trim())), Some((60, "1,\n\n2 + 3")));
}

#[test]
fn an_escaped_quote_does_not_end_a_string_on_its_own_line() {
    assert_eq!(value::<String>(r#""a \" b \\""#), r#"a " b \"#);
}
