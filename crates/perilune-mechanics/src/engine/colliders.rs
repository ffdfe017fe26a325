//! The engine's colliders: what they are attached to, what they may touch, and their bounds.

use avian3d::{
    collider_tree::update_moved_collider_aabbs,
    collision::collider::EnlargedAabb,
    parry::shape::{ShapeType, SharedShape},
    prelude::*,
};
use bevy::prelude::*;
use glam::DVec3;
use perilune_core::TICK_S;
use perilune_frames::{Motion, Pose};

use super::{Engine, Solid};
use crate::parts::Filter;

/// What a collider is, as far as what it may touch goes. Wheels and pads on soil meet rocks in place of tiles.
#[derive(Clone, Copy)]
pub enum Layer {
    Dynamic = 1,
    Fixed = 2,
    Tile = 4,
    Rock = 8,
}

impl Layer {
    fn touching(self, others: &[Self]) -> CollisionLayers {
        CollisionLayers::from_bits(self as u32, others.iter().map(|layer| *layer as u32).sum())
    }
}

/// A collider to attach.
pub struct Attachment {
    pub prim: Option<Entity>,
    pub offset: Pose,
    pub shape: SharedShape,
    pub surface: (Friction, Restitution),
    pub filter: Option<Filter>,
    /// Its layer, unless its body is dynamic.
    pub layer: Layer,
}

impl Engine {
    pub fn attach(
        &mut self,
        body: Entity,
        Attachment { prim, offset, shape, surface, filter, layer }: Attachment,
    ) -> Entity {
        let pose = self.motion(body).pose * offset;
        let rolls = matches!(shape.shape_type(), ShapeType::Ball | ShapeType::Cylinder | ShapeType::Capsule);
        let layers = match self.0.get(body) {
            Some(RigidBody::Dynamic) => Layer::Dynamic.touching(&[Layer::Dynamic, Layer::Fixed, Layer::Tile]),
            _ => layer.touching(&[Layer::Dynamic]),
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

    /// A body's colliders that are prims, each with its pose in the body's frame and its shape.
    pub fn colliders_of(&self, body: Entity) -> impl Iterator<Item = (Entity, Pose, &SharedShape)> {
        let prims =
            self.colliders(body).iter().map(|id| self.0.get::<Solid>(*id).and_then(|solid| solid.prim));
        prims.zip(self.shapes(body)).filter_map(|(prim, (offset, shape))| Some((prim?, offset, shape)))
    }

    /// Lets the colliders of a body whose prims are `chosen` pass through the ground's tiles, and meet its rocks.
    pub fn hand_to_soil(&mut self, body: Entity, chosen: impl Fn(Entity) -> bool) {
        for id in self.colliders(body).to_vec() {
            if self.0.get::<Solid>(id).and_then(|solid| solid.prim).is_some_and(&chosen) {
                self.0.entity_mut(id).insert(Layer::Dynamic.touching(&[
                    Layer::Dynamic,
                    Layer::Fixed,
                    Layer::Rock,
                ]));
            }
        }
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
        self.footings_mut().retain(|footing| footing.body != body);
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
}
