//! Ray and shape casts, from any frame.

use avian3d::{
    collider_tree::ColliderTrees,
    parry::{query::Ray, shape::SharedShape},
    prelude::{Collider, Position, Rotation},
};
use bevy::{ecs::system::SystemParam, prelude::*};
use glam::DVec3;
use perilune_core::{Frames, Mission, PrimParent};
use perilune_frames::{FrameId, Motion, Pose};
use serde::Deserialize;

use super::{
    engine::{FURTHEST_M, Solid, flaw_in_bounds, flaw_in_motion},
    ground::{ray_on_ground, shape_on_ground},
    hit::{Hit, nearest, sweep},
    parts::to_parry,
    state::Physics,
};

/// A shape to cast, about its own centre.
#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(
    untagged,
    deny_unknown_fields,
    expecting = "a shape is #{ radius_m }, #{ radius_m, height_m } or #{ size_m: [x, y, z] }"
)]
#[allow(missing_docs, reason = "the fields are named by their variants' docs")]
pub enum CastShape {
    /// A cylinder `height_m` long, along Y, with a hemisphere added at each end.
    Capsule { radius_m: f64, height_m: f64 },
    /// A ball.
    Sphere { radius_m: f64 },
    /// A box with these edges.
    Box { size_m: [f64; 3] },
}

impl CastShape {
    fn build(self) -> Option<SharedShape> {
        let (shape, least_m) = match self {
            Self::Capsule { radius_m, height_m } => {
                (SharedShape::capsule_y(height_m / 2.0, radius_m), radius_m)
            }
            Self::Sphere { radius_m } => (SharedShape::ball(radius_m), radius_m),
            Self::Box { size_m: [x, y, z] } => {
                (SharedShape::cuboid(x / 2.0, y / 2.0, z / 2.0), x.min(y).min(z))
            }
        };
        (least_m > 0.0 && flaw_in_bounds(&shape, Pose::IDENTITY).is_none()).then_some(shape)
    }
}

/// Casts against the ground and the colliders of the active frame, as they stand after the last
/// step. One with a bad origin, direction or shape hits nothing, and harms nothing.
#[derive(SystemParam)]
pub struct GridSpatialQuery<'w, 's> {
    physics: Res<'w, Physics>,
    mission: Res<'w, Mission>,
    frames: Res<'w, Frames>,
    parents: Query<'w, 's, &'static PrimParent>,
}

impl GridSpatialQuery<'_, '_> {
    /// Whether the scene has no colliders, so that only the ground can be hit.
    pub fn is_empty(&self) -> bool {
        self.physics.0.is_none()
    }

    /// The first hit of a ray within `max_m`. Colliders that hold the origin are passed over.
    pub fn cast_ray(&self, frame: FrameId, origin_m: DVec3, direction: DVec3, max_m: f64) -> Option<Hit> {
        let start = Pose::from_translation(origin_m);
        let solid = self.within(frame, self.active(), start, direction, |from, along| {
            self.ray_on_colliders(from.translation, along, max_m, |_| true)
        });
        let max_m = solid.map_or(max_m, |hit| hit.distance_m);
        self.within(frame, self.frames.site, start, direction, |from, along| {
            ray_on_ground(&self.mission, from.translation, along, max_m)
        })
        .or(solid)
    }

    /// The first hit of a shape that moves from `start`, without turning, for `max_m`.
    pub fn cast_shape(
        &self,
        frame: FrameId,
        shape: CastShape,
        start: Pose,
        direction: DVec3,
        max_m: f64,
    ) -> Option<Hit> {
        let shape = shape.build()?;
        let solid = self.within(frame, self.active(), start, direction, |from, along| {
            self.shape_on_colliders(&shape, from, along, max_m)
        });
        let max_m = solid.map_or(max_m, |hit| hit.distance_m);
        self.within(frame, self.frames.site, start, direction, |from, along| {
            shape_on_ground(&self.mission, &shape, from, along, max_m)
        })
        .or(solid)
    }

    /// Whether a collider lies along a ray of the site frame. The ground does not count, nor do the
    /// colliders at or beneath the prim `except`, nor those that hold the origin.
    pub fn is_blocked(&self, origin_m: DVec3, direction: DVec3, except: Entity) -> bool {
        self.is_blocked_by(origin_m, direction, except, |_| true)
    }

