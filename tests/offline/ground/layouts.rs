//! Random records, laid out in many ways: every true value passes, and its span is in its own row.

use std::ops::Range;

use proptest::prelude::*;
use saidex::{Date, Extract, Locale};
use serde_json::{Value, json};

use crate::support::grounding::run;
use crate::support::verdict::seeded;

#[derive(Clone, Debug, Extract)]
#[extract(grounded)]
struct Row {
    name: String,
    date: Date,
    quantity: u32,
    amount: f64,
}

/// How a country writes: its group and decimal marks, its zero, its minus, its money and its dates.
struct Custom {
    marks: [&'static str; 2],
    zero: char,
    negative: &'static str,
    money: &'static str,
    date: &'static str,
    months: &'static str,
}

const fn custom(marks: [&'static str; 2], zero: char, [negative, money, date, months]: [&'static str; 4]) -> Custom {
    Custom { marks, zero, negative, money, date, months }
}

const CUSTOMS: [Custom; 10] = [
    custom([",", "."], '0', ["(#)", "$#", "%m/%d/%Y", ""]),
    custom([",", "."], '0', ["-#", "£#", "%-d %B %Y", ""]),
    custom([".", ","], '0', ["-#", "# €", "%d.%m.%Y", ""]),
    custom(
        [" ", ","],
        '0',
        ["−#", "# €", "%-d @ %Y", "janv. févr. mars avr. mai juin juil. août sept. oct. nov. déc."],
    ),
    custom(["’", "."], '0', ["#-", "CHF #", "%d.%m.%y", ""]),
    custom([".", ","], '0', ["-#", "R$ #", "%d/%m/%Y", ""]),
    custom(
        ["\u{A0}", ","],
        '0',
        [
            "-#",
            "# ₽",
            "%-d @ %Y г.",
            "января февраля марта апреля мая июня июля августа сентября октября ноября декабря",
        ],
    ),
    custom([",", "."], '０', ["▲#", "#円", "%Y年%-m月%-d日", ""]),
    custom(["٬", "٫"], '٠', ["-#", "#", "%Y/%m/%d", ""]),
    custom([",", "."], '०', ["-#", "₹#", "%d-%m-%Y", ""]),
];

impl Custom {
    fn cells(&self, row: &Row, has_money: bool) -> [String; 4] {
        let cents = (row.amount.abs() * 100.0).round() as u64;
        let whole = (cents / 100).to_string();
        let groups = Vec::from_iter(whole.as_bytes().rchunks(3).rev().map(|group| str::from_utf8(group).unwrap()));
        let mut amount = format!("{}{}{:02}", groups.join(self.marks[0]), self.marks[1], cents % 100);
        for (applies, pattern) in [(has_money, self.money), (row.amount < 0.0, self.negative)] {
            amount = if applies { pattern.replace('#', &amount) } else { amount };
        }
        let month = self.months.split(' ').nth(row.date.month() as usize - 1).unwrap_or_default();
        let date = row.date.strftime(self.date).to_string().replace('@', month);
        let digit = |c: char| c.to_digit(10).map_or(c, |digit| char::from_u32(self.zero as u32 + digit).unwrap());
        let [date, quantity, amount] =
            [date, row.quantity.to_string(), amount].map(|cell| cell.chars().map(digit).collect());
        [row.name.clone(), date, quantity, amount]
    }
}

#[derive(Clone, Copy, Debug)]
enum Layout {
    Csv,
    Columns,
    Spaces,
    Html,
}

impl Layout {
    fn row(self, cells: [String; 4]) -> String {
        let [name, date, quantity, amount] = &cells;
        match self {
            Self::Csv => {
                cells.map(|cell| if cell.contains(',') { format!("\"{cell}\"") } else { cell }).join(",") + "\r\n"
            }
            Self::Columns => format!("{name:<24}{date:<24}{quantity:>6}{amount:>24}\n"),
            Self::Spaces => cells.join(" ") + "\n",
            Self::Html => {
                let escaped =
                    cells.map(|cell| cell.replace('&', "&amp;").replace('\u{A0}', "&nbsp;").replace('ü', "&uuml;"));
                format!(
                    "<tr class=\"row\">\n{}</tr>\n",
                    escaped.map(|cell| format!("  <td width=\"120\"><b>{cell}</b></td>\n")).concat()
                )
            }
        }
    }
}

/// Few names, days and amounts, so that rows share values.
fn row() -> impl Strategy<Value = Row> {
    let name = prop::sample::select(&["Pen", "Blue Pen", "Müller & Sohn", "Cable, red", "Bolt 12", "Desk"][..]);
    let cents = prop_oneof![Just(12_000_i64), Just(200), -500_000..500_000_000_i64];
    (name, prop_oneof![0..3_i64, 0..900_i64], prop_oneof![1..4_u32, Just(120), 1..999_u32], cents).prop_map(
        |(name, days, quantity, cents)| Row {
            name: name.into(),
            date: Date::constant(2026, 3, 1) + jiff::Span::new().days(days),
            quantity,
            amount: cents as f64 / 100.0,
        },
    )
}

proptest! {
    #![proptest_config(seeded(600))]

    #[test]
    fn every_value_is_found_in_its_own_row(
        rows in prop::collection::vec(row(), 1..12),
        layout in prop::sample::select(&[Layout::Csv, Layout::Columns, Layout::Spaces, Layout::Html][..]),
        custom in 0..CUSTOMS.len(),
        has_money: bool,
    ) {
        let mut text = "Page 1 of 2\n".to_owned() + &layout.row(["Item", "Date", "Qty", "Amount"].map(String::from));
        let mut add = |row| -> Range<usize> {
            let start = text.len();
            text += &layout.row(CUSTOMS[custom].cells(row, has_money));
            start..text.len()
        };
        let ranges = Vec::from_iter(rows.iter().map(&mut add));
        let item = |row: &Row| json!({"name": row.name, "date": row.date, "quantity": row.quantity, "amount": row.amount});
        let run = run::<Vec<Row>>(&Value::from_iter(rows.iter().map(item)), &text, Locale::new());
        prop_assert!(run.result.is_ok(), "{text}\n{:?}", run.stats.issues);
        prop_assert_eq!(run.stats.spans.len(), 4 * rows.len());
        for (spans, row) in run.stats.spans.chunks(4).zip(ranges) {
            for span in spans {
                prop_assert!(row.start <= span.range.start && span.range.end <= row.end, "{text}\n{span:?} is not in {row:?}");
            }
        }
        // Only single spaces between columns leave a number open to doubt.
        prop_assert!(matches!(layout, Layout::Spaces) || run.stats.flags().count() == 0, "{text}\n{:?}", run.stats.issues);
    }
}
