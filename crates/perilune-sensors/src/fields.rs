//! Where each sensor looks, as lines to draw.

use std::f64::consts::TAU;

use bevy::prelude::*;
use glam::{DQuat, DVec2, DVec3};
use perilune_core::{PrimRef, SitePose};
use perilune_scene::Content;

use crate::{Altimeter, Imager, Lidar, Sampled, StarTracker, SunSensor};

/// How far out a field is drawn.
const REACH_M: f64 = 2.0;
const PIECES: usize = 32;

/// The edges of every sensor's field in the site frame: a camera's pyramid, a lidar's lowest and highest rings, an
/// altimeter's beam, and the cones of Sun sensors and star trackers.
pub fn fields_m(world: &mut World) -> Vec<[DVec3; 2]> {
    let mut edges_m = Vec::new();
    for prim in world.query_filtered::<EntityRef, With<PrimRef>>().iter(world) {
        let Some(pose) = prim.get::<SitePose>().map(|pose| pose.now.pose) else { continue };
        let mut rim = |directions: &mut dyn Iterator<Item = DVec3>| {
            let points_m: Vec<_> =
                directions.map(|direction| pose.transform_point(direction * REACH_M)).collect();
            edges_m.extend(points_m.array_windows().copied());
            edges_m.extend(points_m.iter().step_by(PIECES / 4).map(|point_m| [pose.translation, *point_m]));
        };
        let cones = [
            prim.get::<Sampled<SunSensor>>().map(|it| it.sensor.half_field_rad),
            prim.get::<Sampled<StarTracker>>().map(|it| it.sensor.half_field_rad),
        ];
        for half_rad in cones.into_iter().flatten() {
            rim(&mut (0..=PIECES).map(|piece| {
                DQuat::from_rotation_y(TAU * piece as f64 / PIECES as f64)
                    * DQuat::from_rotation_x(half_rad)
                    * DVec3::Y
            }));
        }
        if let Some(Lidar { pattern, .. }) = prim.get::<Sampled<Lidar>>().map(|it| &it.sensor) {
            for first in [0, pattern.directions.len() - pattern.samples] {
                rim(&mut (0..=PIECES)
                    .map(|piece| pattern.directions[first + piece * (pattern.samples - 1) / PIECES]));
            }
        }
        if let Some((held, Content::Camera(camera))) =
            prim.get::<Sampled<Imager>>().zip(prim.get::<PrimRef>().map(|it| &it.content))
        {
            let corners = [DVec2::ZERO, DVec2::X, DVec2::ONE, DVec2::Y, DVec2::ZERO, DVec2::ZERO];
            let side = PIECES / 4;
            let border = (0..=PIECES).map(|piece| {
                corners[piece / side].lerp(corners[piece / side + 1], (piece % side) as f64 / side as f64)
            });
            rim(&mut border.filter_map(|share| {
                Some(camera.aim * held.sensor.intrinsics.ray(share * held.sensor.size.as_dvec2())?)
            }));
        }
        if let Some(held) = prim.get::<Sampled<Altimeter>>() {
            edges_m.push([
                pose.translation,
                pose.transform_point(DVec3::NEG_Y * held.sample.range_m.unwrap_or(REACH_M)),
            ]);
        }
    }
    edges_m
}
