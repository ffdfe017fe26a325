//! Epochs as people type them. What could mean two instants is refused.
//!
//! hifitime's own reader drops a digit of `+10:00`, takes `26-12-25` for the year 26 and refuses
//! SPICE's spellings.

use std::ops::RangeInclusive;

use super::{
    DAY_S,
    calendar::{day_of, weekday_of},
    scales::Scale,
    words::{MONTH_MARK, TIME_MARK, Words, set},
};

const LONGEST_TEXT: usize = 200;
const MINUTES_A_DAY: i64 = 24 * 60;
/// The years 1 to 9999, in days from 2000-01-01.
const DAYS: RangeInclusive<f64> = -730_119.0..=2_921_939.0;

/// The ephemeris time that the text names, or why it names none.
pub(super) fn parse_et_s(text: &str) -> Result<f64, String> {
    if text.len() > LONGEST_TEXT {
        return Err(format!("it is longer than {LONGEST_TEXT} characters"));
    }
    let mut words = Words::take_from(text)?;
    let rest = std::mem::take(&mut words.rest);
    let rest = rest.trim();
    if rest.is_empty() {
        return Err("it has no date".into());
    }
    if words.julian_2000.is_some() || words.says_et {
        return count_et_s(rest, &words);
    }

    let (date, time, offset) = split(rest, words.afternoon.is_some());
    let day = day(&date, words.month)?;
    if words.weekday.is_some_and(|weekday| weekday != weekday_of(day)) {
        return Err("that date falls on another day of the week".into());
    }
    if !offset.is_empty() {
        set(&mut words.zone_minutes, offset_minutes(offset)?, "time zone")?;
    }
    let scale = words.scale.unwrap_or_default();
    if scale != Scale::Utc && words.zone_minutes.is_some() {
        return Err("only UTC has time zones".into());
    }
    let (minute, second) = time_of_day(time, words.afternoon)?;
    let minute = minute - words.zone_minutes.unwrap_or(0);
    let (day, minute) = (day + minute.div_euclid(MINUTES_A_DAY), minute.rem_euclid(MINUTES_A_DAY));
    if second >= 60.0 && !(minute == MINUTES_A_DAY - 1 && scale.has_leap_second(day)) {
        return Err("that minute has no leap second".into());
    }
    Ok(scale.et_s(day, minute as f64 * 60.0 + second))
}

/// A Julian date, or seconds past J2000.
fn count_et_s(number: &str, words: &Words) -> Result<f64, String> {
    if words.zone_minutes.is_some() || words.afternoon.is_some() || words.weekday.is_some() {
        return Err("a count of days or seconds takes no time zone, weekday, AM or PM".into());
    }
    let out_of_range = || "it is outside the years 1 to 9999".to_owned();
    let Some(julian_2000) = words.julian_2000 else {
        let et_s: f64 =
            number.parse().map_err(|_| "ET may be ephemeris time or US Eastern Time: say TDB, EST or EDT")?;
        return DAYS.contains(&(et_s / DAY_S)).then_some(et_s).ok_or_else(out_of_range);
    };
    // The fraction is read apart: in one f64, a Julian date is good to only 40 microseconds.
    let (whole, fraction) = split_fraction(number).ok_or("a Julian date is one positive number")?;
    let whole = f64::from(integer(whole, 1..=7).ok_or_else(out_of_range)?) - julian_2000;
    let fraction = fraction + whole.rem_euclid(1.0);
    let day = whole.floor() + fraction.floor();
    let et_s = words.scale.unwrap_or_default().et_s(day as i64, fraction.fract() * DAY_S);
    DAYS.contains(&day).then_some(et_s).ok_or_else(out_of_range)
}

/// The date, the time of day and the zone offset. The last two may be empty.
fn split(text: &str, has_meridiem: bool) -> (String, &str, &str) {
    let digits_before = |end: usize| text[..end].trim_end_matches(|c: char| c.is_ascii_digit()).len();
    let colon = text.find(':');
    let (date, tail) = if let Some(parts) = text.split_once(TIME_MARK) {
        parts
    } else if let Some((day_of_year, time)) =
        text.split_at_checked(9).filter(|(date, _)| date.ends_with(':') && colon == Some(4))
    {
        (day_of_year, time)
    } else if let Some(colon) = colon {
        text.split_at(digits_before(colon))
    } else if has_meridiem {
        text.split_at(digits_before(text.len()))
    } else {
        (text, "")
    };
    let tail = tail.trim_start();
    let (time, after) = tail.split_at(tail.find([' ', '+', '-']).unwrap_or(tail.len()));
    let after = after.trim();
    // `date` prints the year last.
    let year_last = after.rsplit_once(' ').unwrap_or(("", after));
    let (offset, year) = if integer(year_last.1, 4..=4).is_some() { year_last } else { (after, "") };
    (format!("{date} {year}"), time, offset.trim())
}

