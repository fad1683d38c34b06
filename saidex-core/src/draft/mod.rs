//! An answer as a tree, which patches and salvage change and which can be compared with another.

mod align;
mod build;
mod diff;
mod json;

pub(crate) use align::align;
pub(crate) use build::Edit;
pub(crate) use diff::Change;
pub use json::Origin;
pub(crate) use json::{LazyDraft, Origins};

use crate::issue::{Path, PathSet, Segment};
use crate::spelling::number;

/// A JSON value whose keys keep their order, and whose leaves know where the model wrote them.
#[derive(Clone, Debug)]
pub(crate) struct Draft {
    pub form: Form,
    /// None for a value that no model wrote, and for a list or an object that was rearranged.
    pub origin: Option<Origin>,
}

#[derive(Clone, Debug)]
pub(crate) enum Form {
    Null,
    Bool(bool),
    /// As it was written, so that no digit is lost to a float.
    Number(String),
    Text(String),
    List(Vec<Draft>),
    Object(Vec<(String, Draft)>),
}

impl From<Form> for Draft {
    fn from(form: Form) -> Self {
        Self { form, origin: None }
    }
}

impl Draft {
    /// What stands for a key that was left out.
    pub const NULL: &'static Self = &Self { form: Form::Null, origin: None };

    pub fn is_null(&self) -> bool {
        matches!(self.form, Form::Null)
    }

    /// Empty for anything but a list.
    pub fn items(&self) -> &[Self] {
        if let Form::List(items) = &self.form { items } else { &[] }
    }

    /// Empty for anything but an object.
    pub fn entries(&self) -> &[(String, Self)] {
        if let Form::Object(entries) = &self.form { entries } else { &[] }
    }

    /// The entries by key, for looking up many.
    pub fn by_key(&self) -> foldhash::HashMap<&str, &Self> {
        self.entries().iter().map(|(key, value)| (&**key, value)).collect()
    }

    pub fn entry(&self, key: &str) -> Option<&Self> {
        self.entries().iter().find(|(name, _)| name == key).map(|(_, value)| value)
    }

    pub fn get(&self, path: &Path) -> Option<&Self> {
        path.segments().iter().try_fold(self, |parent, segment| match segment {
            Segment::Key(key) => parent.entry(key),
            Segment::Index(index) => parent.items().get(*index),
        })
    }

    /// Replaces a value, or adds a key to an object. None if the path leads nowhere.
    pub fn set(&mut self, path: &[Segment], value: Self) -> Option<()> {
        match (path, &mut self.form) {
            ([], _) => *self = value,
            ([Segment::Index(index), rest @ ..], Form::List(items)) => items.get_mut(*index)?.set(rest, value)?,
            ([Segment::Key(key), rest @ ..], Form::Object(entries)) => {
                match entries.iter_mut().find(|(name, _)| name == key) {
                    Some((_, inner)) => inner.set(rest, value)?,
                    None => rest.is_empty().then(|| entries.push((key.to_string(), value)))?,
                }
            }
            _ => return None,
        }
        Some(())
    }

    /// Takes these items out of their lists. They come back with the last of each list first, so
    /// that each path is still right once those before it are gone.
    pub fn remove(&mut self, items: &PathSet) -> Vec<(Path, Self)> {
        let mut removed = Vec::new();
        self.remove_below(&Path::default(), items, &mut removed);
        removed
    }

    fn remove_below(&mut self, path: &Path, doomed: &PathSet, removed: &mut Vec<(Path, Self)>) {
        match &mut self.form {
            Form::List(items) => {
                for (index, mut item) in std::mem::take(items).into_iter().enumerate().rev() {
                    let path = path.join(index);
                    if doomed.depth_around(&path).is_some() {
                        removed.push((path, item));
                    } else {
                        item.remove_below(&path, doomed, removed);
                        items.push(item);
                    }
                }
                items.reverse();
            }
            Form::Object(entries) => {
                for (key, value) in entries {
                    value.remove_below(&path.join(Segment::written(key)), doomed, removed);
                }
            }
            _ => {}
        }
    }

    /// Visits each value that is neither a list nor an object. `path` is this value's own.
    pub fn each_leaf(&mut self, path: &Path, visit: &mut impl FnMut(&Path, &mut Self)) {
        match &mut self.form {
            Form::List(items) => {
                items.iter_mut().enumerate().for_each(|(at, item)| item.each_leaf(&path.join(at), visit))
            }
            Form::Object(entries) => {
                entries.iter_mut().for_each(|(key, value)| value.each_leaf(&path.join(Segment::written(key)), visit));
            }
            _ => visit(path, self),
        }
    }
}

/// The one test of whether two answers say the same. The order of keys and the spelling of numbers do not count.
impl PartialEq for Draft {
    fn eq(&self, other: &Self) -> bool {
        match (&self.form, &other.form) {
            (Form::Null, Form::Null) => true,
            (Form::Bool(a), Form::Bool(b)) => a == b,
            (Form::Number(a), Form::Number(b)) => {
                a == b || number::plain(a).is_some_and(|a| Some(a) == number::plain(b))
            }
            (Form::Text(a), Form::Text(b)) => a == b,
            (Form::List(a), Form::List(b)) => a == b,
            (Form::Object(a), Form::Object(b)) => a.len() == b.len() && sorted(a) == sorted(b),
            _ => false,
        }
    }
}

/// The sort is stable, so the repeated elements of an XML reply keep their order.
fn sorted(entries: &[(String, Draft)]) -> Vec<&(String, Draft)> {
    let mut sorted = Vec::from_iter(entries);
    sorted.sort_by_key(|(key, _)| key);
    sorted
}
