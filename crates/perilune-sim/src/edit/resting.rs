//! How far a prim is from resting on the ground.

use bevy::prelude::World;
use glam::{DAffine3, DVec3};
use perilune_core::{Mission, PrimIndex, PrimRef, SitePose};
use perilune_frames::{Code, Diagnostic};
use perilune_scene::{Content, Shape};

/// The points of a shape, in its own axes, of which one is the first to meet ground that lies toward `down`.
fn contact_points(shape: &Shape, down: DVec3) -> Vec<DVec3> {
    let ends = |axis: DVec3, height_m: f64| [axis, -axis].map(|end| end * height_m / 2.0);
    let to_rim = |axis: DVec3, radius_m: f64| down.reject_from(axis).normalize_or_zero() * radius_m;
    let corners = |[a, b, c]: [DVec3; 3]| {
        let sign = |corner: u8, bit: u8| f64::from(corner >> bit & 1) - 0.5;
        (0..8).map(|corner| a * sign(corner, 0) + b * sign(corner, 1) + c * sign(corner, 2)).collect()
    };
    match *shape {
        Shape::Mesh(ref mesh) => {
            mesh.positions.iter().map(|point| DVec3::from(point.map(f64::from))).collect()
        }
        Shape::Cube { size_m } => corners(DVec3::AXES.map(|axis| axis * size_m)),
        Shape::Plane { width_m, length_m, axis, width_axis } => {
            corners([width_axis * width_m, axis.cross(width_axis) * length_m, DVec3::ZERO])
        }
        Shape::Sphere { radius_m } => vec![down * radius_m],
        Shape::Capsule { radius_m, height_m, axis } => {
            ends(axis, height_m).map(|end| end + down * radius_m).into()
        }
        Shape::Cylinder { radius_m, height_m, axis } => {
            ends(axis, height_m).map(|end| end + to_rim(axis, radius_m)).into()
        }
        Shape::Cone { radius_m, height_m, axis } => {
            let [apex, base] = ends(axis, height_m);
            vec![apex, base + to_rim(axis, radius_m)]
        }
    }
}

/// How far along the site's Y a prim that is now at `now` must go, from `wanted`, to touch the ground.
pub(super) fn rise_m(
    world: &World,
    prim: &PrimRef,
    now: &SitePose,
    wanted: DAffine3,
) -> Result<f64, Diagnostic> {
    let (mission, carry) = (world.resource::<Mission>(), wanted * now.affine().inverse());
    let mut points = Vec::new();
    for entity in world.resource::<PrimIndex>().subtree(&prim.path) {
        if let (Some(inner), Some(pose)) = (world.get::<PrimRef>(entity), world.get::<SitePose>(entity))
            && let Content::Geometry(geometry) = &inner.content
        {
            let drawn = carry * pose.affine();
            let down = (drawn.matrix3.transpose() * DVec3::NEG_Y).normalize_or_zero();
            points.extend(
                contact_points(&geometry.shape, down).into_iter().map(|point| drawn.transform_point3(point)),
            );
        }
    }
    points.retain(|point| point.is_finite());
    if points.is_empty() {
        points.push(wanted.translation);
    }
    let ground_y = |point: &DVec3| match mission.site {
        Some(_) => mission.on_ground(point.x, point.z, 0.0).map(|ground| ground.y),
        None => Some(0.0),
    };
    let rise_m = points.iter().filter_map(|point| Some(ground_y(point)? - point.y)).reduce(f64::max);
    rise_m.ok_or_else(|| prim.diagnostic(Code::NotCovered, "there is no ground there to snap to"))
}
