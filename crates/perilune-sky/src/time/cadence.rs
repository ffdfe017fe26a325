//! Evenly spaced epochs.

use std::{fmt, str::FromStr};

use super::{
    DAY_S, Epoch, TimeError, parse_duration,
    scales::{Scale, utc_day_and_second},
};

/// The most by which a span of UTC without a leap second is longer in TDB.
const TDB_DRIFT_S: f64 = 3.4e-3;

/// The step between the rows of a table or the epochs of a sweep.
///
/// A plain duration such as `1h` counts TDB seconds, and so wanders by milliseconds in UTC. One that
/// ends in `UTC` counts on the UTC clock, whose leap seconds lengthen the step that holds them.
///
/// ```
/// let hourly: perilune_sky::Cadence = "1h UTC".parse()?;
/// let start = "2016-12-31T00:00:00".parse()?;
/// assert_eq!(hourly.epoch(start, 2400).to_string(), "2017-04-10T00:00:00.000Z");
/// # Ok::<(), perilune_sky::TimeError>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Cadence {
    step_s: f64,
    is_utc: bool,
}

impl Cadence {
    /// A step of this many TDB seconds.
    pub const fn of_seconds(step_s: f64) -> Self {
        Self { step_s, is_utc: false }
    }

    /// The length of a step on its own clock.
    pub const fn nominal_s(self) -> f64 {
        self.step_s
    }

    /// Whether steps are counted on the UTC clock.
    pub const fn is_utc(self) -> bool {
        self.is_utc
    }

    /// The epoch that lies `index` steps after `start`.
    pub fn epoch(self, start: Epoch, index: u64) -> Epoch {
        let nominal = start.plus_s(index as f64 * self.step_s);
        if !(self.is_utc && index > 0 && start.has_date() && nominal.has_date()) {
            return nominal;
        }
        let (day, second) = utc_day_and_second(start.et_s());
        let second = second + index as f64 * self.step_s;
        // Rounding must not leave a midnight just short of the leap second that comes before it.
        let days = ((second + 5e-7) / DAY_S).floor();
        Epoch::from_et_s(Scale::Utc.et_s(day + days as i64, second - days * DAY_S))
    }

    /// The TDB seconds from `start` to the epoch that lies `index` steps after it. For a plain
    /// duration this is exactly `index` times the step.
    pub fn offset_s(self, start: Epoch, index: u64) -> f64 {
        if self.is_utc { self.epoch(start, index).since_s(start) } else { index as f64 * self.step_s }
    }

    /// The number of epochs within `duration_s` TDB seconds of `start`, which is the first of them.
    ///
    /// So that `30d` of `1h UTC` always ends on its last hour, the last epoch of a UTC cadence may
    /// lie up to 3.4 ms past the duration. A run that must reach it lasts until its
    /// [`offset_s`](Self::offset_s).
    pub fn count(self, start: Epoch, duration_s: f64) -> u64 {
        let steps = (duration_s / self.step_s * (1.0 + 4.0 * f64::EPSILON)).floor() as u64;
        if !self.is_utc {
            return steps.saturating_add(1);
        }
        // Leap seconds only ever delay an epoch, so the last within the duration is found by bisection.
        let (mut within, mut beyond) = (0, steps.saturating_add(1));
        while beyond - within > 1 {
            let middle = within + (beyond - within) / 2;
            if self.offset_s(start, middle) <= duration_s + TDB_DRIFT_S {
                within = middle;
            } else {
                beyond = middle;
            }
        }
        beyond
    }
}

impl FromStr for Cadence {
    type Err = TimeError;

    fn from_str(text: &str) -> Result<Self, TimeError> {
        let trimmed = text.trim();
        let ending = trimmed.split_at_checked(trimmed.len().saturating_sub("UTC".len()));
        let step = ending.filter(|(_, scale)| scale.eq_ignore_ascii_case("UTC")).map(|(step, _)| step);
        match parse_duration(step.unwrap_or(text)) {
            Ok(step_s) => Ok(Self { step_s, is_utc: step.is_some() }),
            Err(TimeError::Duration { cause, .. }) => {
                Err(TimeError::Duration { text: text.to_owned(), cause })
            }
            Err(other) => Err(other),
        }
    }
}

/// Writes text that parses back to the same cadence, such as `3600s UTC`.
impl fmt::Display for Cadence {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}s{}", self.step_s, if self.is_utc { " UTC" } else { "" })
    }
}
