//! The arrow keys drive a vehicle or walk an avatar.

use bevy::prelude::*;
use perilune_sim::{
    PrimIndex, PrimRef,
    camera::{self, Follow},
    physics::{Avatar, Drive, Jump, Vehicle, Walk},
};

use super::actions::next_of;
use crate::window::send;

const DRIVE_MPS: f64 = 0.8;
const DRIVE_TURN_DPS: f64 = 15.0;
const WALK_MPS: f64 = 1.2;
const WALK_TURN_DPS: f64 = 70.0;
const JUMP_MPS: f64 = 1.8;
const HURRY: f64 = 2.5;
const FOLLOW_M: f64 = 7.0;

#[derive(Resource, Default)]
pub(super) struct Pilot {
    chosen: Option<String>,
    /// How far ahead and to the left the keys last asked for. Only a change is sent, so that a
    /// script keeps the wheel until the user takes it.
    stick: (f64, f64),
}

/// The paths of all that can be driven or walked, in order.
pub fn steerable(world: &mut World) -> Vec<String> {
    let mut prims = world.query_filtered::<&PrimRef, Or<(With<Vehicle>, With<Avatar>)>>();
    let mut paths: Vec<String> = prims.iter(world).map(|prim| prim.path.to_string()).collect();
    paths.sort();
    paths
}

/// The one that the keys steer: the user's choice, or else the first.
pub fn piloted(world: &mut World) -> Option<String> {
    let (paths, chosen) = (steerable(world), &world.resource::<Pilot>().chosen);
    paths.iter().find(|path| Some(*path) == chosen.as_ref()).or(paths.first()).cloned()
}

fn is_on_foot(world: &World, path: &str) -> bool {
    world.resource::<PrimIndex>().get(path).is_some_and(|entity| world.get::<Avatar>(entity).is_some())
}

pub(super) fn steer(world: &mut World, ahead: f64, left: f64, hurries: bool) {
    let stick = (ahead * if hurries { HURRY } else { 1.0 }, left);
    if std::mem::replace(&mut world.resource_mut::<Pilot>().stick, stick) == stick {
        return;
    }
    let Some(path) = piloted(world) else { return };
    if is_on_foot(world, &path) {
        send(
            world,
            Walk { path, forward_mps: stick.0 * WALK_MPS, right_mps: 0.0, turn_dps: left * WALK_TURN_DPS },
        );
    } else {
        send(world, Drive { path, speed_mps: stick.0 * DRIVE_MPS, turn_dps: left * DRIVE_TURN_DPS });
    }
}

pub(super) fn jump(world: &mut World) {
    if let Some(path) = piloted(world).filter(|path| is_on_foot(world, path)) {
        send(world, Jump { path, speed_mps: JUMP_MPS });
    }
}

/// Follows the piloted one, or if the camera does so already, the next.
pub fn take_next(world: &mut World) {
    let current = piloted(world);
    let is_followed = current == camera::view(world).target;
    let Some(path) = (if is_followed { next_of(&steerable(world), current.as_ref()) } else { current })
    else {
        return;
    };
    steer(world, 0.0, 0.0, false);
    world.resource_mut::<Pilot>().chosen = Some(path.clone());
    send(world, Follow { path, distance_m: Some(FOLLOW_M), chase: true, ..Follow::default() });
}
