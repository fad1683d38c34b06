use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use backon::{ExponentialBuilder, Retryable};
use reqwest::header::HeaderMap;
use saidex_core::ErrorKind;
use tokio::time::Instant;

use crate::Failure;

/// A caller who is asked to wait longer would rather be told.
const MAX_RETRY_AFTER: Duration = Duration::from_secs(120);
const MAX_BACKOFF: Duration = Duration::from_secs(8);

/// Stands for "no timeout", where a longer one would overflow the clock.
const LONGEST_TIMEOUT: Duration = Duration::from_secs(365 * 24 * 3600);

/// How long a call may take, and how often it is repeated.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Policy {
    /// How often a call that failed for a passing cause is sent again.
    pub retries: u32,
    /// The first wait, which doubles each time and is stretched at random by up to as much again.
    pub backoff: Duration,
    /// For connecting.
    pub connect_timeout: Duration,
    /// For the first byte of a response, and for each one after.
    pub idle_timeout: Duration,
    /// For a whole call, with its retries.
    pub timeout: Duration,
}

impl Default for Policy {
    fn default() -> Self {
        Self {
            retries: 3,
            backoff: Duration::from_millis(300),
            connect_timeout: Duration::from_secs(10),
            idle_timeout: Duration::from_secs(600),
            timeout: Duration::from_secs(1200),
        }
    }
}

/// Until when a rate limit holds back every call of a client and its clones.
#[derive(Debug, Default)]
pub(crate) struct Pause(Mutex<Option<Instant>>);

impl Pause {
    fn extend(&self, delay: Duration) {
        let mut until = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        *until = Some(Instant::now() + delay).max(*until);
    }

    async fn wait(&self, deadline: Instant) -> Result<(), Failure> {
        let until = || self.0.lock().unwrap_or_else(PoisonError::into_inner).filter(|&until| until > Instant::now());
        while let Some(until) = until() {
            if until >= deadline {
                let failure =
                    Failure::new(ErrorKind::RateLimit, "an earlier call was told to wait for longer than `timeout`");
                return Err(Failure { retry_after: Some(until - Instant::now()), ..failure });
            }
            tokio::time::sleep_until(until).await;
        }
        Ok(())
    }
}

/// The timeouts of one call that has begun.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Clock {
    deadline: Instant,
    idle: Duration,
}

impl Clock {
    /// Waits for the server's next sign of life.
    pub async fn wait<T>(self, step: impl Future<Output = reqwest::Result<T>>) -> Result<T, Failure> {
        let until = self.deadline.min(Instant::now() + self.idle);
        match tokio::time::timeout_at(until, step).await {
            Ok(outcome) => Ok(outcome?),
            Err(_) if until == self.deadline => {
                Err(Failure::new(ErrorKind::Timeout, "the call ran past its `timeout`"))
            }
            Err(_) => Err(Failure::new(ErrorKind::Timeout, format!("the server sent nothing for {:?}", self.idle))),
        }
    }
}

impl Policy {
    pub(crate) fn start(&self) -> Clock {
        Clock {
            deadline: Instant::now() + self.timeout.min(LONGEST_TIMEOUT),
            idle: self.idle_timeout.min(LONGEST_TIMEOUT),
        }
    }

    pub(crate) async fn retry<T, F>(&self, clock: Clock, pause: &Pause, send: impl Fn() -> F) -> Result<T, Failure>
    where
        F: Future<Output = Result<T, Failure>>,
    {
        let backoff = ExponentialBuilder::new()
            .with_min_delay(self.backoff)
            .with_max_delay(MAX_BACKOFF.max(self.backoff))
            .with_max_times(self.retries as usize)
            .with_jitter();
        let send_in_turn = || async {
            pause.wait(clock.deadline).await?;
            // Also when this call will not be repeated: the others must still wait.
            send().await.inspect_err(|failure| {
                if failure.kind == ErrorKind::RateLimit {
                    pause.extend(failure.retry_after.unwrap_or(self.backoff).min(MAX_RETRY_AFTER));
                }
            })
        };
        send_in_turn
            .retry(backoff)
            .when(|failure| match failure.kind {
                ErrorKind::Auth | ErrorKind::Quota => false,
                kind => failure.should_retry.unwrap_or(kind.is_transient()),
            })
            .adjust(|failure, backoff| {
                let delay = failure.retry_after.unwrap_or(backoff?);
                (backoff.is_some() && delay <= MAX_RETRY_AFTER && Instant::now() + delay < clock.deadline)
                    .then_some(delay)
            })
            .notify(|failure, delay| {
                tracing::warn!(target: "saidex", kind = ?failure.kind, ?delay, "retrying a failed call");
                if failure.kind == ErrorKind::RateLimit {
                    pause.extend(delay);
                }
            })
            .await
    }
}

/// `retry-after-ms`, or `retry-after` in seconds or as a date.
pub(crate) fn retry_after(headers: &HeaderMap) -> Option<Duration> {
    let header = |name| Some(headers.get(name)?.to_str().ok()?.trim());
    let seconds = |name, unit: f64| Duration::try_from_secs_f64(header(name)?.parse::<f64>().ok()? * unit).ok();
    let date = || {
        let then = jiff::fmt::rfc2822::DateTimeParser::new().parse_timestamp(header("retry-after")?).ok()?;
        Some(then.duration_since(jiff::Timestamp::now()).try_into().unwrap_or_default())
    };
    seconds("retry-after-ms", 0.001).or_else(|| seconds("retry-after", 1.0)).or_else(date)
}
