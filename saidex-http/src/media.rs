use base64::prelude::{BASE64_STANDARD, Engine};
use saidex_core::provider::{Media, MediaData};

/// Bytes as every provider takes them inline.
pub fn base64(bytes: &[u8]) -> String {
    BASE64_STANDARD.encode(bytes)
}

/// The media's own URL, or a `data:` URL that holds it.
pub fn data_url(media: &Media) -> String {
    match media.data() {
        MediaData::Url(url) => url.clone(),
        MediaData::Bytes(bytes) => format!("data:{};base64,{}", media.mime_type(), base64(bytes)),
    }
}