    /// Whether a ray [is blocked](Self::is_blocked) by one of the colliders whose prims are `chosen`.
    #[doc(hidden)]
    pub fn is_blocked_by(
        &self,
        origin_m: DVec3,
        direction: DVec3,
        except: Entity,
        chosen: impl Fn(Entity) -> bool,
    ) -> bool {
        let counts = |prim| {
            prim != except && self.parents.iter_ancestors(prim).all(|above| above != except) && chosen(prim)
        };
        let cast = |from: Pose, along| self.ray_on_colliders(from.translation, along, FURTHEST_M, counts);
        !self.is_empty()
            && self
                .within(self.frames.site, self.active(), Pose::from_translation(origin_m), direction, cast)
                .is_some()
    }

    fn active(&self) -> FrameId {
        self.physics.0.as_ref().map_or(self.frames.site, |dynamics| dynamics.spaces.active)
    }

    /// Makes a cast in the frame `inner`, and brings its hit back.
    fn within(
        &self,
        frame: FrameId,
        inner: FrameId,
        start: Pose,
        direction: DVec3,
        cast: impl FnOnce(Pose, DVec3) -> Option<Hit>,
    ) -> Option<Hit> {
        let into = if frame == inner {
            Pose::IDENTITY
        } else {
            self.frames.tree.convert_pose(Pose::IDENTITY, frame, inner).ok()?
        };
        let from = Some(into * start).filter(|from| flaw_in_motion(Motion::at_rest(*from)).is_none())?;
        let hit = cast(from, into.rotation * direction.try_normalize()?)?;
        Some(Hit {
            point_m: into.inverse_transform_point(hit.point_m),
            normal: into.rotation.conjugate() * hit.normal,
            ..hit
        })
    }

    /// A collider's prim, pose and shape, unless it is a tile of the ground.
    fn collider(&self, id: Entity) -> Option<(Entity, Pose, &SharedShape)> {
        let entity = self.physics.0.as_ref()?.engine.world().get_entity(id).ok()?;
        let (solid, position, rotation, collider) =
            entity.get_components::<(&Solid, &Position, &Rotation, &Collider)>().ok()?;
        Some((solid.prim?, Pose::new(position.0, rotation.0), collider.shape()))
    }

    fn ray_on_colliders(
        &self,
        origin_m: DVec3,
        direction: DVec3,
        max_m: f64,
        counts: impl Fn(Entity) -> bool,
    ) -> Option<Hit> {
        let trees =
            self.physics.0.as_ref().filter(|_| max_m > 0.0)?.engine.world().resource::<ColliderTrees>();
        let (ray, rough) = (
            Ray::new(origin_m, direction),
            Ray3d::new(origin_m.as_vec3(), Dir3::new(direction.as_vec3()).ok()?),
        );
        let (max_m, mut nearest) = (max_m.min(FURTHEST_M), None::<Hit>);
        for tree in trees.iter_trees() {
            tree.ray_traverse_all(rough, max_m, |proxy| {
                if let Some((prim, pose, shape)) =
                    tree.get_proxy(proxy).and_then(|proxy| self.collider(proxy.collider))
                    && let Some(hit) = shape.cast_ray_and_get_normal(
                        &to_parry(pose),
                        &ray,
                        nearest.map_or(max_m, |hit| hit.distance_m),
                        true,
                    )
                    && hit.time_of_impact > 0.0
                    && counts(prim)
                {
                    let distance_m = hit.time_of_impact;
                    nearest = Some(Hit {
                        prim: Some(prim),
                        distance_m,
                        point_m: ray.point_at(distance_m),
                        normal: hit.normal,
                    });
                }
                true
            });
        }
        nearest
    }

    fn shape_on_colliders(
        &self,
        shape: &SharedShape,
        from: Pose,
        direction: DVec3,
        max_m: f64,
    ) -> Option<Hit> {
        let trees =
            self.physics.0.as_ref().filter(|_| max_m > 0.0)?.engine.world().resource::<ColliderTrees>();
        let colliders = trees
            .iter_trees()
            .flat_map(|tree| tree.proxies.iter())
            .filter_map(|(_, proxy)| self.collider(proxy.collider));
        nearest(colliders.filter_map(|(prim, pose, other)| {
            sweep(shape, from, direction, max_m, (Some(prim), pose, other))
        }))
    }
}
