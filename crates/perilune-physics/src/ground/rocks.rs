//! The synthetic rocks as colliders of their own, for wheels and pads that pass through the tiles into the soil.

use std::f64::consts::{FRAC_1_SQRT_2, TAU};

use avian3d::parry::shape::SharedShape;
use glam::{DQuat, DVec3};
use perilune_core::Mission;
use perilune_frames::Pose;
use perilune_terrain::Rock;

const LARGEST_M: f64 = 3.2;
const SIDES: u32 = 10;
/// The rings of a dome, in radii, and how far its skirt goes down, in diameters.
const RINGS: [f64; 3] = [0.5, 0.8, 1.0];
const SKIRT: f64 = 0.5;

/// The rocks from `smallest_m` across that reach into a square tile, each in the site frame.
pub fn on_tile(mission: &Mission, centre_m: DVec3, side_m: f64, smallest_m: f64) -> Vec<(Pose, SharedShape)> {
    let Some(site) = mission.site.map(|site| site.pose) else { return Vec::new() };
    let within_m = side_m * FRAC_1_SQRT_2 + LARGEST_M / 2.0;
    let rocks = mission.terrain.rocks(
        site.transform_point(centre_m).normalize(),
        within_m,
        smallest_m..f64::INFINITY,
    );
    let placed = rocks.iter().filter_map(|rock| {
        let soil_m = mission.terrain.radius_m() + mission.terrain.height_filtered(rock.up, 0.0)?;
        let foot_m = site.inverse_transform_point(rock.up * soil_m);
        let is_here = (foot_m - centre_m).with_y(0.0).abs().max_element() < (side_m + rock.diameter_m) / 2.0;
        let upright = DQuat::from_rotation_arc(DVec3::Y, site.rotation.conjugate() * rock.up);
        Some((Pose::new(foot_m, upright), is_here.then(|| dome(rock))??))
    });
    placed.collect()
}

/// The shape that the terrain gives a rock, whose height falls as the fourth power of the distance.
fn dome(rock: &Rock) -> Option<SharedShape> {
    let rings = RINGS
        .map(|ring| (ring, rock.height_m * (1.0 - ring.powi(4))))
        .into_iter()
        .chain([(1.0, -SKIRT * rock.diameter_m)]);
    let points = rings.flat_map(|(ring, height_m)| {
        let angles = (0..SIDES).map(|side| (TAU * f64::from(side) / f64::from(SIDES)).sin_cos());
        angles.map(move |(sin, cos)| {
            DVec3::new(cos, 0.0, sin) * (ring * rock.diameter_m / 2.0) + DVec3::Y * height_m
        })
    });
    SharedShape::convex_hull(&points.chain([DVec3::Y * rock.height_m]).collect::<Vec<_>>())
}
