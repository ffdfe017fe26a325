//! When a run ends.

use bevy::prelude::*;

use crate::{Clock, RuntimeFaults, SimAppExt, Stride, Tick, TickSet};

/// The terms of the run under way. A load resets them, and the host may then change them.
#[derive(Resource, Debug, Default)]
pub struct Run {
    /// The celestial seconds at which rows, integrals and the run stop: at first, the mission's duration.
    pub until_s: Option<f64>,
    /// Whether a script is still going. The script's host keeps this up to date.
    pub script_running: bool,
    /// Whether a run with no duration ends once no script is going. Otherwise it goes on for ever.
    pub ends_with_script: bool,
    /// Whether the first fault ends the run.
    pub ends_on_fault: bool,
    /// Whether one step may span many ticks, when nothing needs them one by one.
    pub skips_idle_ticks: bool,
    ending: bool,
    ended: bool,
}

impl Run {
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
