//! All that is drawn but the ground, as shapes that rays can strike, with or without a collider.

use std::{
    collections::HashMap,
    sync::{Arc, Mutex, PoisonError},
};

use avian3d::parry::{query::Ray, shape::SharedShape};
use bevy::{ecs::system::SystemParam, prelude::*};
use glam::{DAffine3, DMat3, DQuat, DVec3};
use perilune_core::{PrimPoses, PrimRef, SitePose};
use perilune_scene::{Content, Mesh, Shape};

use crate::sampling::Moment;

/// Each mesh's triangles with their search tree, by the mesh's address, which holding the mesh keeps its own.
#[derive(Resource, Default)]
pub struct Shapes(Mutex<HashMap<usize, Indexed>>);

/// A mesh, which is kept so that its address is not used again, and its triangles in a tree.
type Indexed = (Arc<Mesh>, Option<SharedShape>);

#[derive(SystemParam)]
pub struct Solids<'w, 's> {
    prims: Query<'w, 's, (Entity, &'static PrimRef, &'static SitePose)>,
    pub shapes: Res<'w, Shapes>,
}

/// A drawn prim, and the transform from its axes to a sensor's.
pub struct Placed(PrimRef, DAffine3);

/// One shape, as a sensor at the origin sees it.
pub struct Solid {
    shape: SharedShape,
    into_shape: DAffine3,
    /// A ball that holds it.
    pub centre_m: DVec3,
    pub radius_m: f64,
}

impl Solids<'_, '_> {
    /// Where everything drawn is at a sensor's moment. A sensor does not see itself, nor what is in it.
    pub fn around(&self, at: &Moment, poses: &PrimPoses) -> Vec<Placed> {
        let own = self.prims.get(at.entity).map_or("", |(_, prim, _)| &prim.path);
        let is_own =
            |path: &str| path.strip_prefix(own).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'));
        let is_drawn = |prim: &PrimRef| {
            prim.visible && matches!(prim.content, Content::Geometry(_) | Content::Instancer(_))
        };
        let drawn = self.prims.iter().filter(|(_, prim, _)| is_drawn(prim) && !is_own(&prim.path));
        let place = |(entity, prim, pose): (Entity, &PrimRef, &SitePose)| {
            let seen = poses.pose(entity, &at.sky, at.share).relative_to(at.pose);
            Placed(prim.clone(), seen.to_affine() * DAffine3::from_mat3(pose.stretch))
        };
        drawn.map(place).collect()
    }
}

impl Shapes {
    /// The shapes of these prims that reach within `range_m` of the sensor.
    pub fn solids(&self, placed: &[Placed], range_m: f64) -> Vec<Solid> {
        let mut solids = Vec::new();
        for Placed(prim, transform) in placed {
            let copies: Vec<_> = match &prim.content {
                Content::Geometry(geometry) => vec![(&geometry.shape, &[DAffine3::IDENTITY][..])],
                Content::Instancer(all) => {
                    all.batches.iter().map(|it| (&it.geometry.shape, &it.transforms[..])).collect()
                }
                _ => Vec::new(),
            };
            for ((shape, turn), copies) in
                copies.into_iter().filter_map(|(shape, at)| Some((self.of(shape)?, at)))
            {
                let ball = shape.compute_local_bounding_sphere();
                for to_sensor in copies.iter().map(|copy| *transform * *copy * DAffine3::from_mat3(turn)) {
                    // No vector is stretched by more than the root of this norm of MᵀM.
                    let gram = (to_sensor.matrix3.transpose() * to_sensor.matrix3).abs();
                    let radius_m = ball.radius * (gram * DVec3::ONE).max_element().sqrt();
                    let (centre_m, into_shape) =
                        (to_sensor.transform_point3(ball.center), to_sensor.inverse());
                    // The inside of a housing is not drawn.
                    let is_housing =
                        || shape.is_convex() && shape.contains_local_point(into_shape.translation);
                    if centre_m.length() - radius_m < range_m && into_shape.is_finite() && !is_housing() {
                        solids.push(Solid { shape: shape.clone(), into_shape, centre_m, radius_m });
                    }
                }
            }
        }
        solids
    }

    /// A shape, and the turn from its axes to its prim's. Parry's lie along Y.
    fn of(&self, shape: &Shape) -> Option<(SharedShape, DMat3)> {
        let along = |axis| DMat3::from_quat(DQuat::from_rotation_arc(DVec3::Y, axis));
        Some(match *shape {
            Shape::Cube { size_m } => (SharedShape::cuboid(0.5, 0.5, 0.5), DMat3::IDENTITY * size_m),
            Shape::Sphere { radius_m } => (SharedShape::ball(radius_m), DMat3::IDENTITY),
            Shape::Cylinder { radius_m, height_m, axis } => {
                (SharedShape::cylinder(height_m / 2.0, radius_m), along(axis))
            }
            Shape::Cone { radius_m, height_m, axis } => {
                (SharedShape::cone(height_m / 2.0, radius_m), along(axis))
            }
            Shape::Capsule { radius_m, height_m, axis } => {
                (SharedShape::capsule_y(height_m / 2.0, radius_m), along(axis))
            }
            Shape::Plane { width_m, length_m, axis, width_axis } => (
                SharedShape::cuboid(width_m / 2.0, 0.0, length_m / 2.0),
                DMat3::from_cols(width_axis, axis, width_axis.cross(axis)),
            ),
            Shape::Mesh(ref mesh) => {
                let mut meshes = self.0.lock().unwrap_or_else(PoisonError::into_inner);
                let (_, triangles) = meshes.entry(Arc::as_ptr(mesh).addr()).or_insert_with(|| {
                    let corners = mesh.positions.iter().map(|it| Vec3::from(*it).as_dvec3()).collect();
                    (mesh.clone(), SharedShape::trimesh(corners, mesh.triangles().collect()).ok())
                });
                (triangles.clone()?, DMat3::IDENTITY)
            }
        })
    }
}

impl Solid {
    /// How far a ray from the sensor goes before it strikes this, if that is within the span.
    pub fn cast(&self, direction: DVec3, [near_m, far_m]: [f64; 2]) -> Option<f64> {
        let along_m = self.centre_m.dot(direction);
        let is_near = self.centre_m.length_squared() - along_m * along_m <= self.radius_m * self.radius_m;
        if !is_near || along_m - self.radius_m > far_m || along_m + self.radius_m < near_m {
            return None;
        }
        let ray = Ray::new(
            self.into_shape.transform_point3(direction * near_m),
            self.into_shape.transform_vector3(direction),
        );
        Some(near_m + self.shape.cast_local_ray(&ray, far_m - near_m, false)?)
    }
}
