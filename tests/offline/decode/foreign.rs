//! The types behind features.

#[cfg(any(feature = "chrono", feature = "time", feature = "rust_decimal", feature = "uuid", feature = "url"))]
use saidex::IssueKind;

use crate::support::verdict::{rejects, value};

#[cfg(feature = "rust_decimal")]
#[test]
fn decimals_never_pass_through_a_float() {
    use rust_decimal::Decimal;
    #[derive(Debug, saidex::Extract)]
    struct Price(#[extract(range = 0.1..)] Decimal);
    for (reply, digits) in
        [("12345678901234567890.10", "12345678901234567890.10"), (r#""€1.050,25""#, "1050.25"), ("1e-1", "0.1")]
    {
        assert_eq!(value::<Price>(reply).0.to_string(), digits);
    }
    rejects::<Price>(IssueKind::Range, &["0.09999999999999999999", "1.00000000000000000000000000000001", "1e40"]);
}

#[cfg(feature = "chrono")]
#[test]
fn chrono_types() {
    assert_eq!(value::<chrono::NaiveDate>(r#""4 March 2026""#).to_string(), "2026-03-04");
    assert_eq!(value::<chrono::NaiveDateTime>(r#""2026-03-04T09:30:01.5""#).to_string(), "2026-03-04 09:30:01.500");
    assert_eq!(value::<chrono::DateTime<chrono::Utc>>(r#""1970-01-01T02:00:00+02:00""#).timestamp(), 0);
    rejects::<chrono::DateTime<chrono::FixedOffset>>(saidex::IssueKind::Type, &[r#""2026-03-04T09:30:00""#]);
}

#[cfg(feature = "time")]
#[test]
fn time_types() {
    assert_eq!(value::<time::Date>(r#""2024-12-31""#).to_ordinal_date(), (2024, 366));
    assert_eq!(value::<time::Time>(r#""09:30:01""#).as_hms(), (9, 30, 1));
    assert_eq!(value::<time::OffsetDateTime>(r#""1970-01-01T02:00:00+02:00""#).unix_timestamp(), 0);
    rejects::<time::PrimitiveDateTime>(saidex::IssueKind::Type, &[r#""2026-03-04T09:30:00Z""#]);
}

#[cfg(feature = "uuid")]
#[test]
fn uuids() {
    assert_eq!(value::<uuid::Uuid>(r#""00000000-0000-0000-0000-00000000002a""#).as_u128(), 42);
    rejects::<uuid::Uuid>(saidex::IssueKind::Type, &[r#""2a""#]);
    assert_eq!(saidex::prompt_schema::<uuid::Uuid>(), "uuid");
    assert_eq!(saidex::json_schema::<uuid::Uuid>()["format"], "uuid");
}

#[cfg(feature = "url")]
#[test]
fn urls() {
    assert_eq!(value::<url::Url>(r#""https://example.org/a""#).path(), "/a");
    rejects::<url::Url>(saidex::IssueKind::Type, &[r#""example.org""#, r#""Note: none given""#]);
    assert_eq!(saidex::prompt_schema::<url::Url>(), "url (with its scheme)");
    assert_eq!(saidex::json_schema::<url::Url>()["format"], "uri");
}
