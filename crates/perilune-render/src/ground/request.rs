//! What the ground is sampled for.

use glam::{DVec2, DVec3, UVec2};
use perilune_frames::Pose;
use perilune_terrain::Terrain;

use crate::Lens;

/// The camera over a body for which a [`Ground`](crate::Ground) is sampled.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct GroundRequest {
    /// The camera's pose in the body's fixed frame.
    pub camera: Pose,
    /// The camera's projection and the picture's size.
    pub lens: Lens,
    /// How finely to sample the ground.
    pub detail: Detail,
}

/// How finely the ground is sampled.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Detail {
    pub(crate) texels: usize,
    pub(crate) live: bool,
}

impl Detail {
    /// The detail for one picture of this size: only what is in view is fine.
    pub fn still(size: UVec2) -> Self {
        let texels = match size.max_element() {
            ..=256 => 256,
            257..=1024 => 512,
            _ => 1024,
        };
        Self { texels, live: false }
    }

    /// The detail for a camera that may move or turn at any moment.
    pub fn live(size: UVec2) -> Self {
        Self { live: true, ..Self::still(size) }
    }
}

impl GroundRequest {
    /// The nearest ground in view, or the ground beneath the camera if it sees none.
    pub(crate) fn nearest_ground_m(&self, terrain: &Terrain) -> DVec3 {
        let (size, eye_m) = (self.lens.size.as_dvec2(), self.camera.translation);
        let down = -eye_m.normalize_or(DVec3::Z);
        let beneath_m = -down * (terrain.radius_m() + height_m(terrain, -down, 1.0));
        let in_view = |pixel: DVec2| pixel.cmpge(DVec2::ZERO).all() && pixel.cmple(size).all();
        if self.lens.project(self.camera.inverse_transform_point(beneath_m)).is_some_and(in_view) {
            return beneath_m;
        }
        // The centre column comes first and wins near ties, which keeps the levels in front of the camera.
        let pixels =
            [0.5, 0.0, 1.0].into_iter().flat_map(|x| [1.0, 0.5, 0.0].map(|y| DVec2::new(x, y) * size));
        let hits = pixels.filter_map(|pixel| {
            let (origin, direction) = self.lens.ray(pixel);
            first_hit_m(terrain, self.camera.transform_point(origin), self.camera.rotation * direction)
        });
        hits.reduce(|best, hit| if hit.distance(eye_m) < 0.6 * best.distance(eye_m) { hit } else { best })
            .unwrap_or(beneath_m)
    }
}

fn height_m(terrain: &Terrain, up: DVec3, spacing_m: f64) -> f64 {
    terrain.height_filtered(up, spacing_m).unwrap_or(terrain.height_range_m().1)
}

/// Roughly where a ray meets the ground.
fn first_hit_m(terrain: &Terrain, origin_m: DVec3, direction: DVec3) -> Option<DVec3> {
    let mut travelled_m = 0.0;
    for _ in 0..400 {
        let point_m = origin_m + direction * travelled_m;
        let (up, radius_m) = point_m.normalize_and_length();
        let altitude_m = radius_m - terrain.radius_m();
        let clearance_m = altitude_m - height_m(terrain, up, 0.01 * travelled_m);
        if clearance_m <= 0.002 * travelled_m {
            return Some(point_m);
        }
        if altitude_m > terrain.height_range_m().1 && up.dot(direction) > 0.0 {
            return None;
        }
        travelled_m += clearance_m.max(0.04 * travelled_m);
    }
    None
}
