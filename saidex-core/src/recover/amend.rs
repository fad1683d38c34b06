//! Carrying a hook's changes over to the model's draft.

use foldhash::HashMap;

use crate::draft::{Draft, Form};
use crate::issue::{Path, PathSet, Segment};

/// The model's draft, with what a hook changed between `before` and `after`, which are the value as it serialises.
///
/// What the hook left alone stays as the model wrote it. So a default or a sanitized value is not
/// taken for the hook's own, and a made-up value cannot hide in a field that is not serialised.
pub(crate) fn amended(draft: &Draft, before: &Draft, after: &Draft, path: &Path, reordered: &PathSet) -> Draft {
    let below = |segment: Segment, own: Option<&Draft>, before: Option<&Draft>, after: &Draft| match (own, before) {
        (Some(own), Some(before)) => Some(amended(own, before, after, &path.join(segment), reordered)),
        (None, Some(before)) if before == after => None,
        _ => Some(after.clone()),
    };
    match (&draft.form, &before.form, &after.form) {
        _ if before == after => draft.clone(),
        _ if reordered.depth_around(path).is_some() => after.clone(),
        (Form::Object(entries), Form::Object(_), Form::Object(new_entries)) => {
            let (own, old, new) = (draft.by_key(), before.by_key(), after.by_key());
            let serialised = new_entries.iter().filter_map(|(key, value)| {
                Some((
                    key.clone(),
                    below(Segment::written(key), own.get(&**key).copied(), old.get(&**key).copied(), value)?,
                ))
            });
            let unseen = entries.iter().filter(|(key, _)| !old.contains_key(&**key) && !new.contains_key(&**key));
            Form::Object(serialised.chain(unseen.cloned()).collect()).into()
        }
        (Form::List(own), Form::List(old), Form::List(new)) if own.len() == old.len() => {
            // A hook may have moved an item, or dropped its neighbours.
            let positions: HashMap<_, _> = old.iter().enumerate().map(|(at, item)| (item.to_string(), at)).collect();
            let holders = sole_holders(old);
            let items = new.iter().enumerate().filter_map(|(at, item)| {
                let is_in_place = old.get(at) == Some(item);
                let moved_from = || positions.get(&item.to_string()).copied().or_else(|| most_alike(item, &holders));
                let at = if is_in_place { at } else { moved_from().unwrap_or(at) };
                below(at.into(), own.get(at), old.get(at), item)
            });
            Form::List(items.collect()).into()
        }
        _ => after.clone(),
    }
}

/// For each field's value, the position of the item that has it. None if several items do.
type Holders<'a> = HashMap<(&'a str, String), Option<usize>>;

fn sole_holders(items: &[Draft]) -> Holders<'_> {
    let mut holders = Holders::default();
    for (at, item) in items.iter().enumerate() {
        for (key, value) in item.entries() {
            holders.entry((key, value.to_string())).and_modify(|holder| *holder = None).or_insert(Some(at));
        }
    }
    holders
}

/// The earlier item with which a changed one shares the most values that no other has.
fn most_alike(item: &Draft, holders: &Holders<'_>) -> Option<usize> {
    let shared = item.entries().iter().filter_map(|(key, value)| *holders.get(&(&**key, value.to_string()))?);
    let mut shared = Vec::from_iter(shared);
    shared.sort_unstable();
    shared.chunk_by(|a, b| a == b).max_by_key(|same| same.len()).map(|same| same[0])
}
