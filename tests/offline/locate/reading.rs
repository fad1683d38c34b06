//! The reading rules beyond the corpus, and above all that repairs do not stack into nonsense.

use std::collections::BTreeMap;

use saidex::{Date, Extract, IssueKind, RepairKind};

use crate::support::types::{Moderation, Person, Sentiment, Tree};
use crate::support::verdict::{assert_issues, rejects, value};

#[derive(Debug, Default, PartialEq, Extract)]
struct Optional {
    name: Option<String>,
    age: Option<u8>,
}

#[test]
fn an_error_object_is_no_list() {
    rejects::<Vec<String>>(
        IssueKind::Type,
        &[r#"{"error": "no input"}"#, r#"{"errors": []}"#, r#"{"errors": ["no input"]}"#, "{}"],
    );
    rejects::<Vec<Person>>(IssueKind::Type, &[r#"{"errors": []}"#, r#"{"errors": [{"name": "A", "age": 1}]}"#]);
    rejects::<Vec<Optional>>(IssueKind::Type, &[r#"{"errors": []}"#, r#"{"error": "no input"}"#, "{}"]);
    rejects::<Vec<serde_json::Value>>(IssueKind::Type, &[r#"{"errors": []}"#]);
    rejects::<String>(IssueKind::Type, &[r#"{"error": "no input"}"#]);
    rejects::<String>(IssueKind::NoAnswer, &["I cannot help with that."]);
    rejects::<Optional>(IssueKind::UnknownKey, &[r#"{"error": {}}"#, r#"{"employer": {"name": "Acme"}}"#]);
    assert_eq!(value::<Vec<Person>>(r#"{"people": []}"#), []);
}

#[test]
fn a_draft_and_its_correction_are_two_answers() {
    rejects::<Vec<Person>>(
        IssueKind::Ambiguous,
        &[
            "{\"name\": \"A\", \"age\": 1}\nNo, wait:\n{\"name\": \"A\", \"age\": 2}",
            "{\"name\": \"A\", \"age\": 1}\nRather:\n[{\"name\": \"A\", \"age\": 2}]",
            "[{\"name\": \"A\", \"age\": 1}]\nOn reflection nobody qualifies, so the answer is [].",
        ],
    );
    rejects::<Person>(
        IssueKind::Missing,
        &[r#"{"name": "A", "age": 1} Correction: {"age": 2}"#, r#"{"name": "A", "age": 1} I meant {name: A age 2}"#],
    );
    rejects::<Vec<u8>>(IssueKind::Ambiguous, &["[1, 2]\nActually it is [1, 2, 3], sorry."]);
    rejects::<Vec<String>>(IssueKind::Type, &["[\"a\"]\nBetter: {\"tags\": [\"a\", \"b\"]}"]);
    rejects::<Sentiment>(IssueKind::Ambiguous, &["positive\nWait, it is negative."]);
    rejects::<Sentiment>(IssueKind::NoAnswer, &["Not: positive", "positive?"]);
    assert_eq!(
        value::<Person>(r#"{"name": "A", "age": 1} or {"age": "1", "Name": "A", "email": null}"#),
        Person::new("A", 1)
    );
}

#[test]
fn stray_brackets_in_prose_are_no_answer() {
    let refusals =
        ["I cannot read it, so I would only return [] or {}.", "Sorry, no access. Returning: []", "No access.\n{}"];
    rejects::<Vec<Person>>(IssueKind::NoAnswer, &refusals);
    rejects::<Vec<String>>(IssueKind::NoAnswer, &refusals);
    rejects::<Optional>(IssueKind::NoAnswer, &refusals);
    rejects::<BTreeMap<String, u8>>(IssueKind::NoAnswer, &refusals);
    rejects::<Vec<u8>>(IssueKind::NoAnswer, &["I found nothing, see [1].", "No data. Source: [1]"]);
    rejects::<Vec<String>>(IssueKind::NoAnswer, &["[unclear]", r#"Try row["name"] instead."#]);
    rejects::<Vec<String>>(IssueKind::Syntax, &["[no data found]"]);
    assert_eq!(value::<Vec<String>>("I would give [] if there were none [sic]:\n[\"a\"]"), ["a"]);
    assert_eq!(value::<Optional>("Not {} this time: {\"age\": 3}").age, Some(3));
    assert_eq!(value::<Vec<Person>>("Nobody is named.\n```json\n[]\n```"), []);
    assert_eq!(value::<Optional>("<think>Nothing.</think>\n{}"), Optional::default());
    assert_eq!(value::<Vec<u8>>("The numbers: [1, 2]"), [1, 2]);
}

#[test]
fn a_loose_name_that_fits_two_is_rejected() {
    #[derive(Debug, PartialEq, Extract)]
    enum Power {
        #[serde(rename = "mW")]
        Milli,
        #[serde(rename = "MW")]
        Mega,
        #[serde(other)]
        Other,
    }
    assert_eq!(
        (value::<Power>(r#""mW""#), value::<Power>("MW"), value::<Power>(r#""kW""#)),
        (Power::Milli, Power::Mega, Power::Other)
    );
    rejects::<Power>(IssueKind::Enum, &[r#""mw""#, "Mw"]);
    rejects::<Power>(IssueKind::NoAnswer, &["I cannot tell"]);

    #[derive(Debug, Extract)]
    struct Twins {
        user_id: Option<u8>,
        userid: Option<u8>,
    }
    let twins: Twins = value(r#"{"userid": 1}"#);
    assert_eq!((twins.user_id, twins.userid), (None, Some(1)));
    rejects::<Twins>(IssueKind::UnknownKey, &[r#"{"UserId": 1}"#]);
}

#[test]
fn numbers_keep_their_value_or_are_rejected() {
    for text in ["$4.2 billion", "5%", "10-20", "(500)", "5k", "1/2", ">5", "~5", "0x10", "1,2,3", "--5", "5-", "$", ""]
    {
        rejects::<Vec<f64>>(IssueKind::Type, &[&format!("[{text:?}]")]);
    }
    rejects::<Vec<f64>>(IssueKind::Range, &[r#"["1e999"]"#, r#"["1e-999"]"#]);
    for (text, number) in [
        ("-$1,234.5", -1234.5),
        ("1 234,5 €", 1234.5),
        ("12,34,567", 1_234_567.0),
        ("+1.5e3", 1500.0),
        ("1'000", 1000.0),
    ] {
        assert_eq!(value::<Vec<f64>>(&format!("[{text:?}]")), [number]);
    }
    assert_eq!(value::<u64>("9007199254740993"), 9_007_199_254_740_993);
    assert_eq!(value::<u64>(r#""9,007,199,254,740,993.0""#), 9_007_199_254_740_993);
    assert_eq!(value::<f64>("9007199254740992"), 9_007_199_254_740_992.0);
    rejects::<f64>(IssueKind::Range, &["9007199254740993"]);
    rejects::<f32>(IssueKind::Range, &["16777217", "1e39"]);
    rejects::<Vec<u32>>(IssueKind::Syntax, &["[1,000]"]);
    rejects::<Vec<u32>>(IssueKind::Type, &["[1 234, 5]", "[3.0000000000000001]"]);
}

#[test]
fn dates_need_one_reading() {
    for text in [
        "Wednesday, 4 March 2026",
        "the 4th of March, 2026",
        "4. März 2026",
        "2026年3月4日",
        "20260304",
        "2026-3-4 00:00",
    ] {
        assert_eq!(value::<Date>(&format!("{text:?}")).to_string(), "2026-03-04");
    }
    rejects::<Date>(
        IssueKind::Type,
        &[r#""Monday, 4 March 2026""#, r#""25/12/26""#, r#""2026-03-04T00:00:01Z""#, r#""4-5 March 2026""#],
    );
    assert_issues::<Date>(r#""03/04/2026""#, &[("(root)", IssueKind::Ambiguous)]);
}

#[derive(Debug, PartialEq, Extract)]
#[serde(untagged)]
enum Id {
    Number(#[extract(range = ..100)] u32),
    Flag(bool),
    Text(#[extract(len = 2..)] String),
}

#[test]
fn an_exact_fit_beats_a_converted_one() {
    assert_eq!(
        value::<Vec<Id>>(r#"["42", 42, "yes", true]"#),
        [Id::Text("42".into()), Id::Number(42), Id::Text("yes".into()), Id::Flag(true)]
    );
    assert_issues::<Vec<Id>>("[500]", &[("[0]", IssueKind::Range)]);
    assert_issues::<Vec<Id>>("[42.0]", &[("[0]", IssueKind::Ambiguous)]);
}

#[test]
fn a_quote_that_could_be_a_lost_one_is_rejected() {
    rejects::<Person>(
        IssueKind::Syntax,
        &[
            r#"{"name": "Bob, "age": 3}"#,
            r#"{"name": "Bo" + "b", "age": 3}"#,
            r#"{"name": "Bob" (maybe), "age": 3}"#,
            r#"{"name": "say ""hi"" now", "age": 3}"#,
            r#"{"name": "A", "age": 3, "tags": ["a, "b"]}"#,
            "{\"name\": \"Bo\n```json\n{\"name\": \"Bob\", \"age\": 3}",
            "{name: Apt # 5\n age: 3}",
            "{name: A, age: 3, tags: [\n #a,\n #b\n]}",
        ],
    );
    assert_eq!(value::<Person>(r#"{name: "A" email: "e" age: 3}"#).email.unwrap(), "e");
    assert_eq!(value::<Person>("Maybe {\"name\": \"Or\n</think>\n{\"name\": \"Orr\", \"age\": 5}").name, "Orr");
}

#[test]
fn a_reply_cut_at_its_start_or_closed_early_is_rejected() {
    rejects::<Vec<Person>>(
        IssueKind::Incomplete,
        &[
            r#"ge": 1}, {"name": "B", "age": 2}]"#,
            r#"{"name": "B", "age": 2}, {"name": "C", "age": 3}]"#,
            "{\"name\": \"B\", \"age\": 2},\n{\"name\": \"C\", \"age\": 3},",
            "{\"name\": \"B\", \"age\": 2}\n{\"name\": \"C\", \"age\": 3}\n...",
            "{\"name\": \"B\", \"age\": 2}\n{...}",
        ],
    );
    rejects::<Vec<Person>>(IssueKind::Ambiguous, &[r#"[{"name": "B", "age": 2}], {"name": "C", "age": 3}]"#]);
    rejects::<Tree>(
        IssueKind::Incomplete,
        &[r#"", "children": [{"label": "t"}]}"#, r#""children": [{"label": "t"}]"#, r#"{"label": "u"}]}"#],
    );
    rejects::<Person>(
        IssueKind::Incomplete,
        &[r#"{"name": "A", "age": 3}, "city": "x""#, r#"{name: "A", age: 3}, email: "x"}"#],
    );
    rejects::<Vec<String>>(IssueKind::NoAnswer, &[r#"["a"], "b""#]);
    rejects::<Vec<String>>(IssueKind::Incomplete, &["[a, b, etc.]"]);
}

#[test]
fn a_lone_value_is_a_list_only_if_it_can_mean_nothing_else() {
    for tags in [r#""a, b""#, r#""""#, r#""N/A""#, r#""[urgent]""#, "false"] {
        rejects::<Person>(IssueKind::Type, &[&format!(r#"{{"name": "A", "age": 1, "tags": {tags}}}"#)]);
    }
    rejects::<Vec<Vec<u8>>>(IssueKind::Type, &["[1, 2]"]);
}

#[test]
fn an_echo_of_our_own_prompt_is_passed_over() {
    let reply = format!(
        "{}\n{}\n{{\"name\": \"A\", \"age\": 1}}",
        saidex::prompt_schema::<Person>(),
        saidex::json_schema::<Person>()
    );
    assert_eq!(value::<Person>(&reply), Person::new("A", 1));
    fn after_echo<T: Extract>(answer: &str) -> T {
        value(&format!("{}\n{answer}", saidex::prompt_schema::<T>()))
    }
    assert_eq!(after_echo::<Tree>(r#"{"label": "a"}"#).label, "a");
    assert_eq!(after_echo::<Vec<Person>>(r#"[{"name": "A", "age": 1}]"#), [Person::new("A", 1)]);
    assert!(matches!(after_echo(r#"{"status": "approved", "summary": "a"}"#), Moderation::Approved { .. }));
    rejects::<Tree>(IssueKind::Type, &[r#"{"label": <string>}"#, "{label: string}"]);
    rejects::<Tree>(IssueKind::NoAnswer, &[&saidex::prompt_schema::<Tree>()]);
}

#[test]
fn each_repair_says_where_and_what() {
    let reply = r#"Here: {"Name": 'A', "age": "3", "tags": [7,]}"#;
    let repairs = saidex::parse::<Person>(reply).unwrap().repairs;
    assert!(repairs.iter().all(|repair| reply[repair.offset..].starts_with(&*repair.original)));
    let found: Vec<_> =
        repairs.iter().map(|repair| (repair.kind, repair.path.to_string(), &*repair.original)).collect();
    let expected = [
        (RepairKind::Key, "name", "Name"),
        (RepairKind::Number, "age", "3"),
        (RepairKind::Text, "tags[0]", "7"),
        (RepairKind::Quotes, "(root)", "'"),
        (RepairKind::SurplusComma, "(root)", ","),
        (RepairKind::Surroundings, "(root)", "Here: "),
    ];
    assert_eq!(found, expected.map(|(kind, path, original)| (kind, path.to_owned(), original)));
}

#[test]
fn a_bare_word_is_kept_whole_or_rejected() {
    assert_eq!(value::<Tree>("{\nlabel: https://example.org/x//y // the link\n}").label, "https://example.org/x//y");
    rejects::<Person>(IssueKind::Type, &["{name: A, age: 60//2\n}"]);
    rejects::<Person>(
        IssueKind::Syntax,
        &["{'name': u'Ann', 'age': 3}", "{age: 3, name: Ann email:a@b.c}", "{name: string|null, age: 3}"],
    );
    rejects::<Vec<f64>>(IssueKind::Syntax, &["[$1,299.50]"]);
    rejects::<Vec<f64>>(IssueKind::Type, &[r#"["$5 €"]"#]);
}

#[test]
fn what_stands_outside_or_is_left_out_spoils_the_answer() {
    let ann = r#"{"name": "A", "age": 3}"#;
    for after in [r#" email: "e""#, " “email”: “e”", r#"，"email"："e""#, r#" ["a"]}"#, ", ..."] {
        rejects::<Person>(IssueKind::Incomplete, &[&format!("{ann}{after}")]);
    }
    for after in ["\nand 12 more", "\netc.", "\n[truncated]"] {
        rejects::<Vec<Person>>(IssueKind::Incomplete, &[&format!("{ann}\n{ann}{after}")]);
    }
    rejects::<Vec<String>>(IssueKind::Incomplete, &[r#"["a", ..]"#, r#"["a", 3 more tags]"#, r#"["a" /* etc. */]"#]);
    rejects::<Tree>(IssueKind::Incomplete, &[r#"[{"label": "a"}]}"#, r#", {"label": "a"}"#]);
    for after in
        ["\nI left out \"email\": it is not given.", " Glad to help :]", "\nstruct Person { name: String, age: u32 }"]
    {
        assert_eq!(value::<Person>(&format!("{ann}{after}")).age, 3);
    }
    assert_eq!(value::<Person>("{name: A, // no more is known\n age: 3}").age, 3);
}

#[test]
fn talk_about_a_value_is_not_one() {
    rejects::<Sentiment>(IssueKind::NoAnswer, &[r#"It is not ["positive"]."#, "It is not:\n\"positive\""]);
    rejects::<Vec<String>>(
        IssueKind::NoAnswer,
        &["[Sorry, I cannot help]", r#"No. Try keys like ["a", "b"] instead."#],
    );
    rejects::<BTreeMap<String, String>>(IssueKind::NoAnswer, &["Use {key: value} pairs. I found none."]);
    rejects::<Tree>(IssueKind::NoAnswer, &[r#"{"type": "object", "properties": {"label": "string"}}"#]);
    rejects::<Tree>(IssueKind::UnknownKey, &[r#"{"thinking": {"label": "a"}}"#]);
    rejects::<Tree>(IssueKind::Incomplete, &[r#"◁think▷{"label": "a"}"#]);
    assert_eq!(value::<Tree>("{\"label\": \"<label>\", \"children\": []}\n{\"label\": \"a\"}").label, "a");
    for reply in
        ["- positive", "Sentiment label:\npositive", "Sentiment - (positive)", "<sentiment>positive</sentiment>"]
    {
        assert_eq!(value::<Sentiment>(reply), Sentiment::Positive);
    }
}

#[test]
fn texts_and_keys_are_not_altered() {
    rejects::<Tree>(IssueKind::Ambiguous, &[r#"{"label": 1.0, "label": 1.00}"#]);
    rejects::<Tree>(IssueKind::Syntax, &[r#"{"label": "Plan B:\n\d+"}"#]);
    assert_eq!(value::<Tree>(r#"{"label": "see C:\temp\Data now"}"#).label, r"see C:\temp\Data now");
    assert!(value::<BTreeMap<String, u8>>(r#"{"a\_b": 1}"#).contains_key(r"a\_b"));
}

#[test]
fn a_correction_after_the_answer_is_a_second_one() {
    rejects::<u32>(IssueKind::Ambiguous, &["```\n5\n```\n**Correction:** 6"]);
    rejects::<Option<Sentiment>>(IssueKind::Ambiguous, &["```\nnull\n```\nCorrection: positive"]);
    rejects::<Person>(IssueKind::Syntax, &[r#"{"name": "Ann", "age": 30} Correction: {name "Ann", age 31}"#]);

    assert_eq!(value::<Person>(r#"Use {name and age}: {"name": "Ann", "age": 30}"#).age, 30);
    rejects::<u32>(IssueKind::Ambiguous, &["```\n5\n```\nCorrection:\n```\n6\n```", "```\n5\n```\nCorrection: 6"]);
    rejects::<bool>(IssueKind::Ambiguous, &["```\ntrue\n```\nNo, wait.\n\n**false**"]);
    rejects::<Date>(IssueKind::Ambiguous, &["```\n2026-01-02\n```\nRather:\n2026-02-01"]);
    assert_eq!(value::<u32>("```\n5\n```\nThere are 2 pens and 3 cups.\nTotal: 5"), 5);
    rejects::<Person>(
        IssueKind::Syntax,
        &["{\"name\": \"Ann\", \"age\": 30}\nCorrection:\n{\n name \"Ann\"\n age 31\n}"],
    );
    rejects::<Vec<Sentiment>>(IssueKind::Enum, &["[\"positive\"]\nCorrected:\n[\n \"positive\",\n negative number\n]"]);
}
