use std::fmt;
use std::path::Path;
use std::sync::Arc;

use crate::outcome::{Error, ErrorKind};

/// No provider takes a larger file inline.
const MAX_BYTES: u64 = 50 << 20;

const PDF: &str = "application/pdf";

/// An image or a PDF to extract from.
#[derive(Clone)]
pub struct Media {
    mime_type: &'static str,
    data: MediaData,
}

/// Where the content of a [`Media`] is.
#[derive(Clone, Debug)]
pub enum MediaData {
    /// Here.
    Bytes(Arc<[u8]>),
    /// At an address that the provider fetches.
    Url(String),
}

impl Media {
    /// A PNG, JPEG, GIF, WebP or PDF, told by its first bytes.
    ///
    /// # Errors
    ///
    /// If it is none of them, or is larger than 50 MiB.
    pub fn from_bytes(bytes: impl Into<Arc<[u8]>>) -> Result<Self, Error> {
        let bytes = bytes.into();
        check_size(bytes.len() as u64)?;
        let mime_type = match &bytes[..] {
            [0x89, b'P', b'N', b'G', ..] => "image/png",
            [0xFF, 0xD8, 0xFF, ..] => "image/jpeg",
            [b'G', b'I', b'F', b'8', ..] => "image/gif",
            [b'R', b'I', b'F', b'F', _, _, _, _, b'W', b'E', b'B', b'P', ..] => "image/webp",
            [b'%', b'P', b'D', b'F', ..] => PDF,
            _ => return Err(Error::new(ErrorKind::Input, "the file is not a PNG, JPEG, GIF, WebP or PDF")),
        };
        Ok(Self { mime_type, data: MediaData::Bytes(bytes) })
    }

    /// The same, read from a file.
    ///
    /// # Errors
    ///
    /// Also if the file cannot be read.
    pub fn from_path(path: impl AsRef<Path>) -> Result<Self, Error> {
        let path = path.as_ref();
        let in_file = |cause: &dyn fmt::Display| Error::new(ErrorKind::Input, format!("{}: {cause}", path.display()));
        check_size(path.metadata().map_err(|error| in_file(&error))?.len()).map_err(|error| in_file(&error))?;
        Self::from_bytes(std::fs::read(path).map_err(|error| in_file(&error))?).map_err(|error| in_file(&error))
    }

    /// An image that the provider fetches. It is taken for a JPEG unless its name says otherwise.
    pub fn image_url(url: impl Into<String>) -> Self {
        let url = url.into();
        let name = url.split(['?', '#']).next().unwrap_or_default().to_lowercase();
        let named = ["image/png", "image/gif", "image/webp"]
            .into_iter()
            .find(|kind| name.ends_with(&kind.replace("image/", ".")));
        Self { mime_type: named.unwrap_or("image/jpeg"), data: MediaData::Url(url) }
    }

    /// A PDF that the provider fetches.
    pub fn pdf_url(url: impl Into<String>) -> Self {
        Self { mime_type: PDF, data: MediaData::Url(url.into()) }
    }

    /// Such as `image/png`.
    pub fn mime_type(&self) -> &'static str {
        self.mime_type
    }

    /// Whether it is a PDF, and not an image.
    pub fn is_pdf(&self) -> bool {
        self.mime_type == PDF
    }

    pub(crate) fn identity(&self) -> &[u8] {
        match &self.data {
            MediaData::Bytes(bytes) => bytes,
            MediaData::Url(url) => url.as_bytes(),
        }
    }

    /// The content, or its address.
    pub fn data(&self) -> &MediaData {
        &self.data
    }
}

fn check_size(bytes: u64) -> Result<(), Error> {
    if bytes <= MAX_BYTES {
        Ok(())
    } else {
        Err(Error::new(ErrorKind::Input, format!("the file is larger than {} MiB", MAX_BYTES >> 20)))
    }
}

/// Leaves out the content, and the URL, which may be signed.
impl fmt::Debug for Media {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Media").field("mime_type", &self.mime_type).finish_non_exhaustive()
    }
}
