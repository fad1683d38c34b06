//! When an extracted value counts as right.

use std::collections::HashMap;
use std::fmt;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use serde_json::Value;
use unicode_normalization::UnicodeNormalization;

type Test = dyn Fn(&Value, &Value) -> bool + Send + Sync;

/// How two values of one field are compared. For a list, it compares the items, in any order.
///
/// Null only ever matches null.
#[derive(Clone)]
pub struct Compare(Arc<Test>);

impl Compare {
    /// Equal as JSON, with numbers compared by value.
    pub fn exact() -> Self {
        Self::within(0.0)
    }

    /// The same, with numbers no further apart than `tolerance`.
    pub fn within(tolerance: f64) -> Self {
        Self::by(move |gold, extracted| {
            // Spreadsheets export numbers as text.
            let number =
                gold.as_str().filter(|_| extracted.is_number()).and_then(|text| text.trim().parse::<Value>().ok());
            let gold = number.as_ref().unwrap_or(gold);
            match (gold.as_i64().zip(extracted.as_i64()), gold.as_f64().zip(extracted.as_f64())) {
                (Some((a, b)), _) => a.abs_diff(b) as f64 <= tolerance,
                (_, Some((a, b))) => (a - b).abs() <= tolerance,
                _ => gold == extracted,
            }
        })
    }

    /// Texts by their letters and digits alone, in any case and Unicode form.
    pub fn text() -> Self {
        Self::text_ignoring(&[], &[])
    }

    /// The same, without any of these words at the start or at the end, such as "The" and "Ltd".
    pub fn text_ignoring(leading: &[&str], trailing: &[&str]) -> Self {
        let [leading, trailing] =
            [leading, trailing].map(|phrases| phrases.iter().map(|phrase| words(phrase)).collect::<Vec<_>>());
        let core = move |text: &str| {
            let words = words(text);
            let mut rest = &words[..];
            while let Some(shorter) = (leading.iter().filter_map(|phrase| rest.strip_prefix(&phrase[..])))
                .chain(trailing.iter().filter_map(|phrase| rest.strip_suffix(&phrase[..])))
                .find(|shorter| (1..rest.len()).contains(&shorter.len()))
            {
                rest = shorter;
            }
            rest.concat()
        };
        let exact = Self::exact();
        Self::by(move |gold, extracted| {
            gold.as_str().zip(extracted.as_str()).map_or_else(|| exact.0(gold, extracted), |(a, b)| core(a) == core(b))
        })
    }

    /// By your own test of the gold and the extracted value.
    pub fn by(test: impl Fn(&Value, &Value) -> bool + Send + Sync + 'static) -> Self {
        Self(Arc::new(test))
    }
}

/// Full stops go first, so that `L.P.` is the word `lp`.
fn words(text: &str) -> Vec<String> {
    let folded = text.nfkc().filter(|&c| c != '.').collect::<String>().to_lowercase();
    folded.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).map(str::to_owned).collect()
}

impl fmt::Debug for Compare {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Compare").finish_non_exhaustive()
    }
}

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
                None => self.fields.get(path).unwrap_or(&self.default).0(gold, extracted),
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
