//! From verdicts to rates.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::rules::items_of;
use crate::{Record, Verdict};

const WORST_KEPT: usize = 10;

/// So many out of so many.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Share {
    /// How many.
    pub count: usize,
    /// Out of how many.
    pub total: usize,
}

impl Share {
    /// From 0 to 1, and 0 with nothing to count.
    pub fn rate(self) -> f64 {
        self.count as f64 / self.total.max(1) as f64
    }

    /// Wilson's 95% interval, which takes the cases to be independent.
    pub fn interval(self) -> (f64, f64) {
        const Z: f64 = 1.96;
        let (n, p) = (self.total as f64, self.rate());
        let spread = Z * (n * p * (1.0 - p) + Z * Z / 4.0).sqrt();
        let [low, high] =
            [-spread, spread].map(|spread| ((n * p + Z * Z / 2.0 + spread) / (n + Z * Z)).clamp(0.0, 1.0));
        (low, high)
    }

    pub(crate) fn add(&mut self, count: impl Into<usize>, total: usize) {
        (self.count, self.total) = (self.count + count.into(), self.total + total);
    }
}

/// Such as `80% (49–94)`.
impl fmt::Display for Share {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (low, high) = self.interval();
        if self.total == 0 {
            f.write_str("—")
        } else {
            write!(f, "{:.0}% ({:.0}–{:.0})", self.rate() * 100.0, low * 100.0, high * 100.0)
        }
    }
}

/// How the answers compare with the labels.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Accuracy {
    /// Documents with every field right.
    pub right_records: Share,
    /// Documents for which a value was returned, and was wrong somewhere.
    pub wrong_records: usize,
    /// Documents for which no value was returned.
    pub failed_records: usize,
    /// Right fields among all. Those of a failed run are not right.
    pub fields: Share,
    /// The same, among those that are not null in both the label and the answer.
    pub filled_fields: Share,
    /// In the labels' order.
    pub by_field: Vec<FieldAccuracy>,
    /// The returned values with the most wrong fields.
    pub worst: Vec<Mistake>,
}

/// How one field compares with its labels.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct FieldAccuracy {
    /// The field.
    pub field: String,
    /// How often it was right.
    pub right: Share,
    /// How often a wrong value was returned.
    pub wrong: usize,
    /// How often the run failed.
    pub failed: usize,
    /// For a list: the extracted items that are in the label.
    pub precision: Share,
    /// For a list: the label's items that were extracted.
    pub recall: Share,
}

/// A returned value that is wrong.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Mistake {
    /// The document.
    pub id: String,
    /// Its wrong fields.
    pub fields: Vec<Verdict>,
}

impl Accuracy {
    pub(crate) fn of<'a>(records: impl Iterator<Item = &'a Record>) -> Option<Self> {
        let mut accuracy = Self::default();
        for record in records.filter(|record| record.gold.is_some()) {
            let has_failed = record.extracted.is_none();
            let wrong: Vec<_> = record.verdicts.iter().filter(|verdict| !verdict.is_right).cloned().collect();
            accuracy.right_records.add(!has_failed && wrong.is_empty(), 1);
            accuracy.failed_records += usize::from(has_failed);
            if !has_failed && !wrong.is_empty() {
                accuracy.wrong_records += 1;
                accuracy.worst.push(Mistake { id: record.id.clone(), fields: wrong });
            }
            record.verdicts.iter().for_each(|verdict| accuracy.add(verdict, has_failed));
        }
        accuracy.worst.sort_by_key(|mistake| std::cmp::Reverse(mistake.fields.len()));
        accuracy.worst.truncate(WORST_KEPT);
        (accuracy.right_records.total > 0).then_some(accuracy)
    }

    fn add(&mut self, verdict: &Verdict, has_failed: bool) {
        self.fields.add(verdict.is_right, 1);
        if !(verdict.gold.is_null() && verdict.extracted.is_null()) {
            self.filled_fields.add(verdict.is_right, 1);
        }
        let position = self.by_field.iter().position(|known| known.field == verdict.field).unwrap_or_else(|| {
            self.by_field.push(FieldAccuracy { field: verdict.field.clone(), ..FieldAccuracy::default() });
            self.by_field.len() - 1
        });
        let field = &mut self.by_field[position];
        field.right.add(verdict.is_right, 1);
        field.failed += usize::from(has_failed);
        field.wrong += usize::from(!has_failed && !verdict.is_right);
        if let Some(matched) = verdict.matched_items {
            field.precision.add(matched, items_of(&verdict.extracted).len());
            field.recall.add(matched, items_of(&verdict.gold).len());
        }
    }
}
