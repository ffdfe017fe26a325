//! From values to chart coordinates: scales, ticks and paths.

use std::{fmt::Write, ops::Range};

use glam::DVec2;
use perilune_sky::{Epoch, format_duration};
use serde::Serialize;

use super::Report;

const DAY_S: f64 = 86_400.0;
const YEAR_S: f64 = 365.25 * DAY_S;
const MONTHS: [&str; 12] =
    ["Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"];

/// A linear map from values to a chart's units.
#[derive(Clone)]
pub struct Scale {
    /// The values at the two ends.
    pub values: Range<f64>,
    /// Where those ends lie.
    pub chart: Range<f64>,
}

/// A labelled place on an axis.
#[derive(Serialize)]
pub struct Tick {
    /// In the chart's units.
    pub at: f64,
    /// What is written there.
    pub label: String,
}

impl Scale {
    /// Where a value lies on the chart.
    pub fn at(&self, value: f64) -> f64 {
        let share = (value - self.values.start) / (self.values.end - self.values.start);
        tenths(self.chart.start + share * (self.chart.end - self.chart.start))
    }

    /// At most about `most` ticks, at round values.
    pub fn ticks(&self, most: f64, unit: &str) -> Vec<Tick> {
        let step = round_step((self.values.end - self.values.start) / most);
        let largest = self.values.start.abs().max(self.values.end.abs());
        let prefixes = [(1e9, "G"), (1e6, "M"), (1e3, "k")];
        let (factor, prefix) =
            prefixes.into_iter().find(|(factor, _)| largest >= 10.0 * factor).unwrap_or((1.0, ""));
        let decimals = (-(step / factor).log10().floor()).max(0.0) as usize;
        let label =
            |value: f64| format!("{:.decimals$}{prefix}{unit}", value / factor + 0.0).replace('-', "−");
        multiples(&self.values, step).map(|value| Tick { at: self.at(value), label: label(value) }).collect()
    }
}

/// The least of 1, 2 or 5 times a power of ten that is at least `least`.
pub fn round_step(least: f64) -> f64 {
    let power = 10_f64.powf(least.log10().floor());
    [1.0, 2.0, 5.0].into_iter().map(|digit| digit * power).find(|step| *step >= least).unwrap_or(10.0 * power)
}

/// Round moments of the run, in elapsed seconds, with their labels: UTC where the run is long
/// enough and unbroken, and otherwise the time since the start.
pub fn moments(report: &Report, most: f64) -> Vec<(f64, String)> {
    let least_s = report.duration_s / most;
    let clock_steps_s = [60.0, 120.0, 300.0, 600.0, 1800.0, 3600.0, 7200.0, 10_800.0, 21_600.0, 43_200.0];
    let step_s = match clock_steps_s.into_iter().find(|step_s| *step_s >= least_s) {
        _ if least_s < 20.0 => round_step(least_s),
        Some(step_s) => step_s,
        None if least_s < 200.0 * DAY_S => round_step(least_s / DAY_S).ceil() * DAY_S,
        None => round_step(least_s / YEAR_S).ceil() * YEAR_S,
    };
    let utc = |elapsed_s: f64| report.start.plus_s(elapsed_s).to_string();
    let midnight = utc(0.0).get(..10).and_then(|date| date.parse::<Epoch>().ok());
    let Some(midnight) = midnight.filter(|_| step_s >= 60.0 && !report.epoch_jumped) else {
        return multiples(&(0.0..report.duration_s), step_s)
            .map(|at_s| (at_s, format_duration(at_s)))
            .collect();
    };
    let late_s = report.start.since_s(midnight);
    // Leap seconds and TDB's wobble must not turn midnight into the day before.
    let label =
        |elapsed_s: f64| short_date(&utc(elapsed_s + 30.0), step_s, report.duration_s).unwrap_or_default();
    let since_midnight = multiples(&(late_s..late_s + report.duration_s), step_s);
    since_midnight.map(|at_s| (at_s - late_s, label(at_s - late_s))).collect()
}

/// The part of an ISO date and time that changes from one tick to the next.
fn short_date(iso: &str, step_s: f64, duration_s: f64) -> Option<String> {
    let (year, time) = (iso.get(..4)?, iso.get(11..16)?);
    let month = MONTHS.get(iso.get(5..7)?.parse::<usize>().ok()?.checked_sub(1)?)?;
    let day = iso.get(8..10)?.trim_start_matches('0');
    Some(match step_s {
        ..DAY_S if time != "00:00" => time.to_owned(),
        ..YEAR_S if duration_s < YEAR_S / 2.0 => format!("{day} {month}"),
        ..YEAR_S => format!("{day} {month} {year}"),
        _ => format!("{month} {year}"),
    })
}

/// The run's time across a chart, and its ticks.
pub fn time_axis(report: &Report, chart: Range<f64>, most: f64) -> (Scale, Vec<Tick>) {
    let scale = Scale { values: 0.0..report.duration_s.max(f64::MIN_POSITIVE), chart };
    let ticks =
        moments(report, most).into_iter().map(|(at_s, label)| Tick { at: scale.at(at_s), label }).collect();
    (scale, ticks)
}

/// SVG path data through the points, with the pen lifted wherever `joins` says no. A point alone is a dot.
pub fn path(points: impl IntoIterator<Item = DVec2>, joins: impl Fn(DVec2, DVec2) -> bool) -> String {
    let (mut data, mut last) = (String::new(), None);
    for point in points {
        if !point.is_finite() {
            last = None;
        } else if last != Some(point) {
            let joined = last.is_some_and(|last| joins(last, point));
            let (pen, dot) = if joined { ('L', "") } else { ('M', "h0") };
            // Writing to a string cannot fail.
            let _ = write!(data, "{pen}{} {}{dot}", point.x, point.y);
            last = Some(point);
        }
    }
    data
}

/// The least and the greatest of the finite values, if there are any.
pub fn extent(values: impl IntoIterator<Item = f64>) -> Option<Range<f64>> {
    let finite = values.into_iter().filter(|value| value.is_finite());
    finite.map(|value| value..value).reduce(|all, one| all.start.min(one.start)..all.end.max(one.end))
}

/// A value to four significant digits, or to the unit if it has more.
pub fn figure(value: f64) -> String {
    let text = match value.abs() {
        0.0 => "0".to_owned(),
        size @ 1e-3..1e7 => {
            let decimals = (3.0 - size.log10().floor()).max(0.0) as i32;
            ((value * 10_f64.powi(decimals)).round() / 10_f64.powi(decimals)).to_string()
        }
        _ => format!("{value:.3e}"),
    };
    text.replace('-', "−")
}

/// A length in metres or kilometres.
pub fn length(metres: f64) -> String {
    if metres.abs() < 1000.0 {
        format!("{} m", figure(tenths(metres)))
    } else {
        format!("{} km", figure(tenths(metres / 1e3)))
    }
}

/// A value rounded to one decimal, which is as fine as a chart needs.
pub fn tenths(value: f64) -> f64 {
    (value * 10.0).round() / 10.0
}

fn multiples(within: &Range<f64>, step: f64) -> impl Iterator<Item = f64> + use<> {
    let (first, last) = ((within.start / step - 1e-9).ceil(), (within.end / step + 1e-9).floor());
    (0..=(last - first).clamp(-1.0, 100.0) as i32)
        .map(move |index| (first + f64::from(index)) * step)
        .filter(|value| value.is_finite())
}
