//! What validators, providers and prompts are told of a type.

use std::collections::BTreeMap;

use saidex::provider::Output;
use saidex::testing::Scripted;
use saidex::{Date, Extract, Strategy};
use serde_json::Value;

use crate::support::types::{Moderation, Tree};

/// A book in the catalogue.
///
/// ```
/// let code_is_for_people = 1;
/// ```
#[derive(Debug, Extract)]
struct Book {
    /// The title, as on
    /// the cover.
    #[extract(len = 1..=80, example = "Dune")]
    title: String,
    #[serde(rename = "type")]
    binding: Binding,
    #[extract(description = "The ISBN-13", pattern = r"^\d{13}$")]
    isbn: Option<String>,
    #[serde(default)]
    #[extract(gt = 0, lt = 500)]
    price: f64,
    published: Date,
    /// Who wrote it.
    author: Author,
    #[extract(len = ..4)]
    properties: Vec<Author>,
}

#[derive(Debug, Extract)]
enum Binding {
    /// Sewn, in boards.
    Hard,
    Soft,
}

/// A person.
#[derive(Debug, Extract)]
struct Author {
    name: String,
}

async fn first_request<T: Extract>(strategy: Strategy) -> saidex::provider::Request {
    let model = Scripted::default();
    assert!(T::extractor(&model).strategy(strategy).extract("text").await.is_err());
    model.requests().remove(0)
}

async fn provider_schema<T: Extract>() -> (Value, bool) {
    let Output::Native(schema) = first_request::<T>(Strategy::Auto).await.output else { panic!("not native") };
    (serde_json::from_str(schema.json.get()).unwrap(), schema.strict)
}

#[tokio::test]
async fn every_rendering_of_one_type() {
    insta::assert_snapshot!("json_schema", format!("{:#}", saidex::json_schema::<Book>()));
    insta::assert_snapshot!("provider_schema", format!("{:#}", provider_schema::<Book>().await.0));
    let mut prompts = String::new();
    for strategy in [Strategy::Json, Strategy::Xml, Strategy::Raw] {
        prompts += &format!("## {strategy}\n{}\n", first_request::<Book>(strategy).await.system);
        prompts += &format!("{}\n", first_request::<(Moderation, Tree, BTreeMap<String, u8>)>(strategy).await.system);
    }
    insta::assert_snapshot!("prompts", prompts);
}

/// OpenAI's rules for `strict: true`.
fn assert_strict(schema: &Value) {
    const ALLOWED: &str = "type properties required additionalProperties items enum anyOf $ref $defs description format \
        pattern minimum maximum exclusiveMinimum exclusiveMaximum minLength maxLength minItems maxItems";
    let keywords = schema.as_object().unwrap();
    assert!(keywords.keys().all(|keyword| ALLOWED.split(' ').any(|allowed| allowed == keyword)), "{schema}");
    assert!(!keywords.contains_key("$ref") || keywords.len() == 1, "{schema}");
    if schema["type"] == "object" {
        assert_eq!(schema["additionalProperties"], false);
        assert_eq!(schema["required"], schema["properties"].as_object().unwrap().keys().cloned().collect::<Value>());
    }
    let maps =
        ["properties", "$defs"].into_iter().filter_map(|key| schema[key].as_object()).flat_map(|map| map.values());
    maps.chain(schema["anyOf"].as_array().into_iter().flatten()).chain(schema.get("items")).for_each(assert_strict);
}

#[tokio::test]
async fn any_root_becomes_a_strict_object() {
    let schemas = [
        provider_schema::<Book>().await,
        provider_schema::<Tree>().await,
        provider_schema::<Vec<Tree>>().await,
        provider_schema::<Moderation>().await,
        provider_schema::<Option<u8>>().await,
        provider_schema::<std::collections::BTreeSet<String>>().await,
    ];
    for (schema, strict) in schemas {
        assert!(strict);
        assert_eq!(schema["type"], "object");
        assert_strict(&schema);
    }
}

#[tokio::test]
async fn what_strict_mode_cannot_express_is_sent_without_it_on_record() {
    assert!(!provider_schema::<(u8, u8)>().await.1);
    assert!(!provider_schema::<Value>().await.1);
    let run = BTreeMap::<String, u8>::extractor(&Scripted::new([r#"{"a": 1}"#])).run("text").await;
    assert_eq!(run.result.unwrap()["a"], 1);
    assert!(run.stats.step_downs[0].reason.contains("a map"));
}

#[tokio::test]
async fn a_decoder_is_told_only_of_texts_that_any_stretch_of_the_source_would_pass() {
    #[derive(Extract)]
    #[extract(grounded)]
    struct Quoted {
        usual: Option<String>,
        #[extract(grounded(exact))]
        exact: String,
    }
    let model = Scripted::new([r#"{"exact": "a"}"#]);
    Quoted::extract(&model, "a").await.unwrap();
    let Output::Native(schema) = &model.requests()[0].output else { panic!("not native") };
    let is_marked = |name: &str| schema.marked["properties"][name].to_string().contains("x-grounded");
    assert_eq!((is_marked("usual"), is_marked("exact")), (true, false));
}

#[test]
fn an_option_keeps_the_length_of_an_array_and_the_description_of_a_newtype() {
    /// A colour.
    #[derive(Extract)]
    struct Rgb([u8; 3]);
    assert_eq!(saidex::prompt_schema::<Option<Rgb>>(), "[integer]|null // A colour. (exactly 3 items)");
}

#[test]
fn each_time_type_says_how_it_is_written() {
    use jiff::civil::{DateTime, Time};
    type Times = (Time, DateTime, jiff::Timestamp, jiff::ZonedDateTime, jiff::Span, jiff::SignedDuration);
    let (prompt, schema) = (saidex::prompt_schema::<Times>(), saidex::json_schema::<Times>());
    insta::assert_snapshot!("times", format!("{prompt}\n{:#}", schema["prefixItems"]));
}
