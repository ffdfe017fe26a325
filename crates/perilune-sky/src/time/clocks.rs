//! The world's clock, and the sky's clock that runs from it. Both are counted and never summed, so
//! neither drifts.

use super::{Epoch, TimeError};

/// Ticks in a second of world time.
pub const TICKS_PER_SECOND: u64 = 60;
/// The most celestial seconds in a second of world time.
pub const MAX_RATE: f64 = 100_000.0;

/// The time of physics, animation and scripts.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct WorldTime {
    ticks: u64,
    paused: bool,
}

impl WorldTime {
    /// Ticks since the start.
    pub fn ticks(&self) -> u64 {
        self.ticks
    }

    /// Seconds since the start.
    pub fn seconds(&self) -> f64 {
        self.ticks as f64 / TICKS_PER_SECOND as f64
    }

    /// Lets ticks pass, unless paused.
    pub fn advance(&mut self, ticks: u64) {
        if !self.paused {
            self.ticks = self.ticks.saturating_add(ticks);
        }
    }

    /// Whether time stands still.
    pub fn is_paused(&self) -> bool {
        self.paused
    }

    /// Stops or resumes this clock, and so the sky's too.
    pub fn set_paused(&mut self, paused: bool) {
        self.paused = paused;
    }
}

/// The time of the sky: a child of [`WorldTime`] with a rate and an epoch of its own.
///
/// *Elapsed* time is the celestial time that has run since the start. A [seek](Self::seek) changes
/// the epoch and not the elapsed time.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct CelestialTime {
    rate: f64,
    world_at_rate_change_s: f64,
    elapsed_at_rate_change_s: f64,
    epoch_at_seek: Epoch,
    elapsed_at_seek_s: f64,
}

impl CelestialTime {
    /// A clock that shows `start` at world time 0.
    pub fn new(start: Epoch, rate: f64) -> Result<Self, TimeError> {
        Ok(Self {
            rate: checked(rate)?,
            world_at_rate_change_s: 0.0,
            elapsed_at_rate_change_s: 0.0,
            epoch_at_seek: start,
            elapsed_at_seek_s: 0.0,
        })
    }

    /// Celestial seconds in a second of world time.
    pub fn rate(&self) -> f64 {
        self.rate
    }

    /// Changes the rate from now on, without a jump. A refused rate changes nothing.
    pub fn set_rate(&mut self, world: &WorldTime, rate: f64) -> Result<(), TimeError> {
        if checked(rate)? != self.rate {
            self.elapsed_at_rate_change_s = self.elapsed_s(world);
            self.world_at_rate_change_s = world.seconds();
            self.rate = rate;
        }
        Ok(())
    }

    /// Jumps to an epoch.
    pub fn seek(&mut self, world: &WorldTime, epoch: Epoch) {
        self.elapsed_at_seek_s = self.elapsed_s(world);
        self.epoch_at_seek = epoch;
    }

    /// The epoch now.
    pub fn epoch(&self, world: &WorldTime) -> Epoch {
        self.epoch_at(self.elapsed_s(world))
    }

    /// The elapsed time now.
    pub fn elapsed_s(&self, world: &WorldTime) -> f64 {
        self.elapsed_at(world.seconds())
    }

    /// The elapsed time at a world time since the last change of rate.
    pub fn elapsed_at(&self, world_s: f64) -> f64 {
        self.elapsed_at_rate_change_s + (world_s - self.world_at_rate_change_s) * self.rate
    }

    /// The world time at which the present rate reaches an elapsed time. At rate 0 there is none.
    pub fn world_s_at(&self, elapsed_s: f64) -> Option<f64> {
        (self.rate > 0.0)
            .then(|| self.world_at_rate_change_s + (elapsed_s - self.elapsed_at_rate_change_s) / self.rate)
    }

    /// The epoch at an elapsed time since the last seek. It is the same, bit for bit, at any rate.
    pub fn epoch_at(&self, elapsed_s: f64) -> Epoch {
        self.epoch_at_seek.plus_s(elapsed_s - self.elapsed_at_seek_s)
    }
}

fn checked(rate: f64) -> Result<f64, TimeError> {
    if (0.0..=MAX_RATE).contains(&rate) { Ok(rate) } else { Err(TimeError::Rate(rate)) }
}
