//! Other crates' types, each behind the feature of its name.

#[cfg(feature = "chrono")]
mod chrono_types {
    use chrono::{DateTime, FixedOffset, NaiveDate, NaiveDateTime, NaiveTime, Utc};
    use jiff::civil;

    use crate::decode::Miss;
    use crate::decode::types::times::{self, DATE, DATE_TIME, TIME, TIMESTAMP};
    use crate::shape::Shape;
    use crate::syntax::Node;

    leaf!(NaiveDate, DATE, |node, decoder| date(decoder.date(node)?).ok_or(Miss::Form));
    leaf!(NaiveTime, TIME, |node, decoder| decoder.parsed(node, |text| time(times::time(text)?)));
    leaf!(NaiveDateTime, DATE_TIME, |node, decoder| decoder.parsed(node, |text| date_time(times::date_time(text)?)));
    leaf!(DateTime<FixedOffset>, TIMESTAMP, |node, decoder| decoder.parsed(node, with_offset));
    leaf!(DateTime<Utc>, TIMESTAMP, |node, decoder| decoder.parsed(node, with_offset).map(|moment| moment.to_utc()));

    fn date(date: civil::Date) -> Option<NaiveDate> {
        NaiveDate::from_yo_opt(date.year().into(), date.day_of_year() as u32)
    }

    fn time(time: civil::Time) -> Option<NaiveTime> {
        let since_midnight = time.duration_since(civil::Time::midnight()).unsigned_abs();
        NaiveTime::from_num_seconds_from_midnight_opt(since_midnight.as_secs() as u32, since_midnight.subsec_nanos())
    }

    fn date_time(civil: civil::DateTime) -> Option<NaiveDateTime> {
        Some(date(civil.date())?.and_time(time(civil.time())?))
    }

    fn with_offset(text: &str) -> Option<DateTime<FixedOffset>> {
        let (civil, offset) = times::with_offset(text)?;
        date_time(civil)?.and_local_timezone(FixedOffset::east_opt(offset.seconds())?).single()
    }
}

#[cfg(feature = "time")]
mod time_types {
    use jiff::civil;
    use time::{Date, OffsetDateTime, PrimitiveDateTime, Time, UtcDateTime, UtcOffset};

    use crate::decode::Miss;
    use crate::decode::types::times::{self, DATE, DATE_TIME, TIME, TIMESTAMP};
    use crate::shape::Shape;
    use crate::syntax::Node;

    leaf!(Date, DATE, |node, decoder| date(decoder.date(node)?).ok_or(Miss::Form));
    leaf!(Time, TIME, |node, decoder| decoder.parsed(node, times::time).map(time));
    leaf!(PrimitiveDateTime, DATE_TIME, |node, decoder| decoder
        .parsed(node, |text| date_time(times::date_time(text)?)));
    leaf!(OffsetDateTime, TIMESTAMP, |node, decoder| decoder.parsed(node, with_offset));
    leaf!(UtcDateTime, TIMESTAMP, |node, decoder| decoder.parsed(node, |text| with_offset(text)?.checked_to_utc()));

    fn date(date: civil::Date) -> Option<Date> {
        Date::from_ordinal_date(date.year().into(), date.day_of_year() as u16).ok()
    }

    fn time(time: civil::Time) -> Time {
        Time::MIDNIGHT + time.duration_since(civil::Time::midnight()).unsigned_abs()
    }

    fn date_time(civil: civil::DateTime) -> Option<PrimitiveDateTime> {
        Some(date(civil.date())?.with_time(time(civil.time())))
    }

    fn with_offset(text: &str) -> Option<OffsetDateTime> {
        let (civil, offset) = times::with_offset(text)?;
        Some(date_time(civil)?.assume_offset(UtcOffset::from_whole_seconds(offset.seconds()).ok()?))
    }
}

#[cfg(feature = "rust_decimal")]
mod decimal {
    use std::cmp::Ordering;

    use rust_decimal::Decimal;

    use crate::check::Numeric;
    use crate::shape::{Number, Shape};
    use crate::spelling::number;
    use crate::syntax::Node;

    leaf!(Decimal, Shape::Number, |node, decoder| {
        let text = decoder.number(node, false)?;
        // As written first, to keep the scale of `1.50`.
        let exact = Self::from_str_exact(&text).ok().or_else(|| Self::from_str_exact(&number::plain(&text)?).ok());
        exact.ok_or_else(|| decoder.inexact(node))
    });

    #[diagnostic::do_not_recommend]
    impl Numeric for Decimal {
        /// An end prints as the digits that the user wrote, so `0.1` is exactly a tenth.
        fn compare(&self, end: Number) -> Option<Ordering> {
            let beyond_any_decimal = || 0.0.partial_cmp(&end.as_f64());
            end.to_string().parse::<Self>().map_or_else(|_| beyond_any_decimal(), |end| Some(self.cmp(&end)))
        }
    }
}

#[cfg(feature = "uuid")]
mod uuid_type {
    use crate::shape::{Format, Shape};
    use crate::syntax::Node;

    const UUID: Shape = Shape::Text(&Format { name: "uuid", keyword: Some("uuid"), ..Format::PLAIN });
    leaf!(uuid::Uuid, UUID, |node, decoder| decoder.parsed(node, |text| text.parse().ok()));
}

#[cfg(feature = "url")]
mod url_type {
    use crate::shape::{Format, Shape};
    use crate::syntax::Node;

    const URL: Shape =
        Shape::Text(&Format { name: "url", layout: Some("with its scheme"), keyword: Some("uri"), ..Format::PLAIN });

    // The URL parser would take "Note: none given" for a URL with the scheme "note".
    leaf!(url::Url, URL, |node, decoder| {
        decoder.parsed(node, |text| text.parse().ok().filter(|_| !text.contains(char::is_whitespace)))
    });
}
