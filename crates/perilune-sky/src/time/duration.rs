//! Lengths of time as text.

use super::{DAY_S, TimeError};

const JULIAN_YEAR_S: f64 = 365.25 * DAY_S;
const LONGEST_YEARS: f64 = 10_000.0;

/// The seconds in a duration such as `90s`, `29.5 days` or `1h30min`. A year is 365.25 days.
pub fn parse_duration(text: &str) -> Result<f64, TimeError> {
    total_s(text.trim()).map_err(|cause| TimeError::Duration { text: text.to_owned(), cause })
}

/// A duration for people to read, in its largest fitting unit: `45 s`, `12.5 min`, `6.2 h`, `14.8 d`.
pub fn format_duration(seconds: f64) -> String {
    let units = [(2.0, JULIAN_YEAR_S, "y"), (2.0, DAY_S, "d"), (1.0, 3600.0, "h"), (2.0, 60.0, "min")];
    let fitting = units.into_iter().find(|(least, unit_s, _)| seconds.abs() >= least * unit_s);
    let (_, unit_s, unit) = fitting.unwrap_or((0.0, 1.0, "s"));
    let value = seconds / unit_s;
    let precision = if value.abs() < 1.0 { 1e3 } else { 10.0 };
    format!("{} {unit}", (value * precision).round() / precision)
}

fn total_s(text: &str) -> Result<f64, String> {
    if text.starts_with(['-', '\u{2212}']) {
        return Err("it is negative".into());
    }
    if text.parse() == Ok(0.0) {
        return Ok(0.0);
    }
    let (mut unread, mut total_s, mut last_unit_s) =
        (text.strip_prefix('+').unwrap_or(text), 0.0, f64::INFINITY);
    loop {
        let (number, tail) = unread.split_at(number_length(unread));
        let value: f64 = number.parse().map_err(|_| "each unit needs a number before it")?;
        if tail.starts_with(',') {
            return Err("a comma could be a decimal point or part thousands".into());
        }
        let tail = tail.trim_start();
        let (unit, tail) = tail.split_at(tail.find(|c: char| !c.is_alphabetic()).unwrap_or(tail.len()));
        let unit_s = unit_s(unit)?;
        if unit_s >= last_unit_s {
            return Err("its units must go from larger to smaller".into());
        }
        (total_s, last_unit_s) = (total_s + scaled(value, unit_s), unit_s);
        unread = tail.trim_start_matches(|c: char| c.is_whitespace() || c == ',');
        if unread.is_empty() {
            break;
        }
    }
    let within = total_s <= LONGEST_YEARS * JULIAN_YEAR_S;
    within.then_some(total_s).ok_or_else(|| format!("it is longer than {LONGEST_YEARS} years"))
}

/// The product, without the rounding that would leave 4.35 h short of 15,660 s and lose a series its last row.
fn scaled(value: f64, unit_s: f64) -> f64 {
    let seconds = value * unit_s;
    let whole = seconds.round();
    if (seconds - whole).abs() <= seconds * 2.0 * f64::EPSILON { whole } else { seconds }
}

/// The length of the decimal number, with any exponent, that begins the text.
fn number_length(text: &str) -> usize {
    let mut after = text.trim_start_matches(|c: char| c.is_ascii_digit() || c == '.');
    if let Some(exponent) = after.strip_prefix(['e', 'E']) {
        after = exponent.trim_start_matches(['+', '-']).trim_start_matches(|c: char| c.is_ascii_digit());
    }
    text.len() - after.len()
}

fn unit_s(unit: &str) -> Result<f64, String> {
    Ok(match unit.to_lowercase().as_str() {
        "" => return Err("it has no unit".into()),
        "m" if unit == "M" => return Err("`M` could be minutes or months".into()),
        "mo" | "month" | "months" => return Err("months differ in length (a lunar day is 29.53d)".into()),
        "ms" | "millisecond" | "milliseconds" => 1e-3,
        "s" | "sec" | "secs" | "second" | "seconds" => 1.0,
        "m" | "min" | "mins" | "minute" | "minutes" => 60.0,
        "h" | "hr" | "hrs" | "hour" | "hours" => 3600.0,
        "d" | "day" | "days" => DAY_S,
        "w" | "wk" | "week" | "weeks" => 7.0 * DAY_S,
        "y" | "yr" | "yrs" | "year" | "years" => JULIAN_YEAR_S,
        _ => return Err(format!("`{unit}` is not a unit of time")),
    })
}
