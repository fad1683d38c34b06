//! When an extracted value counts as right.

use std::collections::HashMap;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::Compare;

/// How each field is compared.
#[derive(Clone, Debug)]
#[must_use]
pub struct Rules {
    default: Compare,
    fields: HashMap<String, Compare>,
    tag: Option<String>,
    sets: Vec<String>,
}

/// How one field of one answer compares with its label.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Verdict {
    /// Such as `seller.name`.
    pub field: String,
    /// The label.
    pub gold: Value,
    /// What was extracted. Null if the run failed.
    pub extracted: Value,
    /// Whether they match.
    pub is_right: bool,
    /// For a list, how many of its items match one of the label's.
    pub matched_items: Option<usize>,
}

impl Default for Rules {
    fn default() -> Self {
        Self::new(Compare::exact())
    }
}

impl Rules {
    /// Compares every field in this way.
    pub fn new(default: Compare) -> Self {
        Self { default, fields: HashMap::new(), tag: None, sets: Vec::new() }
    }

    /// Compares one field, such as `total` or `parties[].name`, in another way.
    pub fn field(mut self, path: impl Into<String>, compare: Compare) -> Self {
        self.fields.insert(path.into(), compare);
        self
    }

    /// Treats a list as a set: extracted items that match each other count once.
    pub fn set(mut self, path: impl Into<String>) -> Self {
        self.sets.push(path.into());
        self
    }

    /// Names the tag of a union. If it is wrong, every field is.
    pub fn tag(self, field: impl Into<String>) -> Self {
        Self { tag: Some(field.into()), ..self }
    }

    /// A verdict for each field. With no answer, each is wrong.
    pub fn judge(&self, gold: &Value, extracted: Option<&Value>) -> Vec<Verdict> {
        let answer = extracted.unwrap_or(&Value::Null);
        let is_same_variant = extracted.is_some() && self.tag.as_ref().is_none_or(|tag| gold[tag] == answer[tag]);
        let mut verdicts = Vec::new();
        self.collect("", gold, answer, is_same_variant, &mut verdicts);
        verdicts
    }

    fn collect(&self, path: &str, gold: &Value, extracted: &Value, can_be_right: bool, verdicts: &mut Vec<Verdict>) {
        if let Some(labelled) = gold.as_object().filter(|_| !self.fields.contains_key(path)) {
            // A value under a key that the label lacks is wrong too, unless the whole variant is.
            let unlabelled = extracted
                .as_object()
                .into_iter()
                .flatten()
                .filter(|(key, value)| can_be_right && !value.is_null() && !labelled.contains_key(*key));
            for (key, _) in labelled.iter().chain(unlabelled) {
                let path = if path.is_empty() { key.clone() } else { format!("{path}.{key}") };
                self.collect(&path, &gold[key], &extracted[key], can_be_right, verdicts);
            }
            return;
        }
        let distinct = extracted.as_array().filter(|_| self.sets.iter().any(|set| set == path)).map(|items| {
            let is_first =
                |&(at, item): &(usize, &Value)| self.matched(path, std::slice::from_ref(item), &items[..at]) == 0;
            items.iter().enumerate().filter(is_first).map(|(_, item)| item.clone()).collect::<Value>()
        });
        let extracted = distinct.as_ref().unwrap_or(extracted);
        let is_list = gold.is_array() || (gold.is_null() && extracted.is_array());
        let matched_items =
            is_list.then(|| if can_be_right { self.matched(path, items_of(gold), items_of(extracted)) } else { 0 });
        let is_right = can_be_right
            && match matched_items {
                _ if gold.is_null() => extracted.is_null(),
                Some(matched) => {
                    matched == items_of(gold).len()
                        && matched == items_of(extracted).len()
                        && (extracted.is_array() || extracted.is_null())
                }
                None if extracted.is_null() => false,
                None => self.fields.get(path).unwrap_or(&self.default).matches(gold, extracted),
            };
        let field = if path.is_empty() { "(whole value)" } else { path }.into();
        verdicts.push(Verdict { field, gold: gold.clone(), extracted: extracted.clone(), is_right, matched_items });
    }

    /// Pairs each labelled item with the first extracted one that matches it and is still free.
    fn matched(&self, path: &str, gold: &[Value], extracted: &[Value]) -> usize {
        let item_path = if self.fields.contains_key(path) { path.into() } else { format!("{path}[]") };
        let is_match = |gold, extracted| {
            let mut verdicts = Vec::new();
            self.collect(&item_path, gold, extracted, true, &mut verdicts);
            verdicts.iter().all(|verdict| verdict.is_right)
        };
        let mut free: Vec<_> = extracted.iter().collect();
        gold.iter()
            .filter(|item| free.iter().position(|other| is_match(item, other)).map(|at| free.remove(at)).is_some())
            .count()
    }
}

/// An answer leaves out a list that defaults to empty.
pub(crate) fn items_of(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], |items| items)
}
