//! Hashes that stored files can keep.

use std::fmt;
use std::hash::Hasher;

/// Identifies an extractor, an input or a call in a stored file. It displays as 16 hex digits.
///
/// It is the same in every process. It covers what the user chose and not saidex's own wording,
/// so a new release does not change it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Fingerprint {
    pub(crate) current: u64,
    /// What version 0.1.0 stored for the same thing.
    pub(crate) released: u64,
}

impl Fingerprint {
    /// Each way in which a file may have it: as it displays, and then as version 0.1.0 wrote it.
    pub fn spellings(self) -> [String; 2] {
        [self.to_string(), format!("{:016x}", self.released)]
    }

    /// Whether `stored` is one of its spellings.
    pub fn matches(self, stored: &str) -> bool {
        self.spellings().iter().any(|spelling| spelling == stored)
    }
}

impl fmt::Display for Fingerprint {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:016x}", self.current)
    }
}

/// Hashes a sequence of parts. Unlike the standard library's hasher, it never changes.
pub(crate) fn stable_hash(parts: impl IntoIterator<Item = impl AsRef<[u8]>>) -> u64 {
    let mut hasher = fnv::FnvHasher::default();
    for part in parts {
        hasher.write(&(part.as_ref().len() as u64).to_le_bytes());
        hasher.write(part.as_ref());
    }
    hasher.finish()
}

/// Makes one hash of several.
pub(crate) fn combined(hashes: impl IntoIterator<Item = u64>) -> u64 {
    stable_hash(hashes.into_iter().map(u64::to_le_bytes))
}
