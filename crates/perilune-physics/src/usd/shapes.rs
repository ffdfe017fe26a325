//! Collision shapes from geometry, with the prim's scale, shear and mirror baked in.

use std::f64::consts::{PI, TAU};

use avian3d::parry::{
    self,
    shape::{SharedShape, TriMeshFlags},
    transformation::{try_convex_hull, vhacd::VHACDParameters},
};
use glam::{DMat3, DQuat, DVec3};
use perilune_frames::{Code, Diagnostic, Pose};
use perilune_scene::{Mesh, PrimId, Shape};

use super::{notes::Notes, stage::Stage};
use crate::parts::to_parry;

/// Facets around a round shape that is stretched unevenly.
const FACETS: usize = 48;
/// A hull keeps at most this many corners, as every contact scans them all.
const HULL_CORNERS: usize = 256;
/// A flat hull is given this depth behind its face.
const FLAT_DEPTH_M: f64 = 0.002;
/// USD's collision plane is endless. This slab stands in for it, as Avian's bounds must be finite.
const PLANE_HALF_EXTENTS_M: DVec3 = DVec3::new(5000.0, 50.0, 5000.0);

type Placed = (Pose, SharedShape);

/// The shape and its pose in the prim's rigid frame, unless it has no extent. `marked` has its
/// `PhysicsCollisionAPI`.
pub fn build(
    stage: &Stage,
    shape: &Shape,
    stretch: DMat3,
    marked: PrimId,
    dynamic: bool,
    notes: &mut Notes,
) -> Result<Option<Placed>, Diagnostic> {
    let prim = stage.node(marked).prim;
    if !matches!(shape, Shape::Mesh(_)) {
        // Exporters write it on every collider, and an intrinsic shape needs none.
        stage.attributes(marked).pass_over(|name| name == "physics:approximation");
    }
    let (axis, radius_m, height_m) = match *shape {
        Shape::Mesh(ref mesh) => return from_mesh(stage, mesh, stretch, marked, dynamic, notes),
        Shape::Plane { .. } if dynamic => {
            return Err(prim.diagnostic(
                Code::Unsupported,
                "a Plane is endless and cannot be part of a dynamic body; use a Cube",
            ));
        }
        Shape::Plane { axis, .. } => return Ok(plane(stretch, axis)),
        Shape::Cube { size_m } => (DVec3::Y, size_m / 2.0, size_m),
        Shape::Sphere { radius_m } => (DVec3::Y, radius_m, 0.0),
        Shape::Cylinder { radius_m, height_m, axis }
        | Shape::Cone { radius_m, height_m, axis }
        | Shape::Capsule { radius_m, height_m, axis } => (axis, radius_m, height_m),
    };
    // Parry's shapes lie along Y. A mirror along that axis turns a cone over.
    let turn = DQuat::from_rotation_arc(DVec3::Y, if axis.dot(stretch * axis) < 0.0 { -axis } else { axis });
    let upright = DMat3::from_quat(turn).transpose()
        * stretch
        * DMat3::from_quat(DQuat::from_rotation_arc(DVec3::Y, axis));
    let scale = DVec3::new(upright.x_axis.length(), upright.y_axis.length(), upright.z_axis.length());
    let (radius, half_height) = (radius_m.abs(), height_m.abs() / 2.0);
    if radius * scale.x.min(scale.z) == 0.0 {
        return Ok(None);
    }
    // Scales are often authored in f32.
    let same = |a: f64, b: f64| (a - b).abs() <= 1e-5 * a.max(b);
    let round =
        same(scale.x, scale.z) && upright.x_axis.dot(upright.z_axis).abs() <= 1e-5 * scale.x * scale.z;
    let straight = upright.y_axis.y >= scale.y * (1.0 - 1e-10)
        && upright.x_axis.y.abs() + upright.z_axis.y.abs() <= 1e-5 * scale.x;
    let square = straight && upright.z_axis.x.abs() + upright.x_axis.z.abs() <= 1e-5 * scale.z;
    let (even, solid) = (round && straight && same(scale.x, scale.y), half_height * scale.y > 0.0);
    let exact = match shape {
        Shape::Cube { .. } if square && solid => {
            Some(SharedShape::cuboid(radius * scale.x, radius * scale.y, radius * scale.z))
        }
        Shape::Sphere { .. } if even => Some(SharedShape::ball(radius * scale.x)),
        Shape::Capsule { .. } if even => {
            Some(SharedShape::capsule_y(half_height * scale.y, radius * scale.x))
        }
        Shape::Cylinder { .. } if round && straight && solid => {
            Some(SharedShape::cylinder(half_height * scale.y, radius * scale.x))
        }
        Shape::Cone { .. } if round && straight && solid => {
            Some(SharedShape::cone(half_height * scale.y, radius * scale.x))
        }
        _ => None,
    };
    let faceted =
        || hull(outline(shape, radius, half_height).into_iter().map(|point| upright * point).collect());
    Ok(exact.or_else(faceted).map(|shape| (Pose::from_rotation(turn), shape)))
}

