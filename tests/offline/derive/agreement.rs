//! The decoder, the schema and serde_json agree on what a type is.
//!
//! In strict mode, a reply is read with no repair exactly when an independent validator accepts it, and then
//! serde_json and the default mode read the same value. The intended differences are listed in `docs/derive.md`.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Debug;

use futures_util::FutureExt;
use proptest::prelude::*;
use proptest::test_runner::TestRunner;
use saidex::Extract;
use saidex::testing::Scripted;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use crate::support::verdict::seeded;

macro_rules! subjects {
    ($($item:item)*) => {$(#[derive(Debug, PartialEq, Extract, Deserialize)] $item)*};
}

subjects! {
    #[serde(rename_all = "kebab-case", deny_unknown_fields)]
    struct Plain {
        #[extract(len = 1..=3, pattern = "^[a-z]")]
        first_name: String,
        #[serde(rename = "type", alias = "kind")]
        #[extract(range = 1..5)]
        level: Option<i8>,
        #[serde(default)]
        flags: BTreeSet<u8>,
        #[serde(skip)]
        hidden: u8,
        pair: (bool, [u8; 2]),
        by_number: BTreeMap<u8, Literal>,
    }

    #[serde(rename_all = "lowercase")]
    enum Literal { A, B, #[serde(skip)] #[expect(dead_code, reason = "it is never read")] C }

    enum External { Unit, New(u8), Pair(u8, bool), Rec { a: Option<u8> } }

    #[serde(tag = "t", rename_all_fields = "UPPERCASE")]
    enum Internal { Unit, New(Point), Rec { a: u8, inner: Option<Box<Internal>> } }

    #[serde(tag = "t", content = "c")]
    enum Adjacent { Unit, New(Option<u8>), Pair(u8, bool), Rec { a: u8 } }

    #[serde(untagged)]
    enum Untagged { Small(u8), Text(String), List(Vec<Untagged>), Point(Point), Nothing }

    enum Mixed { A, Rec(u8), #[serde(untagged)] Other(bool) }

    struct Point { x: u8, #[extract(gt = -1.5)] y: f64 }

    struct Flat { id: u8, #[serde(flatten)] point: Point, #[serde(flatten)] union: Adjacent }

    struct Rest { id: u8, #[serde(flatten)] rest: BTreeMap<String, bool> }

    struct OnlyRest { x: Option<u8>, #[serde(flatten)] rest: BTreeMap<String, Value> }

    #[serde(transparent)]
    struct Clear { inner: Vec<Point>, #[serde(skip)] note: String }

    struct Tail(u8, #[serde(default)] bool);

    #[extract(allow_unknown)]
    struct Open { x: u8, any: Value }
}

const KEYS: &[&str] =
    &["a", "A", "b", "t", "c", "x", "y", "id", "kind", "type", "1", "01", "Unit", "New", "Rec", "hidden"];

fn small_value() -> impl Strategy<Value = Value> {
    let leaf = prop_oneof![
        Just(Value::Null),
        any::<bool>().prop_map(Value::from),
        proptest::sample::select(vec![-2, 0, 1, 4, 5, 255, 256]).prop_map(Value::from),
        Just(json!(1.5)),
        proptest::sample::select(KEYS).prop_map(Value::from),
    ];
    leaf.prop_recursive(2, 5, 2, |inner| {
        let entries = proptest::collection::vec((proptest::sample::select(KEYS), inner.clone()), 0..3);
        prop_oneof![proptest::collection::vec(inner, 0..3).prop_map(Value::from), entries.prop_map(Value::from_iter)]
    })
}

/// Follows `route` into the value, and there replaces, adds or removes something.
fn mutate(value: &mut Value, route: &[usize], key: &str, new: Value) {
    match (value, route) {
        (Value::Object(entries), [0]) => drop(entries.insert(key.into(), new)),
        (Value::Object(entries), [step]) => drop(entries.keys().nth(step - 1).cloned().map(|key| entries.remove(&key))),
        (Value::Array(items), [0]) => items.push(new),
        (Value::Array(items), [_]) => drop(items.pop()),
        (Value::Object(entries), [step, rest @ ..]) if *step < entries.len() => {
            mutate(entries.values_mut().nth(*step).unwrap(), &rest[usize::from(rest[0] % 2 == 1)..], key, new);
        }
        (Value::Array(items), [step, rest @ ..]) if *step < items.len() => {
            mutate(&mut items[*step], &rest[1..], key, new)
        }
        (value, _) => *value = new,
    }
}

fn agree<T: Extract + DeserializeOwned + PartialEq + Debug>(valid: Value) {
    let schema = saidex::json_schema::<T>();
    assert!(jsonschema::meta::is_valid(&schema));
    let validator = jsonschema::validator_for(&schema).unwrap();
    let is_accepted = |value: &Value| {
        let text = value.to_string();
        let is_declared = |repair: &saidex::Repair| {
            repair.kind == saidex::RepairKind::DroppedKey && schema["additionalProperties"] == true
        };
        let unrepaired = |is_strict| {
            let extractor = T::extractor(&Scripted::new([&text])).strict(is_strict).attempts(1);
            let run = extractor.run("text").now_or_never().unwrap();
            run.result.ok().filter(|_| run.stats.repairs.iter().all(is_declared))
        };
        let exact = unrepaired(true);
        assert!(exact.is_none() || unrepaired(false) == exact, "{text} is converted although it is valid");
        assert_eq!(exact.is_some(), validator.is_valid(value), "{text} against {schema}");
        exact.inspect(|value| assert_eq!(*value, serde_json::from_str::<T>(&text).unwrap(), "{text}")).is_some()
    };
    let valid = valid.as_array().unwrap().clone();
    assert!(valid.iter().all(is_accepted));
    let route = proptest::collection::vec(0_usize..6, 0..4);
    let mutations = (proptest::sample::select(valid), route, proptest::sample::select(KEYS), small_value());
    let rejected = std::cell::Cell::new(0);
    let outcome = TestRunner::new(seeded(1500)).run(&mutations, |(mut value, route, key, new)| {
        mutate(&mut value, &route, key, new);
        rejected.set(rejected.get() + u32::from(!is_accepted(&value)));
        Ok(())
    });
    outcome.unwrap();
    assert!((100..1490).contains(&rejected.get()), "both sides of the line must be tried");
}

#[test]
fn structs() {
    agree::<Plain>(
        json!([{"first-name": "ab", "type": 4, "flags": [1, 4], "pair": [true, [0, 1]], "by-number": {"1": "a"}}]),
    );
    agree::<Clear>(json!([[], [{"x": 1, "y": 0.5}]]));
    agree::<Tail>(json!([[1], [1, true]]));
    agree::<Open>(json!([{"x": 1, "any": null, "b": 2}]));
}

#[test]
fn unions() {
    agree::<External>(json!(["Unit", {"New": 1}, {"Pair": [1, true]}, {"Rec": {}}]));
    agree::<Internal>(
        json!([{"t": "Unit"}, {"x": 1, "t": "New", "y": 1}, {"t": "Rec", "A": 1, "INNER": {"t": "Unit"}}]),
    );
    agree::<Adjacent>(json!([{"t": "Unit"}, {"t": "New"}, {"c": [1, true], "t": "Pair"}, {"t": "Rec", "c": {"a": 1}}]));
    agree::<Untagged>(json!([1, "1", {"x": 1, "y": 1}, [1, ["a"]], null]));
    agree::<Mixed>(json!(["A", {"Rec": 1}, true]));
}

#[test]
fn flattening() {
    agree::<Flat>(
        json!([{"id": 1, "x": 1, "y": 1, "t": "Rec", "c": {"a": 1}}, {"t": "Unit", "id": 1, "x": 1, "y": 1}]),
    );
    agree::<Rest>(json!([{"id": 1, "a": true}]));
    agree::<OnlyRest>(json!([{"x": 1}, {"b": {"x": 1}}]));
}
