//! What a cast meets.

use avian3d::parry::{
    query::{ShapeCastOptions, cast_shapes},
    shape::SharedShape,
};
use bevy::prelude::Entity;
use glam::DVec3;
use perilune_frames::Pose;

use crate::{engine::FURTHEST_M, parts::to_parry};

/// The first thing that a cast meets, in the frame that it was cast in.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Hit {
    /// The collider's prim, or none for the ground.
    pub prim: Option<Entity>,
    /// How far the ray or the shape went.
    pub distance_m: f64,
    /// The point at which the ray or the shape touches what it hit.
    pub point_m: DVec3,
    /// The unit normal at the point of contact, out of what was hit.
    pub normal: DVec3,
}

pub(super) fn nearest(hits: impl Iterator<Item = Hit>) -> Option<Hit> {
    hits.min_by(|a, b| a.distance_m.total_cmp(&b.distance_m))
}

pub(super) fn sweep(
    shape: &SharedShape,
    from: Pose,
    direction: DVec3,
    max_m: f64,
    (prim, pose, other): (Option<Entity>, Pose, &SharedShape),
) -> Option<Hit> {
    let options = ShapeCastOptions::with_max_time_of_impact(max_m.min(FURTHEST_M));
    let hit =
        cast_shapes(&to_parry(pose), DVec3::ZERO, &*other.0, &to_parry(from), direction, &*shape.0, options)
            .ok()??;
    Some(Hit {
        prim,
        distance_m: hit.time_of_impact,
        point_m: pose.transform_point(hit.witness1),
        normal: pose.rotation * hit.normal1,
    })
}
