//! Long sources, and many passages.

use std::sync::Mutex;
use std::thread::{self, ThreadId};

use futures_util::StreamExt;
use saidex::testing::Scripted;
use saidex::{Citation, Date, Extract, Input, Issue, Locale};
use serde_json::{Value, json};

use crate::support::grounding::{Exact, Fuzzy, Plain, run};

/// A text of 100 KB that ends as given.
fn long(end: &str) -> String {
    "Nothing to see on this line.\n".repeat(3500) + end
}

#[tokio::test]
async fn only_a_long_source_is_checked_on_another_thread() {
    static THREADS: Mutex<Vec<ThreadId>> = Mutex::new(Vec::new());
    fn note_thread(_: &f64) -> Result<(), Issue> {
        THREADS.lock().unwrap().push(thread::current().id());
        Ok(())
    }
    #[derive(Extract)]
    struct Order {
        #[extract(grounded, validate = note_thread)]
        total: f64,
    }
    for (text, is_here) in [("Total 12.50".to_owned(), true), (long("Total 12.50"), false)] {
        let run = Order::extractor(&Scripted::new([r#"{"total": 13}"#, r#"{"total": 12.5}"#])).run(&text).await;
        assert_eq!((run.result.unwrap().total, run.stats.attempts), (12.5, 2));
        assert_eq!(&text[run.stats.spans[0].range.clone()], "12.50");
        let threads = std::mem::take(&mut *THREADS.lock().unwrap());
        assert_eq!(Vec::from_iter(threads.iter().map(|id| *id == thread::current().id())), [is_here; 2]);
    }
}

#[tokio::test]
#[should_panic = "the hook's own words"]
async fn a_hook_that_panics_on_another_thread_panics_in_the_caller() {
    fn broken(_: &f64) -> Result<(), Issue> {
        panic!("the hook's own words")
    }
    #[derive(Extract)]
    struct Order(#[extract(validate = broken)] f64);
    let _ = Order::extract(&Scripted::new([r#"{"value": 5}"#]), long("5")).await;
}

#[tokio::test]
async fn streamed_items_are_grounded_in_a_long_source() {
    let client = Scripted::new([r#"["Ann", "Eve"]"#, r#"["Ann", "Bob"]"#]).delta_chars(3);
    let items = Vec::<Plain<String>>::extractor(&client).stream_items(long("Ann and Bob"));
    assert_eq!(items.map(|item| item.unwrap().0).collect::<Vec<_>>().await, ["Ann", "Bob"]);
}

/// The passage and the words in which a value is found, and how many flags it has. The texts are
/// given alone, and again among many others, which must change nothing.
#[track_caller]
fn among_many<T: Extract>(answer: Value, texts: &[&str]) -> Option<(usize, String, usize)> {
    let [few, many] = [0, 40].map(|others| {
        let all = texts.iter().copied().chain(std::iter::repeat_n("Nothing here.", others));
        let input = Input::passages(all.enumerate().map(|(position, text)| (position.to_string(), text)));
        let run = run::<T>(&answer, input, Locale::new());
        run.result.ok()?;
        let span = &run.stats.spans[0];
        let passage: usize = span.source.as_deref().unwrap().parse().unwrap();
        Some((passage, texts[passage][span.range.clone()].to_owned(), run.stats.flags().count()))
    });
    assert_eq!(few, many);
    many
}

#[test]
fn many_passages_are_searched_as_few_are() {
    let at = |passage, words: &str| Some((passage, words.to_owned(), 0));
    let value = |value: Value| json!({"value": value});
    assert_eq!(among_many::<Plain<f64>>(value(json!(5)), &["Sum 5", "million more"]), at(0, "5"));
    assert_eq!(among_many::<Plain<f64>>(value(json!(7e6)), &["(in millions)", "Sales 7"]), None);
    assert_eq!(among_many::<Plain<f64>>(value(json!(7e6)), &["7", "(in millions) Sales 7"]), at(1, "7"));
    assert_eq!(
        among_many::<Plain<Date>>(value(json!("2026-03-04")), &["25/12/2025", "03/04/2026"]),
        at(1, "03/04/2026")
    );
    assert_eq!(among_many::<Plain<String>>(value(json!("Ann Lee")), &["for Ann", "Lee came"]), None);
    assert_eq!(among_many::<Plain<String>>(value(json!("Ann")), &["<!-- open", "Ann -->"]), at(1, "Ann"));
    assert_eq!(among_many::<Plain<String>>(value(json!("<b>Ann</b>")), &["", "<b>Ann</b>"]), at(1, "Ann"));
    assert_eq!(among_many::<Exact<String>>(value(json!("it’s １２")), &["it's 12", "it’s １２"]), at(1, "it’s １２"));
    assert_eq!(
        among_many::<Fuzzy>(value(json!("paid the suplier")), &["paid", "paid the supplier"]),
        at(1, "paid the supplier")
    );
    assert_eq!(among_many::<Citation>(json!({"source": "1", "quote": "Ann"}), &["Ann", "Ann"]), at(1, "Ann"));
    assert_eq!(among_many::<Citation>(json!({"source": "0", "quote": "Bob"}), &["Ann", "Bob"]), None);
}
