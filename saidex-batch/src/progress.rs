use indicatif::{HumanCount, ProgressBar, ProgressFinish, ProgressStyle};

use crate::Finished;

/// A bar on standard error, if that is a terminal.
pub(crate) struct Progress {
    bar: ProgressBar,
    failed: u64,
    tokens: u64,
}

impl Progress {
    pub fn new(total: Option<usize>) -> Self {
        let (bar, template) = match total {
            Some(total) => (
                ProgressBar::new(total as u64),
                "{wide_bar} {human_pos}/{human_len} done, {msg}, {per_sec:1}, {eta} left",
            ),
            None => (ProgressBar::no_length(), "{spinner} {human_pos} done, {msg}, {per_sec:1}"),
        };
        let style = ProgressStyle::with_template(template).unwrap_or_else(|_| ProgressStyle::default_bar());
        Self { bar: bar.with_style(style).with_finish(ProgressFinish::Abandon), failed: 0, tokens: 0 }
    }

    pub fn count<T>(&mut self, finished: &Finished<T>) {
        self.failed += u64::from(finished.result.is_err());
        self.tokens = self.tokens.saturating_add(finished.stats.usage.total_tokens());
        self.bar.set_message(format!("{} failed, {} tokens", HumanCount(self.failed), HumanCount(self.tokens)));
        self.bar.inc(1);
        if finished.is_resumed {
            // These take no time, and would make the rest look quick.
            self.bar.reset_eta();
        }
    }
}
