//! Going through an answer beside other answers to the same question.

use crate::draft::{Draft, Form, align};
use crate::issue::{Path, Segment};
use crate::schema::{Place, Schema};

/// A value of the answer, at any depth.
pub(super) struct Stop<'a> {
    pub path: Path,
    pub value: &'a Draft,
    pub place: Place<'a>,
    /// For each other answer, its value at this place if that agrees. Two lists agree if they have the same items,
    /// whatever the values in those, and two objects if they are the same variant.
    pub agreeing: Vec<Option<&'a Draft>>,
}

impl Stop<'_> {
    /// Whether it has a confidence of its own: a leaf or a list does, and an object or a tuple has only its parts'.
    pub fn is_field(&self) -> bool {
        !self.place.is_tuple() && self.value.entries().is_empty() && self.place.fields().next().is_none()
    }

    pub fn support(&self) -> usize {
        self.agreeing.iter().flatten().count()
    }
}

/// Visits each value before its parts. A field that the answer leaves out is visited as a null.
pub(super) fn survey<'a>(
    schema: &'a Schema,
    answer: &'a Draft,
    others: &[&'a Draft],
    visit: &mut dyn FnMut(&Stop<'a>),
) {
    let others = others.iter().map(|&other| Some((other, schema.place_of(other))));
    descend(Path::default(), (answer, schema.place_of(answer)), others.collect(), visit);
}

pub(super) type Placed<'a> = (&'a Draft, Place<'a>);

/// Whether two values are the same leaf, or containers whose parts can be compared.
pub(super) fn is_same_choice((a, a_place): Placed<'_>, (b, b_place): Placed<'_>) -> bool {
    match (&a.form, &b.form) {
        (Form::List(_), Form::List(_)) | (Form::Object(_), Form::Object(_)) => a_place.is_same_variant(b_place),
        _ => a.agrees_with(b),
    }
}

/// In two equally long lists, items that have nothing in common are still one item if they stand at the same position.
fn partners(ours: &[Draft], theirs: &[Draft]) -> Vec<Option<usize>> {
    let partners = align(&Vec::from_iter(ours), &Vec::from_iter(theirs));
    let taken = foldhash::HashSet::from_iter(partners.iter().flatten().copied());
    let in_place = |at| (ours.len() == theirs.len() && !taken.contains(&at)).then_some(at);
    partners.into_iter().enumerate().map(|(at, partner)| partner.or_else(|| in_place(at))).collect()
}

fn descend<'a>(path: Path, own: Placed<'a>, others: Vec<Option<Placed<'a>>>, visit: &mut dyn FnMut(&Stop<'a>)) {
    let (value, place) = own;
    let others =
        Vec::from_iter(others.into_iter().map(|other| Some(other.filter(|&other| is_same_choice(own, other))?.0)));
    let positions = Vec::from_iter(others.iter().map(|other| match other {
        Some(other) if !place.is_tuple() && !value.items().is_empty() => partners(value.items(), other.items()),
        _ => (0..value.items().len()).map(Some).collect(),
    }));
    let agreeing = others.iter().zip(&positions).map(|(other, positions)| {
        other.filter(|other| other.items().len() == positions.len() && !positions.contains(&None))
    });
    let stop = Stop { path, value, place, agreeing: agreeing.collect() };
    visit(&stop);

    let mut step = |segment: Segment, value: &'a Draft, others: &mut dyn Iterator<Item = Option<&'a Draft>>| {
        let placed = |value| (value, place.child(&segment, value));
        descend(stop.path.join(segment.clone()), placed(value), others.map(|other| other.map(placed)).collect(), visit);
    };
    for (at, item) in value.items().iter().enumerate() {
        let mut partners =
            others.iter().zip(&positions).map(|(other, positions)| (*other)?.items().get(positions[at]?));
        step(at.into(), item, &mut partners);
    }
    if let Form::Object(entries) = &value.form {
        let by_key = Vec::from_iter(others.iter().map(|other| other.map(Draft::by_key)));
        let left_out = place.fields().filter(|field| value.entry(field).is_none()).map(|field| (field, Draft::NULL));
        for (key, value) in entries.iter().map(|(key, value)| (&**key, value)).chain(left_out) {
            let mut partners =
                by_key.iter().map(|other| Some(other.as_ref()?.get(key).copied().unwrap_or(Draft::NULL)));
            step(Segment::written(key), value, &mut partners);
        }
    }
}
