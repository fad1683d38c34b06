//! Whether the reply to a patch would lose what was good in the earlier answer.

use std::collections::HashSet;

use serde_json::Value;

/// Stands at each faulty place of the earlier answer.
pub(super) const FAULT_JSON: &str = r#""\u0000""#;
const FAULT: &str = "\0";

pub(super) fn keeps_good_values(answer: &str, earlier: &str) -> bool {
    let (Ok(answer), Ok(earlier)) = (answer.parse::<Value>(), earlier.parse::<Value>()) else { return false };
    // An empty list may be left out, unless nothing else shows that this is the whole answer.
    let has_every_key = || {
        let mut entries = earlier.as_object().into_iter().flatten();
        entries.all(|(key, value)| value.is_null() || answer.get(key).is_some())
    };
    covers(&answer, &earlier, false)
        && (any_leaf(&earlier, &|leaf| !leaf.is_null() && leaf != FAULT) || has_every_key())
}

/// Whether a new list is shorter than the old one, and has none of its items.
pub(super) fn may_be_mended_items(new: &str, old: &str) -> bool {
    let items = |json: &str| match json.parse() {
        Ok(Value::Array(items)) => items.iter().map(Value::to_string).collect(),
        _ => vec![json.to_owned()],
    };
    let (new, old) = (items(new), items(old));
    new.len() < old.len() && HashSet::<_>::from_iter(&new).is_disjoint(&HashSet::from_iter(&old))
}

/// If `must_equal`, the earlier values themselves must be there.
fn covers(answer: &Value, earlier: &Value, must_equal: bool) -> bool {
    match earlier {
        _ if earlier.is_null() || earlier == FAULT => true,
        Value::Object(entries) => entries.iter().all(|(key, value)| covers(&answer[key], value, must_equal)),
        Value::Array(items) => {
            let new = answer.as_array().map_or(&[][..], Vec::as_slice);
            if new.len() >= items.len() {
                return new.iter().zip(items).all(|(new, item)| covers(new, item, must_equal));
            }
            // Faulty items may be withdrawn, but a mended one must not pass for a good one.
            let mut new = new.iter();
            let mut good = items.iter().filter(|item| !any_leaf(item, &|leaf| leaf == FAULT));
            good.all(|item| new.any(|new| covers(new, item, true) && covers(item, new, true)))
        }
        _ if must_equal => answer == earlier,
        _ => !answer.is_null(),
    }
}

fn any_leaf(value: &Value, test: &impl Fn(&Value) -> bool) -> bool {
    match value {
        Value::Object(entries) => entries.values().any(|inner| any_leaf(inner, test)),
        Value::Array(items) => items.iter().any(|inner| any_leaf(inner, test)),
        leaf => test(leaf),
    }
}
