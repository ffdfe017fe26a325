//! Time, and where everything is at a given time.
//!
//! Light, power, radio links and pictures must agree about the Sun, so they all read one
//! [`SkySample`], which is a pure function of an [`Epoch`]. An [`Ephemeris`] makes samples from
//! SPICE kernels: DE440 and the Moon's orientation for 1965 to 2060 are built in, and users add
//! their own. [`WorldTime`] counts ticks, and [`CelestialTime`] turns them into epochs.
//!
//! ```
//! use perilune_frames::{BodyId, LatLon, MOON_RADIUS_M};
//! use perilune_sky::Ephemeris;
//!
//! let sample = Ephemeris::load(&[])?.sample("14 March 2025 07:00".parse()?)?;
//! let mare_crisium = LatLon::new(18.56, 61.81)?.up() * MOON_RADIUS_M;
//! let seen = sample.observe(BodyId::MOON, mare_crisium).ok_or("no Moon")?;
//! assert_eq!(seen.sun.unocculted, 0.0, "the Earth hides the Sun");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod ephemeris;
mod error;
mod kernels;
mod newton;
mod observation;
mod sample;
mod time;
pub mod trajectory;
mod warnings;

pub use ephemeris::Ephemeris;
pub use error::SkyError;
pub use kernels::Body;
pub use observation::{
    ASTRONOMICAL_UNIT_M, Disc, Observation, SOLAR_CONSTANT_W_M2, SPEED_OF_LIGHT_MPS, SunState,
};
pub use sample::SkySample;
pub use time::{
    Cadence, CelestialTime, Epoch, MAX_RATE, TICKS_PER_SECOND, TimeError, WorldTime, format_duration,
    parse_duration,
};
