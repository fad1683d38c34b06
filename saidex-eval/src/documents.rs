use std::collections::HashSet;
use std::path::Path;

use serde::Deserialize;
use serde_json::Value;

use crate::EvalError;

/// A text to extract from, and its right answer if that is known.
#[derive(Clone, Debug, PartialEq)]
pub struct Document {
    /// What reports call it.
    pub id: String,
    /// The text.
    pub text: String,
    /// The right answer, with the type's wire names.
    pub gold: Option<Value>,
}

#[derive(Deserialize)]
struct Line {
    id: Value,
    text: String,
    #[serde(default, deserialize_with = "present")]
    gold: Option<Value>,
}

/// Keeps a value that is null apart from no value.
pub(crate) fn present<'de, D: serde::Deserializer<'de>>(deserializer: D) -> Result<Option<Value>, D::Error> {
    Value::deserialize(deserializer).map(Some)
}

/// Reads JSON Lines of `id`, `text` and, in every line or in none, `gold`.
///
/// # Errors
///
/// If the file is unreadable or empty, or a line is not such an object, or an id is repeated.
pub fn read_documents(path: impl AsRef<Path>) -> Result<Vec<Document>, EvalError> {
    let path = path.as_ref();
    let text = std::fs::read_to_string(path).map_err(|error| EvalError::new(path, error))?;
    let (mut documents, mut ids) = (Vec::<Document>::new(), HashSet::new());
    for line in serde_json::Deserializer::from_str(text.trim_start_matches('\u{FEFF}')).into_iter() {
        let Line { id, text, gold } = line.map_err(|error| EvalError::new(path, error))?;
        let id = id.as_str().map_or_else(|| id.to_string(), str::to_owned);
        if !ids.insert(id.clone()) {
            return Err(EvalError::new(path, format!("two documents have the id {id:?}")));
        }
        if documents.first().is_some_and(|first| first.gold.is_some() != gold.is_some()) {
            return Err(EvalError::new(
                path,
                format!("{id:?} differs from the first document in having `gold`: label all or none"),
            ));
        }
        documents.push(Document { id, text, gold });
    }
    if documents.is_empty() { Err(EvalError::new(path, "there are no documents in it")) } else { Ok(documents) }
}
