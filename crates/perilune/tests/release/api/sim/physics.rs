//! `perilune::sim::physics` in release 0.1.

use std::fmt::Debug;

use bevy::{
    ecs::{component::Mutable, system::SystemParam},
    prelude::{Component, Entity, Resource, World},
};
use glam::DVec3;
use perilune::{
    frames::{FrameId, Pose},
    sim::{Frames, SimCommand, SimError, physics::*},
};
use serde::de::DeserializeOwned;

literals! {
    Drive { path: String, speed_mps: f64, turn_dps: f64 }
    FollowWaypoints { path: String, waypoints: Vec<[f64; 2]>, speed_mps: f64, radius_m: Option<f64> }
    Jump { path: String, speed_mps: f64 }
    SetJointTarget { path: String, position: Option<f64>, velocity: Option<f64>, axis: Option<String> }
    SetPhysicsFrame { path: String }
    SetVelocity { path: String, velocity_mps: [f64; 3], angular_velocity_dps: Option<[f64; 3]> }
    Thrust { path: String, force_n: [f64; 3] }
    Torque { path: String, torque_nm: [f64; 3] }
    Walk { path: String, forward_mps: f64, right_mps: f64, turn_dps: f64 }
    Hit { prim: Option<Entity>, distance_m: f64, point_m: DVec3, normal: DVec3 }
}

units! {
    Avatar, RigidBody, Vehicle,
}

enums! {
    CastShape { Capsule { radius_m: f64, height_m: f64 }, Sphere { radius_m: f64 }, Box { size_m: [f64; 3] } }
}

traits! {
    Drive, FollowWaypoints, Jump, SetJointTarget, SetPhysicsFrame, SetVelocity, Thrust, Torque, Walk: Clone,
        Debug, SimCommand;
    Avatar, RigidBody, Vehicle: Component<Mutability = Mutable>, Debug;
    ActivePhysicsFrame: Copy, Debug, Default, PartialEq, Resource<Mutability = Mutable>;
    CastShape: Copy, Debug, DeserializeOwned;
    Hit: Copy, Debug, PartialEq;
    GridSpatialQuery<'static, 'static>: SystemParam;
}

members! {
    ActivePhysicsFrame { get: fn(&ActivePhysicsFrame, &Frames) -> FrameId }
}

items! {
    teleport: fn(&mut World, Entity, Pose) -> Result<(), SimError>,
}

fn grid_spatial_query_is_empty(query: &GridSpatialQuery<'_, '_>) -> bool {
    GridSpatialQuery::is_empty(query)
}

fn grid_spatial_query_cast_ray(
    query: &GridSpatialQuery<'_, '_>,
    frame: FrameId,
    origin_m: DVec3,
    direction: DVec3,
    max_m: f64,
) -> Option<Hit> {
    GridSpatialQuery::cast_ray(query, frame, origin_m, direction, max_m)
}

fn grid_spatial_query_cast_shape(
    query: &GridSpatialQuery<'_, '_>,
    frame: FrameId,
    shape: CastShape,
    start: Pose,
    direction: DVec3,
    max_m: f64,
) -> Option<Hit> {
    GridSpatialQuery::cast_shape(query, frame, shape, start, direction, max_m)
}

fn grid_spatial_query_is_blocked(
    query: &GridSpatialQuery<'_, '_>,
    origin_m: DVec3,
    direction: DVec3,
    except: Entity,
) -> bool {
    GridSpatialQuery::is_blocked(query, origin_m, direction, except)
}
