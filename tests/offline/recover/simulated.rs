//! Properties of recovery, against a model that makes random mistakes and has random habits.

use std::sync::{Arc, Mutex};

use futures_util::FutureExt;
use proptest::prelude::*;
use saidex::provider::{Profile, Provider, Request, Response, async_trait};
use saidex::testing::Scripted;
use saidex::{Error, Extract, Extractor, Outcome, Reask, RepairKind, Run, Stats};
use serde_json::{Value, json};

use crate::support::orders::{Order, asked_for, order, pointer, with};
use crate::support::verdict::seeded;

/// What the first answer does with one line of the document.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Slip {
    None,
    NoQuantity,
    Misnamed,
    /// The line is right, and a made-up one follows it.
    Invention,
    /// The same, with a name from the document and no quantity.
    Subtotal,
}

/// How the model answers when it can see its earlier reply.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Habit {
    /// Gives what is asked for, and null for what the document lacks.
    Mends,
    GivesWhole,
    Rewords,
    Reorders,
    GivesOnlyMendedLines,
    SkipsAGoodLine,
    LeavesPlaceholders,
}

#[derive(Clone, Debug)]
struct Case {
    slips: Vec<Slip>,
    invents_po: bool,
    adds_a_key: bool,
    habit: Habit,
    reask: Reask,
    has_invariant: bool,
}

fn cases(habits: &'static [Habit]) -> impl Strategy<Value = Case> {
    let faults = prop::sample::select(&[Slip::NoQuantity, Slip::Misnamed, Slip::Invention, Slip::Subtotal][..]);
    let slips = (1_u32..12).prop_flat_map(move |weight| {
        prop::collection::vec(prop_oneof![weight => Just(Slip::None), 2 => faults.clone()], 1..40)
    });
    let reasks = prop::sample::select(&[Reask::Auto, Reask::Patch, Reask::Whole][..]);
    let rarely = || prop::bool::weighted(0.2);
    (slips, rarely(), rarely(), prop::sample::select(habits), reasks, rarely())
        .prop_map(|(slips, invents_po, adds_a_key, habit, reask, has_invariant)| Case {
            slips,
            invents_po,
            adds_a_key,
            habit,
            reask,
            has_invariant,
        })
        .prop_filter("needs a good line and a faulty one", |case| {
            case.slips.contains(&Slip::None) && case.slips.iter().any(|slip| *slip != Slip::None)
        })
}

const WHOLE: &[Habit] = &[Habit::Mends, Habit::GivesWhole, Habit::Rewords, Habit::Reorders];
const PARTIAL: &[Habit] = &[Habit::GivesOnlyMendedLines, Habit::SkipsAGoodLine, Habit::LeavesPlaceholders];
const ANY: &[Habit] = &[WHOLE[0], WHOLE[1], WHOLE[2], WHOLE[3], PARTIAL[0], PARTIAL[1], PARTIAL[2]];

impl Case {
    /// The right answer, as this model puts it.
    fn right(&self) -> Value {
        let mut right = order(self.slips.len()).1;
        right["po"] = if self.invents_po { Value::Null } else { right["po"].take() };
        match self.habit {
            Habit::Rewords => right["summary"] = "Parts.".into(),
            Habit::Reorders => right["lines"].as_array_mut().unwrap().reverse(),
            _ => {}
        }
        right
    }

    /// The first answer, and the same with each faulty line mended or null.
    fn first(&self) -> (Value, Value) {
        let mut first = order(self.slips.len()).1;
        let lines = first["lines"].as_array().unwrap().iter().zip(&self.slips).flat_map(|(line, slip)| {
            let extra = |extra| vec![(line.clone(), line.clone()), (extra, Value::Null)];
            match slip {
                Slip::None => vec![(line.clone(), line.clone())],
                Slip::NoQuantity => vec![(with(line, "qty", 0), line.clone())],
                Slip::Misnamed => vec![(with(line, "name", "Pencil"), line.clone())],
                Slip::Invention => extra(json!({"name": "Pen", "qty": 3})),
                Slip::Subtotal => extra(json!({"name": "Subtotal", "qty": 0})),
            }
        });
        let (faulty, mended): (Vec<_>, Vec<_>) = lines.unzip();
        first["lines"] = faulty.into();
        if self.invents_po {
            first["po"] = "PO-99".into();
        }
        if self.adds_a_key {
            first["remark"] = "paid".into();
        }
        (first, with(&self.right(), "lines", mended))
    }

