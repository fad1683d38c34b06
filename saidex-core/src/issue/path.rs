use std::borrow::Cow;
use std::collections::BTreeSet;
use std::fmt;

use serde::{Deserialize, Serialize};

use super::excerpt;

/// A key is copied into the path of every finding below it, so a huge one must not be.
const MAX_KEY_CHARS: usize = 200;

/// A place in a value, by wire names: `parties[0].tax_id`.
///
/// The path of the whole value is empty, and displays as `(root)`. With `{:#}` the positions in lists
/// are left out: `parties[].tax_id`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Path(Vec<Segment>);

/// One step of a [`Path`].
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(untagged)]
pub enum Segment {
    /// A field, or the key of a map entry.
    Key(Cow<'static, str>),
    /// A position in a list or tuple, from 0.
    Index(usize),
}

impl Path {
    /// The steps, outermost first.
    pub fn segments(&self) -> &[Segment] {
        &self.0
    }

    /// Whether this is the path of the whole value.
    pub fn is_root(&self) -> bool {
        self.0.is_empty()
    }

    /// Whether this is `other`, or a place inside it.
    pub fn starts_with(&self, other: &Self) -> bool {
        self.0.starts_with(&other.0)
    }

    pub(crate) fn prefix(&self, steps: usize) -> Self {
        Self(self.0[..steps].to_vec())
    }

    pub(crate) fn join(&self, segment: impl Into<Segment>) -> Self {
        Self(self.0.iter().cloned().chain([segment.into()]).collect())
    }

    pub(crate) fn push(&mut self, segment: Segment) {
        self.0.push(segment);
    }

    pub(crate) fn prepend(&mut self, segment: Segment) {
        self.0.insert(0, segment);
    }
}

impl Segment {
    /// A key that a reply supplied.
    pub(crate) fn written(key: &str) -> Self {
        excerpt(key, MAX_KEY_CHARS).into()
    }
}

impl From<&'static str> for Segment {
    fn from(key: &'static str) -> Self {
        Self::Key(key.into())
    }
}

impl From<String> for Segment {
    fn from(key: String) -> Self {
        Self::Key(key.into())
    }
}

impl From<usize> for Segment {
    fn from(index: usize) -> Self {
        Self::Index(index)
    }
}

impl fmt::Display for Path {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.is_root() {
            return f.write_str("(root)");
        }
        for (position, segment) in self.0.iter().enumerate() {
            match segment {
                Segment::Index(_) if f.alternate() => f.write_str("[]")?,
                Segment::Index(index) => write!(f, "[{index}]")?,
                Segment::Key(key) if is_awkward(key) => write!(f, "[{key:?}]")?,
                Segment::Key(key) if position == 0 => f.write_str(key)?,
                Segment::Key(key) => write!(f, ".{key}")?,
            }
        }
        Ok(())
    }
}

fn is_awkward(key: &str) -> bool {
    key.is_empty() || !key.chars().all(|c| c.is_alphanumeric() || matches!(c, '_' | '-'))
}

/// Places in a value, for asking which of them a path goes through.
#[derive(Clone, Debug, Default)]
pub(crate) struct PathSet(BTreeSet<Vec<Segment>>);

impl FromIterator<Path> for PathSet {
    fn from_iter<I: IntoIterator<Item = Path>>(paths: I) -> Self {
        Self(paths.into_iter().map(|path| path.0).collect())
    }
}

impl PathSet {
    pub fn insert(&mut self, path: Path) {
        self.0.insert(path.0);
    }

    /// The length of the outermost place that `path` is at or in.
    pub fn depth_around(&self, path: &Path) -> Option<usize> {
        (0..=path.0.len()).find(|&depth| self.0.contains(&path.0[..depth]))
    }

    /// Cuts the path at its first position inside any of the places. False if it has none.
    pub fn cut_positions(&self, path: &mut Path) -> bool {
        let is_position = |&at: &usize| matches!(path.0[at], Segment::Index(_));
        let first = self.depth_around(path).and_then(|depth| (depth..path.0.len()).find(is_position));
        first.inspect(|&first| path.0.truncate(first)).is_some()
    }
}
