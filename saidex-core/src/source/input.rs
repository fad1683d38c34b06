use std::borrow::Cow;
use std::collections::HashSet;
use std::sync::Arc;

use serde_json::json;

use super::{Media, Source};
use crate::fingerprint::{combined, stable_hash};
use crate::spelling::Locale;

/// What a value is extracted from: a text, named passages, images and PDFs.
///
/// Any string and any [`Media`] converts into one.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Input {
    pub(crate) sources: Vec<Source>,
    pub(crate) media: Vec<Media>,
    pub(crate) question: Option<String>,
    pub(crate) locale: Locale,
}

impl Input {
    /// Texts with names, which a [`Citation`](crate::Citation) and a [`Span`](crate::Span) refer to.
    pub fn passages(passages: impl IntoIterator<Item = (impl Into<String>, impl Into<Arc<str>>)>) -> Self {
        let sources = passages.into_iter().map(|(name, text)| Source::new(Some(name.into()), text.into()));
        Self { sources: sources.collect(), ..Self::default() }
    }

    /// Adds an image or a PDF.
    pub fn with(mut self, media: Media) -> Self {
        self.media.push(media);
        self
    }

    /// Adds a question about the input. It is no evidence: nothing is grounded in it.
    pub fn question(self, question: impl Into<String>) -> Self {
        Self { question: Some(question.into()), ..self }
    }

    /// How this input writes dates and numbers. What it leaves open is taken from the extractor's locale.
    pub fn locale(self, locale: Locale) -> Self {
        Self { locale, ..self }
    }

    pub(crate) fn hash(&self) -> u64 {
        let texts =
            self.texts().map(|source| stable_hash(source.name().or(Some("")).into_iter().chain(lines(source.text()))));
        let media = stable_hash(self.media.iter().map(Media::identity));
        let Locale { day_first, decimal_mark } = self.locale;
        let locale =
            (self.locale != Locale::new()).then(|| stable_hash([json!([day_first, decimal_mark]).to_string()]));
        combined(texts.chain([media, stable_hash(&self.question)]).chain(locale))
    }

    /// The sources that are not blank.
    pub(crate) fn texts(&self) -> impl Iterator<Item = &Source> {
        self.sources.iter().filter(|source| !source.is_blank())
    }

    pub(crate) fn has_evidence(&self) -> bool {
        !self.media.is_empty() || self.texts().next().is_some()
    }

    pub(crate) fn repeated_name(&self) -> Option<&str> {
        let mut seen = HashSet::new();
        self.sources.iter().filter_map(Source::name).find(|name| !seen.insert(*name))
    }
}

/// The lines of a text, which are the same whether or not it was saved with a BOM or CRLF.
pub(crate) fn lines(text: &str) -> impl Iterator<Item = &str> {
    text.trim_start_matches('\u{FEFF}').trim_end().lines()
}

macro_rules! from_text {
    ($($ty:ty),*) => {$(
        impl From<$ty> for Input {
            fn from(text: $ty) -> Self {
                Arc::<str>::from(&text[..]).into()
            }
        }
    )*};
}
from_text!(&str, &&str, String, &String, Cow<'_, str>);

impl From<Arc<str>> for Input {
    fn from(text: Arc<str>) -> Self {
        Self { sources: vec![Source::new(None, text)], ..Self::default() }
    }
}

impl From<Media> for Input {
    fn from(media: Media) -> Self {
        Self::default().with(media)
    }
}