/// Points whose hull is an intrinsic shape along Y.
fn outline(shape: &Shape, radius: f64, half_height: f64) -> Vec<DVec3> {
    let ring = |y: f64| {
        let angles = (0..FACETS).map(|facet| (TAU * facet as f64 / FACETS as f64).sin_cos());
        angles.map(move |(sin, cos)| DVec3::new(radius * cos, y, radius * sin))
    };
    match shape {
        Shape::Cube { .. } => {
            let side = |corner: u8, bit: u8| if corner & bit == 0 { -radius } else { radius };
            (0..8).map(|corner| DVec3::new(side(corner, 1), side(corner, 2), side(corner, 4))).collect()
        }
        Shape::Cylinder { .. } => ring(-half_height).chain(ring(half_height)).collect(),
        Shape::Cone { .. } => ring(-half_height).chain([DVec3::Y * half_height]).collect(),
        _ => directions().map(|out| out * radius + DVec3::Y * half_height.copysign(out.y)).collect(),
    }
}

/// The six axes, and then unit vectors spread evenly along a spiral.
fn directions() -> impl Iterator<Item = DVec3> {
    let count = HULL_CORNERS - 6;
    let spiral = (0..count).map(move |index| {
        let y = 1.0 - (2 * index + 1) as f64 / count as f64;
        let (sin, cos) = (index as f64 * PI * (3.0 - 5f64.sqrt())).sin_cos();
        DVec3::new(cos, 0.0, sin) * (1.0 - y * y).sqrt() + DVec3::Y * y
    });
    DVec3::AXES.into_iter().flat_map(|axis| [axis, -axis]).chain(spiral)
}

fn plane(stretch: DMat3, axis: DVec3) -> Option<Placed> {
    let normal = (stretch.try_inverse()?.transpose() * axis).try_normalize()?;
    let DVec3 { x, y, z } = PLANE_HALF_EXTENTS_M;
    Some((Pose::new(-normal * y, DQuat::from_rotation_arc(DVec3::Y, normal)), SharedShape::cuboid(x, y, z)))
}

