//! The Sun layer of a still, from the very ray that probes walk.
//!
//! The shaders' heights are no finer than a pixel. Under a low Sun, though, a clod far smaller than that decides
//! whether a point is lit, so only the whole [`Terrain`] can agree with a probe there.

use std::f64::consts::PI;

use glam::DVec3;
use perilune_frames::Pose;
use perilune_terrain::Terrain;
use rayon::prelude::*;

use super::{Measured, Optics};

/// The ground is read this far above itself, as by a probe that lies on it.
const LIFT_M: f64 = 0.002;

/// Multiplies each pixel of [`Quantity::Unshaded`](super::Quantity::Unshaded) by the share of the disc that stands
/// above its skyline. The camera's pose and the Sun's centre are in the body's fixed frame.
pub fn trace_sunlight(
    unshaded: &mut Measured,
    optics: &Optics,
    terrain: &Terrain,
    camera: Pose,
    (sun_m, sun_radius_m): (DVec3, f64),
) {
    let above_skyline = |point_m: DVec3, is_object: bool| {
        // The mesh is coarser than the ground, which a pixel of it stands for.
        let up = point_m.normalize();
        let on_ground = (!is_object).then(|| terrain.height_along(up)).flatten();
        let eye_m = on_ground.map_or(point_m, |height_m| up * (terrain.radius_m() + height_m + LIFT_M));
        let (toward, distance_m) = (sun_m - eye_m).normalize_and_length();
        let radius_rad = (sun_radius_m / distance_m).asin();
        let height = (terrain.clearance_rad(eye_m, toward, radius_rad) / radius_rad).clamp(-1.0, 1.0);
        0.5 + (height * (1.0 - height * height).sqrt() + height.asin()) / PI
    };
    let pixels = unshaded.numbers.par_iter_mut().zip(&unshaded.depths_m).enumerate();
    pixels.with_max_len(1024).for_each(|(index, (bits, &depth_m))| {
        let (share, is_object) = (f32::from_bits(*bits).abs(), f32::from_bits(*bits).is_sign_negative());
        let point_m = optics.point_m(index, depth_m).filter(|_| share > 0.0);
        *bits = point_m
            .map_or(0.0, |it| share * above_skyline(camera.transform_point(it), is_object) as f32)
            .to_bits();
    });
}
