//! The ground beneath each wheel and pad for one tick, and the tracks that the wheels leave in it.

use std::sync::Arc;

use glam::DVec3;
use perilune_core::Mission;
use perilune_frames::Pose;
use perilune_terrain::soil::{Imprint, SoilMap, Tracks};

use crate::{
    footing::{Footing, Roller, Shape, Surface},
    state::Dynamics,
};

const BURIED: &str =
    "the wheel is buried to its axle; use larger or wider wheels, less mass, or a firmer soil";
/// The share of the way that a wheel's search for the ground follows the normal in a tick. With all of it,
/// the search would swing from side to side of a sharp bump.
const LEAN_PER_TICK: f64 = 0.25;
/// A wheel that hops less than this share of its radius leaves one unbroken track.
const HOP: f64 = 0.05;

/// The plane through the soil at both ends of two level half-axes about `near_m`. Clods much smaller than
/// those are crushed, and count for nothing; rocks are colliders.
fn plane(mission: &Mission, near_m: DVec3, [along, across]: [DVec3; 2], up: DVec3) -> Option<(DVec3, DVec3)> {
    let (site, spacing_m) = (mission.site?.pose, along.length() / 2.0);
    let on_soil = |offset: DVec3| {
        let (radial, radius_m) = site.transform_point(near_m + offset).normalize_and_length();
        let above_m =
            radius_m - mission.terrain.radius_m() - mission.terrain.height_filtered(radial, spacing_m)?;
        Some(offset - up * above_m)
    };
    let [ahead, behind, left, right] =
        [on_soil(along)?, on_soil(-along)?, on_soil(across)?, on_soil(-across)?];
    let normal = (ahead - behind).cross(left - right).try_normalize()?;
    Some((near_m + (ahead + behind + left + right) / 4.0, normal * normal.dot(up).signum()))
}

impl Dynamics {
    /// Gives each footing the ground that it will meet in the coming tick.
    pub(crate) fn find_soil(&mut self, mission: &Mission, map: &SoilMap, tracks: &mut Tracks) {
        let (spaces, centre_m) = (&self.spaces, self.spaces.gravity.centre_m.unwrap_or_default());
        for footing in self.engine.footings_mut() {
            let was_placed = footing.surface.take().is_some();
            let Some(body) = self.places.get(&footing.prim).map(|place| &self.bodies[*place]) else {
                continue;
            };
            if !was_placed {
                tracks.lift(footing.prim.to_bits());
            }
            if body.carried || body.frame != spaces.site || spaces.active != spaces.site {
                continue;
            }
            let (pose, at_m) = (body.motion.pose, body.motion.pose.transform_point(footing.centre_m));
            let (up, soil) = ((at_m - centre_m).normalize_or(DVec3::Y), map.at(at_m));
            footing.surface = match &mut footing.shape {
                Shape::Pad(pad) => {
                    let half_axes =
                        <[DVec3; 2]>::from(up.any_orthonormal_pair()).map(|axis| axis * pad.width_m / 2.0);
                    plane(mission, at_m, half_axes, up).map(|(point_m, normal)| Surface {
                        point_m,
                        normal,
                        soil,
                    })
                }
                Shape::Wheel(roller) => {
                    let soil = soil.in_rut(roller.rut_shares[0]);
                    roller.set_soil(&soil, spaces.gravity.at(at_m).length());
                    beneath_wheel(mission, roller, (pose, at_m), up).map(|(point_m, normal)| Surface {
                        point_m,
                        normal,
                        soil,
                    })
                }
            };
        }
    }

    /// Brings each wheel's track up to where the tick has left it, and names a wheel that is buried.
    pub(crate) fn leave_tracks(&mut self, tracks: &mut Tracks) -> Option<(Arc<str>, &'static str)> {
        let mut buried = None;
        for Footing { prim, centre_m, shape, surface, sinkage_m, .. } in self.engine.footings_mut() {
            let (Shape::Wheel(roller), Some(surface), Some(place)) = (shape, surface, self.places.get(prim))
            else {
                continue;
            };
            let (body, wheel) = (&self.bodies[*place], roller.wheel);
            if *sinkage_m < -HOP * wheel.radius_m {
                tracks.lift(prim.to_bits());
                continue;
            }
            if *sinkage_m >= wheel.radius_m {
                buried.get_or_insert((body.path.clone(), BURIED));
            }
            let (hub_m, normal) = (body.motion.pose.transform_point(*centre_m), surface.normal);
            let position_m = hub_m - normal * (hub_m - surface.point_m).dot(normal);
            let across = (body.motion.pose.rotation * roller.axis)
                .reject_from_normalized(normal)
                .normalize_or(DVec3::X);
            if tracks.press(
                prim.to_bits(),
                wheel,
                Imprint::new(position_m, across, sinkage_m.max(0.0), roller.rolled_m),
            ) {
                let ahead_m = across.cross(normal) * (wheel.radius_m / 2.0).copysign(roller.direction);
                roller.rut_shares[1] = tracks.overlap(position_m + ahead_m, wheel.width_m);
            }
        }
        buried
    }

    /// Shares each assembly's mass among its footings, after either has changed.
    pub(crate) fn weigh_footings(&mut self) {
        let mut totals = vec![(0.0, 0.0); self.groups.len()];
        let group_of = |footing: &Footing| Some(self.bodies[*self.places.get(&footing.prim)?].group);
        self.bodies.iter().for_each(|body| totals[body.group].0 += body.mass.mass_kg);
        self.engine.footings().iter().filter_map(group_of).for_each(|group| totals[group].1 += 1.0);
        for footing in self.engine.footings_mut() {
            footing.mass_kg = group_of(footing).map_or(1.0, |group| totals[group].0 / totals[group].1);
        }
    }
}

fn beneath_wheel(
    mission: &Mission,
    roller: &mut Roller,
    (pose, hub_m): (Pose, DVec3),
    up: DVec3,
) -> Option<(DVec3, DVec3)> {
    let (wheel, upward) = (roller.wheel, roller.upward.unwrap_or(up));
    let along = (pose.rotation * roller.axis)
        .cross(upward)
        .try_normalize()
        .unwrap_or_else(|| upward.any_orthonormal_vector());
    let half_axes = [along * wheel.radius_m / 2.0, upward.cross(along) * wheel.width_m / 2.0];
    let (point_m, normal) = plane(mission, hub_m - upward * wheel.radius_m, half_axes, up)?;
    roller.upward = upward.lerp(normal, LEAN_PER_TICK).try_normalize();
    Some((point_m, normal))
}
