//! The chart of error against the share of fields that is accepted.

use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};

use crate::chart::{Area, Drawn, label};
use crate::{Ranking, Results};

const SIZE: (u32, u32) = (720, 340);
const LEFT: i32 = 56;
const RIGHT: i32 = 470;
const TOP: i32 = 40;
const BOTTOM: i32 = 286;

/// They stay apart for the colour-blind.
const COLOURS: [RGBColor; 6] = [
    RGBColor(0, 114, 178),
    RGBColor(213, 94, 0),
    RGBColor(0, 158, 115),
    RGBColor(204, 121, 167),
    RGBColor(230, 159, 0),
    RGBColor(86, 180, 233),
];

impl Results {
    /// For each contender, the share of wrong fields among the most confident, as more and more are accepted, in SVG.
    /// A dot marks the fields that need no review. None without labels.
    pub fn to_confidence_chart(&self) -> Option<String> {
        let standings = self.standings();
        let curves = standings.iter().filter_map(|standing| Some((&*standing.contender, standing.ranking.as_ref()?)));
        let (curves, mut svg) = (Vec::from_iter(curves), String::new());
        // Drawing into a string cannot fail.
        let _ = draw(&SVGBackend::with_string(&mut svg, SIZE).into_drawing_area(), &curves);
        (!curves.is_empty()).then_some(svg)
    }
}

fn draw(area: &Area<'_>, curves: &[(&str, &Ranking)]) -> Drawn {
    area.fill(&WHITE)?;
    let font = |across| TextStyle::from(("sans-serif", 16)).pos(Pos::new(across, VPos::Center));
    let worst =
        curves.iter().flat_map(|(_, ranking)| &ranking.errors_above).map(|errors| errors.rate()).fold(0.0, f64::max);
    let top = (worst * 20.0).ceil().max(1.0) / 20.0;
    let point = |share: f64, error: f64| {
        (LEFT + (share * f64::from(RIGHT - LEFT)) as i32, BOTTOM - (error / top * f64::from(BOTTOM - TOP)) as i32)
    };
    area.draw_text("Wrong among the accepted fields", &font(HPos::Left), (4, TOP / 2 - 4))?;
    area.draw_text(
        "Fields accepted, the most confident first",
        &font(HPos::Center),
        ((LEFT + RIGHT) / 2, BOTTOM + 38),
    )?;
    for step in (0..=5).map(|step| f64::from(step) / 5.0) {
        let ((x, _), (_, y)) = (point(step, 0.0), point(0.0, step * top));
        area.draw(&PathElement::new([(LEFT, y), (RIGHT, y)], RGBColor(225, 229, 234)))?;
        area.draw_text(&format!("{:.0}%", step * top * 100.0), &font(HPos::Right), (LEFT - 8, y))?;
        area.draw_text(&format!("{:.0}%", step * 100.0), &font(HPos::Center), (x, BOTTOM + 16))?;
    }
    for (((name, ranking), colour), row) in curves.iter().zip(COLOURS.iter().cycle()).zip(0..) {
        let all = ranking.accepted.total as f64;
        let mut points =
            Vec::from_iter(ranking.errors_above.iter().map(|errors| point(errors.total as f64 / all, errors.rate())));
        // The fields that tie for the highest confidence have one rate, however few of them are taken.
        points.splice(..0, points.first().map(|&(_, y)| (LEFT, y)));
        points.dedup();
        area.draw(&PathElement::new(points, colour.stroke_width(2)))?;
        area.draw(&Circle::new(
            point(ranking.accepted.rate(), ranking.accepted_errors.rate().min(top)),
            4,
            colour.filled(),
        ))?;
        let y = TOP + 22 * row;
        area.draw(&PathElement::new([(RIGHT + 24, y), (RIGHT + 42, y)], colour.stroke_width(2)))?;
        area.draw_text(&label(name), &font(HPos::Left), (RIGHT + 48, y))?;
    }
    area.present()
}
