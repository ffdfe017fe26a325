//! Rigid bodies from UsdPhysics, on the real ground, at a fixed 60 Hz.
//!
//! Avian finds and solves contacts in a world of its own, which exists only once a prim needs it.
//! Each tick the bridge gives it the poses of static and kinematic colliders, steps it, and writes
//! the bodies' motions to [`Driven`](perilune_core::Driven). Only bodies in the [`ActivePhysicsFrame`] touch.

mod admit;
mod assemblies;
mod avatar;
mod bridge;
mod commands;
pub mod description;
mod engine;
mod functions;
mod gravity;
mod ground;
mod hit;
mod joint;
mod parts;
mod posing;
mod query;
mod records;
mod removal;
mod rest;
mod spaces;
mod standing;
mod state;
mod stepping;
mod substeps;
mod target;
mod teleport;
mod usd;
mod vehicle;
mod wheels;

use bevy::prelude::*;
use perilune_core::{Adopt, AdoptSet, AppExt, SimAppExt, Tick, TickSet, Visit, VisitSet, refuse};

pub use self::{
    avatar::Avatar,
    commands::{
        Drive, FollowWaypoints, Jump, SetJointTarget, SetPhysicsFrame, SetVelocity, Thrust, Torque, Walk,
    },
    description::{Description, describe},
    hit::Hit,
    query::{CastShape, GridSpatialQuery},
    spaces::ActivePhysicsFrame,
    state::RigidBody,
    teleport::teleport,
    vehicle::Vehicle,
};
#[doc(hidden)]
pub use self::{teleport::move_bodies, usd::review};

const ATTRIBUTES: &[&str] = &[
    "perilune:avatar",
    "perilune:drive:forward",
    "perilune:frame:radius",
    "perilune:physics:ceiling",
    "perilune:physics:record",
];

/// The part of [`TickSet::Plan`] after which colliders are where commands have left their prims.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[doc(hidden)]
pub struct PlaceColliders;

/// Adds physics to an app that has the core.
#[doc(hidden)]
pub fn plugin(app: &mut App) {
    let exists = |physics: Res<state::Physics>| physics.0.is_some();
    let tick = (
        (removal::forget_lost, bridge::follow, bridge::plan)
            .chain()
            .in_set(TickSet::Plan)
            .in_set(PlaceColliders),
        bridge::step.pipe(bridge::publish).in_set(TickSet::Physics),
        // Instruments cast rays at what has just moved.
        bridge::follow.after(TickSet::Poses).before(TickSet::Instruments),
    );
    app.init_scene_resource::<state::Physics>()
        .init_scene_resource::<ActivePhysicsFrame>()
        .declare_attributes(ATTRIBUTES)
        .add_observer(removal::note_loss)
        .add_systems(Adopt, usd::read.pipe(admit::admit).pipe(refuse).in_set(AdoptSet::Bodies))
        .add_systems(Tick, tick.run_if(exists))
        .add_systems(Visit, records::publish.in_set(VisitSet::Sky))
        .add_command::<Drive>()
        .add_command::<FollowWaypoints>()
        .add_command::<Thrust>()
        .add_command::<Torque>()
        .add_command::<SetVelocity>()
        .add_command::<SetJointTarget>()
        .add_command::<Walk>()
        .add_command::<Jump>()
        .add_command::<SetPhysicsFrame>()
        .add_function("body", functions::body)
        .add_function("vehicle", functions::vehicle)
        .add_function("joint", functions::joint)
        .add_function("raycast", functions::raycast)
        .add_function("shapecast", functions::shapecast)
        .add_function("physics_frame", functions::physics_frame);
}
