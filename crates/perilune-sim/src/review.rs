//! What can be said of a scene without running it.

use std::sync::Arc;

use perilune_scene::Scene;

use crate::{Warnings, attributes::KnownProperties, physics, prims::Seed, simulation::headless_app};

/// A scene's own warnings, and those that a run gives of its `perilune:*` names and its UsdPhysics.
///
/// It opens no DEM, kernel, script or FMU. Physics that a run would refuse is one more warning.
pub fn review(scene: &Arc<Scene>) -> Vec<String> {
    let app = headless_app();
    let known = app.world().resource::<KnownProperties>();
    let seeds: Vec<_> = Seed::all(scene, 0.0, |path| path.into()).collect();
    let misspelt = seeds.iter().flat_map(|seed| known.misspelt(&seed.prim));
    let mut warnings = Warnings::default();
    for warning in scene.warnings.iter().cloned().chain(misspelt) {
        warnings.push(warning);
    }
    if let Err(error) = physics::review(scene, &seeds, &mut warnings) {
        warnings.push(format!("a run would be refused: {error}"));
    }
    warnings.all().to_vec()
}
