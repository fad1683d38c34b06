//! How far each value of an answer can be trusted.

use std::fmt;

use foldhash::{HashMap, HashSet};
use serde::{Deserialize, Serialize};

use super::score::{Conversion, DEFAULT_REVIEW_BELOW, Evidence};
use super::{Signals, Stats};
use crate::draft::{Draft, Form};
use crate::issue::{LEFT_OUT, Path, PathSet, Repair, RepairKind, STEERED, Segment};

/// How far one value can be trusted.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct FieldConfidence {
    /// A text, number, boolean or null. A list's own path stands for its length.
    pub path: Path,
    /// From 0 to 1. It ranks values, and is not the probability that one is right. None if there is no signal.
    pub confidence: Option<f64>,
    /// Whether the confidence is unknown or [too low](crate::Extractor::review_below), or the value is flagged.
    pub needs_review: bool,
    /// What speaks against the value, the weightiest first.
    pub reasons: Vec<Doubt>,
}

/// A reason to doubt a value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Doubt {
    /// Nothing vouches for it: it is not grounded, the model gave no probabilities, and there was no vote.
    NoSignal,
    /// A check has [flagged](Stats::flags) it.
    Flagged,
    /// The model might well have written something else.
    Improbable,
    /// Another reading gave something else, or failed.
    Disputed,
    /// The model gave something else before it was asked again, or the list has lost an item.
    Revised,
    /// It was read from another spelling than the type's own.
    Repaired,
    /// The document has other values of its kind, or its stretch is another field's too or has another reading.
    Rivals,
    /// In the document, it cuts a run of capitalised words or ends at a bracket.
    OddBoundary,
}

impl Stats {
    /// The confidence of each text, number, boolean and null of the [`answer`](Self::answer), and of each list's
    /// length. It is empty if there is no answer.
    pub fn fields(&self) -> Vec<FieldConfidence> {
        let Some(answer) = self.answer.as_deref().and_then(Draft::from_json) else { return Vec::new() };
        let mut written = Vec::new();
        collect_fields(&answer, Path::default(), &mut written);
        let is_filled = |value: &Draft| !matches!(value.form, Form::Null | Form::List(_));
        let filled = HashSet::from_iter(written.iter().filter(|(_, value)| is_filled(value)).map(|(path, _)| path));

        // A flag is on all that is inside its value, unless it only says that something is missing there.
        let flags = |codes: &dyn Fn(&str) -> bool| {
            self.flags().filter(|flag| codes(flag.code())).map(|flag| flag.path().clone()).collect::<PathSet>()
        };
        let (on_all, on_gaps) = (flags(&|code| code != LEFT_OUT && code != STEERED), flags(&|code| code == LEFT_OUT));
        let steered = HashSet::from_iter(self.flags().filter(|flag| flag.code() == STEERED).map(|flag| flag.path()));
        let conversions =
            HashMap::from_iter(self.repairs.iter().filter_map(|repair| Some((&repair.path, conversion(repair)?))));
        let spans = HashMap::from_iter(self.spans.iter().map(|span| (&span.path, span.standing)));

        let assess = |path: &Path, signals: Signals| {
            let is_flagged = on_all.depth_around(path).is_some()
                || steered.contains(path)
                || (on_gaps.depth_around(path).is_some() && !filled.contains(path));
            let (standing, conversion) = (spans.get(path).copied(), conversions.get(path).copied());
            let (confidence, reasons) = Evidence { signals, standing, is_flagged, conversion }.weigh();
            let is_sure =
                confidence.is_some_and(|confidence| confidence >= self.review_below.unwrap_or(DEFAULT_REVIEW_BELOW));
            FieldConfidence { path: path.clone(), confidence, needs_review: is_flagged || !is_sure, reasons }
        };
        match &self.signals[..] {
            [] => written.iter().map(|(path, _)| assess(path, Signals::default())).collect(),
            all => all.iter().map(|(path, signals)| assess(path, *signals)).collect(),
        }
    }

    /// The [fields](Self::fields) that a person should look at, the most doubtful first.
    pub fn needs_review(&self) -> Vec<FieldConfidence> {
        let mut fields = Vec::from_iter(self.fields().into_iter().filter(|field| field.needs_review));
        // A value that nothing is known against comes after those that something is.
        fields.sort_by(|a, b| a.confidence.unwrap_or(1.0).total_cmp(&b.confidence.unwrap_or(1.0)));
        fields
    }
}

fn collect_fields<'a>(value: &'a Draft, path: Path, fields: &mut Vec<(Path, &'a Draft)>) {
    if value.entries().is_empty() {
        fields.push((path.clone(), value));
    }
    value.items().iter().enumerate().for_each(|(at, item)| collect_fields(item, path.join(at), fields));
    value.entries().iter().for_each(|(key, value)| collect_fields(value, path.join(Segment::written(key)), fields));
}

/// None if the repair only tidied a value's key, its syntax or its surroundings.
fn conversion(repair: &Repair) -> Option<Conversion> {
    use RepairKind::{Boolean, Date, Listed, Null, Number, OtherVariant, Text, Variant};
    match repair.kind {
        Boolean | Date | Listed | Number | Text | Variant => Some(Conversion::Respelt),
        // An empty element is how XML says null.
        Null if repair.original.is_empty() => Some(Conversion::Respelt),
        Null | OtherVariant => Some(Conversion::Emptied),
        _ => None,
    }
}

impl fmt::Display for Doubt {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::NoSignal => "nothing vouches for it",
            Self::Flagged => "a check flagged it",
            Self::Improbable => "the model was unsure",
            Self::Disputed => "the readings disagree",
            Self::Revised => "it was changed after a rejection",
            Self::Repaired => "it was repaired",
            Self::Rivals => "the document has other candidates",
            Self::OddBoundary => "it starts or ends at an odd place",
        })
    }
}
