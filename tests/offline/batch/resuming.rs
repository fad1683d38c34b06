//! A journal's stored answers, under the checks and hooks of a later day.

use std::path::Path;

use futures_util::TryStreamExt;
use saidex::batch::{Document, Finished, Job, summarize_journal};
use saidex::testing::Scripted;
use saidex::{ErrorKind, Extract, Extractor, Issue, Locale, Reask, Strategy};
use serde::Serialize;
use tempfile::NamedTempFile;

use crate::support::tools::divide_tool;
use crate::support::types::{ANN, Person};

#[derive(Debug, Extract, Serialize)]
struct Bill {
    total: f64,
}

#[derive(Debug, Extract)]
#[serde(rename = "Bill")]
struct GroundedBill {
    #[extract(grounded)]
    total: f64,
}

async fn all<T: Extract>(extractor: Extractor<T>, journal: &Path, documents: Vec<Document>) -> Vec<Finished<T>> {
    Job::new(extractor).concurrency(1).journal(journal).run(documents).try_collect().await.unwrap()
}

async fn one<T: Extract>(extractor: Extractor<T>, journal: &NamedTempFile) -> Finished<T> {
    all(extractor, journal.path(), vec![Document::new("a", "Total 45")]).await.remove(0)
}

fn says(total: u32) -> Scripted {
    Scripted::new(vec![format!(r#"{{"total": {total}}}"#); 3])
}

#[tokio::test]
async fn an_answer_that_fails_a_new_check_is_asked_for_again() {
    let with_999 = async || {
        let journal = NamedTempFile::new().unwrap();
        assert_eq!(one(Bill::extractor(&says(999)), &journal).await.result.unwrap().total, 999.0);
        journal
    };
    let grounded = one(GroundedBill::extractor(&says(45)), &with_999().await).await;
    assert_eq!((grounded.is_resumed, grounded.result.unwrap().total), (false, 45.0));
    let validated = Bill::extractor(&says(45)).validator(|bill, _| {
        std::future::ready(Ok(Vec::from_iter((bill.total > 99.0).then(|| Issue::new("too much")))))
    });
    assert_eq!(one(validated, &with_999().await).await.result.unwrap().total, 45.0);
    let reviewed =
        one(Bill::extractor(&says(45)).review(|bill, _| bill.total = bill.total.min(99.0)), &with_999().await).await;
    assert_eq!((reviewed.is_resumed, reviewed.result.unwrap().total, reviewed.stats.amendments.len()), (true, 99.0, 1));
}

#[tokio::test]
async fn an_answer_that_passes_a_new_check_gets_its_spans_with_no_call() {
    let journal = NamedTempFile::new().unwrap();
    one(Bill::extractor(&says(45)), &journal).await;
    let again = one(GroundedBill::extractor(&Scripted::default()), &journal).await;
    assert_eq!((again.is_resumed, &again.stats.spans[0].range), (true, &(6..8)));
}

#[tokio::test]
async fn a_failure_passes_once_its_check_is_gone() {
    let journal = NamedTempFile::new().unwrap();
    assert!(one(GroundedBill::extractor(&says(999)), &journal).await.result.is_err());
    assert_eq!(one(Bill::extractor(&Scripted::default()), &journal).await.result.unwrap().total, 999.0);
    assert_eq!(summarize_journal(journal.path()).unwrap().schemas[0].failed_runs, 0);
}

#[tokio::test]
async fn a_fault_of_reading_is_not_forgotten_in_the_stored_candidate() {
    for reply in [r#"{"name": NaN, "age": 1}"#, r#"{"name": "A", "age": 1, "age": 2}"#] {
        let journal = NamedTempFile::new().unwrap();
        for _ in 0..2 {
            assert!(
                one(Person::extractor(&Scripted::new([reply])).attempts(1), &journal).await.result.is_err(),
                "{reply}"
            );
        }
    }
}

#[tokio::test]
async fn hooks_run_once_on_the_model_s_answer_and_no_field_is_lost() {
    #[derive(Debug, PartialEq, Extract, Serialize)]
    struct Payment {
        #[extract(grounded, sanitize = in_cents)]
        amount: u32,
        reminders: u8,
        #[serde(skip_serializing)]
        account: Option<String>,
        #[serde(skip)]
        is_reviewed: bool,
    }
    fn in_cents(euros: &u32) -> u32 {
        euros * 100
    }
    let (journal, model) =
        (NamedTempFile::new().unwrap(), Scripted::new([r#"{"amount": 45, "reminders": 0, "account": "X"}"#]));
    let extractor = Payment::extractor(&model)
        .review(|payment, _| (payment.reminders, payment.is_reviewed) = (payment.reminders + 1, true));
    for _ in 0..3 {
        let payment = one(extractor.clone(), &journal).await.result.unwrap();
        assert_eq!(payment, Payment { amount: 4500, reminders: 1, account: Some("X".into()), is_reviewed: true });
    }
}

#[tokio::test]
async fn a_value_from_a_tool_is_still_grounded_in_its_result() {
    let model = Scripted::default()
        .then_call([("divide", r#"{"dividend": 14, "by": 2}"#)])
        .then(saidex::provider::Response::text(r#"{"total": 7}"#));
    let (journal, extractor) = (NamedTempFile::new().unwrap(), GroundedBill::extractor(&model).tool(divide_tool()));
    one(extractor.clone(), &journal).await.result.unwrap();
    assert!(one(extractor, &journal).await.is_resumed);
}

#[tokio::test]
async fn a_hook_that_fails_today_costs_no_stored_answer() {
    let (journal, extractor) = (NamedTempFile::new().unwrap(), Bill::extractor(&Scripted::new([r#"{"total": 45}"#])));
    one(extractor.clone(), &journal).await;
    for broken in [
        extractor.clone().validator(|_, _| async { Err("down".into()) }),
        extractor.clone().review(|_, _| panic!("oops")),
    ] {
        assert_eq!(one(broken, &journal).await.result.unwrap_err().kind(), ErrorKind::Hook);
    }
    assert_eq!(one(extractor, &journal).await.result.unwrap().total, 45.0);
}

#[tokio::test]
async fn a_panic_is_one_document_s_error() {
    let journal = NamedTempFile::new().unwrap();
    let extractor = u8::extractor(&Scripted::new(["1", "2", "3"])).review(|number, _| assert!(*number != 2, "not two"));
    let results = all(extractor, journal.path(), ["a", "b", "c"].map(|id| Document::new(id, id)).into()).await;
    let results = Vec::from_iter(results.into_iter().map(|done| done.result.map_err(|error| error.to_string())));
    assert_eq!(results, [Ok(1), Err("a hook or a provider panicked: not two".into()), Ok(3)]);
}

#[tokio::test]
async fn a_journal_opens_with_any_line_ends_and_is_never_cut_without_them() {
    let (journal, extractor) = (NamedTempFile::new().unwrap(), Person::extractor(&Scripted::new([ANN])));
    one(extractor.clone(), &journal).await;
    let text = std::fs::read_to_string(journal.path()).unwrap();
    for end in ["\r", "\r\n", "\n\n"] {
        std::fs::write(journal.path(), text.replace('\n', end)).unwrap();
        assert!(one(extractor.clone(), &journal).await.is_resumed && one(extractor.clone(), &journal).await.is_resumed);
    }
    let joined = text.replace('\n', " ");
    std::fs::write(journal.path(), &joined).unwrap();
    assert!(Job::new(extractor).journal(journal.path()).run([]).try_collect::<Vec<_>>().await.is_err());
    assert_eq!(std::fs::read_to_string(journal.path()).unwrap(), joined);
}

#[tokio::test]
async fn files_of_one_name_get_ids_of_their_own_in_any_order() {
    let (folder, journal) = (tempfile::tempdir().unwrap(), NamedTempFile::new().unwrap());
    let [jan, feb] = ["jan", "feb"].map(|month| {
        let path = folder.path().join(month).join("invoice.txt");
        std::fs::create_dir(path.parent().unwrap()).and_then(|()| std::fs::write(&path, month)).unwrap();
        path.display().to_string()
    });
    let extractor = u8::extractor(&Scripted::new(["1", "2"]));
    let run = async |paths: &[&String]| {
        let results = all(extractor.clone(), journal.path(), paths.iter().map(Document::read).collect()).await;
        Vec::from_iter(results.into_iter().map(|done| (done.id, done.result.ok())))
    };
    let (first, second) = (("invoice.txt".to_owned(), Some(1)), (feb.clone(), Some(2)));
    assert_eq!(run(&[&jan, &feb]).await, [first.clone(), second.clone()]);
    assert_eq!(run(&[&feb, &jan, &jan]).await, [second, first, ("invoice.txt".into(), None)]);
}

#[test]
fn each_option_is_in_one_fingerprint() {
    let plain = || Person::extractor(&Scripted::default());
    let asking = [
        plain().strategy(Strategy::Xml),
        plain().temperature(0.0),
        plain().top_p(1.0),
        plain().seed(0),
        plain().effort("low"),
        plain().strict(true),
        plain().locale(Locale::new().day_first()),
        plain().instructions("a"),
        plain().example_json("a", ANN),
        plain().tool(divide_tool()),
    ];
    let limits = [
        plain().attempts(2),
        plain().reask(Reask::Whole),
        plain().max_tokens(9),
        plain().token_budget(9),
        plain().tool_turns(1),
        plain().keep_good_items(),
        plain().keep_flagged(),
        plain().on_exhausted(|_| None),
    ];
    let changes = |extractor: &Extractor<Person>| {
        let [today, was] = [extractor, &plain()]
            .map(|each| [each.fingerprint(), each.limits_fingerprint()].map(|print| print.to_string()));
        [today[0] != was[0], today[1] != was[1]]
    };
    assert_eq!(
        (asking.each_ref().map(changes), limits.each_ref().map(changes)),
        ([[true, false]; 10], [[false, true]; 8])
    );
    assert_eq!(changes(&plain().attempts(3).strict(false)), [false, false]);
}

/// Journals and recordings hold these, so a change to one strands them.
#[tokio::test]
async fn fingerprints_never_change() {
    let model = Scripted::new([r#"{"name": "Ann"}"#, ANN]);
    let extractor = Person::extractor(&model)
        .instructions("a")
        .example_json("b", ANN)
        .tool(divide_tool())
        .locale(Locale::new().day_first())
        .seed(1)
        .attempts(2);
    extractor.extract("c").await.unwrap();
    let prints = [
        extractor.fingerprint(),
        extractor.limits_fingerprint(),
        saidex::Input::from("c").fingerprint(),
        model.requests()[1].key(),
    ];
    assert_eq!(
        prints.map(|print| print.to_string()),
        ["4e38611088790930", "88fd6ea3713f0a37", "3acfd1d26529a2a2", "69369c80f57acb4a"]
    );
}
