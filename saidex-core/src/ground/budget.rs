//! A limit on searching, so that a source which nearly matches everywhere cannot hold a thread for long.

/// The steps that any answer may spend, and those that each byte of it and of its sources adds.
const STRICT_STEPS: (usize, usize) = (1 << 20, 16);

/// The same for searches that allow slips or wrapped lines, whose steps take many times as long.
const LOOSE_STEPS: (usize, usize) = (1 << 16, 2);

/// How many more words some searches may compare.
pub(super) struct Budget(usize);

/// A search was given up. The value may or may not be in the source.
#[derive(Debug)]
pub(super) struct Exhausted;

impl Budget {
    /// For the values as they stand, where they and the sources have this many bytes in all.
    pub fn strict(bytes: usize) -> Self {
        Self::of(bytes, STRICT_STEPS)
    }

    pub fn loose(bytes: usize) -> Self {
        Self::of(bytes, LOOSE_STEPS)
    }

    fn of(bytes: usize, (least, per_byte): (usize, usize)) -> Self {
        Self(bytes.saturating_mul(per_byte).saturating_add(least))
    }

    pub fn spend(&mut self, steps: usize) -> Result<(), Exhausted> {
        self.0 = self.0.checked_sub(steps).ok_or(Exhausted)?;
        Ok(())
    }

    /// Lends one of so many equal shares to a search, and takes back what it leaves.
    pub fn with_share<R>(&mut self, shares: usize, search: impl FnOnce(&mut Self) -> R) -> R {
        let mut share = Self(self.0 / shares);
        self.0 -= share.0;
        let found = search(&mut share);
        self.0 += share.0;
        found
    }
}
