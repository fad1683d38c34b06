//! A stronger model for the doubtful values.

use saidex::provider::{Output, Response};
use saidex::testing::Scripted;
use saidex::{Error, ErrorKind, Extract, RepairKind, Run, Strategy};

use crate::support::tokens::{doubtful, unsure_of};
use crate::support::types::{ANN, Line, Moderation, Person};

const UNSURE_OF_AGE: &str = r#"{"name": "Ann", "age": «31», "email": null, "tags": []}"#;

async fn cascade<T: Extract>(weak: &str, strong: &Scripted) -> Run<T> {
    T::extractor(&Scripted::default().then(unsure_of(weak))).attempts(2).cascade(strong).run("text").await
}

fn question(model: &Scripted) -> String {
    model.requests()[0].turns[0].text().split_once("</document>").unwrap().1.trim().into()
}

#[tokio::test]
async fn a_sure_answer_costs_no_further_call() {
    let strong = Scripted::default();
    let run = cascade::<Person>(&UNSURE_OF_AGE.replace(['«', '»'], ""), &strong).await;
    assert_eq!((run.result.unwrap().age, strong.requests().len()), (31, 0));
}

#[tokio::test]
async fn only_the_doubtful_value_is_asked_for_and_it_is_not_shown() {
    let strong = Scripted::default().then(unsure_of(r#"{"age": 30}"#));
    let run = cascade::<Person>(UNSURE_OF_AGE, &strong).await;
    assert_eq!(run.result.unwrap(), Person::new("Ann", 30));
    assert_eq!(question(&strong), "Give only these values in JSON:\n{\n age integer\n}");
    assert_eq!((run.stats.repairs[0].kind, &*run.stats.repairs[0].original), (RepairKind::Patched, "31"));
    assert!(doubtful(&run.stats).is_empty());
}

#[tokio::test]
async fn without_probabilities_agreement_vouches_for_a_value_and_a_change_does_not() {
    for (age, expected) in [(31, &[][..]), (30, &["age"])] {
        let run = cascade::<Person>(UNSURE_OF_AGE, &Scripted::new([format!(r#"{{"age": {age}}}"#)])).await;
        assert_eq!(run.result.unwrap().age, age);
        assert_eq!(doubtful(&run.stats), expected);
    }
}

#[tokio::test]
async fn an_item_is_named_by_its_sure_values() {
    let lines = r#"[{"description": "Pen", "quantity": 1, "unit_price": 2}, {"description": "Ink", "quantity": «7», "unit_price": 3}]"#;
    let strong = Scripted::new([r#"{"[1].quantity": 1}"#]);
    assert_eq!(cascade::<Vec<Line>>(lines, &strong).await.result.unwrap()[1].quantity, 1);
    assert!(question(&strong).starts_with(r#"[1] is the item with {"description":"Ink","unit_price":3}."#));
}

#[tokio::test]
async fn a_list_of_texts_or_of_doubtful_length_is_asked_for_whole() {
    for tags in [r#"["a", "«x»"]"#, r#"["a", "x"«]»"#] {
        let strong = Scripted::new([r#"{"tags": ["a"]}"#]);
        let run =
            cascade::<Person>(&format!(r#"{{"name": "Ann", "age": 30, "email": null, "tags": {tags}}}"#), &strong)
                .await;
        assert_eq!((run.result.unwrap().tags, strong.requests().len()), (vec!["a".to_owned()], 1));
    }
    let strong = Scripted::new([r#"{"status": "flagged", "reason": "Spam", "severity": "low"}"#]);
    let run = cascade::<Moderation>(r#"{"status": "approved", "summary": "«Fine»"}"#, &strong).await;
    assert!(matches!(run.result.unwrap(), Moderation::Flagged { .. }) && question(&strong).is_empty());
}

#[tokio::test]
async fn the_stronger_model_s_answer_is_checked_and_asked_for_again() {
    for strategy in [Strategy::Native, Strategy::Tool, Strategy::Json] {
        let (weak, strong) =
            (Scripted::default().then(unsure_of(UNSURE_OF_AGE)), Scripted::new([r#"{"age": -1}"#, ANN]));
        let run = Person::extractor(&weak).strategy(strategy).cascade(&strong).run("text").await;
        assert_eq!((run.result.unwrap().age, run.stats.attempts), (30, 3), "{strategy}");
    }
}

#[tokio::test]
async fn a_step_down_keeps_the_question() {
    let strong =
        Scripted::default().then_fail(Error::new(ErrorKind::Unsupported, "no")).then(Response::text(r#"{"age": 30}"#));
    assert_eq!(cascade::<Person>(UNSURE_OF_AGE, &strong).await.result.unwrap().age, 30);
    assert!(matches!(&strong.requests()[1].output, Output::Tool(schema) if !schema.json.get().contains("name")));
}

#[tokio::test]
async fn if_the_stronger_model_fails_the_doubt_stays() {
    let down = Scripted::default().then_fail(Error::new(ErrorKind::Server, "down"));
    for strong in [down, Scripted::new([r#"{"age": -1}"#; 2])] {
        let run = cascade::<Person>(UNSURE_OF_AGE, &strong).await;
        assert_eq!(
            (run.result.unwrap().age, doubtful(&run.stats), run.stats.fallbacks.len()),
            (31, vec!["age".into()], 1)
        );
    }
    let locked = Scripted::default().then_fail(Error::new(ErrorKind::Auth, "wrong key"));
    assert_eq!(cascade::<Person>(UNSURE_OF_AGE, &locked).await.result.unwrap_err().kind(), ErrorKind::Auth);
}

#[tokio::test]
async fn if_the_weaker_model_fails_the_stronger_gives_the_whole_answer() {
    let extractor = Person::extractor(&Scripted::new([r#"{"name": "Bo", "age": -1, "email": "x"}"#])).attempts(1);
    let run = extractor.cascade(&Scripted::new([ANN])).run("text").await;
    assert_eq!((run.result.unwrap(), run.stats.flags().count()), (Person::new("Ann", 30), 0));
}

#[tokio::test]
async fn the_stronger_model_can_say_that_a_value_is_absent() {
    #[derive(Debug, Extract)]
    #[extract(grounded)]
    struct Pair {
        first: String,
        second: String,
    }
    let weak = Scripted::default().then(unsure_of(r#"{"first": "Ann", "second": "«Bo»"}"#));
    let extractor = Pair::extractor(&weak).cascade(&Scripted::new([r#"{"second": null}"#]));
    assert_eq!(extractor.extract("Ann\nBo").await.unwrap_err().kind(), ErrorKind::Absent);
}
