//! When a run ends. This module alone writes the flags of [`Run`].

use bevy::prelude::*;
use perilune_frames::{Code, Diagnostic, Setting};

use crate::{Clock, RuntimeFaults, SimAppExt, Stride, TICK_S, Tick, TickSet};

/// A duration that needs more world time than this is taken to come from a mistyped rate.
const MOST_WORLD_YEARS: f64 = 10_000.0;
const YEAR_S: f64 = 365.25 * 86_400.0;

/// How a run goes, and what ends it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum RunMode {
    /// As fast as it can, until the duration passes, a fault comes or, with no duration, the script ends.
    Batch,
    /// Tick by tick, so that it can keep to the wall clock. It ends where a batch run would.
    RealTime,
    /// As fast as it can and on through faults, which a scene test may expect.
    Test,
    /// Tick by tick, past the duration and the script's end, as in a window that stays open.
    Endless,
    /// As a program steps it, and as every run begins. Only the duration or [`Run::end`] ends it.
    Stepped,
}

/// The terms of the run under way. A load resets them, and the host then chooses a [`RunMode`].
#[derive(Resource, Debug, Default)]
pub struct Run {
    /// The celestial seconds at which rows, integrals and the run stop: at first, the mission's duration.
    pub until_s: Option<f64>,
    /// Whether the main script is still going.
    pub script_running: bool,
    /// Whether a run with no duration ends once no script is going. Otherwise it goes on for ever.
    pub ends_with_script: bool,
    /// Whether the first fault ends the run.
    pub ends_on_fault: bool,
    /// Whether one step may span many ticks, when nothing needs them one by one.
    pub skips_idle_ticks: bool,
    is_endless: bool,
    is_attended: bool,
    ending: bool,
    ended: bool,
}

impl Run {
    pub(crate) fn lasting(duration_s: Option<f64>) -> Self {
        Self { until_s: duration_s, ..default() }
    }

    /// Chooses how the run goes, and what ends it.
    pub fn set_mode(&mut self, mode: RunMode) {
        self.is_endless = mode == RunMode::Endless;
        self.until_s = self.until_s.filter(|_| !self.is_endless);
        let awaits_others = self.is_attended && !self.script_running;
        self.ends_with_script = !awaits_others && !matches!(mode, RunMode::Endless | RunMode::Stepped);
        self.ends_on_fault = matches!(mode, RunMode::Batch | RunMode::RealTime);
        self.skips_idle_ticks = matches!(mode, RunMode::Batch | RunMode::Test);
    }

    /// Ends the run at the next tick boundary.
    pub fn end(&mut self) {
        self.ending = true;
    }

    /// The celestial seconds that count: those run, up to the duration.
    pub fn counted_s(&self, clock: &Clock) -> f64 {
        clock.elapsed_s().min(self.until_s.unwrap_or(f64::INFINITY))
    }

    /// Whether the run is over.
    pub fn has_ended(&self) -> bool {
        self.ended
    }

    /// Ends the run at an instant inside the present step, so that nothing later is recorded.
    #[doc(hidden)]
    pub fn stop_at(&mut self, elapsed_s: f64) {
        if !self.is_endless {
            self.until_s = Some(elapsed_s);
        }
    }

    /// Hears from the main script's host. A failure ends a run that ends with its script.
    #[doc(hidden)]
    pub fn note_script(&mut self, is_running: bool, has_failed: bool) {
        self.script_running = is_running;
        self.ending |= has_failed && self.ends_with_script;
    }

    /// Lets steps span many ticks, or keeps them to one, for a host that waits without a mode.
    #[doc(hidden)]
    pub fn skip_idle_ticks(&mut self, skips: bool) {
        self.skips_idle_ticks = skips;
    }

    /// Says that another program may start a stopped clock or end the run, so that nothing else need do so.
    #[doc(hidden)]
    pub fn attend(&mut self) {
        self.is_attended = true;
    }

    /// Refuses a run that has neither a duration nor a script to end it.
    #[doc(hidden)]
    pub fn check_can_end(&self) -> Result<(), Diagnostic> {
        if self.until_s.is_some() || self.script_running || self.is_attended {
            return Ok(());
        }
        let (duration, script) = (Setting::Duration, Setting::Script);
        Err(Diagnostic::new(
            Code::Missing,
            format!(
                "nothing would end this run; give {duration} or {script}, or set perilune:clock:duration"
            ),
        ))
    }

    /// Refuses to go on toward a duration that the clock, with no script to change it, will not reach.
    #[doc(hidden)]
    pub fn check_progress(&self, clock: &Clock, faults: &RuntimeFaults) -> Result<(), Diagnostic> {
        let short = self.until_s.filter(|until_s| !clock.has_reached(*until_s));
        let Some(until_s) = short.filter(|_| !self.script_running && !self.is_attended && faults.is_empty())
        else {
            return Ok(());
        };
        match clock.ticks_until(until_s) {
            None => Err(Diagnostic::new(
                Code::Conflict,
                "the clock is stopped, so the duration would never pass; \
                 use a rate above 0, and resume before the script ends",
            )),
            Some(ticks) if ticks as f64 * TICK_S > MOST_WORLD_YEARS * YEAR_S => Err(Diagnostic::new(
                Code::Limit,
                format!(
                    "at a rate of {:e} the duration would take over {MOST_WORLD_YEARS} years of world time; \
                     raise the rate, which is celestial seconds per world second",
                    clock.celestial.rate()
                ),
            )),
            Some(_) => Ok(()),
        }
    }
}

/// Runs after the scripts, so that they get a last turn at the final tick.
fn plan_end(mut run: ResMut<Run>, clock: Res<Clock>, faults: Res<RuntimeFaults>, mut stride: ResMut<Stride>) {
    let finished = match run.until_s {
        Some(until_s) => clock.has_reached(until_s),
        None => run.ends_with_script && !run.script_running,
    };
    run.ended = run.ending || finished || (run.ends_on_fault && !faults.is_empty());
    if !run.skips_idle_ticks {
        stride.limit(1);
    }
    if let Some(ticks) = run.until_s.and_then(|until_s| clock.ticks_until(until_s)) {
        stride.limit(ticks);
    }
}

pub(crate) fn plugin(app: &mut App) {
    app.init_scene_resource::<Run>().add_systems(Tick, plan_end.in_set(TickSet::Plan));
}
