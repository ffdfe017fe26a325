//! When the frames of a series or a film are taken.

use perilune_frames::{Code, Diagnostic, Setting};
use perilune_sim::{Run, SetClockRate, Simulation, TICK_S};

use super::RenderJob;

/// Past this the time between frames was mistyped.
pub(super) const MOST_FRAMES: u64 = 100_000;

#[derive(Clone, Copy)]
pub(super) enum Timing {
    Celestial { every_s: f64 },
    World { every_ticks: u64 },
}

impl Timing {
    /// When frames are due and, if there is a duration, how many it holds.
    pub fn of(job: &RenderJob, simulation: &mut Simulation) -> Result<(Self, u64), Diagnostic> {
        let (run, rate) = (simulation.world().resource::<Run>(), simulation.clock().celestial.rate());
        if run.until_s.is_none() && !run.script_running {
            let problem =
                format!("nothing would end these frames; give {} or {}", Setting::Duration, Setting::Script);
            return Err(Diagnostic::new(Code::Missing, problem));
        }
        let fps = job.frame_rate();
        if !60_u32.is_multiple_of(fps) {
            let remedy = "the simulation ticks at 60 Hz, so choose a divisor of 60, such as 30, 10 or 1";
            return Err(Diagnostic::new(Code::InvalidValue, format!("{} is {fps}; {remedy}", Setting::Fps)));
        }
        let every_ticks = 60 / u64::from(fps);
        let every_s = job.every_s.unwrap_or(every_ticks as f64 * TICK_S * rate);
        let count = run.until_s.map_or(0.0, |duration_s| (duration_s / every_s + 1e-9).floor() + 1.0);
        if !(count <= MOST_FRAMES as f64 && (every_s > 0.0 || job.every_s.is_none())) {
            let remedy = format!("give a longer {}, or a higher {}", Setting::Every, Setting::Rate);
            return Err(Diagnostic::new(
                Code::Limit,
                format!("that would write over {MOST_FRAMES} frames; {remedy}"),
            ));
        }
        if job.every_s.is_none() {
            return Ok((Self::World { every_ticks }, count as u64));
        }
        // Pictures are taken at ticks, so the rate drops to the nearest that lands one on each frame.
        let ticks = (every_s / (rate * TICK_S) - 1e-9).ceil().max(1.0);
        if ticks.is_finite() && (ticks * TICK_S * rate - every_s).abs() > 1e-9 * every_s {
            simulation.send(SetClockRate { rate: every_s / (ticks * TICK_S) })?;
        }
        Ok((Self::Celestial { every_s }, count as u64))
    }

    /// The ticks until a frame is due: none while the clock that it follows is stopped.
    pub fn ticks_until(self, frame: u64, simulation: &Simulation) -> Option<u64> {
        let clock = simulation.clock();
        match self {
            Self::Celestial { every_s } if clock.has_reached(frame as f64 * every_s) => Some(0),
            Self::Celestial { every_s } => {
                clock.ticks_until(frame as f64 * every_s).map(|ticks| ticks.max(1))
            }
            Self::World { every_ticks } => Some((frame * every_ticks).saturating_sub(clock.total_ticks())),
        }
    }
}
