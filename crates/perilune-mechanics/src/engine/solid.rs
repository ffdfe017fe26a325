//! What Avian's colliders stand for.

use bevy::prelude::*;
use perilune_frames::Pose;

/// On each collider.
#[derive(Component, Clone, Copy)]
pub struct Solid {
    /// None for the ground.
    pub prim: Option<Entity>,
    /// Its pose in its body's frame.
    pub offset: Pose,
    /// Whether it is round, so that turning it leaves its surface where it was.
    pub rolls: bool,
}
