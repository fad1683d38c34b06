//! XML replies beyond the corpus.

use std::collections::BTreeMap;
use std::fmt::Debug;

use saidex::testing::Scripted;
use saidex::{Extract, Strategy, parse_xml};

use crate::types::{Person, Tree};

#[track_caller]
fn rejects<T: Extract + Debug>(replies: &[&str]) {
    replies.iter().for_each(|reply| drop(parse_xml::<T>(reply).expect_err(reply)));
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
    rejects::<Tree>(&[
        "<children><label>a</label></children>",
        "<item><label>a</label></item></children></tree>",
        "dren><tree><label>a</label></tree>",
        "<tree><label>...</label></tree>",
        "<tree><label>a <b>b</b></label></tree>",
        "<tree><label>&#xD800;</label></tree>",
        "<tree><label>a</label><children><item><label>b</label></item><!-- 3 more --></children></tree>",
    ]);
    rejects::<Vec<String>>(&[
        "<error>no input</error>",
        "<errors/>",
        "<errors><error>x</error></errors>",
        "<items>None found</items>",
    ]);
    rejects::<Vec<Tree>>(&["<tree><label>a</label></tree><tr", "I cannot, so no <items/> here."]);
    rejects::<Person>(&[r#"<person><name>A</name><age>1</age><tags count="0"/></person>"#]);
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
    rejects::<Person>(&[&request.system]);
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
    for reply in ["<value>5</value>", "```xml\n<value>5</value>\n```"] {
        assert_eq!(saidex::parse_xml::<u32>(reply).unwrap().value, 5);
    }
}
