//! Rigid bodies from UsdPhysics, on the real ground, at a fixed 60 Hz.
//!
//! Avian finds and solves contacts in a world of its own, which exists only once a prim needs it.
//! Each tick the bridge gives it the poses of static and kinematic colliders, steps it, and writes
//! the bodies' motions to [`Driven`](perilune_core::Driven). Only bodies in the [`ActivePhysicsFrame`] touch.

mod admit;
mod assemblies;
mod avatar;
mod bridge;
mod carried;
mod commands;
pub mod description;
mod driving_commands;
mod functions;
mod gravity;
mod ground;
mod hit;
mod journey;
mod motors;
mod outlines;
mod posing;
mod propulsion;
mod query;
mod readings;
mod records;
mod removal;
mod rest;
mod soil;
mod spaces;
mod standing;
mod state;
mod stepping;
mod target;
mod teleport;
mod usd;
mod vehicle;
mod wheels;

use bevy::prelude::*;
use perilune_core::{Adopt, AdoptSet, AppExt, Clock, Run, SimAppExt, Tick, TickSet, Visit, VisitSet, refuse};
use perilune_mechanics::{engine, footing, joint, parts, substeps};

#[doc(hidden)]
pub use self::carried::{MountedWheel, RunningGear, bodies_to_carry, carry, running_gear, set_down};
pub use self::{
    avatar::Avatar,
    commands::{Jump, SetJointTarget, SetPhysicsFrame, SetVelocity, Thrust, Torque, Walk},
    description::{Description, describe},
    driving_commands::{Drive, FollowWaypoints},
    hit::Hit,
    motors::Motors,
    propulsion::Throttle,
    query::{CastShape, GridSpatialQuery},
    spaces::ActivePhysicsFrame,
    state::RigidBody,
    teleport::teleport,
    vehicle::Vehicle,
};
#[doc(hidden)]
pub use self::{
    gravity::Gravity,
    ground::ray_on_ground,
    journey::vehicle_states,
    motors::Motorised,
    outlines::Outlines,
    readings::{JointAxis, Mechanisms, RollingWheel},
    soil::{SiteSoil, WheelTracks},
    teleport::move_bodies,
    usd::review,
};

const ATTRIBUTES: &[&str] = &[
    "perilune:avatar",
    "perilune:drive:forward",
    "perilune:frame:radius",
    "perilune:physics:ceiling",
    "perilune:physics:record",
    records::EXTRAS,
];

/// The part of [`TickSet::Plan`] after which colliders are where commands have left their prims.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[doc(hidden)]
pub struct PlaceColliders;

/// Adds physics to an app that has the core.
#[doc(hidden)]
pub fn plugin(app: &mut App) {
    let exists = |physics: Res<state::Physics>| physics.0.is_some();
    // The last tick may overshoot the duration, and the visit at the end then has the say.
    let counts =
        |run: Res<Run>, clock: Res<Clock>| !run.until_s.is_some_and(|until_s| clock.has_reached(until_s));
    let tick = (
        (removal::forget_lost, bridge::follow, bridge::plan)
            .chain()
            .in_set(TickSet::Plan)
            .in_set(PlaceColliders),
        (
            motors::supply,
            propulsion::burn,
            propulsion::weigh,
            bridge::step.pipe(bridge::publish),
            motors::meter,
            journey::update,
        )
            .chain()
            .in_set(TickSet::Physics),
        // Instruments cast rays at what has just moved.
        bridge::follow.after(TickSet::Poses).before(TickSet::Instruments),
    );
    let adopt = (
        (soil::adopt.pipe(refuse), soil::place_patches).chain(),
        usd::read.pipe(admit::admit).pipe(refuse),
        (propulsion::adopt.pipe(refuse), propulsion::weigh).chain(),
        soil::fit.pipe(refuse),
        records::adopt_extras.pipe(refuse),
        motors::adopt.pipe(refuse),
    );
    let publish = (records::publish, records::publish_extras, motors::publish, propulsion::publish);
    app.init_scene_resource::<state::Physics>()
        .init_scene_resource::<SiteSoil>()
        .init_scene_resource::<WheelTracks>()
        .init_scene_resource::<ActivePhysicsFrame>()
        .declare_attributes(
            &[ATTRIBUTES, soil::ATTRIBUTES, motors::ATTRIBUTES, propulsion::ATTRIBUTES].concat(),
        )
        .declare_relationships(&[propulsion::TANKS])
        .add_results::<journey::Journey>()
        .add_results::<Motors>()
        .add_results::<propulsion::Tank>()
        .add_observer(removal::note_loss)
        .add_systems(Adopt, adopt.chain().in_set(AdoptSet::Bodies))
        .add_systems(Tick, (tick.run_if(exists), soil::place_patches.in_set(TickSet::Plan)))
        .add_systems(Visit, publish.in_set(VisitSet::Sky).run_if(exists))
        .add_systems(
            Tick,
            records::publish_tick.after(TickSet::Instruments).before(TickSet::Camera).run_if(counts),
        )
        .add_command::<Drive>()
        .add_command::<FollowWaypoints>()
        .add_command::<Thrust>()
        .add_command::<Torque>()
        .add_command::<Throttle>()
        .add_command::<SetVelocity>()
        .add_command::<SetJointTarget>()
        .add_command::<Walk>()
        .add_command::<Jump>()
        .add_command::<SetPhysicsFrame>()
        .add_function("body", functions::body)
        .add_function("vehicle", functions::vehicle)
        .add_function("thruster", propulsion::query)
        .add_function("joint", functions::joint)
        .add_function("raycast", functions::raycast)
        .add_function("shapecast", functions::shapecast)
        .add_function("physics_frame", functions::physics_frame);
}
