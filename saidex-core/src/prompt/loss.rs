//! Whether the reply to a patch would lose what was good in the earlier answer.

use std::collections::HashSet;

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
    (fills(&answer, &earlier) || repeats(&answer, &earlier))
        && (any_leaf(&earlier, &|leaf| !is_open(leaf)) || has_every_key())
}

/// For a list with this many faulty items, whose positions are not known.
pub(super) fn loses_items(new: &str, old: &str, faults: usize) -> bool {
    let items = |json: &str| match json.parse() {
        Ok(Value::Array(items)) => items.iter().map(Value::to_string).collect(),
        _ => vec![json.to_owned()],
    };
    let (new, old) = (items(new), items(old));
    let (distinct_new, distinct_old) = (HashSet::<_>::from_iter(&new), HashSet::from_iter(&old));
    let may_be_mended_items = !new.is_empty() && distinct_new.is_disjoint(&distinct_old);
    new.len() < old.len() && (may_be_mended_items || distinct_old.difference(&distinct_new).count() > faults)
}

/// Whether the answer has some value at each good place.
fn fills(answer: &Value, earlier: &Value) -> bool {
    match earlier {
        _ if is_open(earlier) => true,
        Value::Object(entries) => entries.iter().all(|(key, value)| fills(&answer[key], value)),
        Value::Array(items) => {
            let new = answer.as_array().map_or(&[][..], Vec::as_slice);
            // A faulty item may have become several, which must not pass for its neighbours.
            new.len() >= items.len()
                && new.iter().zip(items).all(|(new, item)| fills(new, item))
                && (!has_fault(earlier) || has_good_items(new, items, |_| true))
        }
        _ => !answer.is_null(),
    }
}

/// Whether the answer has each good value itself, apart from those in faulty items that it withdraws.
fn repeats(answer: &Value, earlier: &Value) -> bool {
    match (earlier, answer) {
        _ if is_open(earlier) => true,
        (Value::Object(entries), _) => entries.iter().all(|(key, value)| repeats(&answer[key], value)),
        (Value::Array(items), Value::Array(new)) if new.len() == items.len() => {
            new.iter().zip(items).all(|(new, item)| repeats(new, item))
        }
        (Value::Array(items), Value::Array(new)) => {
            let mut faulty = items.iter().filter(|item| has_fault(item));
            // With no good item to show that it is whole, the list may be some of the mended ones.
            (new.is_empty() || !items.iter().all(has_fault))
                && has_good_items(new, items, |mended| faulty.any(|item| repeats(mended, item)))
        }
        (Value::Array(items), _) => items.is_empty(),
        (Value::Number(number), _) => answer.as_f64() == number.as_f64(),
        _ => answer == earlier,
    }
}

/// Whether the good items are there, unchanged and in order, and each of the others `is_allowed`.
fn has_good_items(new: &[Value], items: &[Value], mut is_allowed: impl FnMut(&Value) -> bool) -> bool {
    let mut good = items.iter().filter(|item| !has_fault(item)).peekable();
    new.iter().all(|new| good.next_if(|item| repeats(new, item) && repeats(item, new)).is_some() || is_allowed(new))
        && good.next().is_none()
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
