//! Telemetry against time, a small chart for each column.

use std::ops::Range;

use glam::DVec2;
use minijinja::{Value, context};

use super::{
    Column, Lane, Report, Topic,
    axis::{Scale, extent, figure, path, time_axis},
    timeline::bars,
};

const ACROSS: Range<f64> = 54.0..520.0;
const UP: Range<f64> = 128.0..6.0;
const MOST_PLOTS: usize = 60;
/// The endings of quantities' names, longest first where one ends another.
const UNITS: [(&str, &str); 11] = [
    ("_deg", "°"),
    ("_mps2", " m/s²"),
    ("_mps", " m/s"),
    ("_wh", " Wh"),
    ("_w", " W"),
    ("_m", " m"),
    ("_s", " s"),
    ("_kg", " kg"),
    ("_k", " K"),
    ("_nm", " N m"),
    ("_n", " N"),
];

/// The plots by prim, those about power and links first. A column that never changes is a line of text.
pub fn charts(report: &Report) -> Value {
    let mut prims: Vec<&[Column]> = report.columns.chunk_by(|a, b| a.prim == b.prim).collect();
    let has = |columns: &[Column], wanted| columns.iter().any(|column| topic(&column.quantity) == wanted);
    prims.sort_by_key(|columns| (!has(columns, Topic::Power), !has(columns, Topic::Link)));
    let (across, ticks) = time_axis(report, ACROSS, 6.0);
    let (mut groups, mut drawn, mut left_out) = (Vec::new(), 0, 0);
    for columns in prims {
        if drawn >= MOST_PLOTS {
            left_out += columns.len();
            continue;
        }
        let (mut plots, mut constants) = (Vec::new(), Vec::new());
        for column in columns {
            let series = unwrapped(column);
            match extent(series.iter().copied()) {
                Some(values) if values.start < values.end => {
                    plots.push(plot(report, &across, &column.quantity, &series, values))
                }
                Some(values) => {
                    constants.push((&column.quantity, figure(values.start) + unit(&column.quantity)))
                }
                None => {}
            }
        }
        drawn += plots.len().max(1);
        let prim = columns.first().map_or("", |column| &column.prim);
        groups.push(context! { prim, plots, constants, nights => nights(report, &across, prim) });
    }
    context! { left => ACROSS.start, right => ACROSS.end, bottom => UP.start, ticks, groups, left_out }
}

/// The darkness at the probe whose path is most like the prim's, which shades the prim's plots.
fn nights(report: &Report, across: &Scale, prim: &str) -> Option<Value> {
    let kinship = |lane: &&Lane| {
        (lane.prim.split('/').zip(prim.split('/')).take_while(|(a, b)| a == b).count(), lane.prim == prim)
    };
    let lane = report.lanes.iter().rev().filter(|lane| lane.topic == Topic::Sun).max_by_key(kinship)?;
    let dusks = std::iter::once(0.0).chain(lane.partly_s.iter().map(|span| span.end));
    let dawns = lane.partly_s.iter().map(|span| span.start).chain([report.duration_s]);
    let nights_s: Vec<_> =
        dusks.zip(dawns).filter(|(dusk, dawn)| dawn - dusk > 1e-3).map(|(dusk, dawn)| dusk..dawn).collect();
    (!nights_s.is_empty()).then(|| context! { prim => lane.prim, bars => bars(report, across, &nights_s) })
}

/// Azimuths that keep near north run from -180 to 180, and so do not jump across the plot.
fn unwrapped(column: &Column) -> Vec<f64> {
    let near_north = column.quantity.ends_with("_az_deg")
        && column.values.iter().all(|degrees| (degrees - 180.0).abs() > 90.0);
    let straddles = near_north && column.values.iter().any(|degrees| *degrees < 180.0);
    column
        .values
        .iter()
        .map(|value| if straddles && *value > 180.0 { value - 360.0 } else { *value })
        .collect()
}

fn plot(report: &Report, across: &Scale, quantity: &str, series: &[f64], values: Range<f64>) -> Value {
    let unit = unit(quantity);
    let is_share = ["charge", "contact"].contains(&quantity) || quantity.ends_with("_visible");
    let pad = (0.06 * (values.end - values.start)).max(1e-9 * values.end.abs());
    let from_zero = values.start >= 0.0 && (is_share || values.start < values.end / 3.0) && unit != "°";
    let top = if is_share { values.end.max(1.0) * 1.04 } else { values.end + pad };
    let up = Scale { values: if from_zero { 0.0 } else { values.start - pad }..top, chart: UP };

    let rows = report.rows_elapsed_s.iter().zip(series);
    let points =
        envelope(rows.map(|(elapsed_s, value)| DVec2::new(across.at(*elapsed_s), up.at(*value))).collect());
    let half_turn = if unit == "°" { up.at(0.0) - up.at(180.0) } else { f64::INFINITY };
    let line = path(points.iter().copied(), |a, b| (a.y - b.y).abs() < half_turn);
    let area = points.first().zip(points.last()).filter(|_| from_zero).map(|(first, last)| {
        let base = [last.x, first.x].map(|x| DVec2::new(x, UP.start));
        path(points.iter().copied().filter(|point| point.is_finite()).chain(base), |_, _| true) + "Z"
    });
    let range = format!("{} to {}{unit}", figure(values.start), figure(values.end));
    context! { quantity, topic => topic(quantity), range, line, area, ticks => up.ticks(5.5, "") }
}

/// Of the points within each unit of width, the first, the highest, the lowest and the last: no spike is lost.
fn envelope(points: Vec<DVec2>) -> Vec<DVec2> {
    let keep = |column: &[DVec2]| {
        let by_height = |a: &usize, b: &usize| column[*a].y.total_cmp(&column[*b].y);
        let extremes = [(0..column.len()).min_by(by_height), (0..column.len()).max_by(by_height)];
        let kept =
            |index: &usize| *index == 0 || *index == column.len() - 1 || extremes.contains(&Some(*index));
        (0..column.len()).filter(kept).map(|index| column[index]).collect::<Vec<_>>()
    };
    points.chunk_by(|a, b| a.x.floor() == b.x.floor()).flat_map(keep).collect()
}

fn unit(quantity: &str) -> &'static str {
    UNITS.iter().find(|(ending, _)| quantity.ends_with(ending)).map_or("", |(_, unit)| unit)
}

fn topic(quantity: &str) -> Topic {
    match quantity {
        "contact" | "range_m" | "light_time_s" => Topic::Link,
        "unmet_wh" => Topic::Alert,
        _ if quantity == "charge" || unit(quantity).starts_with(" W") => Topic::Power,
        _ if quantity.starts_with("sun_") => Topic::Sun,
        _ if quantity.starts_with("earth_") => Topic::Earth,
        _ => Topic::Other,
    }
}
