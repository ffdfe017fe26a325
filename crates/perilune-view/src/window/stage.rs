//! Putting a mission and its script into the viewer's world.

use std::path::Path;

use bevy::prelude::*;
use perilune_scene::Asset;
use perilune_script::ScriptPlugin;
use perilune_sim::{Mission, Run, SimError, Simulation};

use super::{ViewerOptions, notices::Notices, reload};
use crate::{PhotographPlugin, frame_bare_asset};

/// Loads a mission, starts its script, and watches their files.
pub fn begin(world: &mut World, mission: Mission) -> Result<(), SimError> {
    let options = world.resource::<ViewerOptions>().clone();
    let script = script(&mission, &options);
    perilune_sim::load(world, mission)?;
    reload::watch(world);
    let mut run = world.resource_mut::<Run>();
    if options.ends_with_run {
        (run.ends_with_script, run.ends_on_fault) = (true, true);
    } else {
        run.until_s = None;
    }
    let print = world.resource::<Notices>().printer();
    match script {
        Some(script) => perilune_script::start(world, &script, print).map_err(SimError::new),
        // A script must find the camera where a headless run has it.
        None => frame_bare_asset(world),
    }
}

/// Tries a mission in a world of its own. A load that fails takes the running scene with it.
pub(super) fn rehearse(mission: &Mission, options: &ViewerOptions) -> Result<(), SimError> {
    let mut trial =
        Simulation::with(mission.clone(), |app| _ = app.add_plugins((ScriptPlugin, PhotographPlugin)))?;
    match script(mission, options) {
        Some(script) => perilune_script::start(trial.world_mut(), &script, |_| {}).map_err(SimError::new),
        None if options.ends_with_run && mission.duration_s.is_none() => {
            Err(SimError::new("nothing would end this run; give --duration or --script, or leave out --quit"))
        }
        None => Ok(()),
    }
}

pub(super) fn script(mission: &Mission, options: &ViewerOptions) -> Option<Asset> {
    options.script.clone().or_else(|| mission.scene.script.clone())
}

/// The scene's file name, without its folder.
pub(super) fn name(mission: &Mission) -> String {
    let source = mission.scene.source.to_string();
    Path::new(&source).file_name().map_or(source.clone(), |name| name.to_string_lossy().into_owned())
}
