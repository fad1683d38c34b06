//! Letting a model copy a date as the document prints it.
//!
//! Held to `YYYY-MM-DD`, a small model that means `17/05/2018` writes `1705-05-17`. Held to the document's dates, it
//! gives one of them for a date that the document lacks. So any date may be written in a usual layout, or one of
//! the document as it is printed. After that, a line break and its ISO form are forced, and only the ISO form is kept.

use std::collections::{BTreeMap, BTreeSet};

use saidex_core::{Context, Date};

use super::quotation::flattened;

/// JSON allows it nowhere in a string.
pub(super) const SEPARATOR: u8 = b'\n';

/// How a date that the document does not print may be written. With any year, a model would copy a code as one.
const LAYOUTS: [&str; 4] = [
    "(19|20)[0-9]{2}-(0[1-9]|1[0-2])-[0-3][0-9]",
    r"[0-3]?[0-9][-.\x2F][0-3]?[0-9][-.\x2F]([0-9]{2}){1,2}",
    "[0-3]?[0-9][- ][A-Za-z]{3,9}[- ]([0-9]{2}){1,2}",
    "[A-Z][a-z]{2,8} [0-3]?[0-9], [0-9]{4}",
];

/// Each date as it would stand in a JSON string, with the one or two days that it may mean.
#[derive(Default)]
pub(super) struct PrintedDates(BTreeMap<String, BTreeSet<Date>>);

impl PrintedDates {
    pub fn of(context: &Context) -> Self {
        let mut dates = Self::default();
        for (date, words) in context.written_dates() {
            dates.0.entry(flattened(words)).or_default().insert(date);
        }
        dates
    }

    /// The grammar's rule for a date.
    pub fn rule(&self) -> String {
        let escaped = |text: &str| String::from_iter(text.chars().map(|c| format!("\\x{{{:x}}}", u32::from(c))));
        let mut pattern = LAYOUTS.join("|");
        for (words, dates) in &self.0 {
            let dates = Vec::from_iter(dates.iter().map(Date::to_string));
            pattern.push_str(&format!("|({}\\n)?({})", escaped(words), dates.join("|")));
        }
        format!("/\"({pattern})\"/")
    }

    /// Whether any date starts with this text.
    pub fn has_prefix(&self, text: &[u8]) -> bool {
        let text = String::from_utf8_lossy(text);
        self.0.range(text.to_string()..).next().is_some_and(|(words, _)| words.starts_with(&*text))
    }
}
