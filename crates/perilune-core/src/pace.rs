//! Fixed ticks from wall time, for a window or a headless run that keeps to real time.

use std::time::{Duration, Instant};

use bevy::prelude::Resource;

use crate::TICK_S;

/// Wall time beyond this in one frame is dropped, so a stall is not followed by a sprint.
const LONGEST_FRAME_S: f64 = 0.5;
/// The wall time over which the dropped share is averaged.
const AVERAGE_S: f64 = 2.0;

/// Turns wall time into ticks of 1/60 s, and drops the time that a slow scene cannot keep up with.
#[derive(Resource, Clone, Copy, Debug, Default)]
pub struct Pace {
    /// Wall time that is not yet a whole tick.
    owed_s: f64,
    frame_s: f64,
    dropped: f64,
}

impl Pace {
    /// Lets `wall_s` seconds pass, calling `tick` for each tick that they hold until `budget` is spent.
    pub fn advance<E>(
        &mut self,
        wall_s: f64,
        budget: Duration,
        mut tick: impl FnMut() -> Result<(), E>,
    ) -> Result<(), E> {
        let frame_s = wall_s.clamp(0.0, LONGEST_FRAME_S);
        let due = (self.owed_s + frame_s) / TICK_S;
        let (started, mut unrun) = (Instant::now(), due.floor());
        while unrun > 0.0 && started.elapsed() < budget {
            tick()?;
            unrun -= 1.0;
        }
        let (dropped_s, weight) = (wall_s - frame_s + unrun * TICK_S, (wall_s / AVERAGE_S).min(0.25));
        let dropped = self.dropped + weight * (dropped_s / wall_s.max(TICK_S) - self.dropped);
        *self = Self { owed_s: due.fract() * TICK_S, frame_s, dropped };
        Ok(())
    }

    /// How far wall time has come toward the next tick, from 0 to 1.
    pub fn share(&self) -> f64 {
        self.owed_s / TICK_S
    }

    /// The wall time until the next tick is due.
    pub fn until_next_tick(&self) -> Duration {
        Duration::from_secs_f64((TICK_S - self.owed_s).max(0.0))
    }

    /// The wall seconds of the last call to [`advance`](Self::advance), less any that a stall dropped.
    pub fn frame_s(&self) -> f64 {
        self.frame_s
    }

    /// The share of recent wall time that was dropped: 0 while the simulation keeps up.
    pub fn dropped(&self) -> f64 {
        self.dropped
    }
}
