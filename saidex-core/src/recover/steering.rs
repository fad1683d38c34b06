//! Noticing when grounding may have pushed a model from a right value to a wrong one.
//!
//! No table knows every way to write a number. If the model was right and we were not, it tends to
//! come back with the digits as they are printed, or to give the value up.

use std::collections::BTreeMap;

use foldhash::{HashMap, HashSet};

use crate::draft::{Draft, Form};
use crate::issue::{Issue, IssueKind, Path, STEERED, Segment};
use crate::spelling::{Amount, number};

/// Each answer of a run in which grounding refused something, and the places that it refused.
#[derive(Default)]
pub(crate) struct Refusals(Vec<(Draft, Vec<Path>)>);

impl Refusals {
    pub fn note(&mut self, refused: &[Path], draft: impl FnOnce() -> Option<Draft>) {
        self.0.extend((!refused.is_empty()).then(draft).flatten().map(|draft| (draft, refused.to_vec())));
    }

    /// A flag for each refused value that the final answer lacks, or has at another scale or sign.
    pub fn flags(&self, last: impl FnOnce() -> Option<Draft>) -> Vec<Issue> {
        let Some(last) = (!self.0.is_empty()).then(last).flatten() else { return Vec::new() };
        let mut flags = BTreeMap::new();
        for (earlier, refused) in &self.0 {
            // Items can move, so a field is compared across all the items of its list.
            let mut fields: BTreeMap<String, Vec<&Path>> = BTreeMap::new();
            refused.iter().for_each(|path| fields.entry(format!("{path:#}")).or_default().push(path));
            for paths in fields.values() {
                let [before, after] = [earlier, &last].map(|draft| values_at(draft, paths[0].segments()));
                let refused: HashSet<&Path> = paths.iter().copied().collect();
                let was_refused =
                    |path: &Path| (0..=path.segments().len()).any(|steps| refused.contains(&path.prefix(steps)));
                for (path, written) in rescaled(&before, &after, was_refused) {
                    flags.insert(path, ("grounding refused the same digits at another scale or sign", written));
                }
            }
            let changes = earlier.diff(&last);
            let changes: HashMap<&Path, Option<&Draft>> = changes
                .iter()
                .filter(|change| change.before.is_some())
                .map(|change| (&change.path, change.after))
                .collect();
            for (path, value) in refused.iter().filter_map(|path| Some((path, earlier.get(path)?))) {
                flags.extend(
                    shortened(path, earlier, &changes).map(|(place, message)| (place, (message, written(value)))),
                );
            }
        }
        let flag = |(path, (message, written)): (Path, (&'static str, String))| {
            let mut flag = Issue::of(IssueKind::Ungrounded, message).receiving(&written).with_code(STEERED).flag();
            *flag.path_mut() = path;
            flag
        };
        flags.into_iter().map(flag).collect()
    }
}

type Values<'d> = Vec<(Path, &'d Draft)>;

/// The leaves other than null at or below a path, taking each position in it as any position.
fn values_at<'d>(draft: &'d Draft, field: &[Segment]) -> Values<'d> {
    fn collect<'d>(draft: &'d Draft, field: &[Segment], path: Path, values: &mut Values<'d>) {
        let rest = field.get(1..).unwrap_or_default();
        match (&draft.form, field.first()) {
            (Form::List(items), None | Some(Segment::Index(_))) => {
                items.iter().enumerate().for_each(|(index, item)| collect(item, rest, path.join(index), values));
            }
            (Form::Object(entries), wanted) => {
                let is_wanted =
                    |key: &str| wanted.is_none_or(|wanted| matches!(wanted, Segment::Key(wanted) if wanted == key));
                for (key, value) in entries.iter().filter(|(key, _)| is_wanted(key)) {
                    collect(value, rest, path.join(key.clone()), values);
                }
            }
            (Form::Null, _) | (_, Some(_)) => {}
            (_, None) => values.push((path, draft)),
        }
    }
    let mut values = Vec::new();
    collect(draft, field, Path::default(), &mut values);
    values
}

/// The values that are new since `before`, and have the digits of one that was refused. With each, the refused one.
fn rescaled(before: &Values<'_>, after: &Values<'_>, was_refused: impl Fn(&Path) -> bool) -> Vec<(Path, String)> {
    let amounts = |values: &Values<'_>| {
        Vec::from_iter(values.iter().filter_map(|(path, value)| Some((path.clone(), amount(value)?))))
    };
    let (before, after) = (amounts(before), amounts(after));
    let refused: HashMap<&str, &Amount> =
        before.iter().filter(|(path, _)| was_refused(path)).map(|(_, amount)| (&*amount.digits, amount)).collect();
    let unchanged: HashSet<_> = before.iter().collect();
    let changed = after.iter().filter(|value| !unchanged.contains(value));
    let with_refused = changed.filter_map(|(path, amount)| {
        Some((path.clone(), refused.get(&*amount.digits).filter(|refused| **refused != amount)?.to_string()))
    });
    with_refused.collect()
}

/// Where and how the final answer has less than a refused value: none of it, or only a part of its digits.
fn shortened(path: &Path, earlier: &Draft, changes: &HashMap<&Path, Option<&Draft>>) -> Option<(Path, &'static str)> {
    const LEFT_OUT: &str = "a value was left out after grounding refused it";
    let mut around = (0..=path.segments().len()).map(|steps| path.prefix(steps));
    let (place, after) = around.find_map(|place| changes.get(&place).map(|&after| (place, after)))?;
    match (after, place.segments()) {
        // The item's position may be another's now.
        (None, [list @ .., Segment::Index(_)]) => Some((path.prefix(list.len()), LEFT_OUT)),
        // The next item has moved up into its place.
        (Some(after), _)
            if let Some((list, next)) = next_item(path)
                && changes.contains_key(&next)
                && earlier.get(&next) == Some(after) =>
        {
            Some((list, LEFT_OUT))
        }
        (Some(after), _) if !after.is_null() && place == *path => {
            let (refused, given) = (amount(earlier.get(path)?)?.to_string(), amount(after)?.to_string());
            let is_part = given.len() < refused.len() && (refused.starts_with(&given) || refused.ends_with(&given));
            is_part.then_some((place, "grounding refused a number of which these digits are a part"))
        }
        _ => Some((place, LEFT_OUT)),
    }
}

/// The innermost list around a path, and the same place in its next item.
fn next_item(path: &Path) -> Option<(Path, Path)> {
    let mut segments = path.segments().iter().enumerate().rev();
    let (at, index) = segments
        .find_map(|(at, segment)| if let Segment::Index(index) = segment { Some((at, index)) } else { None })?;
    let next =
        path.segments()[at + 1..].iter().fold(path.prefix(at).join(index + 1), |next, key| next.join(key.clone()));
    Some((path.prefix(at), next))
}

fn amount(value: &Draft) -> Option<Amount> {
    match &value.form {
        Form::Number(number) => Amount::of(number),
        Form::Text(text) if number::is_json(text) => Amount::of(text),
        _ => None,
    }
}

fn written(value: &Draft) -> String {
    if let Form::Text(text) = &value.form { text.clone() } else { value.to_string() }
}
