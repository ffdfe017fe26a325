//! Epochs, durations and the two clocks.

mod cadence;
mod calendar;
mod clocks;
mod duration;
mod epoch;
mod parse;
mod scales;
mod words;

pub use cadence::Cadence;
pub use clocks::{CelestialTime, MAX_RATE, TICKS_PER_SECOND, WorldTime};
pub use duration::{format_duration, parse_duration};
pub use epoch::Epoch;
use perilune_frames::{Code, Diagnostic};
pub(crate) use scales::latest_leap_seconds;

const DAY_S: f64 = 86_400.0;

/// Text or a number that is not a time.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum TimeError {
    /// Not an instant, or more than one.
    #[error("`{text}` is not an epoch: {cause}; write it as 2026-12-25T12:00:00Z")]
    Epoch {
        /// As it was given.
        text: String,
        /// What is wrong with it.
        cause: String,
    },
    /// Not a length of time.
    #[error("`{text}` is not a duration: {cause}; write it as 90s, 10min, 6h, 29.5d or 18.6y")]
    Duration {
        /// As it was given.
        text: String,
        /// What is wrong with it.
        cause: String,
    },
    /// Negative, too fast, or not a number.
    #[error("a clock rate of {0} is outside 0 to {MAX_RATE}")]
    Rate(f64),
}

impl From<TimeError> for Diagnostic {
    fn from(error: TimeError) -> Self {
        let code = if matches!(error, TimeError::Rate(_)) { Code::InvalidValue } else { Code::Malformed };
        Self::new(code, &error).with_origin(error)
    }
}
