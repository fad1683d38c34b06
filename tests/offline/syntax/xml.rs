//! XML replies beyond the corpus.

use std::collections::BTreeMap;
use std::fmt::Debug;

use saidex::testing::Scripted;
use saidex::{Extract, IssueKind, Strategy, parse_xml};
use serde_json::json;

use crate::support::types::{Person, Tree};
use crate::support::verdict::all_mean;

#[track_caller]
fn rejects<T: Extract + Debug>(kind: IssueKind, replies: &[&str]) {
    all_mean::<T, _>(parse_xml, replies.iter().map(|reply| (reply, Err(kind))));
}

#[track_caller]
fn reads<T: Extract + Debug + Clone>(meaning: T, replies: &[&str]) {
    all_mean(parse_xml, replies.iter().map(|reply| (reply, Ok(meaning.clone()))));
}

#[test]
fn the_type_decides_what_text_means() {
    #[derive(Debug, PartialEq, Extract)]
    struct Analysis {
        tax_id: String,
        reasoning: String,
        count: Option<u8>,
        rates: BTreeMap<String, f64>,
        pair: (u8, bool),
    }
    let reply = r#"<analysis xmlns="u"><tax_id>00123</tax_id><reasoning>true</reasoning><count/>
        <rates><a>1.299</a><entry key="b &amp; c">2</entry></rates><pair><item>1</item><item>no</item></pair></analysis>"#;
    let rates = [("a".to_owned(), 1.299), ("b & c".to_owned(), 2.0)].into();
    let expected = Analysis { tax_id: "00123".into(), reasoning: "true".into(), count: None, rates, pair: (1, false) };
    assert_eq!(parse_xml::<Analysis>(reply).unwrap().value, expected);
}

#[test]
fn lists_take_each_usual_form() {
    let leaf = |label: &str| Tree { label: label.into(), children: Vec::new() };
    for children in [
        "<children><item><label>a</label></item><item><label>b</label></item></children>",
        "<children><label>a</label></children><children><label>b</label></children>",
        r#"<children><tree label="a"/><tree label="b"/></children>"#,
    ] {
        let tree = parse_xml::<Tree>(&format!("<tree><label>r</label>{children}</tree>")).unwrap().value;
        assert_eq!(tree.children, [leaf("a"), leaf("b")]);
    }
    assert_eq!(
        parse_xml::<Vec<Tree>>("<tree><label>a</label></tree>\n<tree><label>b</label></tree>").unwrap().value.len(),
        2
    );
    assert!(
        parse_xml::<Tree>("A <tree> element:<br>\n<tree><label>a</label></tree> I left out <children> there.").is_ok()
    );
    assert_eq!(parse_xml::<Vec<Person>>("<people/>").unwrap().value, []);
}

