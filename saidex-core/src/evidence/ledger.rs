//! What a run learns of each value while its answers come in.

use foldhash::HashMap;

use super::survey::{Stop, survey};
use super::{Probabilities, mentions};
use crate::draft::{Draft, Form};
use crate::issue::Path;
use crate::outcome::{Signals, Votes};
use crate::schema::Schema;
use crate::source::Context;

/// The signals are kept by where a value was written, so they follow it through patches, votes and salvage.
#[derive(Default)]
pub(crate) struct Ledger {
    written: HashMap<(u32, usize), Signals>,
    /// The readings that voted, and how many were asked for.
    pub readings: Vec<Draft>,
    pub votes_cast: usize,
    /// Whether the answers now come from a cascade's stronger model.
    pub is_escalated: bool,
}

/// How an answer stands to the one before it.
#[derive(Clone, Copy)]
pub(crate) enum Relation<'a> {
    Independent,
    /// The same model was shown this answer, and asked again.
    Corrects(&'a Draft),
    /// A stronger model was asked about this answer's doubtful values, and was not shown them.
    Checks(&'a Draft),
}

impl Ledger {
    pub fn is_empty(&self) -> bool {
        self.written.is_empty() && self.readings.is_empty()
    }

    /// Takes note of the values of `answer` that were written in this attempt.
    pub fn note(
        &mut self,
        schema: &Schema,
        (answer, attempt): (&Draft, u32),
        relation: Relation<'_>,
        probabilities: Option<&Probabilities<'_>>,
    ) {
        let is_new = |value: &Draft| value.origin.as_ref().is_some_and(|origin| origin.attempt == attempt);
        let probability = |value: &Draft| probabilities.filter(|_| is_new(value))?.of(value);
        let earlier = match relation {
            Relation::Independent => None,
            Relation::Corrects(earlier) | Relation::Checks(earlier) => Some(earlier),
        };
        // A value is only as likely as the objects around it: a wrong variant makes each of its fields wrong.
        let mut around: Vec<f32> = Vec::new();
        survey(schema, answer, earlier.as_slice(), &mut |stop| {
            around.truncate(stop.path.segments().len());
            let outer = around.last().copied().unwrap_or(1.0);
            around.push(outer * probabilities.filter(|_| is_new(stop.value)).map_or(1.0, |all| of_variant(stop, all)));
            let Some(key) = key(stop.value).filter(|_| stop.is_field()) else { return };
            if !is_new(stop.value) {
                // A list is changed without being written again when it loses an item.
                if matches!((relation, &stop.agreeing[..]), (Relation::Corrects(_), [None])) {
                    self.written.entry(key).or_default().is_revised = true;
                }
                return;
            }
            let null_probability =
                probabilities.filter(|_| !stop.place.takes_null).and_then(|all| all.of_null(stop.value));
            let own = Signals {
                probability: probability(stop.value)
                    .map(|own| (own / (1.0 - null_probability.unwrap_or(0.0))).min(outer)),
                null_probability,
                is_escalated: self.is_escalated,
                ..Signals::default()
            };
            let signals = match (relation, stop.agreeing.first().copied().flatten()) {
                (Relation::Independent, _) => own,
                (Relation::Checks(_), same) => Signals { is_confirmed: same.is_some(), ..own },
                (Relation::Corrects(_), None) => Signals { is_revised: true, ..own },
                // A model is sure of what it copies from its own answer, however unsure it was at first.
                (Relation::Corrects(_), Some(same)) => self.signals_of(same).unwrap_or(own),
            };
            self.written.insert(key, signals);
        });
    }

    /// The signals of each field of the answer, in its order.
    pub fn signals(&self, schema: &Schema, answer: &Draft, context: &Context) -> Vec<(Path, Signals)> {
        let mut fields = Vec::new();
        survey(schema, answer, &Vec::from_iter(&self.readings), &mut |stop| {
            let mut signals = self.signals_of(stop.value).unwrap_or_default();
            if self.votes_cast > 1 && !signals.is_escalated {
                signals.votes = Some(Votes { agreeing: stop.support() as u32, cast: self.votes_cast as u32 });
            }
            if signals.probability.is_some() || signals.votes.is_some() {
                (signals.is_named, signals.has_named_rival) = mentions::of(stop, context);
            }
            fields.extend(stop.is_field().then(|| (stop.path.clone(), signals)));
        });
        fields
    }

    fn signals_of(&self, value: &Draft) -> Option<Signals> {
        self.written.get(&key(value)?).copied()
    }
}

fn key(value: &Draft) -> Option<(u32, usize)> {
    value.origin.as_ref().map(|origin| (origin.attempt, origin.range.start))
}

/// How likely it was that an object stands here at all, and of this variant. 1 for any other value.
fn of_variant(stop: &Stop<'_>, probabilities: &Probabilities<'_>) -> f32 {
    let probability = match (&stop.value.form, stop.place.tag().and_then(|tag| stop.value.entry(tag))) {
        (_, Some(tag)) => probabilities.of(tag),
        (Form::Object(_), None) if stop.place.is_variant => probabilities.of_first_key(stop.value),
        // A reply always opens with its object, but a server may say how little the model wanted to.
        (Form::Object(_), None) if !stop.path.is_root() => probabilities.of(stop.value),
        _ => None,
    };
    probability.unwrap_or(1.0)
}
