//! Fixed ticks from wall time.

use std::time::Instant;

use bevy::prelude::*;
use perilune_sim::{Run, SimulationPresentationTime, TICK_S, is_loaded, tick};

use super::{ViewerOptions, closing, editor, notices, reload};

/// Wall time beyond this in one frame is dropped, so a stall is not followed by a sprint.
const LONGEST_FRAME_S: f64 = 0.5;
/// The wall time over which the speed is averaged.
const AVERAGE_S: f64 = 2.0;

#[derive(Resource, Default)]
pub(super) struct Pace {
    /// Wall time that is not yet a whole tick.
    owed_s: f64,
    /// The wall time of the last frame, as far as it counted.
    pub frame_s: f64,
    /// The share of recent wall time that was dropped.
    pub dropped: f64,
}

/// Lets `wall_s` seconds pass: runs the ticks that they hold, sets the moment to draw, passes on
/// messages, and reloads what has been saved.
pub fn advance(world: &mut World, wall_s: f64) {
    reload::poll(world, wall_s);
    if is_loaded(world) {
        run_ticks(world, wall_s);
        editor::poll(world);
        notices::gather(world);
    }
    closing::poll(world);
}

fn run_ticks(world: &mut World, wall_s: f64) {
    let frame_s = wall_s.clamp(0.0, LONGEST_FRAME_S);
    let due = (world.resource::<Pace>().owed_s + frame_s) / TICK_S;
    let budget = world.resource::<ViewerOptions>().tick_budget;
    let (started, mut unrun) = (Instant::now(), due.floor());
    while unrun > 0.0 && started.elapsed() < budget {
        tick(world);
        unrun -= 1.0;
    }
    let share = if world.resource::<Run>().has_ended() { 1.0 } else { due.fract() };
    world.insert_resource(SimulationPresentationTime { share });

    let mut pace = world.resource_mut::<Pace>();
    let (dropped_s, weight) = (wall_s - frame_s + unrun * TICK_S, (wall_s / AVERAGE_S).min(0.25));
    let dropped = pace.dropped + weight * (dropped_s / wall_s.max(TICK_S) - pace.dropped);
    *pace = Pace { owed_s: due.fract() * TICK_S, frame_s, dropped };
}

pub(super) fn plugin(app: &mut App) {
    app.init_resource::<Pace>();
}
