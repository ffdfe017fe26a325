//! Rays and shapes cast at the ground.

use avian3d::parry::shape::SharedShape;
use glam::DVec3;
use perilune_core::Mission;
use perilune_frames::Pose;

use super::tiling::Tiling;
use crate::hit::{Hit, nearest, sweep};

/// A march toward the ground advances by this share of its clearance, which is safe up to 60 degrees.
const MARCH_SHARE: f64 = 0.4;
const SHORTEST_MARCH_M: f64 = 0.02;
const MOST_MARCHES: usize = 1_000_000;

/// The stretch of a ray that lies below the highest ground and `margin_m` more.
fn span_near_ground(
    mission: &Mission,
    origin_m: DVec3,
    direction: DVec3,
    max_m: f64,
    margin_m: f64,
) -> Option<(f64, f64)> {
    let offset = origin_m + DVec3::Y * mission.site?.pose.translation.length();
    let ceiling_m = mission.terrain.radius_m() + mission.terrain.height_range_m().1 + margin_m;
    let closest_m = -offset.dot(direction);
    let half_m = (ceiling_m.powi(2) - (offset + direction * closest_m).length_squared()).sqrt();
    (half_m > 0.0 && max_m > 0.0).then(|| ((closest_m - half_m).max(0.0), (closest_m + half_m).min(max_m)))
}

/// Casts a ray of the site frame against the terrain itself, so that it works at any distance from the bodies.
pub fn ray_on_ground(mission: &Mission, origin_m: DVec3, direction: DVec3, max_m: f64) -> Option<Hit> {
    let (mut near_m, end_m) = span_near_ground(mission, origin_m, direction, max_m, 1.0)?;
    let clearance = |distance_m: f64| mission.clearance_m(origin_m + direction * distance_m);
    let mut above_m = clearance(near_m);
    for _ in 0..MOST_MARCHES {
        if near_m >= end_m {
            break;
        }
        // Where there is no ground, the stride grows with the distance.
        let stride_m =
            above_m.map_or(near_m / 1000.0, |above_m| above_m.abs() * MARCH_SHARE).max(SHORTEST_MARCH_M);
        let mut far_m = (near_m + stride_m).min(end_m);
        let was_above =
            std::mem::replace(&mut above_m, clearance(far_m)).is_some_and(|above_m| above_m > 0.0);
        if was_above && above_m.is_some_and(|above_m| above_m <= 0.0) {
            for _ in 0..40 {
                let middle_m = near_m.midpoint(far_m);
                *(if clearance(middle_m).is_some_and(|above_m| above_m > 0.0) {
                    &mut near_m
                } else {
                    &mut far_m
                }) = middle_m;
            }
            let point_m = origin_m + direction * far_m;
            let slope = |axis: DVec3| {
                Some(
                    mission.clearance_m(point_m + axis * 0.01)?
                        - mission.clearance_m(point_m - axis * 0.01)?,
                )
            };
            let normal =
                DVec3::from(DVec3::AXES.map(|axis| slope(axis).unwrap_or(0.0))).normalize_or(DVec3::Y);
            return Some(Hit { prim: None, distance_m: far_m, point_m, normal });
        }
        near_m = far_m;
    }
    None
}

/// Against the tiles that a body would meet, cut for the occasion.
pub fn shape_on_ground(
    mission: &Mission,
    shape: &SharedShape,
    from: Pose,
    direction: DVec3,
    max_m: f64,
) -> Option<Hit> {
    let radius_m = shape.compute_local_bounding_sphere().radius;
    let tiling = Tiling::new(mission).for_cast(radius_m);
    let (mut near_m, end_m) = span_near_ground(mission, from.translation, direction, max_m, radius_m + 1.0)?;
    let mut tiles = std::collections::BTreeMap::new();
    for _ in 0..MOST_MARCHES {
        let at = from.translation + direction * near_m;
        let clearance_m = mission.clearance_m(at);
        if near_m >= end_m || clearance_m.is_some_and(|above_m| above_m < -radius_m - tiling.tile_m()) {
            break;
        }
        let free_m = clearance_m.map_or(near_m / 1000.0, |above_m| above_m * MARCH_SHARE - radius_m);
        let stride_m = free_m.max(tiling.tile_m() / 4.0).min(end_m - near_m);
        if free_m < stride_m {
            let keys: Vec<_> = tiling.beneath(at, at + direction * stride_m, radius_m)?.collect();
            tiles.retain(|key, _| keys.binary_search(key).is_ok());
            keys.iter().for_each(|key| {
                _ = tiles.entry(*key).or_insert_with(|| {
                    tiling
                        .cut(mission, *key)
                        .map(|tile| (Pose::from_translation(tile.centre_m), tile.shape()))
                })
            });
            let start = Pose::new(at, from.rotation);
            let hits = tiles
                .values()
                .flatten()
                .filter_map(|(pose, tile)| sweep(shape, start, direction, stride_m, (None, *pose, tile)));
            if let Some(hit) = nearest(hits) {
                return Some(Hit { distance_m: near_m + hit.distance_m, ..hit });
            }
        }
        near_m += stride_m;
    }
    None
}
