//! Lenses that the GPU cannot draw directly: those with distortion, an offset axis or oblong pixels.
//!
//! The scene is drawn through an ideal pinhole with finer pixels, and each true pixel then looks up where its own ray
//! falls in that. A lens too wide for one pinhole takes up to six, along the faces of a cube.

use std::f64::consts::{FRAC_PI_2, PI};

use glam::{DQuat, DVec2, DVec3, UVec2, Vec3};
use perilune_scene::{Distortion, Intrinsics};
use rayon::prelude::*;

use super::{Measured, Quantity};
use crate::{Layer, Lens, LensProjection};

/// A pinhole's pixels are this many times finer, so a measurement lies within a quarter of a pixel of its ray.
const OVERSAMPLING: f64 = 2.0;
/// One pinhole serves while no ray's tangent, across or up, is past this.
const WIDEST_TANGENT: f64 = 1.5;
/// The longest side of a pinhole's picture, which keeps it within the renderer's limits.
const LONGEST_SIDE: f64 = 6000.0;

/// The pinhole views that a camera's picture is made from.
pub struct Optics {
    lens: Lens,
    /// Each view's turn within the camera, and its lens.
    views: Vec<(DQuat, Lens)>,
    /// Each pixel's ray and the view that holds it. It is empty where `lens` is drawn as it is.
    rays: Vec<Option<(Vec3, u8)>>,
    is_fisheye: bool,
}

impl Optics {
    /// Those of a lens that is drawn as it is.
    pub fn ideal(lens: Lens) -> Self {
        Self { lens, views: vec![(DQuat::IDENTITY, lens)], rays: Vec::new(), is_fisheye: false }
    }

    /// Those of a calibrated camera, whose picture has the size and the near plane of `lens`.
    pub fn calibrated(lens: Lens, intrinsics: &Intrinsics) -> Self {
        let rays: Vec<_> = (0..lens.size.element_product() as usize)
            .into_par_iter()
            .map(|index| intrinsics.ray(centre(lens.size, index)))
            .collect();
        let is_narrow =
            rays.iter().flatten().all(|ray| ray.truncate().abs().max_element() <= -ray.z * WIDEST_TANGENT);
        let turns =
            [(0.0, 0.0), (FRAC_PI_2, 0.0), (-FRAC_PI_2, 0.0), (0.0, FRAC_PI_2), (0.0, -FRAC_PI_2), (PI, 0.0)]
                .map(|(yaw, pitch)| DQuat::from_rotation_y(yaw) * DQuat::from_rotation_x(pitch));
        let (axes, mut reaches) = (turns.map(|turn| turn * DVec3::NEG_Z), [None::<DVec2>; 6]);
        let mut place = |ray: DVec3| {
            let nearest = (0..axes.len()).max_by(|&a, &b| axes[a].dot(ray).total_cmp(&axes[b].dot(ray)));
            let face = nearest.filter(|_| !is_narrow).unwrap_or(0);
            reaches[face] = Some(reaches[face].unwrap_or_default().max(tangents(turns[face], ray).abs()));
            (ray.as_vec3(), face as u8)
        };
        let mut rays: Vec<_> = rays.into_iter().map(|ray| ray.map(&mut place)).collect();
        for (_, face) in rays.iter_mut().flatten() {
            *face = reaches[..usize::from(*face)].iter().flatten().count() as u8;
        }
        let view = |(turn, reach): (DQuat, Option<DVec2>)| {
            let focal_px = (OVERSAMPLING * intrinsics.fx_px.max(intrinsics.fy_px))
                .min((LONGEST_SIDE / 2.0 - 2.0) / reach?.max_element());
            let size = 2 * ((reach? * focal_px).ceil().as_uvec2() + 1);
            Some((turn, Lens { size, projection: LensProjection::Pinhole { focal_px }, ..lens }))
        };
        let is_fisheye = matches!(intrinsics.distortion, Some(Distortion::OpencvFisheye(_)));
        Self { lens, views: turns.into_iter().zip(reaches).filter_map(view).collect(), rays, is_fisheye }
    }