    fn again(&self, request: &Request) -> Value {
        let (right, asked) = (self.right(), asked_for(request));
        let lines = |keep: &dyn Fn(usize) -> bool| {
            let kept = right["lines"].as_array().unwrap().iter().enumerate().filter(|(at, _)| keep(*at));
            with(&right, "lines", Value::from_iter(kept.map(|(_, line)| line.clone())))
        };
        match self.habit {
            Habit::Mends if !asked.contains_key("vendor") => {
                let mended = self.first().1;
                let answer = |(path, schema): (&String, &Value)| {
                    let value = mended.pointer(&pointer(path)).cloned().unwrap_or_default();
                    assert!(!value.is_null() || schema.to_string().contains("\"null\""), "{path} must be made up");
                    (path.clone(), value)
                };
                asked.iter().map(answer).collect()
            }
            Habit::GivesOnlyMendedLines => lines(&|at| matches!(self.slips[at], Slip::NoQuantity | Slip::Misnamed)),
            Habit::SkipsAGoodLine => lines(&|at| Some(at) != self.slips.iter().position(|slip| *slip == Slip::None)),
            Habit::LeavesPlaceholders => with(&with(&right, "vendor", "unchanged"), "summary", ""),
            _ => right,
        }
    }

    fn run(&self, attempts: u32) -> (Option<Value>, Stats, Vec<Request>) {
        fn run<const SUMS: bool>(case: &Case, model: &Model, attempts: u32) -> (Option<Value>, Stats) {
            let extractor = Order::<SUMS>::extractor(model).reask(case.reask).attempts(attempts);
            let Run { result, stats } = extractor.run(order(case.slips.len()).0).now_or_never().unwrap();
            (result.ok().map(|order| json!(order)), stats)
        }
        let model = Model::new(self);
        let (value, stats) =
            if self.has_invariant { run::<true>(self, &model, attempts) } else { run::<false>(self, &model, attempts) };
        (value, stats, model.requests.lock().unwrap().clone())
    }
}

#[derive(Clone)]
struct Model {
    case: Case,
    profile: Profile,
    requests: Arc<Mutex<Vec<Request>>>,
}

impl Model {
    fn new(case: &Case) -> Self {
        Self { case: case.clone(), profile: Scripted::default().profile().clone(), requests: Arc::default() }
    }
}

#[async_trait]
impl Provider for Model {
    fn profile(&self) -> &Profile {
        &self.profile
    }

    async fn complete(&self, request: &Request) -> Result<Response, Error> {
        let mut requests = self.requests.lock().unwrap();
        requests.push(request.clone());
        // A second patch counts the lines as the first one left them.
        let mut case = self.case.clone();
        if requests.len() == 3 && case.habit == Habit::Mends && !asked_for(&requests[1]).contains_key("vendor") {
            case.slips.iter_mut().filter(|slip| **slip == Slip::Invention).for_each(|slip| *slip = Slip::None);
        }
        let reply = match (requests.len(), request.turns.len()) {
            (1, _) => case.first().0,
            (_, 1) => case.right(),
            _ => case.again(request),
        };
        Ok(Response::text(reply.to_string()))
    }
}

