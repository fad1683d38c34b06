//! Comments, and whether one admits that something was left out.

use super::Reader;
use crate::issue::RepairKind;
use crate::syntax::Tape;
use crate::syntax::source::{FaultKind, Source, Stop};

const ELISIONS: &[&str] = &[
    "rest of",
    "for brevity",
    "truncated",
    "and so on",
    "etc",
    "snip",
    "remaining fields",
    "other fields",
    "fields omitted",
    "remaining omitted",
    "rest omitted",
];

/// Beside a field these can describe the value. Among the items of a list they mean missing items.
const LIST_ELISIONS: &[&str] = &[
    "omitted",
    "remaining",
    "others",
    "other items",
    "other entries",
    "other people",
    "other records",
    "additional",
    "continued",
    "continues",
    "skipped",
    "rest",
    "further",
];

/// A `#` needs a space after it: `#rust` may be a value.
pub(super) fn starts_at(source: Source<'_>, at: usize) -> Result<bool, Stop> {
    Ok(source.has(at, "//")? || source.has(at, "/*")? || source.has(at, "# ")?)
}

pub(crate) fn is_elision(comment: &str, in_list: bool) -> bool {
    let words: String =
        comment.chars().map(|c| if c.is_alphanumeric() { c.to_ascii_lowercase() } else { ' ' }).collect();
    let words = format!(" {words} ");
    let says = |phrase: &&str| words.contains(&format!(" {phrase} "));
    let says_more = says(&"more") && !["no more", "more or less", "more than", "more likely"].iter().any(says);
    comment.contains("..")
        || comment.contains(['…', '⋯'])
        || says_more
        || ELISIONS.iter().any(says)
        || (in_list && LIST_ELISIONS.iter().any(says))
}

/// Whether an unquoted value says that others are left out.
pub(super) fn is_et_cetera(word: &str) -> bool {
    let word = word.trim_end_matches('.').to_lowercase();
    matches!(&*word, "etc" | "and so on" | "and others" | "et al")
        || word.split(' ').skip(1).any(|later| later == "more")
}

impl Reader {
    pub(super) fn comment(&mut self, tape: &mut Tape, source: Source<'_>) -> Result<(), Stop> {
        let end = if source.has(self.at, "/*")? {
            source.find_closing(self.at + 2, "*/")? + 2
        } else {
            source.find(self.at, |c| matches!(c, '\n' | '\r'))?.ok_or_else(|| source.ran_out())?.0
        };
        let start = std::mem::replace(&mut self.at, end);
        if is_elision(&source.text[start..end], !self.in_object) {
            return FaultKind::Elided.stop(start);
        }
        tape.repair(RepairKind::Comment, start..end);
        Ok(())
    }
}
