//! jiff's dates and times.
//!
//! jiff's parsers take more than a type holds and drop the rest: an offset, a date, a leap second.
//! Here such a text is rejected.

use jiff::civil::{Date, DateTime, Time};
use jiff::fmt::temporal::Pieces;
use jiff::tz::Offset;
use jiff::{SignedDuration, Span, Timestamp, ZonedDateTime};

use crate::shape::{Format, Shape};
use crate::syntax::Node;

pub(super) const DATE: Shape =
    Shape::Text(&Format { name: "date", layout: Some("YYYY-MM-DD"), keyword: Some("date"), ..Format::PLAIN });

/// JSON Schema's `time` and `date-time` require an offset, so these two have patterns.
pub(super) const TIME: Shape = Shape::Text(&Format {
    name: "time",
    layout: Some("HH:MM:SS"),
    pattern: Some(r"^[0-9]{2}:[0-9]{2}(:[0-9]{2}(\.[0-9]{1,9})?)?$"),
    ..Format::PLAIN
});

pub(super) const DATE_TIME: Shape = Shape::Text(&Format {
    name: "datetime",
    layout: Some("YYYY-MM-DDTHH:MM:SS"),
    pattern: Some(r"^[0-9]{4}-[0-9]{2}-[0-9]{2}T[0-9]{2}:[0-9]{2}(:[0-9]{2}(\.[0-9]{1,9})?)?$"),
    ..Format::PLAIN
});

pub(super) const TIMESTAMP: Shape = Shape::Text(&Format {
    name: "timestamp",
    layout: Some("YYYY-MM-DDTHH:MM:SS+HH:MM"),
    keyword: Some("date-time"),
    ..Format::PLAIN
});

const ZONED: Shape =
    Shape::Text(&Format { name: "timestamp", layout: Some("YYYY-MM-DDTHH:MM:SS+HH:MM[Area/City]"), ..Format::PLAIN });

const SPAN: Shape = Shape::Text(&Format {
    name: "duration",
    layout: Some("ISO 8601, like P1Y2M3DT4H"),
    keyword: Some("duration"),
    ..Format::PLAIN
});

const DURATION: Shape =
    Shape::Text(&Format { name: "duration", layout: Some("ISO 8601 with no days, like PT36H30M"), ..Format::PLAIN });

leaf!(Date, DATE, |node, decoder| decoder.date(node));
leaf!(Time, TIME, |node, decoder| decoder.parsed(node, time));
leaf!(DateTime, DATE_TIME, |node, decoder| decoder.parsed(node, date_time));
leaf!(Timestamp, TIMESTAMP, |node, decoder| {
    decoder.parsed(node, |text| with_offset(text).and_then(|(civil, offset)| offset.to_timestamp(civil).ok()))
});
leaf!(ZonedDateTime, ZONED, |node, decoder| decoder.parsed(node, |text| pieces(text).and_then(|_| text.parse().ok())));
leaf!(Span, SPAN, |node, decoder| decoder.parsed(node, iso_duration));
leaf!(SignedDuration, DURATION, |node, decoder| decoder.parsed(node, iso_duration));

pub(super) fn time(text: &str) -> Option<Time> {
    let is_bare = text.as_bytes().get(2) == Some(&b':') && text.bytes().all(|byte| matches!(byte, b'0'..=b':' | b'.'));
    text.parse().ok().filter(|_| is_bare && !has_leap_second(text))
}

pub(super) fn date_time(text: &str) -> Option<DateTime> {
    let (civil, pieces) = pieces(text)?;
    (pieces.offset().is_none() && pieces.time_zone_annotation().is_none()).then_some(civil)
}

pub(super) fn with_offset(text: &str) -> Option<(DateTime, Offset)> {
    let (civil, pieces) = pieces(text)?;
    Some((civil, pieces.to_numeric_offset()?))
}

fn pieces(text: &str) -> Option<(DateTime, Pieces<'_>)> {
    let pieces = Pieces::parse(text).ok().filter(|_| !has_leap_second(text))?;
    Some((pieces.date().to_datetime(pieces.time()?), pieces))
}

fn has_leap_second(text: &str) -> bool {
    text.contains(":60")
}

/// In jiff's other format `3m` is minutes, where a document may mean months.
fn iso_duration<T: std::str::FromStr>(text: &str) -> Option<T> {
    text.trim_start_matches('-').starts_with('P').then(|| text.parse().ok())?
}
