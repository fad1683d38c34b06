use std::path::Path;

use saidex_core::{Error, ErrorKind, Input, Stats};

/// An input, with the id by which its result is known.
#[derive(Debug)]
pub struct Document {
    pub(crate) id: String,
    pub(crate) input: Result<Input, Error>,
    /// A file's path, which is its id if another file has its name.
    pub(crate) path: Option<String>,
}

impl Document {
    /// The id must be unique in the job, and the same after a restart.
    pub fn new(id: impl Into<String>, input: impl Into<Input>) -> Self {
        Self { id: id.into(), input: Ok(input.into()), path: None }
    }

    /// A UTF-8 text file, with its name as the id, or its path if an earlier document has that id.
    /// If it cannot be read, that is its result.
    pub fn read(path: impl AsRef<Path>) -> Self {
        let path = path.as_ref();
        let refused =
            |cause: &dyn std::fmt::Display| Error::new(ErrorKind::Input, format!("{}: {cause}", path.display()));
        let input = match std::fs::read_to_string(path) {
            // UTF-16 without a BOM is valid UTF-8, with a NUL after each letter.
            Ok(text) if text.contains('\0') => Err(refused(&"this is not UTF-8 text: it has NUL bytes")),
            Ok(text) => Ok(text.into()),
            Err(error) => Err(refused(&error)),
        };
        Self {
            id: path.file_name().unwrap_or(path.as_os_str()).to_string_lossy().into_owned(),
            input,
            path: Some(path.to_string_lossy().into_owned()),
        }
    }
}

/// What came of one document.
#[derive(Debug)]
#[non_exhaustive]
pub struct Finished<T> {
    /// The document's id.
    pub id: String,
    /// The value, or why there is none.
    pub result: Result<T, Error>,
    /// The record of its run.
    pub stats: Stats,
    /// Whether it comes from the journal.
    pub is_resumed: bool,
}