fn from_mesh(
    stage: &Stage,
    mesh: &Mesh,
    stretch: DMat3,
    marked: PrimId,
    dynamic: bool,
    notes: &mut Notes,
) -> Result<Option<Placed>, Diagnostic> {
    let points: Vec<DVec3> =
        mesh.positions.iter().map(|position| stretch * DVec3::from(position.map(f64::from))).collect();
    let mirrored = stretch.determinant() < 0.0;
    let triangles: Vec<_> =
        mesh.triangles().map(|[a, b, c]| if mirrored { [a, c, b] } else { [a, b, c] }).collect();
    if triangles.is_empty() || !points.iter().all(|point| point.is_finite()) {
        return Ok(None);
    }
    let (low, high) = points
        .iter()
        .fold((DVec3::MAX, DVec3::MIN), |(low, high), point| (low.min(*point), high.max(*point)));
    let (centre, half) = (
        Pose::from_translation(low.midpoint(high)),
        ((high - low) / 2.0).max(DVec3::splat(FLAT_DEPTH_M / 2.0)),
    );
    let approximation = match stage.attributes(marked).text("physics:approximation")?.unwrap_or("none") {
        known @ ("boundingCube" | "boundingSphere" | "convexHull" | "convexDecomposition") => known,
        "none" | "meshSimplification" | "sdf" if !dynamic => "none",
        other => {
            let remedy = "set physics:approximation to convexHull or convexDecomposition";
            notes.add(stage.node(marked).prim, Code::Unsupported, format!("the approximation `{other}` is not supported here, so the mesh's convex hull is used; {remedy}"));
            "convexHull"
        }
    };
    let approximation = if stage.boxes_meshes { "boundingCube" } else { approximation };
    let shape = match approximation {
        "boundingCube" => return Ok(Some((centre, SharedShape::cuboid(half.x, half.y, half.z)))),
        "boundingSphere" => {
            let radius_m =
                points.iter().map(|point| point.distance(centre.translation)).fold(FLAT_DEPTH_M, f64::max);
            return Ok(Some((centre, SharedShape::ball(radius_m))));
        }
        "convexHull" => hull(points),
        "convexDecomposition" if dynamic => decompose(points, &triangles),
        _ => {
            let flags = TriMeshFlags::MERGE_DUPLICATE_VERTICES | TriMeshFlags::DELETE_DEGENERATE_TRIANGLES;
            let smooth = if mesh_is_open(&points, &triangles) {
                TriMeshFlags::empty()
            } else {
                TriMeshFlags::FIX_INTERNAL_EDGES
            };
            SharedShape::trimesh_with_flags(points, triangles, flags | smooth).ok()
        }
    };
    Ok(shape.map(|shape| (Pose::IDENTITY, shape)))
}

/// Smoothing a mesh's inner edges makes it one-sided, which suits a solid or a floor that faces up,
/// but not a sheet that may be wound either way.
fn mesh_is_open(points: &[DVec3], triangles: &[[u32; 3]]) -> bool {
    let (mut facing, mut area, mut volume) = (DVec3::ZERO, 0.0, 0.0);
    for [a, b, c] in triangles.iter().map(|triangle| triangle.map(|corner| points[corner as usize])) {
        let normal = (b - a).cross(c - a);
        (facing, area, volume) = (facing + normal, area + normal.length(), volume + normal.dot(a));
    }
    let is_solid = facing.length() < 1e-4 * area && volume > 0.0;
    !is_solid && facing.y < 0.5 * area
}

fn decompose(points: Vec<DVec3>, triangles: &[[u32; 3]]) -> Option<SharedShape> {
    let parameters =
        VHACDParameters { resolution: 32, max_convex_hulls: 16, concavity: 0.03, ..Default::default() };
    let whole = hull(points.clone())?;
    if whole.compute_local_aabb().extents().min_element() <= 2.0 * FLAT_DEPTH_M {
        return Some(whole);
    }
    let pieces = parry::transformation::vhacd::VHACD::decompose(&parameters, &points, triangles, true);
    let hulls = pieces.compute_primitive_intersections(&points, triangles).into_iter().filter_map(hull);
    let parts: Vec<_> = hulls.map(|part| (to_parry(Pose::IDENTITY), part)).collect();
    Some(if parts.len() < 2 { whole } else { SharedShape::compound(parts) })
}

fn hull(mut points: Vec<DVec3>) -> Option<SharedShape> {
    let furthest = |points: &[DVec3], measure: &dyn Fn(DVec3) -> f64| {
        points.iter().copied().max_by(|a, b| measure(*a).total_cmp(&measure(*b)))
    };
    if points.len() > HULL_CORNERS {
        points = directions().filter_map(|out| furthest(&points, &|point| point.dot(out))).collect();
    }
    points.sort_by(|a, b| a.x.total_cmp(&b.x).then(a.y.total_cmp(&b.y)).then(a.z.total_cmp(&b.z)));
    points.dedup();
    let first = *points.first()?;
    let along = furthest(&points, &|point| point.distance(first))? - first;
    let across = furthest(&points, &|point| along.cross(point - first).length())? - first;
    let normal = along.cross(across).try_normalize()?;
    if points.iter().all(|point| (*point - first).dot(normal).abs() < FLAT_DEPTH_M / 20.0) {
        let behind = normal * FLAT_DEPTH_M.copysign(-normal.y);
        points = points.iter().flat_map(|point| [*point, *point + behind]).collect();
    }
    let (corners, faces) = try_convex_hull(&points).ok()?;
    SharedShape::convex_mesh(corners, &faces)
}
