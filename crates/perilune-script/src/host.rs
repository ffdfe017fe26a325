//! The simulation's side: starting scripts, and giving each its turn.

use std::sync::{Mutex, atomic::Ordering::Relaxed};

use bevy::prelude::*;
use perilune_scene::Asset;
use perilune_sim::{Run, SimAppExt, Stride, Tick, TickSet};

use crate::{ScriptError, lockstep::lock, running::Running};

/// Gives scripts their turn in each tick. Unloading the scene stops them.
pub struct ScriptPlugin;

impl Plugin for ScriptPlugin {
    fn build(&self, app: &mut App) {
        app.init_scene_resource::<Scripts>().add_systems(Tick, take_turns.in_set(TickSet::Scripts));
    }
}

/// How far the main script has come.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Outcome {
    /// Whether the script has reached its end or an error. A run's duration can cut it short.
    pub finished: bool,
    /// How many assertions the script has made, a failed one included.
    pub assertions: u64,
    /// The error that stopped the script, if one did.
    pub error: Option<ScriptError>,
}

#[derive(Resource, Default)]
struct Scripts {
    /// Each with whether it is the main one. Channels and alarms are not `Sync`, which a resource must be.
    running: Mutex<Vec<(Running, bool)>>,
    outcome: Option<Outcome>,
    side_errors: Vec<ScriptError>,
}

/// Compiles the run's main script, which has its first turn at the next tick boundary. It replaces
/// an earlier one. `print` gets each line that the script prints.
///
/// [`Run::script_running`] holds until it ends. If it fails, a run that [`Run::ends_with_script`] ends.
pub fn start(
    world: &mut World,
    source: &Asset,
    print: impl FnMut(&str) + Send + 'static,
) -> Result<(), ScriptError> {
    launch(world, source, true, print)?;
    world.resource_mut::<Scripts>().outcome = Some(Outcome::default());
    world.resource_mut::<Run>().note_script(true, false);
    Ok(())
}

/// Starts a script that takes its turns after the main one, and has no say in when the run ends.
/// It replaces an earlier start of the same source.
pub fn start_beside(
    world: &mut World,
    source: &Asset,
    print: impl FnMut(&str) + Send + 'static,
) -> Result<(), ScriptError> {
    launch(world, source, false, print)
}

/// Stops every script where it waits.
pub fn stop(world: &mut World) {
    if let Some(scripts) = world.get_resource::<Scripts>() {
        lock(&scripts.running).clear();
        world.resource_mut::<Run>().note_script(false, false);
    }
}

/// How the main script stands, if one was started.
pub fn outcome(world: &World) -> Option<Outcome> {
    world.get_resource::<Scripts>()?.outcome.clone()
}

/// What has stopped scripts from [`start_beside`], since this was last asked.
pub fn take_side_errors(world: &mut World) -> Vec<ScriptError> {
    world
        .get_resource_mut::<Scripts>()
        .map(|mut scripts| std::mem::take(&mut scripts.side_errors))
        .unwrap_or_default()
}

fn launch(
    world: &mut World,
    source: &Asset,
    is_main: bool,
    print: impl FnMut(&str) + Send + 'static,
) -> Result<(), ScriptError> {
    let scripts =
        world.get_resource::<Scripts>().ok_or_else(|| ScriptError::new("the app has no ScriptPlugin"))?;
    let script = Running::launch(world, (source, None), None, print)?;
    let mut running = lock(&scripts.running);
    running.retain(|(other, was_main)| *was_main != is_main || (!is_main && other.source != *source));
    let place = if is_main { 0 } else { running.len() };
    running.insert(place, (script, is_main));
    Ok(())
}

fn take_turns(world: &mut World) {
    let mut running = std::mem::take(&mut *lock(&world.resource::<Scripts>().running));
    running.retain_mut(|(script, is_main)| {
        let turn = script.take_turn(world);
        if let Ok(ticks) = turn {
            world.resource_mut::<Stride>().limit(ticks);
        }
        let (finished, error) = (turn.is_err(), turn.err().flatten());
        if *is_main {
            world.resource_mut::<Run>().note_script(!finished, error.is_some());
            let assertions = script.session.assertions.load(Relaxed);
            world.resource_mut::<Scripts>().outcome = Some(Outcome { finished, assertions, error });
        } else {
            world.resource_mut::<Scripts>().side_errors.extend(error);
        }
        if finished {
            // Whoever steps the simulation sees the end after one tick, and not after a day of idle ones.
            world.resource_mut::<Stride>().limit(1);
        }
        !finished
    });
    *lock(&world.resource::<Scripts>().running) = running;
}

#[cfg(test)]
mod tests {
    use std::{error::Error, sync::atomic::Ordering::Relaxed};

    use perilune_scene::Asset;
    use perilune_sim::{Mission, MissionOptions, Run, SimError, Simulation};

    use super::{ScriptPlugin, Scripts, lock, outcome, start};

    const FILES: perilune_scene::Bundle = &[
        ("empty.usda", b"#usda 1.0\n"),
        ("wait.rhai", b"for i in 0..20 { try { wait(1); } catch {} }"),
        ("wait_for.rhai", b"for i in 0..20 { try { wait_for(1); } catch {} }"),
        ("wait_until.rhai", b"for i in 0..20 { wait_until(|| false, 0.1); }"),
    ];

    /// Runs a script that has ten of its million waits left, and gives what stopped it.
    fn run_near_the_limit(script: &str, until_s: Option<f64>) -> Result<Option<String>, Box<dyn Error>> {
        let asset = |name: &str| Asset::bundled(FILES, name).ok_or("not in the bundle");
        let mission = Mission::load(&asset("empty.usda")?, &MissionOptions::default())?;
        let mut simulation = Simulation::with(mission, |app| _ = app.add_plugins(ScriptPlugin))?;
        start(simulation.world_mut(), &asset(script)?, |_| {})?;
        for (running, _) in lock(&simulation.world().resource::<Scripts>().running).iter() {
            running.session.open_ended_waits.store(999_990, Relaxed);
        }
        simulation.world_mut().resource_mut::<Run>().until_s = until_s;
        simulation.run(|_| Ok::<_, SimError>(()))?;
        Ok(outcome(simulation.world()).ok_or("no script ran")?.error.map(|error| error.message))
    }

    #[test]
    fn endless_waiting_is_stopped_unless_a_duration_ends_the_run() -> Result<(), Box<dyn Error>> {
        for script in ["wait.rhai", "wait_for.rhai", "wait_until.rhai"] {
            let message = run_near_the_limit(script, None)?.unwrap_or_default();
            assert!(message.contains("has waited 1000000 times"), "{script}: {message}");
            assert_eq!(run_near_the_limit(script, Some(30.0))?, None, "{script}");
        }
        Ok(())
    }
}
