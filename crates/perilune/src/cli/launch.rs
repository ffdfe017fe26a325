//! Starts a mission with its script, and judges how it ended.

use bevy::app::App;
use perilune_scene::Asset;
use perilune_script::{ScriptError, ScriptPlugin};
use perilune_sim::{Mission, Simulation};

use super::{Failure, Outcome};

/// Loads the mission, in an app that `extend` may add to, and starts the script. `print` takes what
/// the script prints.
pub fn start(
    mission: Mission,
    script: Option<&Asset>,
    print: impl FnMut(&str) + Send + 'static,
    extend: impl FnOnce(&mut App),
) -> Outcome<Simulation> {
    let mut simulation = Simulation::with(mission, |app| {
        #[cfg(feature = "render")]
        app.add_plugins(perilune_view::PhotographPlugin);
        extend(app.add_plugins(ScriptPlugin));
    })?;
    if let Some(script) = script {
        perilune_script::start(simulation.world_mut(), script, print)?;
    }
    Ok(simulation)
}

/// A warning, if the run has ended with its script still going.
pub fn cut_short(simulation: &Simulation) -> Option<&'static str> {
    let unfinished = perilune_script::outcome(simulation.world()).is_some_and(|outcome| !outcome.finished);
    (unfinished && simulation.faults().is_empty())
        .then_some("the duration ended the run before the script did")
}

/// Fails if the simulation faulted or the script did.
pub fn verdict(simulation: &Simulation) -> Outcome {
    let error = perilune_script::outcome(simulation.world()).and_then(|outcome| outcome.error);
    let bad_script = error.as_ref().map(ScriptError::exit_status) == Some(2);
    let faults = simulation.faults().iter().map(ToString::to_string);
    let message = faults.chain(error.map(|error| error.to_string())).collect::<Vec<_>>().join("\n");
    match (message.is_empty(), bad_script) {
        (true, _) => Ok(()),
        (false, true) => Err(Failure::Input(message)),
        (false, false) => Err(Failure::Verdict(message)),
    }
}