#[test]
fn pieces_and_errors_are_no_answer() {
    rejects::<Tree>(
        IssueKind::Incomplete,
        &[
            "<children><label>a</label></children>",
            "dren><tree><label>a</label></tree>",
            "<tree><label>a</label><children><item><label>b</label></item><!-- 3 more --></children></tree>",
        ],
    );
    rejects::<Tree>(IssueKind::NoAnswer, &["<item><label>a</label></item></children></tree>"]);
    rejects::<Tree>(IssueKind::Type, &["<tree><label>...</label></tree>", "<tree><label>a <b>b</b></label></tree>"]);
    rejects::<Tree>(IssueKind::Syntax, &["<tree><label>&#xD800;</label></tree>"]);
    rejects::<Vec<String>>(
        IssueKind::NoAnswer,
        &["<error>no input</error>", "<errors/>", "<errors><error>x</error></errors>"],
    );
    rejects::<Vec<String>>(IssueKind::Type, &["<items>None found</items>"]);
    rejects::<Vec<Tree>>(IssueKind::Incomplete, &["<tree><label>a</label></tree><tr"]);
    rejects::<Vec<Tree>>(IssueKind::NoAnswer, &["I cannot, so no <items/> here."]);
    rejects::<Person>(IssueKind::Type, &[r#"<person><name>A</name><age>1</age><tags count="0"/></person>"#]);
}

#[tokio::test]
async fn the_prompt_the_examples_and_the_reask_are_all_xml() {
    let model = Scripted::new([
        "<person><name>A</name></person>",
        "<person><name>A</name><age>007</age><tags>x</tags></person>",
    ]);
    let run = Person::extractor(&model)
        .strategy(Strategy::Xml)
        .example("B & C, 2", &Person::new("B & C", 2))
        .run("A, 7")
        .await;
    assert_eq!(run.stats.answer.unwrap(), r#"{"name":"A","age":7,"tags":["x"]}"#);
    let request = model.requests().remove(1);
    assert_eq!(request.turns[1].text(), "<person><name>B &amp; C</name><age>2</age><tags></tags></person>");
    assert!(request.turns[4].text().contains("in XML") && !format!("{request:?}").contains("JSON"));
    rejects::<Person>(IssueKind::Type, &[&request.system]);
}

#[test]
fn a_broken_piece_leaves_the_texts_before_it_alone() {
    for after in ["", "<i>Bob42</i>"] {
        let reply = format!("<person><name>Ann</name><age>30</age><email/></person>\n<note><b>x</note>{after}");
        assert_eq!(saidex::parse_xml::<Person>(&reply).unwrap().value, Person::new("Ann", 30));
    }
}

#[test]
fn a_lone_number_is_read_from_its_element() {
    for reply in [
        "<value>5</value>",
        "It is: <value>5</value>",
        "So.\n1. <value> 5</value>",
        "So.\nIt is <value>5</value>",
        "```xml\n<value>5</value>\n```",
    ] {
        assert_eq!(saidex::parse_xml::<u32>(reply).unwrap().value, 5);
    }
}

const ANN: &str = "<person><name>Ann</name><age>30</age></person>";

#[test]
fn tags_must_match_and_hold_either_text_or_fields() {
    reads(Person::new("Ann", 30), &["<Person><name>Ann</NAME><age>30</age></person>"]);
    for (right, wrong) in [("</name>", "</nam>"), ("</name>", r#"</name a="1">"#)] {
        rejects::<Person>(IssueKind::Syntax, &[&ANN.replace(right, wrong)]);
    }
    rejects::<Person>(
        IssueKind::UnknownKey,
        &[&ANN.replace("<name>", "Miss<name>"), &ANN.replace("</age>", "</age>or 31")],
    );
    rejects::<Person>(IssueKind::Type, &[&ANN.replace("<name>", r#"<name lang="en">"#)]);
    rejects::<Person>(IssueKind::Syntax, &[r#"<person name="Ann"age="30"/>"#, r#"<person age="30" name="Ann</>"#]);
}

#[test]
fn comments_and_broken_elements_before_the_answer_are_skipped_whole() {
    for before in ["<!----><!-- <age>1</age> -->", "<a><a><a></b></a></a></a>", "<a><b></c></think>"] {
        reads(Person::new("Ann", 30), &[&format!("Here is what I found:\n{before}{ANN}")]);
    }
}

#[test]
fn only_a_last_comment_on_its_own_line_is_read_as_the_rest_of_a_list() {
    let list = |middle: &str, end: &str| format!("<items><item>1</item>{middle}<item>2</item>{end}</items>");
    reads(vec![1_u8, 2], &[&list("", "<!-- additional -->"), &list("\n<!-- additional -->", "")]);
    rejects::<Vec<u8>>(IssueKind::Incomplete, &[&list("", "\n<!-- additional -->")]);
}

#[test]
fn bare_marks_are_text_and_on_record() {
    let parsed = parse_xml::<String>("<value>a & b &#; <</value>").unwrap();
    let repairs = Vec::from_iter(parsed.repairs.iter().map(|repair| (repair.offset, &*repair.original)));
    assert_eq!((&*parsed.value, &*repairs), ("a & b &#; <", &[(9, "&"), (13, "&"), (17, "<")][..]));
    for reply in ["<value> yes </value>", "<value> yes </VALUE>"] {
        assert_eq!(
            parse_xml::<bool>(reply).map(|parsed| (parsed.value, parsed.repairs[0].original == "yes")),
            Ok((true, true))
        );
    }
    rejects::<bool>(IssueKind::Type, &["<value>maybe</value>"]);
}

#[test]
fn a_root_must_name_the_type_or_an_answer() {
    reads(vec![1_u8, 2], &["<integers><n>1</n><n>2</n></integers>", "<result><n>1</n><n>2</n></result>"]);
    reads(BTreeMap::from([("_a".to_owned(), 1_u8)]), &["<data><_a>1</_a></data>"]);
    rejects::<u8>(IssueKind::Type, &["<note>5</note>"]);
    rejects::<Vec<u8>>(IssueKind::NoAnswer, &["<errors><n>1</n></errors>", "<cancelled><n>1</n><n>2</n></cancelled>"]);
    rejects::<Person>(IssueKind::NoAnswer, &["<spouse><name>Bo</name><age>40</age></spouse>"]);
    rejects::<BTreeMap<String, u8>>(
        IssueKind::Type,
        &[r#"<value><a key="b">1</a></value>"#, r#"<value><entry id="b">1</entry></value>"#],
    );
}

#[test]
fn a_list_of_one_is_told_from_its_item() {
    let tree = Tree { label: "r".into(), children: vec![Tree { label: "a".into(), children: Vec::new() }] };
    for children in ["<label>a</label>", "<children><label>a</label></children>"] {
        reads(tree.clone(), &[&format!("<tree><label>r</label><children>{children}</children></tree>")]);
    }
    reads(vec![Person::new("Ann", 30); 2], &[&format!("<items><people>{ANN}{ANN}</people></items>")]);
    reads(vec![None::<String>], &["<items><item/></items>"]);
    reads(vec![Vec::<u8>::new()], &["<items><item/></items>"]);
    rejects::<Vec<String>>(IssueKind::Type, &["<items><item/></items>"]);
}

#[test]
fn an_empty_element_takes_the_default_unless_it_is_an_empty_list() {
    #[derive(Clone, Debug, Extract)]
    #[serde(default)]
    struct Review {
        stars: u8,
        marks: Vec<u8>,
    }
    impl Default for Review {
        fn default() -> Self {
            Self { stars: 3, marks: vec![1] }
        }
    }
    reads(Review { stars: 3, marks: Vec::new() }, &["<review><stars/><marks/></review>"]);
    reads(Review::default(), &["<review><stars>null</stars><marks>null</marks></review>"]);
}

#[test]
fn with_no_type_only_items_make_a_list() {
    reads(json!({"a": ["1"], "b": {"c": "2"}}), &["<value><a><item>1</item></a><b><c>2</c></b></value>"]);
}

#[test]
fn a_lone_child_is_an_item_only_if_it_is_named_as_one() {
    reads(
        vec![0_u8],
        &[
            "<items><item>0</item></items>",
            "<items><integer>0</integer></items>",
            "<results><result>0</result></results>",
        ],
    );
    reads(vec![0_u8, 1], &["<items><n>0</n><n>1</n></items>"]);
    reads(vec![vec![0_u8]], &["<items><row><item>0</item></row></items>"]);
    let rejection = parse_xml::<Vec<u8>>("<items><count>0</count></items>").unwrap_err();
    assert_eq!(rejection.issues()[0].message(), "expected a list of <item> elements");
    rejects::<Vec<String>>(IssueKind::Type, &["<items><message>No items found</message></items>"]);
    rejects::<Person>(IssueKind::Type, &["<person><name>A</name><age>1</age><tags/><tags>b</tags></person>"]);
}

#[test]
fn an_item_outside_the_root_is_not_passed_over() {
    rejects::<Vec<u8>>(
        IssueKind::Incomplete,
        &["<items><age>1</age><age>3</age></items>\n<age>2</age>", "<item>2</item>\n<items><item>1</item></items>"],
    );
    reads(
        vec![1_u8],
        &["<items><item>1</item></items><note>all</note>", "<item>...</item>\n<items><item>1</item></items>"],
    );
}

#[test]
fn a_word_about_items_is_no_item() {
    let person = "<person><name>A</name><age>1</age></person>";
    reads(Person::new("A", 1), &[&format!("<item>a tag</item>\n{person}"), &format!("{person}\n<item></item>")]);
    rejects::<Person>(IssueKind::Incomplete, &[&format!("{person}\n<item>a tag</item>")]);
}

#[test]
fn stray_text_is_no_entry_of_a_map() {
    rejects::<BTreeMap<String, String>>(
        IssueKind::Type,
        &["<value><2024>a</2024><total>b</total></value>", "<value>none<a>1</a></value>"],
    );
    reads(BTreeMap::from([("#text".to_owned(), 1)]), &[r##"<value><entry key="#text">1</entry></value>"##]);
}

#[test]
fn a_nil_element_is_null() {
    rejects::<String>(IssueKind::Type, &[r#"<value xsi:nil="true"/>"#]);
    let reply = r#"<items><item xsi:nil="1"></item><item xsi:nil="true">a</item></items>"#;
    reads(vec![None, Some("a".to_owned())], &[reply]);
    let reply = r#"<person><name xsi:nil="false" xsi:type="true"/><age>1</age></person>"#;
    reads(Person::new("", 1), &[reply]);
}

#[tokio::test]
async fn the_texts_of_an_example_read_back() {
    let texts = ["", " ", "null", "None", "...", " a ]]> b\n", "a < b"].map(|text| Some(text.to_owned())).to_vec();
    let model = Scripted::new(["<items/>"]);
    Vec::extractor(&model).strategy(Strategy::Xml).example("text", &texts).extract("text").await.unwrap();
    reads(texts, &[model.requests()[0].turns[1].text()]);
}
