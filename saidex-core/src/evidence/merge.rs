//! One answer from several readings, by a majority for each field and each item.

use foldhash::HashSet;

use super::rows::rows;
use super::survey::{Placed, is_same_choice, survey};
use crate::draft::{Draft, Form};
use crate::issue::Segment;
use crate::schema::{Place, Schema};

/// A tie goes to the earlier reading. An item stays if at least half of the readings have it.
pub(crate) fn merge(schema: &Schema, readings: &[&Draft]) -> Draft {
    elect(&Vec::from_iter(readings.iter().map(|&reading| (reading, schema.place_of(reading)))))
}

/// How many readings agree with the answer on its most disputed field.
pub(crate) fn least_support(schema: &Schema, answer: &Draft, readings: &[&Draft]) -> usize {
    let mut least = readings.len();
    survey(schema, answer, readings, &mut |stop| least = least.min(stop.support()));
    least
}

fn elect(votes: &[Placed<'_>]) -> Draft {
    let party = |&vote| Vec::from_iter(votes.iter().filter(|&&other| is_same_choice(vote, other)));
    // Of equal ones, `max_by_key` gives the last.
    let party = votes.iter().rev().map(party).max_by_key(Vec::len).unwrap_or_default();
    let Some(&&(leader, place)) = party.first() else { return Draft::NULL.clone() };
    let party = Vec::from_iter(party.iter().map(|(value, _)| *value));
    match &leader.form {
        Form::Object(_) => Form::Object(entries(&party, place)).into(),
        Form::List(_) => {
            let rows = if place.is_tuple() { positions(&party) } else { rows(&party) };
            let items = Vec::from_iter(rows.iter().enumerate().map(|(at, row)| elect_at(place, &at.into(), row)));
            let origin =
                party.iter().find(|list| list.items().len() == items.len()).and_then(|list| list.origin.clone());
            Draft { form: Form::List(items), origin }
        }
        _ => leader.clone(),
    }
}

fn elect_at(parent: Place<'_>, segment: &Segment, votes: &[&Draft]) -> Draft {
    elect(&Vec::from_iter(votes.iter().map(|&vote| (vote, parent.child(segment, vote)))))
}

fn entries(objects: &[&Draft], place: Place<'_>) -> Vec<(String, Draft)> {
    let (by_key, mut seen) = (Vec::from_iter(objects.iter().map(|object| object.by_key())), HashSet::default());
    let keys = objects.iter().flat_map(|object| object.entries()).map(|(key, _)| key).filter(|key| seen.insert(*key));
    let entry = |key: &String| {
        let votes = Vec::from_iter(by_key.iter().map(|object| object.get(&**key).copied().unwrap_or(Draft::NULL)));
        let value = elect_at(place, &key.clone().into(), &votes);
        // A map's entry or a field with a default can be left out, but cannot be null.
        let is_left_out =
            value.is_null() && !by_key.iter().any(|object| object.get(&**key).is_some_and(|vote| vote.is_null()));
        (!is_left_out).then(|| (key.clone(), value))
    };
    keys.filter_map(entry).collect()
}

fn positions<'a>(tuples: &[&'a Draft]) -> Vec<Vec<&'a Draft>> {
    let len = tuples.iter().map(|tuple| tuple.items().len()).max().unwrap_or(0);
    let rows = (0..len).map(|at| Vec::from_iter(tuples.iter().filter_map(|tuple| tuple.items().get(at))));
    rows.filter(|row| 2 * row.len() >= tuples.len()).collect()
}