    /// Each view to draw: the turn from its axes to the camera's, and its lens.
    pub fn views(&self) -> &[(DQuat, Lens)] {
        &self.views
    }

    /// The samples along a side of each view's pixel that give about so many to the camera's own.
    pub fn samples_for(&self, wanted: u32) -> u32 {
        if self.rays.is_empty() { wanted } else { wanted.div_ceil(OVERSAMPLING as u32) }
    }

    /// The point in the camera's space that a pixel shows at its depth, unless it shows the sky.
    pub fn point_m(&self, index: usize, depth_m: f32) -> Option<DVec3> {
        let (origin, ray) = match self.rays.get(index) {
            Some(own) => (DVec3::ZERO, own.as_ref()?.0.as_dvec3()),
            None => self.lens.ray(centre(self.lens.size, index)),
        };
        (depth_m > 0.0).then(|| origin + ray * f64::from(depth_m) / self.depth_per_metre(ray))
    }

    /// A fisheye may see behind itself, so its depth is the distance along each ray.
    fn depth_per_metre(&self, ray: DVec3) -> f64 {
        if self.is_fisheye { 1.0 } else { -ray.z }
    }

    /// The camera's own picture, from a drawing of each of [`Self::views`]. A pixel with no ray is black, or sky.
    pub fn gather(&self, quantity: Quantity, mut drawings: Vec<Measured>) -> Measured {
        if let Some(only) = drawings.pop_if(|_| self.rays.is_empty()) {
            return only;
        }
        let look_up = |&(ray, view): &(Vec3, u8)| {
            let ((turn, lens), drawing, ray) =
                (self.views[usize::from(view)], &drawings[usize::from(view)], ray.as_dvec3());
            let at =
                0.5 * lens.size.as_dvec2() + tangents(turn, ray) * DVec2::new(1.0, -1.0) / lens.pixel_m(1.0);
            if quantity.is_light() {
                return (blend(drawing, at, quantity == Quantity::Layer(Layer::Colour)), 0.0);
            }
            let index = index_at(drawing.size, at);
            let depth_m = (f64::from(drawing.depths_m[index]) / -(turn.conjugate() * ray).z
                * self.depth_per_metre(ray)) as f32;
            (
                if quantity == Quantity::Layer(Layer::Depth) {
                    depth_m.to_bits()
                } else {
                    drawing.numbers[index]
                },
                depth_m,
            )
        };
        let (numbers, depths_m) =
            self.rays.par_iter().map(|ray| ray.as_ref().map_or((0, 0.0), look_up)).unzip();
        Measured { size: self.lens.size, numbers, depths_m }
    }
}

fn centre(size: UVec2, index: usize) -> DVec2 {
    DVec2::new((index % size.x as usize) as f64, (index / size.x as usize) as f64) + 0.5
}

fn index_at(size: UVec2, at: DVec2) -> usize {
    let pixel = at.as_uvec2().min(size - 1);
    (pixel.y * size.x + pixel.x) as usize
}

/// How far to the right and up a ray goes for each metre ahead, in a view with this turn.
fn tangents(turn: DQuat, ray: DVec3) -> DVec2 {
    let own = turn.conjugate() * ray;
    own.truncate() / -own.z
}

/// Bilinear interpolation in linear light. Squaring stands in for sRGB's curve, as it need only undo itself.
fn blend(drawing: &Measured, at: DVec2, is_colour: bool) -> u32 {
    let (corner, share) = ((at - 0.5).floor(), (at - 0.5).fract_gl().as_vec2());
    let light = |step: DVec2| match drawing.numbers[index_at(drawing.size, corner + step)] {
        bits if is_colour => Vec3::from_slice(&bits.to_ne_bytes().map(|byte| f32::from(byte).powi(2))),
        bits => Vec3::splat(f32::from_bits(bits)),
    };
    let row = |down: DVec2| light(down).lerp(light(down + DVec2::X), share.x);
    let mean = row(DVec2::ZERO).lerp(row(DVec2::Y), share.y);
    let [red, green, blue] = mean.to_array().map(|squared| squared.sqrt().round() as u8);
    if is_colour { u32::from_ne_bytes([red, green, blue, u8::MAX]) } else { mean.x.to_bits() }
}
