//! Fits the objects' shadow maps.
//!
//! Each covers one range of distances, and shrinks to the casters that can shade it. Under a
//! grazing Sun that leaves a map far wider than it is tall, with its texels where they count.

use glam::{Affine3A, BVec2, DMat3, DVec3, Mat3A, Vec2, Vec3, Vec3A, Vec3Swizzles};

use super::batches::Placed;
use crate::Frame;

pub(super) const MOST_CASCADES: usize = 6;
/// Where each but the last ends, in distances to the nearest thing in view.
const REACHES: [f64; MOST_CASCADES - 1] = [2.5, 6.0, 15.0, 50.0, 200.0];
/// Room at each edge for the widest filter.
const PADDING: f32 = 0.03;

/// One shadow map, in the light's axes: X level, Y across the sunlight, Z toward the Sun.
pub(super) struct Cascade {
    pub low: Vec3,
    pub size: Vec3,
    /// Indices into the placed parts.
    pub casters: Vec<usize>,
}

impl Cascade {
    pub fn clip_from_camera(&self, light_axes: DMat3) -> Affine3A {
        let to_unit_box = Affine3A::from_scale(self.size.recip()) * Affine3A::from_translation(-self.low);
        let to_clip = Affine3A::from_translation(Vec3::new(-1.0, -1.0, 0.0))
            * Affine3A::from_scale(Vec3::new(2.0, 2.0, 1.0));
        to_clip * to_unit_box * Affine3A::from_mat3(light_axes.transpose().as_mat3())
    }
}

pub(super) fn light_axes(frame: &Frame) -> DMat3 {
    let to_sun = frame.sky.sun.centre_m.normalize_or(DVec3::Z);
    let level = frame.sky.up.cross(to_sun).normalize_or(to_sun.any_orthonormal_vector());
    DMat3::from_cols(level, to_sun.cross(level), to_sun)
}

#[derive(Clone, Copy)]
struct Bounds(Vec3, Vec3);

impl Bounds {
    fn union(self, other: Self) -> Self {
        Self(self.0.min(other.0), self.1.max(other.1))
    }

    fn overlaps_across(self, other: Self) -> bool {
        (self.0.xy().cmple(other.1.xy()) & other.0.xy().cmple(self.1.xy())) == BVec2::TRUE
    }
}

pub(super) fn fit(frame: &Frame, placed: &[Placed], texels: u32) -> Vec<Cascade> {
    let into_light = light_axes(frame).transpose();
    let turn = Mat3A::from(into_light.as_mat3());
    let casters: Vec<(usize, Bounds)> = (placed.iter().enumerate())
        .filter(|(_, placed)| placed.casts_shadow())
        .map(|(index, placed)| {
            let (centre, half) = (
                turn * placed.centre,
                (turn * placed.placement.matrix3).abs() * Vec3A::from(placed.part.mesh.half_size),
            );
            (index, Bounds((centre - half).into(), (centre + half).into()))
        })
        .collect();
    let nearest_object_m =
        placed.iter().filter(|placed| placed.in_view).map(|placed| placed.centre.length() - placed.radius_m);
    let nearest_ground_m = frame.ground.as_ref().map_or(f64::INFINITY, |view| view.ground.nearest_m);
    let nearest_m = f64::from(nearest_object_m.fold(1e9, f32::min)).min(nearest_ground_m).max(1.0);
    // Texels are pinned to a point of the ground, so that shadows do not crawl as the camera moves.
    let anchor_m = frame.ground.as_ref().map_or(DVec3::ZERO, |view| {
        view.camera.inverse_transform_point((view.camera.translation / 256.0).round() * 256.0)
    });
    let anchor = (into_light * anchor_m).as_vec3().xy();

    let ends_m = REACHES.into_iter().chain([1e5]).map(|reach| reach * nearest_m);
    let starts_m = [0.0].into_iter().chain(ends_m.clone());
    let slices = starts_m.zip(ends_m).filter_map(|(start_m, end_m)| {
        let corners = [start_m, end_m].into_iter().flat_map(|depth_m| {
            let half = frame.lens.half_view_m(depth_m);
            [(-1.0, -1.0), (1.0, -1.0), (-1.0, 1.0), (1.0, 1.0)]
                .map(|(x, y)| (into_light * DVec3::new(x * half.x, y * half.y, -depth_m)).as_vec3())
        });
        corners.map(|corner| Bounds(corner, corner)).reduce(Bounds::union)
    });
    slices.filter_map(|slice| around(slice, &casters, anchor, texels as f32)).collect()
}

fn around(slice: Bounds, casters: &[(usize, Bounds)], anchor: Vec2, texels: f32) -> Option<Cascade> {
    let within = |area: Bounds| casters.iter().filter(move |(_, bounds)| bounds.overlaps_across(area));
    let cast = within(slice).map(|&(_, bounds)| bounds).reduce(Bounds::union)?;
    let (low, high) = (slice.0.max(cast.0).xy(), slice.1.min(cast.1).xy());
    let padded = high - low + 2.0 * PADDING * (high - low).max_element() + 1e-3;
    let size = padded.map(|side| ((4.0 * side.log2()).ceil() / 4.0).exp2());
    let texel = size / texels;
    let corner = anchor + ((0.5 * (low + high - size) - anchor) / texel).round() * texel;

    // A far pixel may use a near map, so each holds all the casters that its rectangle meets.
    let is_resolved = |(_, bounds): &&(usize, Bounds)| (bounds.1 - bounds.0).xy().cmpgt(0.7 * texel).any();
    let members: Vec<_> =
        within(Bounds(corner.extend(0.0), (corner + size).extend(0.0))).filter(is_resolved).collect();
    let Bounds(farthest, nearest) = members.iter().map(|&&(_, bounds)| bounds).reduce(Bounds::union)?;
    let slack = 0.01 * (nearest.z - farthest.z) + 0.01;
    Some(Cascade {
        low: corner.extend(farthest.z - slack),
        size: size.extend(nearest.z - farthest.z + 2.0 * slack),
        casters: members.into_iter().map(|&(index, _)| index).collect(),
    })
}