/// Days from 2000-01-01.
fn day(date: &str, named_month: Option<u32>) -> Result<i64, String> {
    let spaced = date.replace(MONTH_MARK, " @ ");
    let fields: Vec<&str> =
        spaced.split([' ', '-', '/', '.', ',', ':']).filter(|field| !field.is_empty()).collect();
    let year = |field| integer(field, 4..=4).filter(|year| *year > 0).ok_or("the year needs all four digits");
    let small = |field| integer(field, 1..=2).ok_or("it is not a year, a month and a day");
    let (year, month, day) = match (fields.as_slice(), named_month) {
        _ if date.starts_with('-') => return Err("it begins with a minus sign".into()),
        (&[y, "@", d], Some(month)) if y.len() > 2 => (year(y)?, month, small(d)?),
        (&([d, "@", y] | ["@", d, y]), Some(month)) => (year(y)?, month, small(d)?),
        (&[y, m, d], None) if y.len() > 2 => (year(y)?, small(m)?, small(d)?),
        (&[a, b, y], None) => match (year(y)?, small(a)?, small(b)?) {
            (y, d, m) if d > 12 || d == m => (y, m, d),
            (y, m, d) if d > 12 => (y, m, d),
            _ => return Err("the day and the month could be either way round".into()),
        },
        (&[y, ordinal], None) if y.len() <= 4 && ordinal.len() == 3 => return day_of_year(year(y)?, ordinal),
        (&[digits], None) if digits.len() == 8 => {
            (year(&digits[..4])?, small(&digits[4..6])?, small(&digits[6..])?)
        }
        (&([count] | [count, _]), None) if count.len() > 4 => {
            return Err("a bare number needs JD, MJD or ET before it".into());
        }
        _ => return Err("it is not a year, a month and a day".into()),
    };
    day_of(year, month, day).ok_or_else(|| format!("there is no day {day} in month {month} of {year}"))
}

fn day_of_year(year: u32, ordinal: &str) -> Result<i64, String> {
    let within = || {
        let (first, last) = (day_of(year, 1, 1)?, day_of(year, 12, 31)?);
        Some(first + i64::from(integer(ordinal, 3..=3)?) - 1).filter(|day| (first..=last).contains(day))
    };
    within().ok_or_else(|| format!("there is no day {ordinal} in {year}"))
}

/// The minute of the day and the second within it.
fn time_of_day(time: &str, afternoon: Option<bool>) -> Result<(i64, f64), String> {
    if time.is_empty() && afternoon.is_none() {
        return Ok((0, 0.0));
    }
    let unreadable = || format!("`{time}` is not a time of day");
    let (whole, fraction) = split_fraction(time.trim_end_matches(',')).ok_or_else(unreadable)?;
    let (hour, minute, second) = match sexagesimal(whole).ok_or_else(unreadable)?[..] {
        [hour] if whole == time => (hour, 0, 0.0),
        [hour, minute] => (hour, minute, fraction * 60.0),
        [hour, minute, second] => (hour, minute, f64::from(second) + fraction),
        _ => return Err(unreadable()),
    };
    let hour = match afternoon {
        None => hour,
        Some(afternoon) if (1..=12).contains(&hour) => hour % 12 + if afternoon { 12 } else { 0 },
        Some(_) => return Err("with AM or PM the hour is from 1 to 12".into()),
    };
    let end_of_day = (hour, minute, second) == (24, 0, 0.0);
    let valid = end_of_day || (hour < 24 && minute < 60 && second < 61.0);
    valid.then_some((i64::from(hour * 60 + minute), second)).ok_or_else(unreadable)
}

/// Minutes east of Greenwich, from `+2`, `+02`, `+0200` or `+02:00`.
fn offset_minutes(offset: &str) -> Result<i64, String> {
    let size = offset.strip_prefix(['+', '-']).and_then(|size| sexagesimal(size.trim_start()));
    let minutes = match size.as_deref() {
        Some(&[hours @ ..=14]) => hours * 60,
        Some(&[hours @ ..=14, minutes @ ..60]) => hours * 60 + minutes,
        _ => return Err(format!("`{offset}` is not a zone offset such as +02:00")),
    };
    Ok(i64::from(minutes) * if offset.starts_with('-') { -1 } else { 1 })
}

/// The fields of `12:30:05` or `123005`.
fn sexagesimal(text: &str) -> Option<Vec<u32>> {
    if text.contains(':') || text.len() <= 2 {
        return text.split(':').map(|field| integer(field, 1..=2)).collect();
    }
    (0..text.len()).step_by(2).map(|at| integer(text.get(at..at + 2)?, 2..=2)).collect()
}

/// What comes before a decimal point or comma, and the value of what follows it.
fn split_fraction(text: &str) -> Option<(&str, f64)> {
    let (whole, digits) = text.split_once(['.', ',']).unwrap_or((text, ""));
    Some((whole, format!("0.{digits}0").parse().ok()?))
}

fn integer(digits: &str, length: RangeInclusive<usize>) -> Option<u32> {
    let plain = length.contains(&digits.len()) && digits.bytes().all(|byte| byte.is_ascii_digit());
    digits.parse().ok().filter(|_| plain)
}
