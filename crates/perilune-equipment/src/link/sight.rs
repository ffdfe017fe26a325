//! The line of sight between two points at one instant. Positions are in the fixed frame of the site's body.

use bevy::{ecs::system::SystemParam, prelude::*};
use glam::DVec3;
use perilune_core::{Mission, MovementTracker, PrimPoses, Site, Stage};
use perilune_frames::{AzEl, BodyId, LatLon, Pose};
use perilune_sky::SkySample;
use perilune_terrain::Terrain;

use super::{
    limb::past_limb,
    margin::{Margin, above_limb_rad},
    station::Station,
};
use crate::Vantage;

/// A line may dip this far into the ground, so that an end that lies on it is not buried.
const GRAZE_M: f64 = 0.01;
/// More than light time and aberration move the Earth from where it is.
const APPARENT_SHIFT_RAD: f64 = 1e-3;
/// The bounds on the heights read between two ends that are both among the hills.
const PROFILE_POINTS: (f64, f64) = (512.0, 16_384.0);

#[derive(SystemParam)]
pub(super) struct Scenery<'w, 's> {
    pub mission: Res<'w, Mission>,
    pub poses: PrimPoses<'w, 's>,
}

#[derive(Clone, Copy)]
pub(super) enum Target {
    /// Any part of its disc.
    Earth,
    Station(Station),
    Prim(MovementTracker),
}

#[derive(Clone, Copy)]
pub(super) struct Ends {
    pub antenna: MovementTracker,
    pub target: Target,
}

impl Ends {
    pub(super) fn resampled(self, poses: &PrimPoses, share: f64, tick: u64) -> Self {
        let target = match self.target {
            Target::Prim(mount) => Target::Prim(mount.resampled(poses, share, tick)),
            fixed => fixed,
        };
        Self { antenna: self.antenna.resampled(poses, share, tick), target }
    }

    pub(super) fn need_sample(&self, poses: &PrimPoses, tick: u64) -> bool {
        self.mounts().any(|mount| mount.needs_sample(poses, tick))
    }

    pub(super) fn mounts(&self) -> impl Iterator<Item = &MovementTracker> {
        let target = if let Target::Prim(mount) = &self.target { Some(mount) } else { None };
        std::iter::once(&self.antenna).chain(target)
    }
}

/// A line of sight at one instant.
#[derive(Clone, Copy)]
pub(super) struct Sight {
    pub clear: bool,
    pub range_m: f64,
    /// The ends' being known, the range, the mask, the Moon, the Earth or its station, and the ground.
    margins: [Margin; 6],
}

impl Default for Sight {
    fn default() -> Self {
        Self { clear: false, range_m: 0.0, margins: [Margin::FAILED; _] }
    }
}

