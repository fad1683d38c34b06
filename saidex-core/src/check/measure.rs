//! Which types can take which limit.

use std::borrow::Cow;
use std::cmp::Ordering;
use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet, VecDeque};
use std::sync::Arc;

use crate::shape::Number;

/// A type that `len` applies to.
#[diagnostic::on_unimplemented(
    message = "`len` does not apply to `{Self}`",
    label = "this is not text, a list, a set or a map",
    note = "bound a number with `range`, `gt` or `lt`; on a newtype, put the limit on its own field"
)]
pub trait Length {
    /// What is counted.
    const UNIT: &'static str;
    /// None if there is no value to measure.
    fn length(&self) -> Option<usize>;
}

/// A type that `range`, `gt` and `lt` apply to.
#[diagnostic::on_unimplemented(
    message = "`range`, `gt` and `lt` do not apply to `{Self}`",
    label = "this is not a number",
    note = "bound a text or a list with `len`; for a list's items, use a newtype with the limit on its field"
)]
pub trait Numeric {
    /// None for NaN.
    fn compare(&self, end: Number) -> Option<Ordering>;
    /// Whether there is no value to compare.
    fn is_absent(&self) -> bool {
        false
    }
}

/// A type that `pattern` and `trim` apply to.
#[diagnostic::on_unimplemented(
    message = "`pattern` and `trim` do not apply to `{Self}`",
    label = "this is not text",
    note = "for a list's items, use a newtype with the option on its field"
)]
pub trait Textual {
    /// None if there is no value.
    fn as_text(&self) -> Option<&str>;
    /// A value that holds `text`.
    fn from_text(text: &str) -> Self;
}

macro_rules! texts {
    ($($ty:ty),*) => {$(
        #[diagnostic::do_not_recommend]
        impl Length for $ty {
            const UNIT: &'static str = "character";
            fn length(&self) -> Option<usize> {
                Some(self.chars().count())
            }
        }

        #[diagnostic::do_not_recommend]
        impl Textual for $ty {
            fn as_text(&self) -> Option<&str> {
                Some(self)
            }
            fn from_text(text: &str) -> Self {
                text.to_owned().into()
            }
        }
    )*};
}
texts!(String, Box<str>, Arc<str>, Cow<'static, str>);

macro_rules! collections {
    ($(<$($param:ident),*> $ty:ty),*) => {$(
        #[diagnostic::do_not_recommend]
        impl<$($param),*> Length for $ty {
            const UNIT: &'static str = "item";
            fn length(&self) -> Option<usize> {
                Some(self.len())
            }
        }
    )*};
}
collections!(
    <T> Vec<T>, <T> VecDeque<T>, <T> Box<[T]>, <T> Arc<[T]>, <T> BTreeSet<T>, <T, S> HashSet<T, S>,
    <K, V> BTreeMap<K, V>, <K, V, S> HashMap<K, V, S>
);

macro_rules! integers {
    ($($ty:ty),*) => {$(
        #[diagnostic::do_not_recommend]
        impl Numeric for $ty {
            fn compare(&self, end: Number) -> Option<Ordering> {
                match end {
                    Number::Integer(end) => Some(i128::try_from(*self).map_or(Ordering::Greater, |value| value.cmp(&end))),
                    Number::Float(end) => (*self as f64).partial_cmp(&end),
                }
            }
        }
    )*};
}
integers!(i8, i16, i32, i64, i128, isize, u8, u16, u32, u64, u128, usize);

#[diagnostic::do_not_recommend]
impl Numeric for f64 {
    fn compare(&self, end: Number) -> Option<Ordering> {
        self.partial_cmp(&end.as_f64())
    }
}

#[diagnostic::do_not_recommend]
impl Numeric for f32 {
    /// The end is narrowed, so that `0.1` is within `..=0.1`.
    fn compare(&self, end: Number) -> Option<Ordering> {
        self.partial_cmp(&(end.as_f64() as f32))
    }
}

#[diagnostic::do_not_recommend]
impl<T: Length> Length for Option<T> {
    const UNIT: &'static str = T::UNIT;
    fn length(&self) -> Option<usize> {
        self.as_ref()?.length()
    }
}

#[diagnostic::do_not_recommend]
impl<T: Numeric> Numeric for Option<T> {
    fn compare(&self, end: Number) -> Option<Ordering> {
        self.as_ref()?.compare(end)
    }
    fn is_absent(&self) -> bool {
        self.as_ref().is_none_or(T::is_absent)
    }
}

#[diagnostic::do_not_recommend]
impl<T: Textual> Textual for Option<T> {
    fn as_text(&self) -> Option<&str> {
        self.as_ref()?.as_text()
    }
    fn from_text(text: &str) -> Self {
        Some(T::from_text(text))
    }
}
