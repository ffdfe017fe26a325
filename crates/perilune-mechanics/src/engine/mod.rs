//! Avian, in a world of its own. Nothing there but these calls can move a body or pass time.

mod colliders;
mod contacts;
mod impacts;
mod integrator;
mod setup;
mod solid;
mod soundness;

use avian3d::{math::SymmetricMatrix, prelude::*};
use bevy::{ecs::entity::EntityHashMap, prelude::*};
use glam::DVec3;
use perilune_frames::{Motion, Pose};

pub use self::{
    colliders::{Attachment, Layer},
    solid::Solid,
    soundness::{FURTHEST_M, flaw_in_bounds, flaw_in_motion, flaw_in_parts},
};
use crate::{
    footing::{Footing, Footings},
    joint::{Joint, Joints},
    parts::{BodySpec, MassSpec, Parts},
    substeps::SUBSTEP_S,
};

/// Avian's world. Entities passed to it are its own, never the simulation's.
pub struct Engine(World);

impl Engine {
    /// An empty world. `ground` adds the systems that mend contacts with the ground.
    pub fn new(ground: fn(&mut App)) -> Self {
        Self(setup::world(ground))
    }

    /// Adds bodies, colliders and joints. `ids` holds the body of each prim that has one, with the
    /// placeholder for the site frame's own, and gains the new ones. Returns those that follow a prim.
    pub fn load(
        &mut self,
        parts: &Parts,
        ids: &mut EntityHashMap<Entity>,
        pose_of: impl Fn(Entity) -> Pose,
    ) -> Vec<(Option<Entity>, Entity)> {
        for spec in &parts.bodies {
            ids.insert(spec.prim, self.add_dynamic(spec));
        }
        let mut followers = Vec::new();
        let mut body_for = |engine: &mut Self, prim: Option<Entity>| {
            *ids.entry(prim.unwrap_or(Entity::PLACEHOLDER)).or_insert_with(|| {
                let id = engine.add_fixed(prim.map_or(Pose::IDENTITY, &pose_of));
                followers.push((prim, id));
                id
            })
        };
        for spec in &parts.colliders {
            let (body, surface) = (body_for(self, Some(spec.owner)), (spec.friction, spec.restitution));
            let (prim, filter, shape) = (Some(spec.prim), Some(spec.filter.clone()), spec.shape.clone());
            self.attach(
                body,
                Attachment { prim, offset: spec.offset, shape, surface, filter, layer: Layer::Fixed },
            );
        }
        for spec in &parts.joints {
            let (bodies, frames) =
                (spec.ends.map(|(prim, _)| body_for(self, prim)), spec.ends.map(|(_, frame)| frame));
            let (prim, freedoms, collides, strength) =
                (spec.prim, spec.freedoms.clone(), spec.collides, spec.strength);
            if bodies[0] != bodies[1] && self.joints().get(prim).is_none() {
                let mut joint = Joint {
                    prim,
                    bodies,
                    frames,
                    freedoms,
                    gears: spec.gears.clone(),
                    collides,
                    strength,
                    is_measured: false,
                };
                joint.reset_armatures(bodies.map(|body| self.motion(body)));
                self.joints_mut().all.push(joint);
            }
        }
        followers
    }

    /// Runs one tick, and names any body whose state went bad. That body is left as it was before.
    pub fn step(&mut self) -> Vec<(Entity, &'static str)> {
        self.0.run_schedule(PhysicsSchedule);
        self.0.clear_trackers();
        self.0.check_change_ticks();
        std::mem::take(&mut self.0.resource_mut::<soundness::Flaws>().0)
    }

    pub fn world(&self) -> &World {
        &self.0
    }

    pub fn world_mut(&mut self) -> &mut World {
        &mut self.0
    }

    pub fn joints(&self) -> &Joints {
        self.0.resource()
    }

    pub fn joints_mut(&mut self) -> &mut Joints {
        self.0.resource_mut::<Joints>().into_inner()
    }

    pub fn footings(&self) -> &[Footing] {
        &self.0.resource::<Footings>().0
    }

    pub fn footings_mut(&mut self) -> &mut Vec<Footing> {
        &mut self.0.resource_mut::<Footings>().into_inner().0
    }

    /// Sets the armatures of these bodies' joints moving with them, after the bodies have been given new motions.
    pub fn reset_armatures(&mut self, bodies: &[Entity]) {
        for index in self.joints().with_transmission(bodies) {
            let motions = self.joints().all[index].bodies.map(|body| self.motion(body));
            self.joints_mut().all[index].reset_armatures(motions);
        }
    }

