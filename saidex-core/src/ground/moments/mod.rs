//! Finding dates and times by their value.

mod cjk;
mod named;
mod numeric;
pub(super) mod times;

use std::ops::Range;

use jiff::civil::Date;

use super::reading::{Fit, Reading};
use crate::spelling::Locale;
use crate::spelling::numerals::runs;

/// A two-digit year below this is more likely of this century. From here on it may be of either.
const FIRST_SHORT_YEAR_OF_1900S: i16 = 30;

/// Thailand counts its years from this many before the common era.
const BUDDHIST_OFFSET: i16 = 543;

/// Every date that a text can be read to hold, in the calendar's order.
#[derive(Debug)]
pub(super) struct Dates {
    mentions: Vec<Mention>,
    /// Whether the day is first in all the numeric dates that leave no doubt.
    day_first: Option<bool>,
}

#[derive(Debug)]
struct Mention {
    date: Date,
    range: Range<usize>,
    /// None if the text has no other order.
    order: Option<Order>,
    /// Whether the reading is unlikely whatever the order.
    is_odd: bool,
}

/// The order that one reading of `03/04/2026` assumes.
#[derive(Clone, Copy, Debug)]
struct Order {
    day_first: bool,
    /// Those who write points in a date nearly all put the day first.
    has_points: bool,
}

/// The mentions found so far.
#[derive(Default)]
struct Mentions {
    all: Vec<Mention>,
    /// How many numeric dates can only have their month first, and how many their day.
    orders: [usize; 2],
}

impl Mentions {
    /// Adds a date for each year that these digits may mean. False if there is no such day.
    fn add(&mut self, year: &str, month: i8, day: i8, range: Range<usize>, order: Option<Order>, is_odd: bool) -> bool {
        let Ok(number) = year.parse::<i16>() else { return false };
        let years = match (year.len(), number) {
            (2, _) => {
                [Some((2000 + number, is_odd)), Some((1900 + number, is_odd || number < FIRST_SHORT_YEAR_OF_1900S))]
            }
            (4, 2400..2700) => [Some((number - BUDDHIST_OFFSET, is_odd)), Some((number, true))],
            (4, 1000..) => [Some((number, is_odd)), None],
            _ => return false,
        };
        let known = self.all.len();
        for (year, is_odd) in years.into_iter().flatten() {
            self.all.extend(Date::new(year, month, day).map(|date| Mention {
                date,
                range: range.clone(),
                order,
                is_odd,
            }));
        }
        self.all.len() > known
    }
}

impl Dates {
    pub fn of(text: &str) -> Self {
        let (numbers, mut mentions) = (Vec::from_iter(runs(text, &[])), Mentions::default());
        numeric::read(text, &numbers, &mut mentions);
        numbers.into_iter().for_each(|number| named::read(text, number, &mut mentions));
        cjk::read(text, &mut mentions);
        mentions.all.sort_unstable_by_key(|mention| mention.date);
        let [month_first, day_first] = mentions.orders.map(|count| count > 0);
        Self { mentions: mentions.all, day_first: (month_first != day_first).then_some(day_first) }
    }

    pub fn find(&self, date: Date, locale: Locale) -> Vec<Reading> {
        let from = &self.mentions[self.mentions.partition_point(|mention| mention.date < date)..];
        let same = from.iter().take_while(|mention| mention.date == date);
        same.filter_map(|mention| Some((mention.range.clone(), self.fit(mention, locale)?))).collect()
    }

    /// The dates that pass with no flag, each with its place.
    pub fn all(&self, locale: Locale) -> impl Iterator<Item = (Date, Range<usize>)> {
        self.mentions
            .iter()
            .filter(move |mention| self.fit(mention, locale) == Some(Fit::Likely))
            .map(|mention| (mention.date, mention.range.clone()))
    }

    fn fit(&self, mention: &Mention, locale: Locale) -> Option<Fit> {
        let is_usual = match (mention.order, locale.day_first) {
            (None, _) => true,
            (Some(order), Some(day_first)) => (order.day_first == day_first).then_some(true)?,
            (Some(order), None) => {
                self.day_first.or(order.has_points.then_some(true)).is_none_or(|usual| usual == order.day_first)
            }
        };
        Some(Fit::OtherDate.unless(is_usual && !mention.is_odd))
    }
}
