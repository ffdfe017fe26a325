//! The terrain's synthetic rocks, as meshes.

use std::{
    collections::HashMap,
    sync::{Arc, LazyLock},
};

use glam::{Affine3A, DQuat, DVec3, Quat, Vec3, Vec4};
use perilune_terrain::Terrain;

use crate::{
    Model,
    model::{Finish, Mesh, Part, Vertex},
    seeded::Seeded,
};

const SHAPES: u64 = 12;
/// A level's smallest rock, in its texels. Its largest is twice that, where the next level takes over.
const SMALLEST_TEXELS: f64 = 1.5;
/// The apparent radii at which a rock takes each further subdivision.
const SUBDIVIDE_AT_PX: [f32; 4] = [0.0, 3.0, 10.0, 40.0];

static MESHES: LazyLock<Vec<Shape>> = LazyLock::new(|| (0..SHAPES).map(shape).collect());

type Shape = (Arc<Mesh>, Vec<(f32, std::ops::Range<u32>)>);

/// The rocks of one level within `reach_m` of `centre_m`, placed about that point.
pub(super) fn scatter(terrain: &Terrain, centre_m: DVec3, spacing_m: f64, reach_m: f64) -> Model {
    let smallest_m = SMALLEST_TEXELS * spacing_m;
    let mut copies = vec![Vec::new(); SHAPES as usize];
    for rock in terrain.rocks(centre_m.normalize(), reach_m, smallest_m..2.0 * smallest_m) {
        let Some(soil_m) = terrain.height_filtered(rock.up, 0.25 * rock.diameter_m) else { continue };
        // The ball is sunk by a third, so that its widest part stands just above the soil.
        let (radius, height) = (0.5 * rock.diameter_m as f32, rock.height_m as f32 / 1.3);
        let position_m = rock.up * (terrain.radius_m() + soil_m + 0.3 * f64::from(height)) - centre_m;
        let turn = Quat::from_rotation_z(Seeded(rock.seed).between(0.0, std::f32::consts::TAU));
        let rotation = DQuat::from_rotation_arc(DVec3::Z, rock.up).as_quat() * turn;
        let placement = Affine3A::from_scale_rotation_translation(
            Vec3::new(radius, radius, height),
            rotation,
            position_m.as_vec3(),
        );
        copies[(rock.seed % SHAPES) as usize].push(placement);
    }
    let parts =
        copies.into_iter().enumerate().filter(|(_, copies)| !copies.is_empty()).map(|(index, copies)| {
            let (mesh, ranges) = MESHES[index].clone();
            let tone = 0.42 + 0.025 * index as f32;
            let finish = Finish { colour: Vec4::new(tone, tone, tone * 1.03, 1.0), ..Finish::default() };
            Part { mesh, ranges, finish, copies: copies.into() }
        });
    Model { parts: parts.collect() }
}

/// A unit ball with pieces broken off along random planes and its edges worn.
fn shape(seed: u64) -> Shape {
    let mut random = Seeded(seed);
    let mut direction =
        || Vec3::new(random.between(-1.0, 1.0), random.between(-1.0, 1.0), random.between(-1.0, 1.0));
    let breaks: Vec<Vec3> =
        (0..16).map(|_| direction()).map(|cut| cut.normalize() / (0.5 + 0.38 * cut.length())).collect();
    let ripples: Vec<Vec3> = (0..14).map(|index| direction() * (4.0 + 1.5 * index as f32)).collect();
    let sharpness = 10 + 3 * seed as i32;
    let surface = |outward: Vec3| {
        let nearest_break = breaks.iter().map(|cut| cut.dot(outward).max(0.0).powi(sharpness)).sum::<f32>()
            + 0.87_f32.powi(sharpness);
        let roughness: f32 =
            ripples.iter().map(|ripple| (ripple.dot(outward) + ripple.x).sin() / ripple.length()).sum();
        outward * nearest_break.powf(-1.0 / sharpness as f32) * (1.08 + 0.09 * roughness)
    };
    let (points, subdivisions) = geodesic_sphere(SUBDIVIDE_AT_PX.len());
    let vertices = points.iter().map(|&outward| {
        let (u, v) = outward.any_orthonormal_pair();
        let along = |tangent: Vec3| {
            surface((outward + 0.03 * tangent).normalize()) - surface((outward - 0.03 * tangent).normalize())
        };
        let normal = along(u).cross(along(v)).normalize_or(outward);
        Vertex::new(surface(outward), normal * normal.dot(outward).signum())
    });
    let (mut indices, mut ranges) = (Vec::new(), Vec::new());
    for (triangles, from_px) in subdivisions.iter().zip(SUBDIVIDE_AT_PX) {
        let start = indices.len() as u32;
        indices.extend(triangles.as_flattened());
        ranges.push((from_px, start..indices.len() as u32));
    }
    (Arc::new(Mesh::new(vertices.collect(), indices)), ranges)
}

/// Points on the unit sphere, and the triangles of each subdivision of an octahedron, from 32 up.
fn geodesic_sphere(subdivisions: usize) -> (Vec<Vec3>, Vec<Vec<[u32; 3]>>) {
    let mut points = vec![Vec3::X, Vec3::Y, Vec3::NEG_X, Vec3::NEG_Y, Vec3::Z, Vec3::NEG_Z];
    let mut triangles: Vec<[u32; 3]> =
        (0..4).flat_map(|side| [[side, (side + 1) % 4, 4], [(side + 1) % 4, side, 5]]).collect();
    let mut midpoints = HashMap::new();
    let mut midpoint = |a: u32, b: u32| {
        *midpoints.entry((a.min(b), a.max(b))).or_insert_with(|| {
            points.push((points[a as usize] + points[b as usize]).normalize());
            points.len() as u32 - 1
        })
    };
    let mut all = Vec::new();
    for _ in 0..subdivisions {
        triangles = (triangles.iter())
            .flat_map(|&[a, b, c]| {
                let (ab, bc, ca) = (midpoint(a, b), midpoint(b, c), midpoint(c, a));
                [[a, ab, ca], [b, bc, ab], [c, ca, bc], [ab, bc, ca]]
            })
            .collect();
        all.push(triangles.clone());
    }
    (points, all)
}
