//! A limit on searching, so that a source which nearly matches everywhere cannot hold a thread for long.

/// What any answer may spend, however short it and its sources are.
const MIN_STEPS: usize = 1 << 20;

const STEPS_PER_BYTE: usize = 16;

/// How many more words the searches for one answer may compare.
pub(super) struct Budget(usize);

/// A search was given up. The value may or may not be in the source.
#[derive(Debug)]
pub(super) struct Exhausted;

impl Budget {
    /// For sources and values of this many bytes in all.
    pub fn for_bytes(bytes: usize) -> Self {
        Self(bytes.saturating_mul(STEPS_PER_BYTE).saturating_add(MIN_STEPS))
    }

    pub fn spend(&mut self, steps: usize) -> Result<(), Exhausted> {
        self.0 = self.0.checked_sub(steps).ok_or(Exhausted)?;
        Ok(())
    }
}
