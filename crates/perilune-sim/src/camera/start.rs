//! The camera that a scene starts with.

use bevy::prelude::*;
use glam::DVec3;
use perilune_core::{SceneLoaded, TypedCommand, refuse};
use perilune_frames::Diagnostic;
use perilune_scene::{Content, Scene};
use serde::Deserialize;

use super::{
    choosing::{Follow, standing, warn_if_buried},
    rig::{Rig, authored_camera},
    state::CameraState,
    surroundings::Surroundings,
    writer::{commit, steer},
};

/// On the site root or a top-level prim, it names a camera to look through or a prim to follow.
pub(super) const STARTING_CAMERA: &str = "perilune:camera";
/// With no authored camera, the view is from this far south of the site and above the ground.
const START_M: DVec3 = DVec3::new(0.0, 3.0, 12.0);

/// Gives up the camera: its saved views go, and the scene's starting camera has the view again.
#[derive(Clone, Debug, Default, Deserialize)]
pub struct ReleaseAvatar {}

impl TypedCommand for ReleaseAvatar {
    const NAME: &'static str = "ReleaseAvatar";

    fn execute(self, world: &mut World) -> Result<(), Diagnostic> {
        // The prim that the scene names may have been removed since.
        steer(world, |state, around| {
            *state = starting_state(around).unwrap_or_else(|_| state_by_the_site(around));
            Ok(())
        })
    }
}

/// The view that the scene asks for.
fn starting_state(around: &Surroundings) -> Result<CameraState, Diagnostic> {
    let scene = &around.mission.scene;
    let rig = match starting_prim(scene) {
        Some(path) if authored_camera(around, path).is_some() => Rig::Authored(path.to_owned()),
        Some(path) => (Follow { path: path.to_owned(), chase: true, ..Follow::default() }.rig(around))
            .map_err(|error| error.in_file(&scene.source).at_attribute(STARTING_CAMERA))?,
        None => return Ok(state_by_the_site(around)),
    };
    Ok(rig.pose(around).map_or_else(|| state_by_the_site(around), |seen| CameraState::new(rig, seen)))
}

fn starting_prim(scene: &Scene) -> Option<&str> {
    let site_root = scene.site.iter().map(|site| scene.prim(site.prim));
    let mut roots = site_root.chain(scene.prims.iter().filter(|prim| prim.parent.is_none()));
    let named = roots.find_map(|root| root.targets(STARTING_CAMERA).first());
    // A camera inside a model is part of the model.
    let cameras =
        scene.prims.iter().filter(|prim| matches!(prim.content, Content::Camera(_)) && !prim.imported);
    let shallowest = || cameras.map(|prim| &prim.path).min_by_key(|path| path.matches('/').count());
    named.or_else(shallowest).map(String::as_str)
}

fn state_by_the_site(around: &Surroundings) -> CameraState {
    let eye_m = around.mission.on_ground(START_M.x, START_M.z, START_M.y);
    // A site may float far above the ground, or lie at the edge of all that there is.
    let eye_m = eye_m.filter(|eye_m| eye_m.length() < 19.0).unwrap_or(START_M);
    let surface = standing(around, eye_m, DVec3::Y);
    let seen = surface.pose(around);
    CameraState::new(Rig::Surface(surface), seen)
}

fn start(world: &mut World) -> Result<(), Diagnostic> {
    let state = starting_state(&Surroundings::of(world))?;
    if let Rig::Authored(path) = &state.rig {
        warn_if_buried(world, path);
    }
    commit(world, state, 0);
    Ok(())
}

pub(super) fn plugin(app: &mut App) {
    app.add_systems(SceneLoaded, start.pipe(refuse));
}
