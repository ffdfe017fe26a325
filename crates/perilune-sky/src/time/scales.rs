//! UTC, TAI, TT and TDB, related as CSPICE relates them with `naif0012.tls`.
//!
//! hifitime gives the leap seconds and the difference of TDB from TT. UTC is counted here: hifitime's
//! is 9 s from CSPICE's before 1972, has no second 60, and runs a second behind just before a leap.

use std::sync::LazyLock;

use hifitime::{Duration, leap_seconds::LatestLeapSeconds};

use super::{DAY_S, calendar::DAYS_FROM_1900};

const TT_MINUS_TAI_S: f64 = 32.184;
const J2000_FROM_1900: Duration = Duration::from_days(DAYS_FROM_1900 as f64 + 0.5);
const TAI_MINUS_GPS_S: f64 = 19.0;
const TAI_MINUS_UTC_BEFORE_1972_S: i64 = 9;

/// The first day of each value of TAI - UTC, and that value in seconds.
static LEAPS: LazyLock<Vec<(i64, i64)>> = LazyLock::new(|| {
    let announced = LatestLeapSeconds::default().filter(|leap| leap.announced_by_iers);
    announced
        .map(|leap| ((leap.timestamp_tai_s / DAY_S) as i64 - DAYS_FROM_1900, leap.delta_at as i64))
        .collect()
});

/// A way to number instants.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) enum Scale {
    #[default]
    Utc,
    Tai,
    Gps,
    Tt,
    Tdb,
}

impl Scale {
    /// The ephemeris time of a clock reading on a day counted from 2000-01-01.
    pub(super) fn et_s(self, day: i64, second_of_day: f64) -> f64 {
        let reading_s = (day as f64 - 0.5) * DAY_S + second_of_day;
        let tt_s = match self {
            Self::Tdb => return reading_s,
            Self::Tt => reading_s,
            Self::Tai => reading_s + TT_MINUS_TAI_S,
            Self::Gps => reading_s + TAI_MINUS_GPS_S + TT_MINUS_TAI_S,
            Self::Utc => reading_s + tai_minus_utc_s(day) as f64 + TT_MINUS_TAI_S,
        };
        tt_s + tdb_minus_tt_s(tt_s)
    }

    /// Whether this day has a 23:59:60.
    pub(super) fn has_leap_second(self, day: i64) -> bool {
        self == Self::Utc && tai_minus_utc_s(day + 1) > tai_minus_utc_s(day)
    }
}

/// TAI - UTC since the last leap second.
pub(crate) fn latest_leap_seconds() -> f64 {
    tai_minus_utc_s(i64::MAX) as f64
}

/// The UTC day and the nearest millisecond of it, which passes 86,400,000 in a leap second.
pub(super) fn utc_day_and_ms(et_s: f64) -> (i64, i64) {
    utc_day_and_count(et_s, 1000)
}

/// The UTC day and the second of it, to the microsecond, which is about what an epoch resolves.
pub(super) fn utc_day_and_second(et_s: f64) -> (i64, f64) {
    let (day, microseconds) = utc_day_and_count(et_s, 1_000_000);
    (day, microseconds as f64 / 1e6)
}

/// The UTC day, and the time of it as the nearest count of a fraction of a second.
#[inline]
fn utc_day_and_count(et_s: f64, per_second: i64) -> (i64, i64) {
    let per_day = DAY_S as i64 * per_second;
    let tai_s = et_s - tdb_minus_tt_s(et_s) - TT_MINUS_TAI_S;
    let tai = (tai_s * per_second as f64).round() as i64 + per_day / 2;
    let into = |day: i64| tai - day * per_day - tai_minus_utc_s(day) * per_second;
    let tai_day = tai.div_euclid(per_day);
    let day = if into(tai_day) < 0 { tai_day - 1 } else { tai_day };
    (day, into(day))
}

fn tai_minus_utc_s(day: i64) -> i64 {
    LEAPS.iter().rfind(|(from, _)| *from <= day).map_or(TAI_MINUS_UTC_BEFORE_1972_S, |(_, seconds)| *seconds)
}

/// The yearly term of the Earth's eccentric orbit. It changes so slowly that either scale may be given.
fn tdb_minus_tt_s(seconds_past_j2000: f64) -> f64 {
    // hifitime's `ET` is SPICE's TDB, and counts from J2000 where its TAI counts from 1900.
    let epoch = hifitime::Epoch::from_et_seconds(seconds_past_j2000);
    (epoch.duration + J2000_FROM_1900 - epoch.to_tai_duration()).to_seconds() - TT_MINUS_TAI_S
}
