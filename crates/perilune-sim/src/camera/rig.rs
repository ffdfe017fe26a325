//! The ways in which the camera can be held.

use bevy::prelude::Entity;
use glam::DVec3;
use perilune_core::{FramePose, PrimIndex, PrimRef};
use perilune_frames::Pose;
use perilune_scene::{Camera, Content};

use super::{
    flight::Flight,
    follow::Follower,
    orbit::Orbit,
    surface::Surface,
    surroundings::{Globe, Surroundings},
};

#[derive(Clone, Debug)]
pub(super) enum Rig {
    Surface(Surface),
    Orbit(Orbit),
    Follow(Follower),
    /// The path of a `Camera` prim.
    Authored(String),
    Flight(Flight),
}

impl Rig {
    /// The surface or orbit rig that takes over where another left the camera.
    pub fn free_at(around: &Surroundings, seen: FramePose) -> Self {
        let home = around.home();
        match home
            .filter(|_| around.clearance_m(home, seen) >= around.settings.surface_mode_disengage_altitude_m)
        {
            Some(globe) => Self::Orbit(Orbit::through(around, globe, seen)),
            None => Self::Surface(Surface::at(around, home, seen)),
        }
    }

    /// None once the prim that holds it has gone.
    pub fn pose(&self, around: &Surroundings) -> Option<FramePose> {
        match self {
            Self::Surface(surface) => Some(surface.pose(around)),
            Self::Orbit(orbit) => Some(orbit.pose(around)),
            Self::Follow(follower) => follower.pose(around),
            Self::Flight(flight) => Some(flight.pose(around)),
            Self::Authored(path) => {
                let (drawn, (_, camera)) = (around.prim_pose(path)?.affine(), authored_camera(around, path)?);
                let [forward, up] = [DVec3::NEG_Z, DVec3::Y].map(|axis| drawn.matrix3 * (camera.aim * axis));
                Some(around.at_site(Pose::looking_to(drawn.translation, forward, up)))
            }
        }
    }

    /// The body that it is at.
    pub fn globe(&self, around: &Surroundings) -> Option<Globe> {
        match self {
            Self::Surface(surface) => surface.globe,
            Self::Orbit(orbit) => Some(orbit.globe),
            Self::Follow(_) | Self::Authored(_) | Self::Flight(_) => around.home(),
        }
    }
}

pub(super) fn authored_camera(around: &Surroundings, path: &str) -> Option<(Entity, Camera)> {
    let entity = around.world.resource::<PrimIndex>().get(path)?;
    match around.world.get::<PrimRef>(entity)?.content {
        Content::Camera(camera) => Some((entity, camera)),
        _ => None,
    }
}
