//! How well confidence tells right values from wrong ones.

use std::collections::HashMap;

use saidex_core::{Segment, Stats};
use serde::{Deserialize, Serialize};

use crate::{Record, Share};

/// How the confidences of the returned fields compare with their labels.
///
/// A field that is scored as a whole, as a list is, has the least confidence of its parts. An unknown confidence ranks
/// below any other.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Ranking {
    /// The chance that a right field ranks above a wrong one: 0.5 is a guess, and 1 is perfect. None unless there are both.
    pub auroc: Option<f64>,
    /// The fields whose confidence is unknown.
    pub unknown: Share,
    /// The fields that need no review.
    pub accepted: Share,
    /// The wrong ones among those.
    pub accepted_errors: Share,
    /// The wrong fields among those at or above each confidence, from the highest down.
    pub errors_above: Vec<Share>,
}

/// The confidence of what a verdict is about, and whether it needs review.
type Mark = (Option<f64>, bool);

impl Ranking {
    /// None if no returned value has a label.
    pub(crate) fn of(records: &[Record]) -> Option<Self> {
        let (mut ranking, mut fields) = (Self::default(), Vec::new());
        for record in records.iter().filter(|record| record.extracted.is_some()) {
            let marks = marks(&record.stats);
            for verdict in &record.verdicts {
                // The answer lacks a field if it has a null or another variant around it.
                let mut outwards = std::iter::successors(Some(&*verdict.field), |name| {
                    (!name.is_empty()).then(|| name.rsplit_once('.').map_or("", |(outer, _)| outer))
                });
                let (confidence, needs_review) =
                    outwards.find_map(|name| marks.get(name)).copied().unwrap_or((None, true));
                ranking.unknown.add(confidence.is_none(), 1);
                ranking.accepted.add(!needs_review, 1);
                ranking.accepted_errors.add(!needs_review && !verdict.is_right, usize::from(!needs_review));
                fields.push((confidence.unwrap_or(-1.0), verdict.is_right));
            }
        }
        fields.sort_by(|a, b| b.0.total_cmp(&a.0));
        let (mut errors, mut pairs_in_order) = (Share::default(), 0.0);
        for tied in fields.chunk_by(|a, b| a.0 == b.0) {
            let wrong = tied.iter().filter(|(_, is_right)| !is_right).count();
            let (right_above, right_here) = (errors.total - errors.count, tied.len() - wrong);
            pairs_in_order += wrong as f64 * (right_above as f64 + right_here as f64 / 2.0);
            errors.add(wrong, tied.len());
            ranking.errors_above.push(errors);
        }
        let pairs = errors.count * (errors.total - errors.count);
        ranking.auroc = (pairs > 0).then(|| pairs_in_order / pairs as f64);
        (!fields.is_empty()).then_some(ranking)
    }
}

/// The worst mark inside each object, list and leaf that no list is around, by its name in verdicts.
fn marks(stats: &Stats) -> HashMap<String, Mark> {
    let mut marks = HashMap::<String, Mark>::new();
    for field in stats.fields() {
        let keys = field.path.segments().iter().map_while(|segment| match segment {
            Segment::Key(key) => Some(&**key),
            Segment::Index(_) => None,
        });
        let keys = Vec::from_iter(keys);
        for depth in 0..=keys.len() {
            let (confidence, needs_review) = marks.entry(keys[..depth].join(".")).or_insert((Some(1.0), false));
            *confidence = confidence.zip(field.confidence).map(|(a, b)| a.min(b));
            *needs_review |= field.needs_review;
        }
    }
    marks
}