/// Makes each change that is on record, in order.
fn replayed(mut answer: Value, stats: &Stats) -> Value {
    for repair in &stats.repairs {
        assert!(matches!(repair.kind, RepairKind::Patched | RepairKind::Revised | RepairKind::DroppedItem));
        let path = pointer(&repair.path.to_string());
        let (parent, last) = path.rsplit_once('/').unwrap();
        let new = repair.replacement.as_ref().map(|json| json.parse::<Value>().unwrap());
        let old = match (answer.pointer_mut(parent).unwrap(), new) {
            (Value::Array(items), None) => Some(items.remove(last.parse().unwrap())),
            (Value::Array(items), Some(new)) if repair.original.is_empty() => {
                items.insert(last.parse().unwrap(), new);
                None
            }
            (Value::Array(items), Some(new)) => {
                Some(std::mem::replace(&mut items[last.parse::<usize>().unwrap()], new))
            }
            (Value::Object(entries), None) => entries.remove(last),
            (Value::Object(entries), Some(new)) => entries.insert(last.into(), new),
            _ => panic!("{path} leads nowhere"),
        };
        assert_eq!(old, repair.original.parse().ok(), "{path}");
    }
    answer
}

proptest! {
    #![proptest_config(seeded(250))]

    #[test]
    fn a_right_whole_answer_is_accepted_within_the_default_attempts(case in cases(WHOLE)) {
        let (value, stats, _) = case.run(3);
        prop_assert_eq!((value, stats.outcome), (Some(case.right()), Outcome::Accepted));
    }

    #[test]
    fn a_partial_answer_never_passes_for_the_whole(case in cases(PARTIAL)) {
        prop_assert_eq!(case.run(2).0, None);
        prop_assert_eq!(case.run(3).0, Some(case.right()));
    }

    #[test]
    fn a_patch_changes_no_path_that_was_not_asked(case in cases(ANY)) {
        let case = Case { reask: Reask::Patch, adds_a_key: false, has_invariant: false, ..case };
        let (value, _, requests) = case.run(2);
        let asked = asked_for(&requests[1]);
        if let Some(value) = value.filter(|_| !asked.contains_key("vendor")) {
            let is_asked = |path: &str| asked.keys().any(|key| key == path || key.starts_with(&format!("{path}.")));
            let first = case.first().0;
            for key in ["vendor", "summary", "po", "total"] {
                prop_assert!(is_asked(key) || value[key] == first[key], "{}", key);
            }
            let mut returned = value["lines"].as_array().unwrap().iter();
            for (at, line) in first["lines"].as_array().unwrap().iter().enumerate() {
                prop_assert!(is_asked(&format!("lines[{at}]")) || returned.any(|kept| kept == line), "{}", at);
            }
        }
    }

    #[test]
    fn the_first_answer_and_the_record_of_changes_give_the_returned_one(case in cases(ANY)) {
        let (value, stats, _) = case.run(3);
        prop_assert_eq!(Some(replayed(case.first().0, &stats)), value);
    }

    #[test]
    fn a_resumed_value_equals_the_first(case in cases(ANY), attempts in 1_u32..=3, ending in 0..4) {
        let (model, input) = (Model::new(&case), saidex::Input::from(order(case.slips.len()).0));
        let extractor = Order::<false>::extractor(&model).attempts(attempts).review(|order, _| order.total *= 2);
        let endings: [fn(Extractor<Order>) -> _; 4] = [
            |extractor| extractor,
            Extractor::keep_good_items,
            Extractor::keep_flagged,
            |extractor| extractor.on_exhausted(|candidate| Some(Order { po: None, lines: Vec::new(), ..candidate.value? })),
        ];
        let extractor = endings[ending as usize](extractor);
        let first = extractor.run(input.clone()).now_or_never().unwrap();
        let calls = model.requests.lock().unwrap().len();
        let stored: Stats = serde_json::from_value(json!(first.stats)).unwrap();
        let Some(again) = extractor.resume(&input, &stored).now_or_never().unwrap() else {
            return Err(TestCaseError::fail("it would be run again"));
        };
        prop_assert_eq!(again.result.map_err(|error| error.to_string()), first.result.map_err(|error| error.to_string()));
        prop_assert_eq!((again.stats, model.requests.lock().unwrap().len()), (first.stats, calls));
    }
}
