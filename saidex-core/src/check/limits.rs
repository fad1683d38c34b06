//! Holding a value to its field's limits. Each check returns whether it passed.

use std::cmp::Ordering;
use std::ops::Bound;

use super::{Findings, Length, Numeric, Textual};
use crate::issue::{Issue, IssueKind};
use crate::shape::Limits;

impl Findings<'_> {
    /// Checks `len`.
    pub fn length<T: Length>(&mut self, value: &T, limits: &Limits) -> bool {
        value.length().is_none_or(|length| self.count(length, T::UNIT, limits))
    }

    fn count(&mut self, length: usize, unit: &str, limits: &Limits) -> bool {
        let passes = limits.min_len.is_none_or(|min| length >= min) && limits.max_len.is_none_or(|max| length <= max);
        self.verdict(passes, || {
            let code = if limits.min_len.is_some_and(|min| length < min) { "too_short" } else { "too_long" };
            Issue::expecting(IssueKind::Length, limits.length_in_words(unit).unwrap_or_default()).with_code(code)
        })
    }

    /// Checks `range`, `gt` and `lt`.
    pub fn range<T: Numeric>(&mut self, value: &T, limits: &Limits) -> bool {
        let keeps_to = |bound, side: Ordering| match bound {
            Bound::Included(end) => value.compare(end).is_some_and(|order| order != side.reverse()),
            Bound::Excluded(end) => value.compare(end) == Some(side),
            Bound::Unbounded => true,
        };
        let passes =
            value.is_absent() || (keeps_to(limits.lower, Ordering::Greater) && keeps_to(limits.upper, Ordering::Less));
        let expected = || format!("a number {}", limits.range_in_words().unwrap_or_default());
        self.verdict(passes, || Issue::expecting(IssueKind::Range, expected()))
    }

    /// Checks `pattern`.
    pub fn pattern<T: Textual>(&mut self, value: &T, limits: &Limits) -> bool {
        value.as_text().is_none_or(|text| self.matches(text, limits))
    }

    fn matches(&mut self, text: &str, limits: &Limits) -> bool {
        let Some(pattern) = limits.pattern.map(|pattern| pattern()) else { return true };
        match pattern.regex() {
            Ok(regex) => self.verdict(regex.is_match(text), || {
                Issue::expecting(IssueKind::Pattern, format!("text that matches {}", pattern.source))
            }),
            Err(error) => {
                self.verdict(false, || Issue::of(IssueKind::Limit, format!("the pattern is unusable: {error}")))
            }
        }
    }

    fn verdict(&mut self, passes: bool, issue: impl FnOnce() -> Issue) -> bool {
        if !passes {
            self.fail_check(issue);
        }
        passes
    }
}
