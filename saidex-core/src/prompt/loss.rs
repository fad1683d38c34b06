//! Whether the reply to a patch would lose what was good in the earlier answer.

use std::collections::HashMap;

use serde_json::Value;

use crate::decode::Places;

/// Stands at each faulty place of the earlier answer.
const FAULT: &str = "\0";

/// An answer may change good values, or withdraw faulty items. One that does both may be a mended part alone.
pub(super) fn keeps_good_values(answer: &str, faulty: &Places) -> bool {
    let earlier = faulty.fill(&vec![&*Value::from(FAULT).to_string(); faulty.old_values().count()]);
    let (Ok(answer), Ok(earlier)) = (answer.parse::<Value>(), earlier.parse::<Value>()) else { return false };
    // An empty list may be left out, unless nothing else shows that this is the whole answer.
    let has_every_key = || {
        let mut entries = earlier.as_object().into_iter().flatten();
        entries.all(|(key, value)| value.is_null() || answer.get(key).is_some())
    };
    (fills(&answer, &earlier) || repeats(&answer, &earlier, false)) && (has_good_leaf(&earlier) || has_every_key())
}

/// For a list with this many faulty items, whose positions are not known.
pub(super) fn loses_items(new: &str, old: &str, faults: usize) -> bool {
    let items = |json: &str| match json.parse().unwrap_or_default() {
        Value::Array(items) => items.iter().map(meaning).collect(),
        Value::Null => Vec::new(),
        item => vec![meaning(&item)],
    };
    let (new, old) = (items(new), items(old));
    let mut surplus = HashMap::<_, usize>::new();
    old.iter().for_each(|item| *surplus.entry(item).or_default() += 1);
    for item in &new {
        surplus.entry(item).and_modify(|count| *count = count.saturating_sub(1));
    }
    let missing: usize = surplus.into_values().sum();
    let may_be_mended_items = !new.is_empty() && missing == old.len();
    new.len() < old.len() && (may_be_mended_items || missing > faults)
}

/// Whether the answer has some value at each good place.
fn fills(answer: &Value, earlier: &Value) -> bool {
    match earlier {
        _ if is_open(earlier) => true,
        Value::Object(entries) => entries.iter().all(|(key, value)| fills(&answer[key], value)),
        Value::Array(items) => {
            let new = items_of(answer);
            // A faulty item may have become several, which must not pass for its neighbours.
            new.len() >= items.len()
                && new.iter().zip(items).all(|(new, item)| fills(new, item))
                && (!has_fault(earlier) || beside_good_items(new, items).is_some())
        }
        _ => !answer.is_null(),
    }
}

/// Whether the answer has each good value itself, apart from those in faulty items that it withdraws.
/// `is_whole` says that good values around this one have shown it to be no mended part.
fn repeats(answer: &Value, earlier: &Value, is_whole: bool) -> bool {
    match (earlier, answer) {
        _ if is_open(earlier) => true,
        (Value::Object(entries), _) => {
            let is_whole = is_whole || entries.values().any(|value| !has_fault(value) && has_good_leaf(value));
            entries.iter().all(|(key, value)| {
                // A list that is left out is not withdrawn: a patch in another shape leaves it out too.
                let is_left_out = answer.get(key).is_none() && value.is_array() && has_fault(value);
                !is_left_out && repeats(&answer[key], value, is_whole)
            })
        }
        (Value::Array(items), _) => {
            let (new, is_whole) = (items_of(answer), is_whole || !items.iter().all(has_fault));
            if new.len() == items.len() {
                return new.iter().zip(items).all(|(new, item)| repeats(new, item, is_whole));
            }
            let mut faulty = items.iter().filter(|item| has_fault(item));
            let is_mended = |new: &Value| is_whole && faulty.any(|item| repeats(new, item, is_whole));
            beside_good_items(new, items).is_some_and(|others| others.into_iter().all(is_mended))
        }
        _ => meaning(answer) == meaning(earlier),
    }
}

/// The other items, if the good ones are there unchanged and in order.
fn beside_good_items<'a>(new: &'a [Value], items: &[Value]) -> Option<Vec<&'a Value>> {
    let mut good = items.iter().filter(|item| !has_fault(item)).map(meaning).peekable();
    let others = new.iter().filter(|new| good.next_if_eq(&meaning(new)).is_none()).collect();
    good.next().is_none().then_some(others)
}

/// The value without what only its spelling decides: empty entries, and `3` against `3.0`.
fn meaning(value: &Value) -> Value {
    match value {
        Value::Object(entries) => {
            let said =
                entries.iter().filter(|(_, value)| !value.is_null() && !value.as_array().is_some_and(Vec::is_empty));
            said.map(|(key, value)| (key.clone(), meaning(value))).collect()
        }
        Value::Array(items) => items.iter().map(meaning).collect(),
        Value::Number(number) => number.as_f64().into(),
        other => other.clone(),
    }
}

fn items_of(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

fn has_good_leaf(value: &Value) -> bool {
    any_leaf(value, &|leaf| !is_open(leaf))
}

fn is_open(value: &Value) -> bool {
    value.is_null() || value == FAULT
}

fn has_fault(value: &Value) -> bool {
    any_leaf(value, &|leaf| leaf == FAULT)
}

fn any_leaf(value: &Value, test: &impl Fn(&Value) -> bool) -> bool {
    match value {
        Value::Object(entries) => entries.values().any(|inner| any_leaf(inner, test)),
        Value::Array(items) => items.iter().any(|inner| any_leaf(inner, test)),
        leaf => test(leaf),
    }
}
