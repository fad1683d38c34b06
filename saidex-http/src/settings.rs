//! What every client reads when it is made.

use saidex_core::{Error, ErrorKind};

/// An environment variable that is set and not blank.
pub fn env_var(name: &str) -> Option<String> {
    std::env::var(name).ok().map(|value| value.trim().to_owned()).filter(|value| !value.is_empty())
}

/// A model's name, which must not be blank.
///
/// # Errors
///
/// If it is.
pub fn model_name(model: impl Into<String>) -> Result<String, Error> {
    Some(model.into())
        .filter(|model| !model.trim().is_empty())
        .ok_or_else(|| Error::new(ErrorKind::Config, "the model's name is empty"))
}
