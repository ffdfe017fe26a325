//! What can be said of a scene without running it.

use std::sync::Arc;

use perilune_core::{KnownProperties, PrimSpawn, Warnings};
use perilune_frames::Diagnostic;
use perilune_scene::Scene;

use crate::simulation::headless_app;

/// A scene's own warnings, and those that a run gives of its `perilune:*` names and its UsdPhysics.
///
/// It opens no DEM, kernel, script or FMU. Physics that a run would refuse is one more warning.
pub fn diagnose(scene: &Arc<Scene>) -> Vec<Diagnostic> {
    let app = headless_app();
    let known = app.world().resource::<KnownProperties>();
    let spawns: Vec<_> = PrimSpawn::all(scene, 0.0, |path| path.into()).collect();
    let misspelt = spawns.iter().flat_map(|spawn| known.misspelt(&spawn.prim));
    let mut warnings = Warnings::default();
    for warning in scene.diagnostics().iter().cloned().chain(misspelt) {
        warnings.add(warning);
    }
    if let Err(error) = perilune_physics::review(scene, &spawns, &mut warnings) {
        warnings.add(error.during("a run would be refused"));
    }
    warnings.diagnostics().to_vec()
}
