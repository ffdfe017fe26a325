//! Putting a mission and its script into the viewer's world.

use std::path::Path;

use bevy::prelude::*;
use perilune_core::RunMode;
use perilune_frames::{Code, Diagnostic, Setting};
use perilune_scene::Asset;
use perilune_script::ScriptPlugin;
use perilune_sim::{Mission, Run, SimError, Simulation};

use super::{ViewerOptions, editor, notices::Notices, reload};
use crate::{PhotographPlugin, frame_bare_asset};

/// Loads a mission, starts its script, and watches their files.
pub fn begin(world: &mut World, mission: Mission) -> Result<(), SimError> {
    Ok(start(world, mission)?)
}

/// Goes back to the start of the running mission, unless that would lose edits.
pub fn restart(world: &mut World) -> Result<(), Diagnostic> {
    if editor::is_unsaved(world) {
        return Err(Diagnostic::new(Code::Conflict, "the window has unsaved edits; save or undo them"));
    }
    start(world, world.resource::<Mission>().clone())
}

pub(super) fn start(world: &mut World, mission: Mission) -> Result<(), Diagnostic> {
    let options = world.resource::<ViewerOptions>().clone();
    let script = script(&mission, &options);
    perilune_core::load(world, mission)?;
    reload::watch(world);
    world.resource_mut::<Run>().set_mode(if options.ends_with_run {
        RunMode::RealTime
    } else {
        RunMode::Endless
    });
    let print = world.resource::<Notices>().printer();
    match script {
        Some(script) => Ok(perilune_script::start(world, &script, print)?),
        // A script must find the camera where a headless run has it.
        None => Ok(frame_bare_asset(world)?),
    }
}

/// Tries a mission in a world of its own. A load that fails takes the running scene with it.
pub(super) fn rehearse(mission: &Mission, options: &ViewerOptions) -> Result<(), Diagnostic> {
    let mut trial =
        Simulation::start(mission.clone(), |app| _ = app.add_plugins((ScriptPlugin, PhotographPlugin)))?;
    match script(mission, options) {
        Some(script) => Ok(perilune_script::start(trial.world_mut(), &script, |_| {})?),
        None if options.ends_with_run && mission.duration_s.is_none() => {
            let (duration, script, quit) = (Setting::Duration, Setting::Script, Setting::Quit);
            Err(Diagnostic::new(
                Code::Missing,
                format!("nothing would end this run; give {duration} or {script}, or leave out {quit}"),
            ))
        }
        None => trial.check_rules(),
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
