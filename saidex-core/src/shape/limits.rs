use std::fmt;
use std::ops::Bound;
use std::sync::OnceLock;

use regex::Regex;

/// The `len`, `range`, `gt`, `lt` and `pattern` of a field.
#[derive(Clone, Copy, Debug)]
pub struct Limits {
    /// The least number of characters, items or entries.
    pub min_len: Option<usize>,
    /// The greatest.
    pub max_len: Option<usize>,
    /// The lower end of a number's range.
    pub lower: Bound<Number>,
    /// The upper end.
    pub upper: Bound<Number>,
    /// Behind a function, because a constant cannot hold the compiled form.
    pub pattern: Option<fn() -> &'static Pattern>,
}

impl Limits {
    /// No limits.
    pub const NONE: Self =
        Self { min_len: None, max_len: None, lower: Bound::Unbounded, upper: Bound::Unbounded, pattern: None };

    /// Fails the build on a range that named constants make empty.
    #[must_use]
    pub const fn non_empty(self) -> Self {
        if let (Some(min), Some(max)) = (self.min_len, self.max_len) {
            assert!(min <= max, "no length is in this range");
        }
        let holds_a_number = match (self.lower, self.upper) {
            (Bound::Included(lower), Bound::Included(upper)) => !upper.is_below(lower),
            (Bound::Included(lower) | Bound::Excluded(lower), Bound::Included(upper) | Bound::Excluded(upper)) => {
                lower.is_below(upper)
            }
            _ => true,
        };
        assert!(holds_a_number, "no number is in this range");
        self
    }
}

/// An end of a range.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Number {
    /// A whole number, kept exact.
    Integer(i128),
    /// Any other.
    Float(f64),
}

impl Number {
    /// The number that a constant of unknown type holds, given both of its casts.
    pub const fn from_casts(integer: i128, float: f64) -> Self {
        if integer as f64 == float { Self::Integer(integer) } else { Self::Float(float) }
    }

    pub(crate) const fn as_f64(self) -> f64 {
        match self {
            Self::Integer(integer) => integer as f64,
            Self::Float(float) => float,
        }
    }

    const fn is_below(self, other: Self) -> bool {
        match (self, other) {
            (Self::Integer(a), Self::Integer(b)) => a < b,
            _ => self.as_f64() < other.as_f64(),
        }
    }
}

impl fmt::Display for Number {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Integer(integer) => integer.fmt(f),
            Self::Float(float) => float.fmt(f),
        }
    }
}

/// A regular expression, compiled on first use.
#[derive(Debug)]
pub struct Pattern {
    pub(crate) source: &'static str,
    compiled: OnceLock<Result<Regex, regex::Error>>,
}

impl Pattern {
    /// The derive has checked the syntax of `source`.
    pub const fn new(source: &'static str) -> Self {
        Self { source, compiled: OnceLock::new() }
    }

    pub(crate) fn regex(&self) -> Result<&Regex, &regex::Error> {
        self.compiled.get_or_init(|| Regex::new(&self.with_ascii_classes())).as_ref()
    }

    /// The source with `\d` and `\w` written out. JSON Schema means ASCII by them, and the regex
    /// crate every script.
    pub(crate) fn with_ascii_classes(&self) -> String {
        let (mut rewritten, mut open_classes) = (String::new(), 0_usize);
        let mut chars = self.source.chars();
        while let Some(c) = chars.next() {
            let escaped = (c == '\\').then(|| chars.next()).flatten();
            let members = if matches!(escaped, Some('d' | 'D')) { "0-9" } else { "0-9A-Za-z_" };
            match escaped {
                Some('d' | 'w') if open_classes > 0 => rewritten.push_str(members),
                Some('d' | 'w') => rewritten.extend(["[", members, "]"]),
                Some('D' | 'W') => rewritten.extend(["[^", members, "]"]),
                Some(escaped) => rewritten.extend([c, escaped]),
                None => {
                    open_classes = (open_classes + usize::from(c == '[')).saturating_sub(usize::from(c == ']'));
                    rewritten.push(c);
                }
            }
        }
        rewritten
    }
}
