use std::borrow::Cow;

use serde::{Deserialize, Serialize};

use super::Path;

/// One change made between the reply's text and the value.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Repair {
    /// What was done.
    pub kind: RepairKind,
    /// The value that changed. Empty for repairs of syntax, which `offset` places.
    pub path: Path,
    /// Where the original text starts in its reply, in bytes. 0 for a change from one answer to the next.
    pub offset: usize,
    /// The text as the model wrote it. Empty where something was missing.
    pub original: Cow<'static, str>,
    /// For a `Patched`, `Revised` or `Outvoted` value, the JSON that took its place. None if it was removed.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub replacement: Option<String>,
}

impl Repair {
    pub(crate) fn of_text(kind: RepairKind, offset: usize, original: impl Into<Cow<'static, str>>) -> Self {
        Self { kind, path: Path::default(), offset, original: original.into(), replacement: None }
    }
}

/// What a [`Repair`] did.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum RepairKind {
    /// Left out the prose, fences or reasoning around the answer.
    Surroundings,
    /// Left out a comment.
    Comment,
    /// Left out a trailing or doubled comma.
    SurplusComma,
    /// Read two values as if a comma stood between them.
    MissingComma,
    /// Read a string in quotes other than `"`.
    Quotes,
    /// Read a key or a word that had no quotes.
    Unquoted,
    /// Kept an unescaped quote, line break, `&` or `<` as text.
    Unescaped,
    /// Read an escape that JSON does not have.
    Escape,
    /// Read a Python or JavaScript literal, such as `None`.
    Literal,
    /// Read full-width punctuation, doubled braces, a tuple's brackets or an invisible character.
    Punctuation,
    /// Kept one of several equal answers, keys or set members.
    Repeat,
    /// Took a wrapper off a value.
    Unwrapped,
    /// Read JSON that was encoded in a string.
    Encoded,
    /// Made a list of a lone value, or of objects that stood side by side.
    Listed,
    /// Matched a key that differs from its field in case or separators.
    Key,
    /// Matched a variant that differs in case, padding or decoration.
    Variant,
    /// Matched a key or variant by its `#[serde(alias)]`.
    Alias,
    /// Read an unlisted variant as the `#[serde(other)]` one.
    OtherVariant,
    /// Read a number from another spelling.
    Number,
    /// Read a boolean from another spelling.
    Boolean,
    /// Read a date or time from another spelling.
    Date,
    /// Kept a bare number's spelling as text.
    Text,
    /// Read an empty XML element, or a word such as `null` or `N/A` that the document lacks, as no value.
    Null,
    /// Gave a field its default in place of null.
    Default,
    /// Dropped an unknown key, under `allow_unknown`.
    DroppedKey,
    /// Trimmed a text, under `trim`.
    Trimmed,
    /// A `sanitize` hook changed the value.
    Sanitized,
    /// The model's answer to a patch replaced or withdrew a value. If the new value
    /// needed a conversion, that repair's offset is in the merged JSON.
    Patched,
    /// A later whole answer replaced, added or left out a value.
    Revised,
    /// A majority of the readings replaced, added or left out a value of the first.
    Outvoted,
    /// Dropped a list's bad item, under `keep_good_items`.
    DroppedItem,
}

/// A check that did not run, because it needs a source text and there was none.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct SkippedCheck {
    /// The value that it would have checked.
    pub path: Path,
    /// `grounded`, `citation`, or the name of a hook.
    pub check: Cow<'static, str>,
}
