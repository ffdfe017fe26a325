//! Gregorian dates as days from 2000-01-01, with no time scale.

use hifitime::{TimeScale, Unit};

/// hifitime counts from 1900-01-01.
pub(super) const DAYS_FROM_1900: i64 = 36_524;

/// The day of a date, if there is such a date.
pub(super) fn day_of(year: u32, month: u32, day: u32) -> Option<i64> {
    let date = (i32::try_from(year).ok()?, u8::try_from(month).ok()?, u8::try_from(day).ok()?);
    let midnight =
        hifitime::Epoch::maybe_from_gregorian(date.0, date.1, date.2, 0, 0, 0, 0, TimeScale::TAI).ok()?;
    Some(midnight.duration.to_unit(Unit::Day).round() as i64 - DAYS_FROM_1900)
}

/// The year, month and day of the month.
pub(super) fn date_of(days: i64) -> (i32, u8, u8) {
    let (year, month, day, ..) = noon(days).to_gregorian_tai();
    (year, month, day)
}

/// From 0 for Monday.
pub(super) fn weekday_of(days: i64) -> usize {
    noon(days).weekday() as usize
}

fn noon(days: i64) -> hifitime::Epoch {
    hifitime::Epoch::from_tai_days((days + DAYS_FROM_1900) as f64 + 0.5)
}
