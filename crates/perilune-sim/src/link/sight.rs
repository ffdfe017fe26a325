//! The line of sight between two points at one instant. Positions are in the fixed frame of the site's body.

use bevy::{ecs::system::SystemParam, prelude::*};
use glam::DVec3;
use perilune_frames::{AzEl, BodyId, LatLon, Pose};
use perilune_sky::SkySample;
use perilune_terrain::Terrain;

use super::station::Station;
use crate::{
    Mission, Site, Vantage,
    spacecraft::{Stance, Whereabouts},
};

/// A line may dip this far into the ground, so that an end that lies on it is not buried.
const GRAZE_M: f64 = 0.01;
/// The bounds on the heights read between two ends that are both among the hills.
const PROFILE_POINTS: (f64, f64) = (512.0, 16_384.0);

#[derive(SystemParam)]
pub(super) struct Scenery<'w, 's> {
    pub mission: Res<'w, Mission>,
    pub whereabouts: Whereabouts<'w, 's>,
}

#[derive(Clone, Copy)]
pub(super) enum Target {
    /// Any part of its disc.
    Earth,
    Station(Station),
    Prim(Stance),
}

#[derive(Clone, Copy)]
pub(super) struct Ends {
    pub antenna: Stance,
    pub target: Target,
}

impl Ends {
    pub(super) fn renewed(self, whereabouts: &Whereabouts, share: f64, tick: u64) -> Self {
        let target = match self.target {
            Target::Prim(stance) => Target::Prim(stance.renewed(whereabouts, share, tick)),
            fixed => fixed,
        };
        Self { antenna: self.antenna.renewed(whereabouts, share, tick), target }
    }

    pub(super) fn are_left(&self, whereabouts: &Whereabouts, tick: u64) -> bool {
        self.stances().any(|stance| stance.is_left(whereabouts, tick))
    }

    pub(super) fn stances(&self) -> impl Iterator<Item = &Stance> {
        let target = if let Target::Prim(stance) = &self.target { Some(stance) } else { None };
        std::iter::once(&self.antenna).chain(target)
    }
}

#[derive(Clone, Copy, Default)]
pub(super) struct Sight {
    pub clear: bool,
    pub range_m: f64,
}

/// An antenna's limits, and what it remembers of the ground.
pub(super) struct Sightline {
    site: Site,
    mask_deg: f64,
    max_range_m: f64,
    vantage: Vantage,
    /// The last profile's ends, and whether it was clear.
    profiled: Option<([DVec3; 2], bool)>,
}

impl Sightline {
    pub(super) fn new(site: Site, mask_deg: f64, max_range_m: f64) -> Self {
        Self { site, mask_deg, max_range_m, vantage: Vantage::default(), profiled: None }
    }

    pub(super) fn look(&mut self, ends: &Ends, scenery: &Scenery, sky: &SkySample) -> Sight {
        let Scenery { mission, whereabouts } = scenery;
        let (site, own_m) = (self.site, ends.antenna.pose(whereabouts, sky).translation);
        let Some(ground) = sky.body(site.body) else { return Sight::default() };
        let earth =
            || sky.body(BodyId::EARTH).map_or(Pose::IDENTITY, |earth| earth.pose.relative_to(ground.pose));
        let centre_m = |id| Some(ground.pose.inverse_transform_point(sky.position_and_velocity(id)?.0));
        let from_m = site.pose.transform_point(own_m);
        let to_m = match &ends.target {
            Target::Earth => centre_m(BodyId::EARTH).unwrap_or_default(),
            Target::Station(station) => earth().transform_point(station.position_m),
            Target::Prim(stance) => site.pose.transform_point(stance.pose(whereabouts, sky).translation),
        };
        let range_m = from_m.distance(to_m);
        let misses = |id: BodyId| {
            let sphere = centre_m(id).zip(mission.ephemeris.body(id)).filter(|_| id != site.body);
            sphere
                .is_none_or(|(centre_m, body)| nearest_m(from_m - centre_m, to_m - centre_m) >= body.radius_m)
        };
        let clear = range_m <= self.max_range_m
            && direction(from_m, to_m).elevation_deg >= self.mask_deg
            && ends.stances().all(|stance| whereabouts.is_known(stance.entity(), sky.epoch()))
            && misses(BodyId::MOON)
            && match &ends.target {
                Target::Earth => {
                    let reading = self.vantage.at(mission, own_m).and_then(|lookout| lookout.read(sky));
                    reading.is_some_and(|reading| reading.earth_visible > 0.0)
                }
                Target::Station(station) => {
                    station.sees(earth().inverse_transform_point(from_m))
                        && (site.body == BodyId::EARTH || self.clears_ground(mission, from_m, to_m))
                }
                Target::Prim(_) => misses(BodyId::EARTH) && self.clears_ground(mission, from_m, to_m),
            };
        Sight { clear, range_m }
    }

    fn clears_ground(&mut self, mission: &Mission, one_m: DVec3, other_m: DVec3) -> bool {
        let (radius_m, (deepest_m, highest_m)) =
            (mission.terrain.radius_m(), mission.terrain.height_range_m());
        let lowest_m = nearest_m(one_m, other_m) + GRAZE_M - radius_m;
        if !(deepest_m..highest_m).contains(&lowest_m) {
            return lowest_m >= highest_m;
        }
        let (low_m, high_m) =
            if one_m.length() <= other_m.length() { (one_m, other_m) } else { (other_m, one_m) };
        let seen = direction(low_m, high_m);
        let lookout = self.vantage.at(mission, self.site.pose.inverse_transform_point(low_m));
        if lookout.is_some_and(|lookout| seen.elevation_deg > lookout.horizon_deg(seen.azimuth_deg)) {
            return true;
        }
        // Below the skyline, only an end that is itself among the hills can be in front of it.
        if high_m.length() > radius_m + highest_m {
            return false;
        }
        let known = self.profiled.filter(|(ends_m, _)| *ends_m == [low_m, high_m]);
        self.profiled
            .insert(
                known.unwrap_or_else(|| ([low_m, high_m], profile_is_clear(&mission.terrain, low_m, high_m))),
            )
            .1
    }
}

/// How near the origin the line between two points comes.
fn nearest_m(from_m: DVec3, to_m: DVec3) -> f64 {
    let along_m = to_m - from_m;
    let share = -from_m.dot(along_m) / along_m.length_squared().max(f64::MIN_POSITIVE);
    (from_m + along_m * share.clamp(0.0, 1.0)).length()
}

/// Where one point lies in the local sky of another.
fn direction(from_m: DVec3, to_m: DVec3) -> AzEl {
    AzEl::from_local(LatLon::from_direction(from_m).local_axes().conjugate() * (to_m - from_m))
}

fn profile_is_clear(terrain: &Terrain, from_m: DVec3, to_m: DVec3) -> bool {
    let finest_m = terrain.resolution_m(from_m.normalize()).min(terrain.resolution_m(to_m.normalize()));
    let points = (2.0 * from_m.distance(to_m) / finest_m).clamp(PROFILE_POINTS.0, PROFILE_POINTS.1) as u32;
    (1..points).all(|index| {
        let (up, radius_m) = from_m.lerp(to_m, f64::from(index) / f64::from(points)).normalize_and_length();
        terrain.height_along(up).is_none_or(|ground_m| radius_m + GRAZE_M >= terrain.radius_m() + ground_m)
    })
}
