//! Bodies, colliders and joints as plain data, in SI units and the site frame.

use std::sync::Arc;

use avian3d::{
    parry::{self, shape::SharedShape},
    prelude::{Friction, Restitution},
};
use bevy::prelude::*;
use glam::{DMat3, DQuat, DVec3};
use perilune_frames::{Motion, Pose};

use crate::joint::{Freedom, Gear};

/// The ground's, and that of a collider with no material.
pub const DEFAULT_FRICTION: f64 = 0.8;

/// All that a scene, or an asset spawned into one, adds to physics.
#[derive(Default)]
pub struct Parts {
    pub bodies: Vec<BodySpec>,
    pub colliders: Vec<ColliderSpec>,
    pub joints: Vec<JointSpec>,
    pub avatars: Vec<Entity>,
    /// The prims that carry a frame, each with its radius in metres.
    pub carriers: Vec<(Entity, f64)>,
}

impl Parts {
    pub fn is_empty(&self) -> bool {
        self.bodies.is_empty()
            && self.joints.is_empty()
            && self.colliders.is_empty()
            && self.avatars.is_empty()
            && self.carriers.is_empty()
    }
}

/// A dynamic body.
pub struct BodySpec {
    pub prim: Entity,
    pub path: Arc<str>,
    pub motion: Motion,
    pub mass: MassSpec,
    /// The share of its velocity and of its spin that it loses in a second.
    pub damping: [f64; 2],
    pub weightless: bool,
    /// Whether it is recorded, if the scene says.
    pub recorded: Option<bool>,
    /// The way it drives in its own axes, if the scene says.
    pub forward: Option<DVec3>,
}

/// Mass properties in a body's own axes.
#[derive(Clone, Copy, Debug)]
pub struct MassSpec {
    pub mass_kg: f64,
    pub centre_m: DVec3,
    /// About the centre of mass.
    pub inertia_kg_m2: DMat3,
}

/// One shape, and what it is fixed to.
pub struct ColliderSpec {
    pub prim: Entity,
    /// The dynamic or kinematic body that it is part of.
    pub body: Option<Entity>,
    /// The prim that it moves with: its rigid body, or itself if it has none.
    pub owner: Entity,
    /// The shape's pose in the owner's rigid frame.
    pub offset: Pose,
    pub shape: SharedShape,
    pub friction: Friction,
    pub restitution: Restitution,
    pub filter: Filter,
    /// The path of its physics material.
    pub material: Option<String>,
}

/// What a collider may not touch. A tag is the path of a group, or of a prim that it lies in.
#[derive(Component, Clone, Debug, Default)]
pub struct Filter {
    pub tags: Vec<Arc<str>>,
    pub avoided: Vec<Arc<str>>,
    /// For each inverted group that it is in, the only groups that it may touch.
    pub permitted: Vec<Vec<Arc<str>>>,
}

impl Filter {
    pub fn allows(&self, other: &Self) -> bool {
        let tagged = |tags: &Vec<Arc<str>>| tags.iter().any(|tag| other.tags.contains(tag));
        !tagged(&self.avoided) && self.permitted.iter().all(tagged)
    }
}

/// A joint between prims.
pub struct JointSpec {
    pub prim: Entity,
    /// The prim at each end, or none for the world, and the joint's frame in that prim's rigid one.
    pub ends: [(Option<Entity>, Pose); 2],
    /// The turn from the frames as authored to these, whose X is the joint's axis.
    pub axes: DQuat,
    pub freedoms: Vec<Freedom>,
    pub gears: Vec<Gear>,
    /// Where some of the freedoms start.
    pub states: Vec<JointState>,
    pub collides: bool,
    /// The force and the torque that break it.
    pub strength: [f64; 2],
}

impl JointSpec {
    /// A joint that never breaks, whose bodies do not collide, and whose frames are as given.
    pub fn new(prim: Entity, ends: [(Option<Entity>, Pose); 2], freedoms: Vec<Freedom>) -> Self {
        let (gears, states, strength) = (Vec::new(), Vec::new(), [f64::INFINITY; 2]);
        Self { prim, ends, axes: DQuat::IDENTITY, freedoms, gears, states, collides: false, strength }
    }
}

/// Where one coordinate of a joint starts and how fast, in metres or radians, as far as the scene says.
#[derive(Clone, Copy)]
pub struct JointState {
    /// Its place among the joint's freedoms.
    pub freedom: usize,
    pub position: Option<f64>,
    pub velocity: Option<f64>,
}

pub fn to_parry(pose: Pose) -> parry::math::Pose {
    parry::math::Pose::from_parts(pose.translation, pose.rotation)
}
