//! An instant.

use std::{fmt, str::FromStr};

use super::{DAY_S, TimeError, calendar::date_of, parse::parse_et_s, scales::utc_day_and_ms};

/// About 9,500 years either side of J2000. Beyond it an epoch is shown as a number.
const CALENDAR_LIMIT_S: f64 = 3e11;

/// An instant, kept as ephemeris time: seconds past J2000 in TDB.
///
/// It parses from text as people type it, and is shown in UTC to the millisecond.
///
/// ```
/// let landing: perilune_sky::Epoch = "July 20, 1969 4:17:40 pm EDT".parse()?;
/// assert_eq!(landing.to_string(), "1969-07-20T20:17:40.000Z");
/// # Ok::<(), perilune_sky::TimeError>(())
/// ```
#[derive(Clone, Copy, Default, PartialEq, PartialOrd)]
pub struct Epoch {
    et_s: f64,
}

impl Epoch {
    /// The instant this many TDB seconds after J2000.
    pub const fn from_et_s(et_s: f64) -> Self {
        Self { et_s }
    }

    /// TDB seconds since J2000.
    pub const fn et_s(self) -> f64 {
        self.et_s
    }

    /// This many TDB seconds later.
    #[must_use]
    pub fn plus_s(self, seconds: f64) -> Self {
        Self::from_et_s(self.et_s + seconds)
    }

    /// TDB seconds since `earlier`.
    pub fn since_s(self, earlier: Self) -> f64 {
        self.et_s - earlier.et_s
    }

    /// Its UTC in milliseconds since 1970, as POSIX counts them: a leap second repeats the second after it.
    pub fn unix_ms(self) -> i64 {
        const DAYS_FROM_1970: i64 = 10_957;
        let (days, ms) = utc_day_and_ms(self.et_s);
        (days + DAYS_FROM_1970) * 86_400_000 + ms
    }

    /// Whether it is near enough to J2000 to be put on a calendar.
    pub(super) fn has_date(self) -> bool {
        self.et_s.abs() < CALENDAR_LIMIT_S
    }

    /// Its date, if it is midnight in TDB, as the ends of planetary kernels are.
    pub(crate) fn tdb_date(self) -> Option<String> {
        let days = self.et_s / DAY_S + 0.5;
        (days.fract() == 0.0 && self.has_date()).then(|| {
            let (year, month, day) = date_of(days as i64);
            format!("{year:04}-{month:02}-{day:02}")
        })
    }
}

impl FromStr for Epoch {
    type Err = TimeError;

    fn from_str(text: &str) -> Result<Self, TimeError> {
        parse_et_s(text)
            .map(Self::from_et_s)
            .map_err(|cause| TimeError::Epoch { text: text.to_owned(), cause })
    }
}

impl fmt::Display for Epoch {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if !self.has_date() {
            return write!(f, "ET {:e}", self.et_s);
        }
        let (days, ms) = utc_day_and_ms(self.et_s);
        let (year, month, day) = date_of(days);
        let minute = (ms / 60_000).min(24 * 60 - 1);
        let ms = ms - minute * 60_000;
        let (hour, minute, second, ms) = (minute / 60, minute % 60, ms / 1000, ms % 1000);
        write!(f, "{year:04}-{month:02}-{day:02}T{hour:02}:{minute:02}:{second:02}.{ms:03}Z")
    }
}

impl fmt::Debug for Epoch {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{self} (ET {})", self.et_s)
    }
}
