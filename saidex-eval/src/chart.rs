use plotters::coord::Shift;
use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};

use crate::{Results, Standing};

const LABEL_WIDTH: u32 = 170;
const PANEL_WIDTH: u32 = 210;
const ROW_HEIGHT: u32 = 30;
const HEAD_HEIGHT: u32 = 34;
const MAX_LABEL_CHARS: usize = 24;

/// A column of bars, one for each contender.
struct Panel {
    title: &'static str,
    colour: RGBColor,
    /// The value of a full bar. None is the largest there is.
    full: Option<f64>,
    unit: &'static str,
    decimals: usize,
    value: fn(&Standing) -> Option<f64>,
}

const PANELS: [Panel; 4] = [
    Panel {
        title: "Returned a value",
        colour: RGBColor(120, 160, 205),
        full: Some(100.0),
        unit: "%",
        decimals: 0,
        value: |standing| Some(standing.success.rate() * 100.0),
    },
    Panel {
        title: "Fields right",
        colour: RGBColor(70, 150, 110),
        full: Some(100.0),
        unit: "%",
        decimals: 0,
        value: |standing| Some(standing.accuracy.as_ref()?.fields.rate() * 100.0),
    },
    Panel {
        title: "Time for each document",
        colour: RGBColor(220, 165, 80),
        full: None,
        unit: " s",
        decimals: 1,
        value: |standing| Some(standing.mean_latency.as_secs_f64()),
    },
    Panel {
        title: "Tokens for each document",
        colour: RGBColor(160, 140, 195),
        full: None,
        unit: "",
        decimals: 0,
        value: |standing| Some(standing.usage.total_tokens() as f64 / standing.success.total as f64),
    },
];

pub(crate) type Area<'a> = DrawingArea<SVGBackend<'a>, Shift>;
pub(crate) type Drawn = Result<(), DrawingAreaErrorKind<std::io::Error>>;

impl Results {
    /// Success, accuracy, time and tokens as bars, in SVG.
    pub fn to_chart(&self) -> String {
        let standings = self.standings();
        let panels: Vec<_> =
            PANELS.iter().filter(|panel| standings.iter().any(|standing| (panel.value)(standing).is_some())).collect();
        let size =
            (LABEL_WIDTH + PANEL_WIDTH * panels.len() as u32, HEAD_HEIGHT + ROW_HEIGHT * standings.len() as u32 + 6);
        let mut svg = String::new();
        // Drawing into a string cannot fail.
        let _ = draw(&SVGBackend::with_string(&mut svg, size).into_drawing_area(), &panels, &standings);
        svg
    }
}

pub(crate) fn label(contender: &str) -> String {
    contender.chars().filter(|c| !c.is_control()).take(MAX_LABEL_CHARS).collect()
}

fn draw(area: &Area<'_>, panels: &[&Panel], standings: &[Standing]) -> Drawn {
    area.fill(&WHITE)?;
    let font = TextStyle::from(("sans-serif", 16)).pos(Pos::new(HPos::Left, VPos::Center));
    let middle = |row: usize| (HEAD_HEIGHT + ROW_HEIGHT * row as u32 + ROW_HEIGHT / 2) as i32;
    for (row, standing) in standings.iter().enumerate() {
        area.draw_text(&label(&standing.contender), &font, (4, middle(row)))?;
    }
    for (column, panel) in (0..).zip(panels) {
        let left = (LABEL_WIDTH + PANEL_WIDTH * column) as i32;
        area.draw_text(panel.title, &font, (left, HEAD_HEIGHT as i32 / 2))?;
        let full =
            panel.full.unwrap_or_else(|| standings.iter().filter_map(panel.value).fold(f64::MIN_POSITIVE, f64::max));
        for (row, value) in standings.iter().map(panel.value).enumerate().filter_map(|(row, value)| Some((row, value?)))
        {
            let right = left + (value / full * f64::from(PANEL_WIDTH - 70)) as i32;
            area.draw(&Rectangle::new([(left, middle(row) - 9), (right, middle(row) + 9)], panel.colour.filled()))?;
            area.draw_text(&format!("{value:.*}{}", panel.decimals, panel.unit), &font, (right + 6, middle(row)))?;
        }
    }
    area.present()
}
