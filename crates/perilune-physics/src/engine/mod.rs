//! Avian, in a world of its own. Nothing there but these calls can move a body or pass time.

mod contacts;
mod impacts;
mod integrator;
mod setup;
mod solid;
mod soundness;

use avian3d::{
    collider_tree::update_moved_collider_aabbs,
    collision::collider::EnlargedAabb,
    math::SymmetricMatrix,
    parry::shape::{ShapeType, SharedShape},
    prelude::*,
};
use bevy::{ecs::entity::EntityHashMap, prelude::*};
use glam::DVec3;
use perilune_core::TICK_S;
use perilune_frames::{Motion, Pose};

pub use self::{
    solid::Solid,
    soundness::{FURTHEST_M, flaw_in_bounds, flaw_in_motion, flaw_in_parts},
};
use crate::{
    joint::{Joint, Joints},
    parts::{BodySpec, Filter, Parts},
    substeps::SUBSTEP_S,
};

const DYNAMIC_LAYER: u32 = 1;
const FIXED_LAYER: u32 = 2;

/// A collider to attach.
pub struct Attachment {
    pub prim: Option<Entity>,
    pub offset: Pose,
    pub shape: SharedShape,
    pub surface: (Friction, Restitution),
    pub filter: Option<Filter>,
}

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
            self.attach(body, Attachment { prim, offset: spec.offset, shape, surface, filter });
        }
        for spec in &parts.joints {
            let (bodies, frames) =
                (spec.ends.map(|(prim, _)| body_for(self, prim)), spec.ends.map(|(_, frame)| frame));
            let (prim, freedoms, collides, strength) =
                (spec.prim, spec.freedoms.clone(), spec.collides, spec.strength);
            if bodies[0] != bodies[1] && self.joints().get(prim).is_none() {
                let mut joint =
                    Joint { prim, bodies, frames, freedoms, collides, strength, is_measured: false };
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
        let mass = (
            ComputedMass::new(body.mass.mass_kg),
            ComputedCenterOfMass(body.mass.centre_m),
            ComputedAngularInertia::from_tensor(SymmetricMatrix::from_mat3_unchecked(
                body.mass.inertia_kg_m2,
            )),
        );
        let damping = integrator::Push::damped(body.damping);
        let id = self
            .0
            .spawn((
                RigidBody::Dynamic,
                Transform::IDENTITY,
                mass,
                damping,
                soundness::LastSound(body.motion.pose),
            ))
            .id();
        self.set_motion(id, body.motion);
        id
    }

    pub fn attach(
        &mut self,
        body: Entity,
        Attachment { prim, offset, shape, surface, filter }: Attachment,
    ) -> Entity {
        let pose = self.motion(body).pose * offset;
        let rolls = matches!(shape.shape_type(), ShapeType::Ball | ShapeType::Cylinder | ShapeType::Capsule);
        let layers = match self.0.get(body) {
            Some(RigidBody::Dynamic) => {
                CollisionLayers::from_bits(DYNAMIC_LAYER, DYNAMIC_LAYER | FIXED_LAYER)
            }
            _ => CollisionLayers::from_bits(FIXED_LAYER, DYNAMIC_LAYER),
        };
        let placed = (Position(pose.translation), Rotation(pose.rotation), Transform::IDENTITY);
        let mut collider = self.0.spawn((Solid { prim, offset, rolls }, placed, surface, layers));
        if let Some(filter) = filter {
            collider.insert((filter, ActiveCollisionHooks::FILTER_PAIRS));
        }
        collider.insert(Collider::from(shape)).insert(ColliderOf { body }).id()
    }

    pub fn colliders(&self, body: Entity) -> &[Entity] {
        self.0.get::<RigidBodyColliders>(body).map_or(&[], |colliders| colliders)
    }

    /// A body's shapes, each with its pose in the body's frame.
    pub fn shapes(&self, body: Entity) -> impl Iterator<Item = (Pose, &SharedShape)> {
        let shape =
            |id: &Entity| Some((self.0.get::<Solid>(*id)?.offset, self.0.get::<Collider>(*id)?.shape()));
        self.colliders(body).iter().filter_map(shape)
    }

    /// Removes the colliders of a body whose prims `keep` refuses.
    pub fn retain_colliders(&mut self, body: Entity, keep: impl Fn(Option<Entity>) -> bool) {
        for id in self.colliders(body).to_vec() {
            if self.0.get::<Solid>(id).is_some_and(|solid| !keep(solid.prim)) {
                // Despawned whole, a collider can leave its bounds behind in Avian's tree.
                self.0.entity_mut(id).remove::<Collider>();
                self.0.despawn(id);
            }
        }
    }

    pub fn remove(&mut self, body: Entity) {
        self.retain_colliders(body, |_| false);
        self.0.despawn(body);
    }

    /// Lets a body touch others, or not.
    pub fn set_solid(&mut self, body: Entity, solid: bool) {
        if solid {
            self.sweep_bounds(body);
        }
        for id in self.colliders(body).to_vec() {
            let mut collider = self.0.entity_mut(id);
            if solid {
                collider.remove::<ColliderDisabled>()
            } else {
                collider.insert_if_new(ColliderDisabled)
            };
        }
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

    /// Widens a body's bounds to its coming step. Avian does so only as a step ends, and a fast
    /// body that has just been placed would pass through what lies ahead.
    pub fn sweep_bounds(&mut self, body: Entity) {
        let Motion { pose, velocity, .. } = self.motion(body);
        for id in self.colliders(body).to_vec() {
            let mut entity = self.0.entity_mut(id);
            let Ok((collider, solid)) = entity.get_components::<(&Collider, &Solid)>() else { continue };
            let Pose { translation, rotation } = pose * solid.offset;
            let swept = collider.swept_aabb(translation, rotation, translation + velocity * TICK_S, rotation);
            entity.insert(EnlargedAabb::new(swept.grow(DVec3::splat(0.05))));
            if !entity.contains::<ColliderDisabled>() {
                // This is what makes the tree take the new bounds.
                entity.insert(ColliderOf { body });
            }
        }
    }

    /// Brings the trees that casts search up to date with moves made since the last step.
    pub fn refresh_bounds(&mut self) {
        let _ = self.0.run_system_cached(update_moved_collider_aabbs::<Collider>);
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
        self.0.resource::<contacts::Carried>().impulses().filter_map(move |([first, second], impulse)| {
            let force_n = impulse / SUBSTEP_S;
            let on_first = colliders.contains(&first).then(|| (prim(second), force_n));
            on_first.or_else(|| colliders.contains(&second).then(|| (prim(first), -force_n)))
        })
    }
}
