//! The confidence that one reading gives.

use saidex::provider::{Response, Token};
use saidex::testing::Scripted;
use saidex::{Date, Doubt, Extract, Issue, Reask, Stats};
use serde::Serialize;

use crate::support::tokens::{doubtful, field, unsure_of};
use crate::support::types::{Moderation, Person};

async fn stats<T: Extract>(replies: impl IntoIterator<Item = Response>, text: &str) -> Stats {
    let run = T::extractor(&replies.into_iter().fold(Scripted::default(), Scripted::then)).run(text).await;
    assert!(run.result.is_ok(), "{:?}", run.result.err());
    run.stats
}

#[tokio::test]
async fn with_no_signal_each_leaf_and_length_is_unknown_and_needs_review() {
    #[derive(Extract)]
    struct Team {
        people: Vec<Person>,
        size: (u8, u8),
    }
    let stats =
        stats::<Team>([Response::text(r#"{"people": [{"name": "Ann", "age": 30}], "size": [1, 2]}"#)], "text").await;
    let paths =
        ["people", "people[0].name", "people[0].age", "people[0].email", "people[0].tags", "size[0]", "size[1]"];
    assert_eq!(doubtful(&stats), paths);
    assert!(stats.fields().iter().all(|field| field.confidence.is_none() && field.reasons == [Doubt::NoSignal]));
}

#[tokio::test]
async fn an_unlikely_token_counts_against_its_own_value_alone() {
    for (reply, expected) in [
        (r#"{"name": "Ann", "age": 30, "email": null, "tags": ["é", "b"]}"#, &[][..]),
        (r#"{"name": "A«n»n", "age": 30, "email": null, "tags": []}"#, &["name"]),
        // Where a value stops is a choice too, and so is writing one at all.
        (r#"{"name": "Ann«",» "age": 30, "email": null, "tags": []}"#, &["name"]),
        (r#"{"name": "Ann", "age": 30«,» "email": null, "tags": []}"#, &["age"]),
        (r#"{"name": "Ann", "age":« »30, "email": null, "tags": []}"#, &["age"]),
        (r#"{"name": "Ann", "age": 30, "email":« null», "tags": []}"#, &["email"]),
        (r#"{"name": "Ann", "age": 30, "email": null, "tags": [«]»}"#, &["tags"]),
        (r#"{"name": "Ann", "age": 30, "email": null, "tags": ["é", "b"«]»}"#, &["tags"]),
        (r#"{"name": "Ann", "age": 30, "email": null, "tags": ["é", "«b»"]}"#, &["tags[1]"]),
        // A server gives a key that the schema forced a low probability.
        (r#"«```json»{"«name»": "Ann", "«age»": 30, "email": null, "tags": []}```"#, &[]),
    ] {
        assert_eq!(doubtful(&stats::<Person>([unsure_of(reply)], "text").await), expected, "{reply}");
    }
}

#[tokio::test]
async fn another_spelling_of_the_same_value_is_no_rival() {
    for (rival, is_doubtful) in [("AN", false), ("A", false), ("Ann\"", false), ("Bo", true), ("Anna", true)] {
        let mut reply = unsure_of(r#"{"value": "«Ann»"}"#);
        reply.tokens.iter_mut().find(|token| token.text == "Ann").unwrap().alternatives = vec![(rival.into(), 0.89)];
        assert_eq!(stats::<String>([reply], "text").await.fields()[0].needs_review, is_doubtful, "{rival}");
    }
}

#[tokio::test]
async fn tokens_are_found_after_reasoning_and_ignored_if_they_do_not_spell_the_reply() {
    let mut reply = unsure_of(r#"{"value": «7»}"#);
    reply.tokens.insert(0, Token::new(r#"<think>{"value": 7}</think>"#, 1.0));
    assert_eq!(stats::<u8>([reply.clone()], "text").await.fields()[0].reasons, [Doubt::Improbable]);
    reply.message.text = r#"{"value": 8}"#.into();
    assert_eq!(stats::<u8>([reply], "text").await.fields()[0].confidence, None);
}

#[tokio::test]
async fn doubt_about_a_variant_is_doubt_about_its_fields() {
    let stats = stats::<Moderation>([unsure_of(r#"{"status": "«app»roved", "summary": "Fine"}"#)], "text").await;
    assert_eq!(doubtful(&stats), ["status", "summary"]);
}

#[tokio::test]
async fn a_value_copied_into_a_second_answer_keeps_its_first_probability() {
    let replies = [
        r#"{"name": "«Ann»", "age": -1, "email": null, "tags": []}"#,
        r#"{"name": "Ann", "age": 1, "email": null, "tags": []}"#,
    ];
    let stats = stats::<Person>(replies.map(unsure_of), "text").await;
    assert_eq!(field(&stats, "name").reasons, [Doubt::Improbable]);
    assert_eq!(field(&stats, "age").reasons, [Doubt::Revised]);
    assert!(field(&stats, "age").confidence < field(&stats, "email").confidence);
}

#[tokio::test]
async fn signals_follow_their_item_when_one_before_it_is_dropped() {
    let person = |name, age| format!(r#"{{"name": "{name}", "age": {age}, "email": null, "tags": []}}"#);
    let model = Scripted::default().then(unsure_of(&format!(
        "[{}, {}, {}]",
        person("Al", -1),
        person("«Bo»", 2),
        person("Cy", 3)
    )));
    let run = Vec::<Person>::extractor(&model).attempts(1).keep_good_items().run("text").await;
    assert_eq!(doubtful(&run.stats), ["(root)", "[0].name"]);
}

#[tokio::test]
async fn a_patched_value_has_the_probability_of_its_own_reply() {
    let replies = [r#"{"name": "Ann", "age": -1, "email":« null», "tags": []}"#, r#"{"age": «1»}"#];
    let model = replies.map(unsure_of).into_iter().fold(Scripted::default(), Scripted::then);
    let stats = Person::extractor(&model).reask(Reask::Patch).run("text").await.stats;
    assert_eq!(doubtful(&stats), ["age", "email"]);
    assert_eq!(field(&stats, "age").reasons, [Doubt::Improbable, Doubt::Revised]);
    assert_eq!(stats.needs_review()[0].path.to_string(), "age");
}

#[tokio::test]
async fn a_variant_that_the_document_names_ranks_above_one_that_it_does_not() {
    #[derive(Extract)]
    enum Venue {
        CoffeeShop,
        Pub,
    }
    let of = async |text| stats::<Venue>([unsure_of(r#"{"value": "«Coffee»Shop"}"#)], text).await.fields().remove(0);
    let (named, unnamed, rivalled) = (of("A coffee shop.").await, of("A place.").await, of("A pub.").await);
    assert!(named.confidence > unnamed.confidence && unnamed.confidence > rivalled.confidence);
    assert!(rivalled.reasons.contains(&Doubt::Rivals));
}

#[tokio::test]
async fn one_date_in_two_fields_or_with_two_readings_needs_review() {
    #[derive(Extract)]
    #[extract(grounded)]
    struct Dates {
        issued: Date,
        due: Date,
    }
    for (text, due, expected) in [
        ("3 April 2026, 3 May 2026", "2026-05-03", &[][..]),
        ("3 April 2026", "2026-04-03", &["issued", "due"]),
        ("3 April 2026, 03/05/2026", "2026-05-03", &["due"]),
    ] {
        let reply = Response::text(format!(r#"{{"issued": "2026-04-03", "due": "{due}"}}"#));
        assert_eq!(doubtful(&stats::<Dates>([reply], text).await), expected, "{text}");
    }
}

#[derive(Extract, Serialize)]
#[extract(grounded)]
struct Bill {
    shop: String,
    paid_on: Date,
    total: f64,
}

async fn bill(shop: &str, total: &str, text: &str) -> Stats {
    stats::<Bill>([Response::text(format!(r#"{{"shop": "{shop}", "paid_on": "2018-05-17", "total": {total}}}"#))], text)
        .await
}

#[tokio::test]
async fn grounding_ranks_values_without_any_probability() {
    const TEXT: &str = "Western Stationery Ltd\nPaid 17/05/2018\nTotal 150.000";
    let clean = bill("Western Stationery Ltd", "150000", &TEXT.replace('.', ",")).await;
    assert!(doubtful(&clean).is_empty());

    let odd = bill("Western Stationery", "150", &format!("{TEXT}\nTax 1.000,50\nOrdered 15/05/2018")).await;
    for (path, reason) in [("shop", Doubt::OddBoundary), ("paid_on", Doubt::Rivals), ("total", Doubt::Flagged)] {
        assert_eq!(field(&odd, path).reasons[0], reason);
        assert!(field(&odd, path).confidence < field(&clean, path).confidence, "{path}");
    }
    assert!(field(&odd, "total").needs_review);
    assert!(
        field(&bill("Western Stationery Ltd", r#""150000""#, &TEXT.replace('.', ",")).await, "total")
            .reasons
            .contains(&Doubt::Repaired)
    );
}

#[tokio::test]
async fn a_flag_needs_review_whatever_the_threshold_and_a_hook_s_value_is_unknown() {
    let model = Scripted::default().then(unsure_of(r#"{"name": "«Ann»", "age": 30, "email": null, "tags": ["a"]}"#));
    let extractor = Person::extractor(&model)
        .review_below(0.0)
        .validator(|_, _| std::future::ready(Ok(vec![Issue::new("unusual").at("tags").flag()])))
        .review(|person, _| person.age += 1);
    let stats = extractor.run("text").await.stats;
    assert_eq!(doubtful(&stats), ["age", "tags", "tags[0]"]);
    assert_eq!(field(&stats, "age").confidence, None);
}
