use std::cmp::Reverse;
use std::collections::{HashSet, VecDeque};
use std::sync::{Mutex, PoisonError};

use base64::prelude::{BASE64_STANDARD, Engine};
use percent_encoding::percent_decode_str;
use reqwest::header::HeaderMap;
use saidex_core::provider::{MediaData, Request, Turn};
use secrecy::{ExposeSecret, SecretString};
use url::Url;

/// A shorter value, such as a header's `1`, would blank out parts of ordinary words.
const MIN_SECRET_BYTES: usize = 4;

/// A word that shares this much with a secret, a digit included, is taken for that secret.
const MIN_STRETCH_BYTES: usize = 8;

/// How many of an authorizer's credentials are kept out of errors. Older ones are no longer in flight.
const MAX_ISSUED: usize = 256;

const WORD_ENDS: [char; 4] = [' ', '"', '\'', '\n'];

const REDACTED: &str = "[redacted]";

/// Every text that must not be shown, longest first.
#[derive(Clone, Debug, Default)]
pub(crate) struct Secrets(Vec<SecretString>);

impl Secrets {
    /// Adds a value, and its last word too, since a server may echo a token without its `Bearer`.
    pub fn add(&mut self, secret: &str) {
        let forms = [secret.trim(), secret.split_whitespace().next_back().unwrap_or_default()];
        for form in forms.into_iter().filter(|form| form.len() >= MIN_SECRET_BYTES) {
            // It may come back inside JSON or a URL.
            let mut spellings = vec![
                form.into(),
                form.replace('/', "\\/"),
                url::form_urlencoded::byte_serialize(form.as_bytes()).collect(),
            ];
            spellings.retain(|spelling| !self.0.iter().any(|known| known.expose_secret() == spelling));
            spellings.dedup();
            self.0.extend(spellings.into_iter().map(SecretString::from));
        }
        self.0.sort_by_key(|secret| Reverse(secret.expose_secret().len()));
    }

    pub fn of_media(request: &Request) -> Self {
        let mut secrets = Self::default();
        for turn in &request.turns {
            let Turn::User { media, .. } = turn else { continue };
            let urls = media
                .iter()
                .filter_map(|media| if let MediaData::Url(url) = media.data() { Url::parse(url).ok() } else { None });
            urls.for_each(|url| secrets.add_from_url(&url));
        }
        secrets
    }

    pub fn add_from_url(&mut self, url: &Url) {
        let decoded = |text| percent_decode_str(text).decode_utf8_lossy();
        let (user, password) = (url.username(), url.password().unwrap_or_default());
        let values = url
            .query()
            .unwrap_or_default()
            .split('&')
            .map(|pair| pair.split_once('=').map_or(pair, |(_, value)| value));
        for written in values.chain([user, password]) {
            self.add(written);
            self.add(&decoded(written));
        }
        if !(user.is_empty() && password.is_empty()) {
            self.add(&BASE64_STANDARD.encode(format!("{}:{}", decoded(user), decoded(password))));
        }
    }

    /// Whether it has a value already.
    fn has(&self, secret: &str) -> bool {
        self.0.iter().any(|known| known.expose_secret() == secret.trim())
    }

    pub fn redact(&self, text: &str) -> String {
        let text = self.0.iter().fold(text.to_owned(), |text, secret| text.replace(secret.expose_secret(), REDACTED));
        // A server may shorten a key, change its case or escape it in any way, but some stretch of it stays.
        let keys = Vec::from_iter(
            self.0.iter().map(|secret| secret.expose_secret().to_ascii_lowercase()).filter(|key| !key.contains(' ')),
        );
        let stretches = keys.iter().flat_map(|key| key.as_bytes().windows(MIN_STRETCH_BYTES));
        let stretches: HashSet<_> = stretches.filter(|stretch| stretch.iter().any(u8::is_ascii_digit)).collect();
        let words = text.split_inclusive(WORD_ENDS).map(|word| {
            let is_secret = word
                .to_ascii_lowercase()
                .as_bytes()
                .windows(MIN_STRETCH_BYTES)
                .any(|stretch| stretches.contains(stretch));
            if is_secret { [REDACTED, &word[word.trim_end_matches(WORD_ENDS).len()..]].concat() } else { word.into() }
        });
        words.collect()
    }
}

/// The credentials that an authorizer has lately given, newest last.
#[derive(Default)]
pub(crate) struct Issued(Mutex<VecDeque<Secrets>>);

impl Issued {
    /// Adds the values of the sensitive headers.
    pub fn add(&self, headers: &HeaderMap) {
        let mut issued = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        for value in headers.values().filter(|value| value.is_sensitive()).filter_map(|value| value.to_str().ok()) {
            if !issued.iter().rev().any(|secrets| secrets.has(value)) {
                issued.push_back_mut(Secrets::default()).add(value);
            }
        }
        let surplus = issued.len().saturating_sub(MAX_ISSUED);
        issued.drain(..surplus);
    }

    pub fn redact(&self, text: String) -> String {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).iter().fold(text, |text, secrets| secrets.redact(&text))
    }
}
