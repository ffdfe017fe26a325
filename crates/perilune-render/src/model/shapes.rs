//! Meshes for USD's intrinsic shapes. Each is a unit shape about +Y, scaled and turned into place.

use std::{
    f32::consts::{FRAC_1_SQRT_2, FRAC_PI_2, TAU},
    sync::{Arc, LazyLock},
};

use glam::{Affine3A, DAffine3, DMat3, DQuat, DVec3, Vec2, Vec3};
use perilune_scene::Shape;

use super::{Mesh, Vertex};

const SEGMENTS: u32 = 48;
const QUARTER_STEPS: u32 = 12;

static CUBE: LazyLock<Arc<Mesh>> = LazyLock::new(|| {
    let faces = Vec3::AXES.into_iter().flat_map(|axis| [axis, -axis]);
    squares(faces.map(|normal| (normal, normal)))
});
static PLANE: LazyLock<Arc<Mesh>> = LazyLock::new(|| squares([(Vec3::ZERO, Vec3::Y)].into_iter()));
static SPHERE: LazyLock<Arc<Mesh>> = LazyLock::new(|| capsule(0.0));
static CYLINDER: LazyLock<Arc<Mesh>> = LazyLock::new(|| {
    let (bottom, top) = (Vec2::new(1.0, -1.0), Vec2::ONE);
    lathe(&[
        (-Vec2::Y, -Vec2::Y),
        (bottom, -Vec2::Y),
        (bottom, Vec2::X),
        (top, Vec2::X),
        (top, Vec2::Y),
        (Vec2::Y, Vec2::Y),
    ])
});
static CONE: LazyLock<Arc<Mesh>> = LazyLock::new(|| {
    let (rim, slope) = (Vec2::new(1.0, -1.0), Vec2::new(2.0, 1.0).normalize());
    lathe(&[
        (-Vec2::Y, -Vec2::Y),
        (rim, -Vec2::Y),
        (rim, slope),
        (Vec2::new(0.25, 0.5), slope),
        (Vec2::Y, slope),
    ])
});

/// An intrinsic shape's mesh and its transform to the prim's axes; `None` for a mesh.
pub(super) fn tessellate(shape: &Shape) -> Option<(Arc<Mesh>, Affine3A)> {
    let along = |axis: DVec3, radius_m: f64, half_m: f64| {
        DMat3::from_quat(DQuat::from_rotation_arc(DVec3::Y, axis))
            * DMat3::from_diagonal(DVec3::new(radius_m, half_m, radius_m))
    };
    let (mesh, matrix) = match *shape {
        Shape::Mesh(_) => return None,
        Shape::Cube { size_m } => (CUBE.clone(), DMat3::IDENTITY * (0.5 * size_m)),
        Shape::Sphere { radius_m } => (SPHERE.clone(), DMat3::IDENTITY * radius_m),
        Shape::Cylinder { radius_m, height_m, axis } => {
            (CYLINDER.clone(), along(axis, radius_m, 0.5 * height_m))
        }
        Shape::Cone { radius_m, height_m, axis } => (CONE.clone(), along(axis, radius_m, 0.5 * height_m)),
        Shape::Capsule { radius_m, height_m, axis } => {
            (capsule((0.5 * height_m / radius_m.max(1e-9)) as f32), along(axis, radius_m, radius_m))
        }
        Shape::Plane { width_m, length_m, axis, width_axis } => (
            PLANE.clone(),
            DMat3::from_cols(0.5 * width_m * width_axis, axis, 0.5 * length_m * width_axis.cross(axis)),
        ),
    };
    Some((mesh, DAffine3::from_mat3(matrix).as_affine3a()))
}

/// Squares of side 2, each from its centre and normal.
fn squares(faces: impl Iterator<Item = (Vec3, Vec3)>) -> Arc<Mesh> {
    let (mut vertices, mut indices) = (Vec::new(), Vec::new());
    for (centre, normal) in faces {
        let up = if normal.y.abs() > FRAC_1_SQRT_2 { Vec3::NEG_Z * normal.y } else { Vec3::Y };
        let right = up.cross(normal);
        indices.extend([0, 1, 2, 0, 2, 3].map(|corner| vertices.len() as u32 + corner));
        vertices.extend([(-1.0, -1.0), (1.0, -1.0), (1.0, 1.0), (-1.0, 1.0)].map(|(x, y)| Vertex {
            uv: [0.5 + 0.5 * x, 0.5 - 0.5 * y],
            ..Vertex::new(centre + right * x + up * y, normal)
        }));
    }
    Arc::new(Mesh::new(vertices, indices))
}

fn capsule(half_length: f32) -> Arc<Mesh> {
    let cap = |start_rad: f32, lift: f32| {
        let normals = (0..=QUARTER_STEPS)
            .map(move |step| Vec2::from_angle(start_rad + FRAC_PI_2 * step as f32 / QUARTER_STEPS as f32));
        normals.map(move |normal| (normal + Vec2::Y * lift, normal))
    };
    lathe(&cap(-FRAC_PI_2, -half_length).chain(cap(0.0, half_length)).collect::<Vec<_>>())
}

/// Turns a profile of (radius, height) points and their normals, listed from the bottom up, about +Y.
fn lathe(profile: &[(Vec2, Vec2)]) -> Arc<Mesh> {
    let top = profile.last().map_or(1.0, |(point, _)| point.y);
    let vertices = profile.iter().flat_map(|&(point, normal)| {
        (0..=SEGMENTS).map(move |segment| {
            let share = segment as f32 / SEGMENTS as f32;
            let (sine, cosine) = (share * TAU).sin_cos();
            let turned = |flat: Vec2| Vec3::new(flat.x * sine, flat.y, flat.x * cosine);
            Vertex { uv: [share, 0.5 - 0.5 * point.y / top], ..Vertex::new(turned(point), turned(normal)) }
        })
    });
    let bands = (0..).zip(profile.windows(2)).filter(|(_, pair)| pair[0].0 != pair[1].0);
    let corners =
        bands.flat_map(|(band, _)| (0..SEGMENTS).map(move |segment| band * (SEGMENTS + 1) + segment));
    let indices = corners
        .flat_map(|first| [0, 1, SEGMENTS + 2, 0, SEGMENTS + 2, SEGMENTS + 1].map(|step| first + step));
    Arc::new(Mesh::new(vertices.collect(), indices.collect()))
}
