//! Limits for each minute, spread over its seconds, as providers enforce them.

use std::num::NonZeroU32;
use std::sync::atomic::{AtomicU64, Ordering};

use governor::{DefaultDirectRateLimiter, Quota, RateLimiter};
use tokio::sync::Mutex;

pub(crate) struct Pace {
    /// The lock is a queue: large callers go one by one, and small ones do not starve them.
    limiter: Mutex<DefaultDirectRateLimiter>,
    burst: NonZeroU32,
    debt: AtomicU64,
}

impl Pace {
    pub fn per_minute(limit: NonZeroU32) -> Self {
        let burst = NonZeroU32::new(limit.get() / 60).unwrap_or(NonZeroU32::MIN);
        let limiter = Mutex::new(RateLimiter::direct(Quota::per_minute(limit).allow_burst(burst)));
        Self { limiter, burst, debt: AtomicU64::new(0) }
    }

    pub async fn take(&self, amount: u64) {
        let limiter = self.limiter.lock().await;
        let mut owed = amount.saturating_add(self.debt.swap(0, Ordering::Relaxed));
        while let Some(part) = NonZeroU32::new(u32::try_from(owed).unwrap_or(u32::MAX).min(self.burst.get())) {
            // It fails only for more than the burst.
            let _ = limiter.until_n_ready(part).await;
            owed -= u64::from(part.get());
        }
    }

    /// Makes the next caller wait for what an estimate missed.
    pub fn owe(&self, amount: u64) {
        self.debt.fetch_add(amount, Ordering::Relaxed);
    }
}
