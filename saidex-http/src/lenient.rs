//! Reading the parts of a response that are not the answer. An odd one must never cost a good reply.

use serde::de::DeserializeOwned;
use serde::{Deserialize, Deserializer};
use serde_json::value::RawValue;
use serde_json::{Map, Value};

/// For `deserialize_with`: the field's value, or its default if it has another type.
///
/// # Errors
///
/// Only if it is not JSON.
pub fn or_default<'de, D: Deserializer<'de>, T: DeserializeOwned + Default>(deserializer: D) -> Result<T, D::Error> {
    Ok(serde_json::from_str(<&RawValue>::deserialize(deserializer)?.get()).unwrap_or_default())
}

/// A count of tokens, also if it is written as `40.0` or `"40"`.
pub fn count(value: &Value) -> Option<u64> {
    let number = || value.as_f64().or_else(|| value.as_str()?.trim().parse().ok());
    value.as_u64().or_else(|| number().filter(|number| (0.0..1e15).contains(number)).map(|number| number as u64))
}

/// Whether an `error` field says anything. Some servers send `""` or `{}` there with a good reply.
pub fn is_set(error: &Value) -> bool {
    !(error.is_null() || *error == false || *error == "" || error.as_object().is_some_and(Map::is_empty))
}
