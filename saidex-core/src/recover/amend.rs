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
            let items = new.iter().enumerate().filter_map(|(at, item)| {
                let at = if old.get(at) == Some(item) { at } else { *positions.get(&item.to_string()).unwrap_or(&at) };
                below(at.into(), own.get(at), old.get(at), item)
            });
            Form::List(items.collect()).into()
        }
        _ => after.clone(),
    }
}
