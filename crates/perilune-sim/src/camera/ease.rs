//! The progress of a move, counted in ticks.

use perilune_core::TICK_S;

#[derive(Clone, Copy, Debug)]
pub(super) struct Ease {
    ticks: u64,
    done: u64,
    starts_at_speed: bool,
}

impl Ease {
    /// From rest to rest.
    pub fn over(seconds: f64) -> Self {
        Self { ticks: (seconds / TICK_S).round() as u64, done: 0, starts_at_speed: false }
    }

    /// Only slows down, so that a move which each notch of a wheel renews does not stall.
    pub fn braking(seconds: f64) -> Self {
        Self { starts_at_speed: true, ..Self::over(seconds) }
    }

    pub fn advance(&mut self, ticks: u64) {
        self.done = self.done.saturating_add(ticks);
    }

    pub fn is_over(&self) -> bool {
        self.done >= self.ticks
    }

    /// How much of the way is done, from 0 to 1.
    pub fn share(&self) -> f64 {
        let time = if self.is_over() { 1.0 } else { self.done as f64 / self.ticks as f64 };
        if self.starts_at_speed { time * (2.0 - time) } else { time * time * (3.0 - 2.0 * time) }
    }

    /// A distance on its way between two others. It changes by an even ratio, as the eye expects,
    /// but for the last metre, and arrives exactly.
    pub fn distance_m(&self, from_m: f64, to_m: f64) -> f64 {
        if self.is_over() {
            to_m
        } else {
            (from_m.asinh() + (to_m.asinh() - from_m.asinh()) * self.share()).sinh()
        }
    }
}
