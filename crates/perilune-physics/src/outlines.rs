//! What a window draws of physics: colliders, joints and the forces of contact, in the site frame.

use avian3d::parry::shape::{SharedShape, TypedShape};
use bevy::prelude::*;
use glam::DVec3;
use perilune_core::Frames;
use perilune_frames::Pose;

use crate::{spaces::convert, state::Physics};

/// The pieces of a circle.
const ROUND: u32 = 24;
/// A mesh with more edges shows only some of them.
const MOST_EDGES: usize = 3000;

/// The state of physics, to be drawn.
#[derive(Default)]
pub struct Outlines {
    /// The edges of every collider but the ground's.
    pub edges_m: Vec<[DVec3; 2]>,
    /// Each joint's frame, whose X is the axis of a hinge or a slider.
    pub joints: Vec<Pose>,
    /// The centre of each body that is touched, and each force on it.
    pub forces_n: Vec<(DVec3, DVec3)>,
}

impl Outlines {
    /// Those of a world as of its last tick. Edges are costly, so they are left out unless they are asked for.
    pub fn of(world: &World, with_edges: bool) -> Self {
        let (mut all, frames) = (Self::default(), world.resource::<Frames>());
        let Some(dynamics) = world.resource::<Physics>().0.as_deref() else { return all };
        let engine = &dynamics.engine;
        let own = dynamics.bodies.iter().map(|body| (body.id, dynamics.site_motion(frames, body).pose));
        let fixed = dynamics.followers.iter().map(|&(_, id)| {
            (id, convert(frames, engine.motion(id), dynamics.spaces.active, dynamics.spaces.site).pose)
        });
        for (id, pose) in own.chain(fixed) {
            engine
                .shapes(id)
                .filter(|_| with_edges)
                .for_each(|(offset, shape)| add_edges(&mut all.edges_m, pose * offset, shape));
            let held = engine.joints().all.iter().filter(|joint| joint.bodies[1] == id);
            all.joints.extend(held.map(|joint| pose * joint.frames[1]));
        }
        for body in &dynamics.bodies {
            let pose = dynamics.site_motion(frames, body).pose;
            let (centre_m, turn) = (
                pose.transform_point(body.mass.centre_m),
                pose.rotation * body.motion.pose.rotation.conjugate(),
            );
            let force_n: DVec3 = engine.touches(body.id).map(|(_, force_n)| force_n).sum();
            all.forces_n.extend((force_n != DVec3::ZERO).then_some((centre_m, turn * force_n)));
        }
        all
    }
}

fn add_edges(edges_m: &mut Vec<[DVec3; 2]>, pose: Pose, shape: &SharedShape) {
    let sides = |(points, triangles): (Vec<DVec3>, Vec<[u32; 3]>)| {
        (points, triangles.iter().flat_map(|&[a, b, c]| [[a, b], [b, c], [c, a]]).collect())
    };
    let (points, pairs): (Vec<DVec3>, Vec<[u32; 2]>) = match shape.as_typed_shape() {
        TypedShape::Ball(ball) => ball.to_outline(ROUND),
        TypedShape::Cuboid(cuboid) => cuboid.to_outline(),
        TypedShape::Capsule(capsule) => capsule.to_outline(ROUND),
        TypedShape::Cylinder(cylinder) => cylinder.to_outline(ROUND),
        TypedShape::Cone(cone) => cone.to_outline(ROUND),
        TypedShape::ConvexPolyhedron(hull) => sides(hull.to_trimesh()),
        TypedShape::TriMesh(mesh) => sides((mesh.vertices().to_vec(), mesh.indices().to_vec())),
        TypedShape::Compound(parts) => {
            return parts.shapes().iter().for_each(|(own, part)| {
                add_edges(edges_m, pose * Pose::new(own.translation, own.rotation), part)
            });
        }
        _ => shape.compute_local_aabb().to_outline(),
    };
    let shown = pairs.iter().step_by(pairs.len().div_ceil(MOST_EDGES).max(1));
    edges_m.extend(shown.map(|pair| pair.map(|end| pose.transform_point(points[end as usize]))));
}
