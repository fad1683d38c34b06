//! What calls cost in money.

use std::fmt;
use std::iter::Sum;

use serde::{Deserialize, Serialize};

use super::Usage;

/// Money is counted in billionths of a dollar, so that sums are exact.
const UNITS_PER_DOLLAR: f64 = 1e9;

/// An amount of US dollars, or of whatever currency your own [`Price`]s are in.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Cost {
    nanodollars: u64,
}

impl Cost {
    /// None for an amount that is negative or not a number.
    pub fn from_dollars(dollars: f64) -> Option<Self> {
        (dollars >= 0.0).then(|| Self { nanodollars: (dollars * UNITS_PER_DOLLAR).round() as u64 })
    }

    /// The amount.
    pub fn dollars(self) -> f64 {
        self.nanodollars as f64 / UNITS_PER_DOLLAR
    }
}

impl Sum for Cost {
    fn sum<I: Iterator<Item = Self>>(costs: I) -> Self {
        Self { nanodollars: costs.fold(0, |sum, cost| sum.saturating_add(cost.nanodollars)) }
    }
}

impl fmt::Display for Cost {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "${}", self.dollars())
    }
}

/// What a model charges for a million tokens.
///
/// ```
/// # use saidex_core::Price;
/// let price = Price::per_million(3.0, 15.0).cache_read(0.3).cache_write(3.75);
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
#[must_use]
pub struct Price {
    input: f64,
    output: f64,
    cache_read: f64,
    cache_write: f64,
}

impl Price {
    /// Cached input costs the same as any other, unless you say otherwise. A provider's batch costs half.
    pub const fn per_million(input: f64, output: f64) -> Self {
        Self { input, output, cache_read: input, cache_write: input }
    }

    /// The price of input that is read from the provider's cache.
    pub const fn cache_read(self, price: f64) -> Self {
        Self { cache_read: price, ..self }
    }

    /// The price of input that is written to the provider's cache.
    pub const fn cache_write(self, price: f64) -> Self {
        Self { cache_write: price, ..self }
    }

    pub(crate) fn is_valid(&self) -> bool {
        [self.input, self.output, self.cache_read, self.cache_write]
            .iter()
            .all(|price| (0.0..f64::INFINITY).contains(price))
    }

    pub(crate) fn of(&self, usage: &Usage, is_batch: bool) -> Option<Cost> {
        let uncached =
            usage.input_tokens.saturating_sub(usage.cache_read_tokens.saturating_add(usage.cache_write_tokens));
        let parts = [
            (uncached, self.input),
            (usage.cache_read_tokens, self.cache_read),
            (usage.cache_write_tokens, self.cache_write),
            (usage.output_tokens, self.output),
        ];
        let dollars = parts.iter().map(|&(tokens, price)| tokens as f64 * price).sum::<f64>() / 1e6;
        Cost::from_dollars(if is_batch { dollars / 2.0 } else { dollars })
    }
}
