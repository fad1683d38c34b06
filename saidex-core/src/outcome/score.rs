//! From the evidence about a value to one number.
//!
//! What vouches for a value adds to its log-odds. What speaks against it then takes a share away, however sure the
//! model was. The weights were set on receipts and restaurant texts, with a small model.

use super::{Candidates, Doubt, Signals, Standing, Votes};

pub(crate) const DEFAULT_REVIEW_BELOW: f64 = 0.8;

/// The log-odds of a value that is grounded or agreed on, if the model gives no probability.
const PRESUMED: f64 = 2.0;
const AGREED: f64 = 1.0;
/// It is multiplied by the share of the readings that disagree.
const DISSENT: f64 = -4.5;
/// A number or a date is found whole, while a text can start and end anywhere.
const FEW_CANDIDATES: f64 = 1.0;
const ONLY_CANDIDATE: f64 = 3.5;
const NAMED_IN_DOCUMENT: f64 = 2.5;

/// The share of its confidence that a value keeps.
const FLAGGED: f64 = 0.4;
const EMPTIED: f64 = 0.5;
const ODD_BOUNDARY: f64 = 0.6;
const CONTESTED: f64 = 0.7;
const REVISED: f64 = 0.75;
const CONVERTED: f64 = 0.92;
const RIVALS: f64 = 0.97;

/// A probability counts as no nearer to 0 or 1 than this.
const MARGIN: f64 = 1e-4;

pub(super) struct Evidence {
    pub signals: Signals,
    /// None if the value is not grounded.
    pub standing: Option<Standing>,
    pub is_flagged: bool,
    pub conversion: Option<Conversion>,
}

/// How a value was read from something else.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Conversion {
    /// From another spelling of the same value.
    Respelt,
    /// As no value, or as the catch-all variant.
    Emptied,
}

impl Evidence {
    /// The confidence, and the reasons against the value, the weightiest first.
    pub fn weigh(&self) -> (Option<f64>, Vec<Doubt>) {
        let Signals { probability, null_probability, .. } = self.signals;
        let standing = self.standing.unwrap_or_default();
        let has_rivals = standing.candidates == Candidates::Several || self.signals.has_named_rival;
        let shares = [
            (Doubt::Flagged, self.is_flagged.then_some(FLAGGED)),
            (
                Doubt::Repaired,
                self.conversion.map(|kind| if kind == Conversion::Emptied { EMPTIED } else { CONVERTED }),
            ),
            (Doubt::OddBoundary, standing.has_odd_boundary.then_some(ODD_BOUNDARY)),
            (Doubt::Revised, self.signals.is_revised.then_some(REVISED)),
            (Doubt::Rivals, standing.is_contested.then_some(CONTESTED).or(has_rivals.then_some(RIVALS))),
        ];
        let mut against = Vec::from_iter(shares.into_iter().filter_map(|(doubt, share)| Some((doubt, share?))));
        // A small model gives null an even chance beside a required value that is plainly there.
        let presence = null_probability.map_or(1.0, |null| (2.0 * (1.0 - f64::from(null))).clamp(0.0, 1.0).powf(0.25));
        let confidence = self.log_odds().map(|log_odds| {
            against.iter().map(|(_, share)| share).product::<f64>() * presence / (1.0 + (-log_odds).exp())
        });

        let likelihood = probability.map(|probability| f64::from(probability) * presence);
        against
            .extend(likelihood.filter(|&share| share < DEFAULT_REVIEW_BELOW).map(|share| (Doubt::Improbable, share)));
        against.extend(self.agreement().filter(|&share| share < 1.0).map(|share| (Doubt::Disputed, share)));
        against.extend(confidence.is_none().then_some((Doubt::NoSignal, 1.0)));
        against.sort_by(|a, b| a.1.total_cmp(&b.1));
        (confidence, against.into_iter().map(|(doubt, _)| doubt).collect())
    }

    /// None if nothing vouches for the value.
    fn log_odds(&self) -> Option<f64> {
        let own = self.signals.probability.map(|probability| f64::from(probability).clamp(MARGIN, 1.0 - MARGIN));
        let own = own.map(|probability| (probability / (1.0 - probability)).ln());
        let read = match self.agreement() {
            Some(share) if share < 1.0 => own.map_or(PRESUMED, |own| own.min(PRESUMED)) + DISSENT * (1.0 - share),
            Some(_) => own.map_or(PRESUMED, |own| own + AGREED),
            None => own.or(self.standing.map(|_| PRESUMED))?,
        };
        let found = match self.standing.unwrap_or_default().candidates {
            _ if self.signals.is_named && !self.signals.has_named_rival => NAMED_IN_DOCUMENT,
            Candidates::Countless => 0.0,
            Candidates::Several => FEW_CANDIDATES,
            Candidates::One => ONLY_CANDIDATE,
        };
        Some(read + found)
    }

    /// The share of the readings that gave this value. None if there was only one.
    fn agreement(&self) -> Option<f64> {
        let of_votes = |Votes { agreeing, cast }| f64::from(agreeing) / f64::from(cast.max(1));
        self.signals.votes.map(of_votes).or(self.signals.is_confirmed.then_some(1.0))
    }
}