    /// Adds a body that forces do not move.
    pub fn add_fixed(&mut self, pose: Pose) -> Entity {
        // Avian takes a shape's scale from its transform, and zero if it has none.
        self.0
            .spawn((
                RigidBody::Static,
                Position(pose.translation),
                Rotation(pose.rotation),
                Transform::IDENTITY,
            ))
            .id()
    }

    fn add_dynamic(&mut self, body: &BodySpec) -> Entity {
        let damping = integrator::Push::damped(body.damping);
        let id = self
            .0
            .spawn((
                RigidBody::Dynamic,
                Transform::IDENTITY,
                mass_properties(&body.mass),
                damping,
                soundness::LastSound(body.motion.pose),
            ))
            .id();
        self.set_motion(id, body.motion);
        id
    }

    /// Changes a body's mass properties. Every point of it goes on as it was going.
    pub fn set_mass(&mut self, body: Entity, mass: &MassSpec) {
        let Motion { pose, velocity, angular_velocity } = self.motion(body);
        let velocity = LinearVelocity(velocity + angular_velocity.cross(pose.rotation * mass.centre_m));
        self.0.entity_mut(body).insert((mass_properties(mass), velocity));
    }

    /// The motion of a body's origin. Avian's velocity is its centre of mass's.
    pub fn motion(&self, body: Entity) -> Motion {
        let state = self.0.entity(body).get_components::<(
            &Position,
            &Rotation,
            &LinearVelocity,
            &AngularVelocity,
            &ComputedCenterOfMass,
        )>();
        state.map_or(Motion::IDENTITY, |(position, rotation, velocity, spin, centre)| Motion {
            pose: Pose::new(position.0, rotation.0),
            velocity: velocity.0 - spin.0.cross(rotation.0 * centre.0),
            angular_velocity: spin.0,
        })
    }

    /// Sets a body's motion. A fixed one that is given a velocity becomes kinematic.
    pub fn set_motion(&mut self, body: Entity, Motion { pose, velocity, angular_velocity }: Motion) {
        let mut entity = self.0.entity_mut(body);
        if entity.get() == Some(&RigidBody::Static) && velocity.length() + angular_velocity.length() > 1e-9 {
            entity.insert(RigidBody::Kinematic);
        }
        let centre_m = entity.get::<ComputedCenterOfMass>().map_or(DVec3::ZERO, |centre| centre.0);
        let velocity = LinearVelocity(velocity + angular_velocity.cross(pose.rotation * centre_m));
        entity.insert((
            Position(pose.translation),
            Rotation(pose.rotation),
            velocity,
            AngularVelocity(angular_velocity),
        ));
        for id in self.colliders(body).to_vec() {
            let placed = pose * self.0.get::<Solid>(id).map_or(Pose::IDENTITY, |solid| solid.offset);
            self.0.entity_mut(id).insert((Position(placed.translation), Rotation(placed.rotation)));
        }
    }

    /// Sets a body's accelerations for the coming step.
    pub fn accelerate(&mut self, body: Entity, linear: DVec3, angular: DVec3) {
        if let Some(mut push) = self.0.get_mut::<integrator::Push>(body) {
            push.gained = [linear, angular].map(|acceleration| acceleration * SUBSTEP_S);
        }
    }

    /// The prims that pressed on a body in the last step, with none for the ground, and how hard.
    pub fn touches(&self, body: Entity) -> impl Iterator<Item = (Option<Entity>, DVec3)> {
        let (colliders, prim) =
            (self.colliders(body), |id| self.0.get::<Solid>(id).and_then(|solid| solid.prim));
        let on_soil =
            self.footings().iter().filter(move |footing| footing.body == body && footing.impulses[0] > 0.0);
        let rigid = self.0.resource::<contacts::Carried>().impulses().filter_map(
            move |([first, second], impulse)| {
                let force_n = impulse / SUBSTEP_S;
                let on_first = colliders.contains(&first).then(|| (prim(second), force_n));
                on_first.or_else(|| colliders.contains(&second).then(|| (prim(first), -force_n)))
            },
        );
        rigid.chain(on_soil.map(|footing| (None, footing.force_n())))
    }
}

fn mass_properties(mass: &MassSpec) -> impl Bundle {
    let inertia = SymmetricMatrix::from_mat3_unchecked(mass.inertia_kg_m2);
    (
        ComputedMass::new(mass.mass_kg),
        ComputedCenterOfMass(mass.centre_m),
        ComputedAngularInertia::from_tensor(inertia),
    )
}
