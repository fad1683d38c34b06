/// How a document writes dates and numbers.
///
/// A locale only settles spellings that have two readings, such as `03/04/2026` and `"1.299"`.
/// The default settles neither, so both are rejected.
///
/// ```
/// # use saidex_core::Locale;
/// let german = Locale::new().day_first().decimal_comma();
/// let american = Locale::new().month_first().decimal_point();
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Serialize)]
#[must_use]
pub struct Locale {
    pub(crate) day_first: Option<bool>,
    pub(crate) decimal_mark: Option<char>,
}

impl Locale {
    /// A locale that settles nothing.
    pub const fn new() -> Self {
        Self { day_first: None, decimal_mark: None }
    }

    /// `03/04/2026` is 3 April.
    pub const fn day_first(self) -> Self {
        Self { day_first: Some(true), ..self }
    }

    /// `03/04/2026` is 4 March.
    pub const fn month_first(self) -> Self {
        Self { day_first: Some(false), ..self }
    }

    /// `"1.299"` is 1299, and `"1,299"` is a little over 1.
    pub const fn decimal_comma(self) -> Self {
        Self { decimal_mark: Some(','), ..self }
    }

    /// `"1,299"` is 1299, and `"1.299"` is a little over 1.
    pub const fn decimal_point(self) -> Self {
        Self { decimal_mark: Some('.'), ..self }
    }

    /// This locale, with `other` for what it leaves open.
    pub(crate) fn or(self, other: Self) -> Self {
        Self { day_first: self.day_first.or(other.day_first), decimal_mark: self.decimal_mark.or(other.decimal_mark) }
    }
}
