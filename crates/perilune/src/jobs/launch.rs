//! Starts a mission with its script.

use std::path::{Path, PathBuf};

use bevy::app::App;
use perilune_core::builtin_scene;
use perilune_frames::{Code, Diagnostic, inputs::Inputs};
use perilune_scene::{Asset, Scene};
use perilune_script::{ScriptPlugin, builtin_script, imported_files};
use perilune_sim::{Mission, Simulation};

use super::monitor::Monitor;

/// The scene that a user's words name: a file, or `builtin:NAME` for a shipped one.
pub fn scene_asset(name: impl AsRef<Path>) -> Result<Asset, Diagnostic> {
    asset(name.as_ref(), builtin_scene)
}

/// The script that a user's words name: a file, or `builtin:NAME` for a shipped one.
pub fn script_asset(name: impl AsRef<Path>) -> Result<Asset, Diagnostic> {
    asset(name.as_ref(), builtin_script)
}

fn asset<E: Into<Diagnostic>>(
    name: &Path,
    builtin: fn(&str) -> Result<Asset, E>,
) -> Result<Asset, Diagnostic> {
    match name.to_str().and_then(|text| text.strip_prefix("builtin:")) {
        Some(name) => builtin(name).map_err(|error| Diagnostic::new(Code::UnknownName, error.into())),
        None => Ok(Asset::File(name.to_owned())),
    }
}

/// Loads a mission as every job does, for a caller that will step it itself.
///
/// The simulation can run scripts and take pictures, and `extend` may add plugins to it. `script` has its
/// first turn in the first step, and what it prints goes to `monitor`. The scene's own script is
/// `mission.scene.script`. [`Verdict::of`](super::Verdict::of) and [`Summary::of`](super::Summary::of) then
/// say how it went.
pub fn start_simulation(
    mission: Mission,
    script: Option<&Asset>,
    monitor: &Monitor,
    extend: impl FnOnce(&mut App),
) -> Result<Simulation, Diagnostic> {
    let mut simulation = Simulation::start(mission, |app| {
        #[cfg(feature = "render")]
        app.add_plugins(perilune_view::PhotographPlugin);
        extend(app.add_plugins(ScriptPlugin));
    })?;
    if let Some(script) = script {
        perilune_script::start(simulation.world_mut(), script, monitor.printer())?;
    }
    Ok(simulation)
}

/// A script's file and those of the modules that it names.
pub(super) fn script_files(script: &Asset) -> Vec<PathBuf> {
    script.path().map(Path::to_owned).into_iter().chain(imported_files(script)).collect()
}

/// Counts as inputs the files that a scene and its scripts name, though a job may read them late or never.
pub(super) fn note_named_files(inputs: &Inputs, scene: &Scene, script: Option<&Asset>) {
    let scripts = script.into_iter().chain(&scene.script).flat_map(script_files);
    scene.named_files().into_iter().chain(scripts).for_each(|file| inputs.note(&file));
}

/// A warning, if the run has ended with its script still going.
pub(super) fn cut_short(simulation: &Simulation) -> Option<Diagnostic> {
    let unfinished = perilune_script::outcome(simulation.world()).is_some_and(|outcome| !outcome.finished);
    (unfinished && simulation.faults().is_empty())
        .then(|| Diagnostic::new(Code::Doubtful, "the duration ended the run before the script did"))
}
