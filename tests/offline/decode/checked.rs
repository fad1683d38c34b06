//! The identifiers behind the feature `checked`.

use std::fmt::{Debug, Display};

use saidex::Extract;
use saidex::checked::{CountryCode, CurrencyCode, Email, Iban, Isin, LanguageCode, Phone, VatId};

use crate::support::verdict::{rejection, value};

#[track_caller]
fn reads<T: Extract + Debug + Display>(written: &str, clean: &str, wrong: &[(&str, &str)]) {
    assert_eq!(value::<T>(&format!("{written:?}")).to_string(), clean);
    for (text, cause) in wrong {
        let rejection = rejection::<T>(&format!("{text:?}"));
        assert!(rejection.issues()[0].message().contains(cause), "{rejection}");
    }
}

#[test]
fn each_is_cleaned_and_a_wrong_form_is_told_from_a_wrong_checksum() {
    reads::<Iban>(
        "de89 3704 0044 0532 0130 00",
        "DE89370400440532013000",
        &[("DE89370400440532013001", "checksum"), ("é", "format")],
    );
    reads::<Isin>("us 0378331005", "US0378331005", &[("US0378331006", "checksum"), ("US03783é", "expected")]);
    reads::<VatId>("nl 1234.56.789-b01", "NL123456789B01", &[("DE12345678", "format"), ("é1", "starts with")]);
    reads::<Phone>(
        "0044 (0)20 7946 0958",
        "+442079460958",
        &[("020 7946 0958", "country code"), ("+44 20 7946 09", "no such"), ("+442079460958 x2", "extension")],
    );
    reads::<Email>(
        " a@example.org",
        "a@example.org",
        &[("a@localhost", "expected"), ("A <a@example.org>", "expected")],
    );
    reads::<CountryCode>("gb", "GB", &[("UK", "ISO")]);
    reads::<CurrencyCode>("eur ", "EUR", &[("EURO", "ISO")]);
    reads::<LanguageCode>("PT", "pt", &[("xx", "ISO")]);
}

#[test]
fn serde_cannot_make_an_unchecked_one() {
    assert_eq!(serde_json::from_str::<CountryCode>(r#""fr""#).unwrap().as_str(), "FR");
    assert!(serde_json::from_str::<CountryCode>(r#""UK""#).is_err());
}
