//! One frame's worth of ticks.

use std::convert::Infallible;

use bevy::prelude::*;
use perilune_core::Pace;
use perilune_sim::{Run, SimulationPresentationTime, is_loaded, tick};

use super::{ViewerOptions, closing, editor, notices, reload, rescue};

/// Lets `wall_s` seconds pass: runs the ticks that they hold, sets the moment to draw, passes on
/// messages, and reloads what has been saved.
pub fn advance(world: &mut World, wall_s: f64) {
    reload::poll(world, wall_s);
    if is_loaded(world) {
        run_ticks(world, wall_s);
        editor::poll(world);
        rescue::keep(world);
        notices::gather(world);
    }
    closing::poll(world);
}

fn run_ticks(world: &mut World, wall_s: f64) {
    let (mut pace, budget) = (*world.resource::<Pace>(), world.resource::<ViewerOptions>().tick_budget);
    let Ok(()) = pace.advance(wall_s, budget, || {
        tick(world);
        Ok::<_, Infallible>(())
    });
    let share = if world.resource::<Run>().has_ended() { 1.0 } else { pace.share() };
    world.insert_resource(SimulationPresentationTime { share });
    world.insert_resource(pace);
}

pub(super) fn plugin(app: &mut App) {
    app.init_resource::<Pace>();
}
