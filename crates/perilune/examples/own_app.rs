//! Adds the simulation to a Bevy app, sends it a command, and joins its schedule:
//! `cargo run --release --example own_app`.

use bevy::prelude::*;
use perilune::{
    Mission, MissionOptions, SimError, SimulationPlugin, builtin_scene,
    sim::{self, Cause, CommandQueue, Instant, Run, SetClockRate, Signals, Visit, VisitSet},
};

/// Runs at each instant that is visited, after the probes have read the sky.
fn report_clear_sun(instant: Res<Instant>, signals: Res<Signals>) -> Result {
    // The run's end is visited too, which would repeat the last row.
    if instant.cause != Cause::Due {
        return Ok(());
    }
    let visible = signals.get(signals.find("/Site/BlueGhost.sun_visible")?);
    println!("{}  {:3.0}% of the Sun is clear", instant.epoch(), 100.0 * visible);
    Ok(())
}

fn exit_at_the_end(run: Res<Run>, mut exit: MessageWriter<AppExit>) {
    if run.has_ended() {
        exit.write(AppExit::Success);
    }
}

fn main() -> Result<AppExit, SimError> {
    let mut app = App::new();
    // With `DefaultPlugins`, disable `TransformPlugin`: big_space propagates the transforms.
    app.add_plugins((MinimalPlugins, SimulationPlugin))
        .add_systems(Update, (sim::tick, exit_at_the_end).chain())
        .add_systems(Visit, report_clear_sun.in_set(VisitSet::Row));

    let options = MissionOptions { every_s: Some(1800.0), ..default() };
    sim::load(app.world_mut(), Mission::load(&builtin_scene("eclipse")?, &options)?)?;
    app.world_mut().resource_mut::<CommandQueue>().send(SetClockRate { rate: 100_000.0 });
    Ok(app.run())
}
