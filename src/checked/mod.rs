//! Identifiers and codes that are checked as they are read.
//!
//! Each is cleaned first, on record, and holds the cleaned text. They also parse from a string,
//! and serialise as one.

mod spellings;

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use crate::{Extract, Issue};
use spellings::{as_address, as_code, as_country, as_currency, as_dialled, as_language};

macro_rules! checked {
    ($(#[doc = $doc:literal])* $name:ident, $description:literal, $clean:path, $check:path, $spellings:path) => {
        $(#[doc = $doc])*
        #[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Extract, Serialize)]
        #[extract(crate = crate, description = $description, spellings = $spellings)]
        pub struct $name(#[extract(sanitize = $clean, validate = $check)] String);

        impl $name {
            /// The cleaned text.
            pub fn as_str(&self) -> &str {
                &self.0
            }
        }

        impl FromStr for $name {
            type Err = Issue;

            fn from_str(text: &str) -> Result<Self, Issue> {
                let clean = $clean(text);
                $check(&clean).map(|()| Self(clean))
            }
        }

        impl<'de> Deserialize<'de> for $name {
            fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                String::deserialize(deserializer)?.parse().map_err(serde::de::Error::custom)
            }
        }

        impl fmt::Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                self.0.fmt(f)
            }
        }
    };
}

checked! {
    /// A bank account number, with its country's format and its checksum checked.
    Iban, "An IBAN, as written", compact, iban, as_code
}
checked! {
    /// A securities number, with its check digit checked.
    Isin, "An ISIN, as written", compact, isin, as_code
}
checked! {
    /// A VAT id of the EU, the United Kingdom, Switzerland or Norway. Its country's format is checked, but no checksum.
    VatId, "A VAT id with its country prefix, as written", compact, vat_id, as_code
}
checked! {
    /// A telephone number that its country's plan allows, in E.164 form.
    Phone, "A phone number with its country code, starting with +", e164, phone, as_dialled
}
checked! {
    /// An e-mail address at a public domain.
    Email, "An e-mail address", trimmed, email, as_address
}
checked! {
    /// An ISO 3166-1 alpha-2 code.
    CountryCode, "A two-letter ISO country code", upper, country, as_country
}
checked! {
    /// An ISO 4217 code.
    CurrencyCode, "A three-letter ISO currency code", upper, currency, as_currency
}
checked! {
    /// An ISO 639-1 code.
    LanguageCode, "A two-letter ISO language code", lower, language, as_language
}

/// What follows each country's prefix: `9` is a digit, `a` a letter and `?` either.
const VAT_FORMATS: &str = "AT:U99999999 BE:9999999999 BG:999999999,9999999999 CY:99999999a \
    CZ:99999999,999999999,9999999999 DE:999999999 DK:99999999 EE:999999999 EL:999999999 ES:?9999999? FI:99999999 \
    FR:??999999999 HR:99999999999 HU:99999999 IE:9?99999a,9999999aa IT:99999999999 LT:999999999,999999999999 \
    LU:99999999 LV:99999999999 MT:99999999 NL:999999999B99 PL:9999999999 PT:999999999 \
    RO:99,999,9999,99999,999999,9999999,99999999,999999999,9999999999 SE:999999999901 SI:99999999 SK:9999999999 \
    GB:999999999,999999999999,GD999,HA999 XI:999999999,999999999999 \
    CH:E999999999,E999999999MWST,E999999999TVA,E999999999IVA NO:999999999,999999999MVA";

fn trimmed(text: &str) -> String {
    text.trim().into()
}

fn upper(text: &str) -> String {
    text.trim().to_ascii_uppercase()
}

fn lower(text: &str) -> String {
    text.trim().to_ascii_lowercase()
}

fn compact(text: &str) -> String {
    text.replace(|c: char| c.is_whitespace() || matches!(c, '.' | '-'), "").to_ascii_uppercase()
}

/// An extension or letters would be lost in E.164, so such a text is left for the check to refuse.
fn e164(text: &str) -> String {
    let international = text.trim().strip_prefix("00").map_or_else(|| trimmed(text), |rest| format!("+{rest}"));
    let is_plain =
        international.len() < 40 && international.chars().all(|c| c.is_ascii_digit() || "+ ()./-".contains(c));
    let number = is_plain.then(|| phonenumber::parse(None, &international).ok()).flatten();
    number.map_or(international, |number| number.to_string())
}

fn require(holds: bool, message: &'static str) -> Result<(), Issue> {
    if holds { Ok(()) } else { Err(Issue::new(message)) }
}

fn iban(text: &str) -> Result<(), Issue> {
    use iban::{ParseBaseIbanError::InvalidChecksum, ParseIbanError::InvalidBaseIban};
    match text.parse::<iban::Iban>() {
        Ok(_) => Ok(()),
        Err(InvalidBaseIban { source: InvalidChecksum }) => {
            Err(Issue::new("the IBAN's checksum fails: check each character"))
        }
        Err(_) => Err(Issue::new("expected an IBAN in its country's format, such as DE89370400440532013000")),
    }
}

fn isin(text: &str) -> Result<(), Issue> {
    match isin::parse(text) {
        Ok(_) => Ok(()),
        Err(isin::Error::IncorrectCheckDigit { .. }) => {
            Err(Issue::new("the ISIN's checksum fails: check each character"))
        }
        Err(_) => Err(Issue::new("expected an ISIN: 2 letters, 9 letters or digits, and a digit")),
    }
}

fn vat_id(text: &str) -> Result<(), Issue> {
    let (country, number) = text.split_at_checked(2).unwrap_or_default();
    let formats =
        VAT_FORMATS.split(' ').filter_map(|entry| entry.split_once(':')).find(|(prefix, _)| *prefix == country);
    let (_, formats) =
        formats.ok_or_else(|| Issue::new("expected a European VAT id that starts with its country's two letters"))?;
    let fits = |format: &str| {
        format.len() == number.len()
            && format.chars().zip(number.chars()).all(|(wanted, c)| match wanted {
                '9' => c.is_ascii_digit(),
                'a' => c.is_ascii_alphabetic(),
                '?' => c.is_ascii_alphanumeric(),
                _ => c == wanted,
            })
    };
    require(formats.split(',').any(fits), "the VAT id is not in its country's format")
}

fn phone(text: &str) -> Result<(), Issue> {
    let is_e164 = text.len() <= 16
        && text.strip_prefix('+').is_some_and(|digits| digits.bytes().all(|byte| byte.is_ascii_digit()));
    require(is_e164, "expected a phone number that starts with + and its country code, with no extension")?;
    require(
        phonenumber::parse(None, text).is_ok_and(|number| number.is_valid()),
        "no such phone number exists in its country",
    )
}

fn email(text: &str) -> Result<(), Issue> {
    let options = email_address::Options::default().with_required_tld().without_display_text().without_domain_literal();
    require(
        email_address::EmailAddress::parse_with_options(text, options).is_ok(),
        "expected an e-mail address, such as name@example.org",
    )
}

fn country(text: &str) -> Result<(), Issue> {
    require(celes::Country::from_alpha2(text).is_ok(), "expected an ISO 3166 country code, such as GB")
}

fn currency(text: &str) -> Result<(), Issue> {
    require(iso_currency::Currency::from_code(text).is_some(), "expected an ISO 4217 currency code, such as EUR")
}

fn language(text: &str) -> Result<(), Issue> {
    require(isolang::Language::from_639_1(text).is_some(), "expected an ISO 639-1 language code, such as en")
}