impl Sight {
    /// Whether a sight that is the same at a later instant could have changed, and changed back, meanwhile.
    pub(super) fn may_change_before(&self, later: &Self) -> bool {
        let mut pairs = self.margins.iter().zip(&later.margins);
        match self.clear {
            true => pairs.any(|(margin, later)| margin.may_fail_before(later)),
            false => pairs.all(|(margin, later)| margin.may_hold_before(later)),
        }
    }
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
        let Scenery { mission, poses } = scenery;
        let (site, own_m) = (self.site, ends.antenna.pose(poses, sky).translation);
        let Some(ground) = sky.body(site.body) else { return Sight::default() };
        let earth =
            || sky.body(BodyId::EARTH).map_or(Pose::IDENTITY, |earth| earth.pose.relative_to(ground.pose));
        let centre_m = |id| Some(ground.pose.inverse_transform_point(sky.position_and_velocity(id)?.0));
        let from_m = site.pose.transform_point(own_m);
        let to_m = match &ends.target {
            Target::Earth => centre_m(BodyId::EARTH).unwrap_or_default(),
            Target::Station(station) => earth().transform_point(station.position_m),
            Target::Prim(mount) => site.pose.transform_point(mount.pose(poses, sky).translation),
        };
        let range_m = from_m.distance(to_m);
        let line_m = to_m - from_m;
        let misses =
            |id: BodyId| match centre_m(id).zip(mission.ephemeris.body(id)).filter(|_| id != site.body) {
                Some((centre_m, body)) => past_sphere(from_m - centre_m, to_m - centre_m, body.radius_m),
                None => Margin::MET,
            };
        let are_known = ends.mounts().all(|mount| poses.is_known(mount.entity(), sky.epoch()));
        let above_mask_deg = direction(from_m, to_m).elevation_deg - self.mask_deg;
        let mut margins = [
            if are_known { Margin::MET } else { Margin::FAILED },
            Margin::new(range_m <= self.max_range_m, (self.max_range_m / range_m).ln(), [line_m, DVec3::X]),
            Margin::new(above_mask_deg >= 0.0, above_mask_deg.to_radians(), [line_m, from_m]),
            misses(BodyId::MOON),
            match &ends.target {
                Target::Earth => Margin::MET,
                Target::Station(station) => station.margin(earth().inverse_transform_point(from_m)),
                Target::Prim(_) => misses(BodyId::EARTH),
            },
            Margin::UNKNOWN,
        ];
        // The ground is the costly condition, so it is looked at last.
        if margins.iter().all(Margin::is_met) {
            margins[5] = match &ends.target {
                Target::Earth => {
                    let stage = poses.stage(ends.antenna.entity(), sky.epoch());
                    self.earth_above_ground(mission, sky, (own_m, stage), to_m)
                }
                Target::Station(_) if site.body == BodyId::EARTH => Margin::MET,
                Target::Station(_) | Target::Prim(_) => self.clears_ground(mission, from_m, to_m),
            };
        }
        Sight { clear: margins.iter().all(Margin::is_met), range_m, margins }
    }

    /// Whether any of the Earth's disc is above the skyline of `own_m`, which is in the site frame.
    fn earth_above_ground(
        &mut self,
        mission: &Mission,
        sky: &SkySample,
        (own_m, stage): (DVec3, Option<Stage>),
        earth_m: DVec3,
    ) -> Margin {
        let eye_m = self.site.pose.transform_point(own_m);
        let (line_m, (deepest_m, highest_m)) = (earth_m - eye_m, mission.terrain.height_range_m());
        let earth_rad =
            mission.ephemeris.body(BodyId::EARTH).map_or(0.0, |earth| earth.radius_m / line_m.length());
        let above_rad =
            |height_m| above_limb_rad(eye_m, line_m, mission.terrain.radius_m() + height_m) + earth_rad;
        // From orbit no skyline is needed, except while the Earth is among the mountains on the limb.
        if self.site.body == BodyId::MOON && eye_m.length() > mission.terrain.radius_m() + highest_m {
            if above_rad(highest_m) > APPARENT_SHIFT_RAD {
                return Margin::new(true, above_rad(highest_m), [line_m, eye_m]);
            } else if above_rad(deepest_m) < -APPARENT_SHIFT_RAD {
                return Margin::new(false, above_rad(deepest_m), [line_m, eye_m]);
            }
            let Some(seen) = sky.observe(BodyId::MOON, eye_m) else { return Margin::FAILED };
            let (is_clear, top_rad) = past_limb(&mission.terrain, eye_m, &seen.earth);
            return Margin::new(is_clear && seen.earth_unocculted > 0.0, top_rad, [line_m, eye_m]);
        }
        let Some(lookout) = self.vantage.along(mission, own_m, stage) else { return Margin::FAILED };
        let Some(seen) = lookout.read(sky) else { return Margin::FAILED };
        let centre_deg = seen.earth_el_deg - lookout.horizon_deg(seen.earth_az_deg);
        Margin::new(seen.earth_visible > 0.0, centre_deg.to_radians() + earth_rad, [line_m, eye_m])
    }

    fn clears_ground(&mut self, mission: &Mission, one_m: DVec3, other_m: DVec3) -> Margin {
        let (radius_m, (deepest_m, highest_m)) =
            (mission.terrain.radius_m(), mission.terrain.height_range_m());
        let lowest_m = nearest_m(one_m, other_m) + GRAZE_M - radius_m;
        let (low_m, high_m) =
            if one_m.length() <= other_m.length() { (one_m, other_m) } else { (other_m, one_m) };
        let levers = [high_m - low_m, low_m];
        if !(deepest_m..highest_m).contains(&lowest_m) {
            let limb_m = radius_m + lowest_m.clamp(deepest_m, highest_m);
            return Margin::new(lowest_m >= highest_m, above_limb_rad(low_m, high_m - low_m, limb_m), levers);
        }
        let seen = direction(low_m, high_m);
        let lookout = self.vantage.at(mission, self.site.pose.inverse_transform_point(low_m));
        let above_deg =
            lookout.map_or(0.0, |lookout| seen.elevation_deg - lookout.horizon_deg(seen.azimuth_deg));
        // Below the skyline, only an end that is itself among the hills can be in front of it.
        let is_clear = above_deg > 0.0
            || (high_m.length() <= radius_m + highest_m && {
                let known = self.profiled.filter(|(ends_m, _)| *ends_m == [low_m, high_m]);
                let profile = || ([low_m, high_m], profile_is_clear(&mission.terrain, low_m, high_m));
                self.profiled.insert(known.unwrap_or_else(profile)).1
            });
        Margin::new(is_clear, above_deg.to_radians(), levers)
    }
}

/// Whether the line between two points, given from a sphere's centre, passes it by.
fn past_sphere(from_m: DVec3, to_m: DVec3, radius_m: f64) -> Margin {
    let (low_m, high_m) = if from_m.length() <= to_m.length() { (from_m, to_m) } else { (to_m, from_m) };
    let above_rad = above_limb_rad(low_m, high_m - low_m, radius_m);
    Margin::new(nearest_m(from_m, to_m) >= radius_m, above_rad, [high_m - low_m, low_m])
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
