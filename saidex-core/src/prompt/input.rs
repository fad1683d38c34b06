use std::borrow::Cow;
use std::fmt;
use std::sync::Arc;

use crate::spelling::is_blank;

/// What a value is extracted from. Any string converts into one.
#[derive(Clone)]
pub struct Input {
    pub(crate) text: Arc<str>,
}

impl Input {
    pub(crate) fn is_blank(&self) -> bool {
        self.text.chars().all(is_blank)
    }
}

macro_rules! from_text {
    ($($ty:ty),*) => {$(
        impl From<$ty> for Input {
            fn from(text: $ty) -> Self {
                Self { text: Arc::from(&text[..]) }
            }
        }
    )*};
}
from_text!(&str, &&str, String, &String, Cow<'_, str>);

impl From<Arc<str>> for Input {
    fn from(text: Arc<str>) -> Self {
        Self { text }
    }
}

/// Leaves out the text, which may be private.
impl fmt::Debug for Input {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Input").field("bytes", &self.text.len()).finish()
    }
}
