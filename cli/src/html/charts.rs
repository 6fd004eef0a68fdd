//! Small line charts as inline SVG, and the colours of lines and heat maps.

use plotters::coord::ranged1d::{AsRangedCoord, ValueFormatter};
use plotters::prelude::*;

const SIZE: (u32, u32) = (280, 190);
const INK: RGBColor = RGBColor(90, 98, 110);
const GRID: RGBColor = RGBColor(232, 235, 239);

/// The floor's colour.
pub(super) const GREY: RGBColor = RGBColor(170, 176, 184);

/// Ours first. These stay apart under the common kinds of colour blindness.
const LINES: [RGBColor; 6] = [
    RGBColor(0, 94, 184),
    RGBColor(230, 159, 0),
    RGBColor(0, 158, 115),
    RGBColor(204, 121, 167),
    RGBColor(213, 94, 0),
    RGBColor(86, 180, 233),
];

pub(super) fn subject_colour(index: usize) -> RGBColor {
    if index == 0 { LINES[0] } else { LINES[1 + (index - 1) % (LINES.len() - 1)] }
}

pub(super) fn css(RGBColor(red, green, blue): RGBColor) -> String {
    format!("#{red:02x}{green:02x}{blue:02x}")
}

/// From orange at -1 through white to blue at 1, always light enough for dark text.
pub(super) fn heat(level: f64) -> String {
    let end = if level < 0.0 { [240, 150, 70] } else { [110, 170, 235] };
    let [red, green, blue] =
        end.map(|it| (255.0 - f64::from(255 - it) * level.abs().min(1.0)) as u8);
    css(RGBColor(red, green, blue))
}

pub(super) struct Line {
    pub(super) colour: RGBColor,
    /// Each is the index of a label, and a value.
    pub(super) points: Vec<(usize, f64)>,
}

/// Millions, on an axis from zero. The first line is drawn boldest, and on top.
pub(super) fn linear(labels: &[String], lines: &[Line]) -> anyhow::Result<String> {
    let highest = values(lines).fold(f64::MIN_POSITIVE, f64::max);
    draw(labels, lines, 0.0..highest * 1.08, &|value| {
        if *value == 0.0 { "0".into() } else { format!("{}M", (value * 100.0).round() / 100.0) }
    })
}

/// Values of at least 1, on an axis of whole powers of ten.
pub(super) fn logarithmic(
    labels: &[String],
    lines: &[Line],
    name: impl Fn(f64) -> String,
) -> anyhow::Result<String> {
    let highest = values(lines).fold(1000.0, f64::max).log10().ceil();
    let lowest = values(lines).fold(10.0, f64::min).log10().floor();
    let axis = (10_f64.powf(lowest)..10_f64.powf(highest) * 1.01).log_scale();
    draw(labels, lines, axis, &|value| name(value.round()))
}

fn values(lines: &[Line]) -> impl Iterator<Item = f64> {
    lines.iter().flat_map(|line| &line.points).map(|point| point.1)
}

fn draw<Y>(
    labels: &[String],
    lines: &[Line],
    axis: Y,
    name: &dyn Fn(&f64) -> String,
) -> anyhow::Result<String>
where
    Y: AsRangedCoord<Value = f64, CoordDescType: ValueFormatter<f64>>,
{
    let mut svg = String::new();
    let area = SVGBackend::with_string(&mut svg, SIZE).into_drawing_area();
    let mut chart = ChartBuilder::on(&area)
        .margin_top(8)
        .margin_right(26)
        .x_label_area_size(26)
        .y_label_area_size(54)
        .build_cartesian_2d(0..labels.len().max(2) - 1, axis)?;
    chart
        .configure_mesh()
        .disable_x_mesh()
        .light_line_style(TRANSPARENT)
        .bold_line_style(GRID)
        .axis_style(GREY)
        .label_style(("sans-serif", 17).into_font().color(&INK))
        .x_labels(labels.len().max(2))
        .x_label_formatter(&|&index| labels.get(index).cloned().unwrap_or_default())
        .y_labels(6)
        .y_label_formatter(name)
        .draw()?;
    for (index, line) in lines.iter().enumerate().rev() {
        let style = line.colour.filled().stroke_width(if index == 0 { 3 } else { 2 });
        chart.draw_series(LineSeries::new(line.points.iter().copied(), style).point_size(2))?;
    }
    area.present()?;
    drop((chart, area));
    Ok(svg)
}
